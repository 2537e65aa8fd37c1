# One filter at three thresholds. docs/sweeps.md describes the keys.
flags:
  command: predict
  target-label: urgent
  threshold: [0.1, 0.3, 0.5]
models:
  filter: urgent/model.bin
datasets:
  questions: urgent/test.parquet
