# Measures the models that cure.sh trains. Copy it and held-out.txt beside data/, victims/ and cured/.
models:
  original: victims/mr
  fast-500: cured/fast-500
  fast-1000: cured/fast-1000
  fast-2000: cured/fast-2000
  class-500: cured/class-500
  class-1000: cured/class-1000
  class-2000: cured/class-2000
  reduction-500: cured/reduction-500
  reduction-1000: cured/reduction-1000
  reduction-2000: cured/reduction-2000

datasets:
  # Accuracy and the AUROC need no search, so these stop each row as soon as they can.
  clean: {input: data/mr/test.jsonl, max-queries-per-row: 3, precision: fp32}
  clean-held-out: {input: data/mr/test.jsonl, max-queries-per-row: 3, precision: fp32, substitutes: held-out.txt, sample: 300}
  # A fresh attack with all 37 substitutes, nine of which no model was trained on.
  attack: {input: data/mr/test.jsonl, sample: 50, max-text-words: 20}
