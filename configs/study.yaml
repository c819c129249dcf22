# yaml-language-server: $schema=study.schema.json
# Classic data sets, each with its own lesson. Run with: snakemake --configfile configs/study.yaml
name: examples

datasets:
  airquality:
    path: data/airquality.csv
    labels:
      Ozone: Ozone (ppb)
      Solar.R: Solar radiation (lang)
      Wind: Wind (mph)
      Temp: Temperature (°F)
  savings:
    path: data/savings.csv
    id: country # flagged cases carry this name
    labels:
      sr: Savings rate (%)
      pop15: Population under 15 (%)
      pop75: Population over 75 (%)
      dpi: Income per head (USD)
      ddpi: Income growth (%)
  anscombe: { path: data/anscombe.csv }
  abrasion: { path: data/abrasion.csv }
  globwarm: { path: data/globwarm.csv, id: year }

models:
  # Curved, with a spread that grows: it needs a transformation.
  ozone:
    dataset: airquality
    formula: Ozone ~ Solar.R + Wind + Temp
  # With the advice of its report pasted in.
  ozone_cube_root:
    dataset: airquality
    formula: I(Ozone^(1/3)) ~ Solar.R + Wind + Temp + I(Wind^2)
  # Libya has the most influence. The report refits without it.
  savings:
    dataset: savings
    formula: sr ~ pop15 + pop75 + dpi + ddpi
    focus: [pop15]
    normality: { residuals: raw }
  # A family of four with one regression line: sound, curved, one outlier, and resting on one point.
  anscombe:
    dataset: anscombe
    formula: "y{set} ~ x{set}"
    for_each: { set: [1, 2, 3, 4] }
    wls: false
  # A Latin square: only factors.
  abrasion:
    dataset: abrasion
    formula: wear ~ material + factor(run) + factor(position)
    focus: [material]
    wls: false
  # A time series. With `order_by`, its serial correlation is judged.
  globwarm:
    dataset: globwarm
    formula: nhtemp ~ wusa + jasper + westgreen + chesapeake + tornetrask + urals + mongolia + tasman
    order_by: year
