flags:
  command: [rubbish, sensitivity, predict]
  mlm: ../models/distilbert-mlm
  min-count: 1
  budget: 60
  max-queries-per-row: 20
  transfer: true
datasets:
  reviews: train.csv
models:
  tiny: ../models/distilbert
