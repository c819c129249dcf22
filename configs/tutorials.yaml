# yaml-language-server: $schema=study.schema.json
# Every table and figure of docs/from-r.md. Run with: snakemake --configfile configs/tutorials.yaml
name: tutorials

datasets:
  airquality:
    path: data/airquality.csv
    labels:
      Ozone: Ozone (ppb)
      Solar.R: Solar radiation (lang)
      Wind: Wind (mph)
      Temp: Temperature (°F)
  savings: { path: data/savings.csv, id: country }
  anscombe: { path: data/anscombe.csv }
  teeth: { path: data/toothgrowth.csv }
  infmort: { path: data/infmort.csv, id: country }
  pressure: { path: data/pressure.csv }
  globwarm: { path: data/globwarm.csv, id: year }

defaults: { wls: false }

models:
  # The whole tour: a reweighted fit, R's cut-offs, a surface with coplots, and each month left out in turn.
  ozone:
    dataset: airquality
    formula: Ozone ~ Solar.R + Wind + Temp
    focus: [Temp]
    cluster: Month
    wls: true
    thresholds: { preset: r }
    explore: { surface: [Temp, Wind], span: 0.6 }
  # One country, Libya, moves the coefficients most. With 50 rows, the hat matrix is drawn too.
  savings:
    dataset: savings
    formula: sr ~ pop15 + pop75 + dpi + ddpi
    focus: [pop15]
    normality: { residuals: raw }
    explore: true
  # A family, with a forest plot of the four slopes. In the last set one row has leverage 1.
  anscombe:
    dataset: anscombe
    formula: "y{set} ~ x{set}"
    for_each: { set: [1, 2, 3, 4] }
    focus: ["x{set}"]
    figures: summary
  # A factor and a dose: box plots, smooths by group and an analysis of variance.
  teeth:
    dataset: teeth
    formula: len ~ log(dose) * supp
    explore: true
  # Skewed variables, straightened by logs.
  infmort:
    dataset: infmort
    formula: log(mortality) ~ log(income) + region + oil
    figures: summary
  # Nested polynomials on the same rows, which the study's report compares and tests.
  pressure_line:
    dataset: pressure
    formula: log(pressure) ~ temperature
    figures: summary
  pressure_cubic:
    dataset: pressure
    formula: log(pressure) ~ poly(temperature, 3)
    explore: true
    figures: summary
  # A time series: residuals in order, the lag plot and the Durbin-Watson test.
  globwarm:
    dataset: globwarm
    formula: nhtemp ~ wusa + jasper + westgreen + chesapeake + tornetrask + urals + mongolia + tasman
    order_by: year
