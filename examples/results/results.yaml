# The sweep behind docs/benchmarks.md. Paths are relative to this file, so copy it beside data/ and victims/.
flags:
  similarity: true
  method: [reduction, agps, fast]
  sample: 12

models:
  cnn: victims/cnn/model.onnx
  lstm: victims/lstm/model.onnx
  xlnet: victims/xlnet/model.onnx
  distilbert: distilbert/distilbert-base-uncased-finetuned-sst-2-english
  minilm: victims/sst2

datasets:
  # All three methods. On a transformer, agps gets only a few short rows.
  sst2-all:
    input: data/sst2/dev.tsv
    models: [cnn, lstm]
    sample: 100
  sst2-short:
    input: data/sst2/dev.tsv
    models: [distilbert, minilm]
    max-text-words: 10
  mr-short:
    input: data/mr/test.jsonl
    models: &mr {minilm: victims/mr}
    max-text-words: 10
    sample: 14
  snli-short:
    input: data/snli/snli_1.0_test.jsonl.gz
    models: &snli {minilm2: cross-encoder/nli-MiniLM2-L6-H768}
    max-text-words: 10
  qqp-short:
    input: qqp-test.tsv
    models: &qqp {minilm: victims/qqp}
    max-text-words: 10
  mrpc-short:
    input: data/mrpc/dev.tsv
    models: &mrpc {minilm: victims/mrpc}
    max-text-words: 14

  # The two cheaper methods, on more rows and of any length.
  sst2:
    input: data/sst2/dev.tsv
    method: &cheap [reduction, fast]
    sample: 60
    transfer: true
  mr: {input: data/mr/test.jsonl, models: *mr, method: *cheap, sample: 100}
  snli: {input: data/snli/snli_1.0_test.jsonl.gz, models: *snli, method: *cheap, sample: 60}
  qqp: {input: qqp-test.tsv, models: *qqp, method: *cheap, sample: 100}
  mrpc: {input: data/mrpc/dev.tsv, models: *mrpc, method: *cheap, sample: 50}
