# Made `stored/` and baseline.json, which every later version must open. Once released, they are never made again.
name: format1
output: stored
figures: none
datasets:
  anscombe: { path: ../../../configs/data/anscombe.csv }
models:
  line: { formula: y1 ~ x1, focus: x1, wls: false }
  broken: { formula: y1 ~ absent }
sensitivity:
  grid: { model: line, vary: { estimator: [classical, hc3] } }
gate:
  require: [n >= 12]
