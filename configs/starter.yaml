# yaml-language-server: $schema=study.schema.json
# Run with: snakemake --configfile study.yaml    Then open results/ozone/report.html
name: ozone
figures: all # all | summary | none

datasets:
  air:
    # New York, May to September 1973, from R's datasets package.
    # CSV, Excel, Parquet, Stata, SPSS, SAS and R files all work.
    path: data/airquality.csv # relative to this file
    derive: { date: Month * 100 + Day }
    id: date # labels cases in tables and figures
    labels:
      Ozone: Ozone (ppb)
      Solar.R: Solar radiation (lang)
      Wind: Wind (mph)
      Temp: Temperature (°F)

models:
  # The report finds a curve and a growing spread here, and tries remedies.
  raw:
    formula: Ozone ~ Solar.R + Wind + Temp # as in R
    focus: [Temp] # the terms that your question is about
    order_by: date # with it, serial correlation is judged
  cube_root:
    formula: I(Ozone^(1/3)) ~ Solar.R + Wind + I(Wind^2) + Temp
    focus: [Temp]
    order_by: date
    # subset: Month >= 6 & !is.na(Solar.R)
    # inference: hc3
    # explore: true

# To make a run fail in CI on any finding that you have not accepted:
# gate:
#   fail_on: fail
#   accept:
#     - { model: raw, check: "*", reason: kept for comparison }
