# The AGPS paper's own grid: 500 rows each of five datasets, seven victims, and both its methods.
# The paper published no weights. Put victims fine-tuned on each dataset under victims/,
# the CNN, LSTM and XLNet as ONNX, and run this with drivel-onnx. docs/benchmarks.md gives its cost.
flags:
  method: [reduction, agps]
  sample: 500
  similarity: true

datasets:
  sst2:
    input: data/sst2/dev.tsv
    transfer: true
    models:
      cnn: victims/sst2/cnn/model.onnx
      lstm: victims/sst2/lstm/model.onnx
      bert: victims/sst2/bert
      distilbert: victims/sst2/distilbert
      roberta: victims/sst2/roberta
      albert: victims/sst2/albert
      xlnet: victims/sst2/xlnet/model.onnx
  mr:
    input: data/mr/test.jsonl
    models:
      cnn: victims/mr/cnn/model.onnx
      lstm: victims/mr/lstm/model.onnx
      bert: victims/mr/bert
      distilbert: victims/mr/distilbert
      roberta: victims/mr/roberta
      albert: victims/mr/albert
      xlnet: victims/mr/xlnet/model.onnx
  snli:
    input: data/snli/snli_1.0_test.jsonl.gz
    models:
      cnn: victims/snli/cnn/model.onnx
      lstm: victims/snli/lstm/model.onnx
      bert: victims/snli/bert
      distilbert: victims/snli/distilbert
      roberta: victims/snli/roberta
      albert: victims/snli/albert
      xlnet: victims/snli/xlnet/model.onnx
  qqp:
    input: data/qqp/dev.tsv
    models:
      cnn: victims/qqp/cnn/model.onnx
      lstm: victims/qqp/lstm/model.onnx
      bert: victims/qqp/bert
      distilbert: victims/qqp/distilbert
      roberta: victims/qqp/roberta
      albert: victims/qqp/albert
      xlnet: victims/qqp/xlnet/model.onnx
  mrpc:
    input: data/mrpc/dev.tsv
    models:
      cnn: victims/mrpc/cnn/model.onnx
      lstm: victims/mrpc/lstm/model.onnx
      bert: victims/mrpc/bert
      distilbert: victims/mrpc/distilbert
      roberta: victims/mrpc/roberta
      albert: victims/mrpc/albert
      xlnet: victims/mrpc/xlnet/model.onnx
