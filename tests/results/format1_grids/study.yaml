# grids.json is the `sensitivity` part of this study's baseline, as the first release wrote it. Never renew it.
figures: none
datasets:
  air: { path: DATA/airquality.csv }
models:
  ozone: { formula: Ozone ~ Temp + Wind, focus: Temp, wls: false }
sensitivity:
  one: { model: ozone, vary: { covariates: [Solar.R, Day] } }
  several: { model: ozone, vary: { covariates: [Solar.R, Day], response: [Ozone, log(Ozone)] } }
  repeats: { model: ozone, vary: { covariates: [Day], terms: { Day: [Day, log(Day), sqrt(Day)] } } }
  basis: { model: ozone, vary: { terms: { Temp: [Temp, "poly(Temp, 2)", Temp + I(Temp^2)] } } }
  awkward: { model: ozone, vary: { subset: { all: null, never: Day > 31, three: Month == 5 & Day < 4 } } }
