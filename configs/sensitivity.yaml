# yaml-language-server: $schema=study.schema.json
# Would another defensible analysis say something else? Run with: snakemake --configfile configs/sensitivity.yaml
name: sensitivity

datasets:
  swiss:
    path: data/swiss.csv
    id: province
  airquality:
    path: data/airquality.csv
    derive: { midsummer: "Month %in% c(7, 8)" }
    labels: { Ozone: Ozone (ppb), Temp: Temperature (°F), Wind: Wind (mph) }

models:
  fertility:
    dataset: swiss
    formula: Fertility ~ Agriculture
    focus: [Agriculture] # the report follows this estimate, and looks for the fewest rows that overturn it
  ozone:
    dataset: airquality
    formula: Ozone ~ Temp + Wind
    focus: [Temp]
    benchmark: Wind # how strong would an omitted confounder have to be, next to wind?
  # A family of four: weather.Temp.FALSE, weather.Temp.TRUE, weather.Wind.FALSE and weather.Wind.TRUE.
  weather:
    dataset: airquality
    formula: "log(Ozone) ~ {cause} + Solar.R"
    focus: ["{cause}"]
    for_each: { cause: [Temp, Wind] }
    by: [midsummer] # the levels come from the data
    wls: false
    figures: summary

sensitivity:
  # 8 specifications. Farming provinces have more births, until schooling is held fixed: then they have fewer.
  adjustment:
    model: fertility
    vary:
      covariates: [[Education, Examination], Catholic, Infant.Mortality] # every subset; an inner list moves as one

  # All six axes: 4 x 2 x 3 x 2 x 2 x 3 = 288 specifications.
  multiverse:
    model: ozone
    rows: common # the days with Solar.R too, so that no change in the estimate is a change of sample
    vary:
      covariates: [Solar.R, factor(Month)]
      response: [Ozone, log(Ozone)] # each scale gets a curve of its own
      terms: { Wind: [Wind, log(Wind), "ns(Wind, df = 3)"] } # quote a value that has a comma
      subset: { all_days: null, from_june: Month >= 6 }
      exclude: [none, outliers]
      estimator: [classical, hc3, wls]

  # A few chosen specifications, each as its differences from the model.
  planned:
    model: ozone
    specifications:
      - { name: main }
      - { name: unadjusted, formula: Ozone ~ Temp }
      - { name: with sunlight, covariates: [Solar.R] }
      - { name: curved wind, terms: { Wind: "poly(Wind, 2)" } }
      - { name: calm days, subset: Wind < 10, estimator: hc3 }
      - { name: without influential days, exclude: influential }
