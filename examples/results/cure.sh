#!/usr/bin/env bash
# Trains the models that cure.yaml measures. Run it after victims.sh, in the same folder.
set -euo pipefail
here=$(dirname "$0")
train=data/mr/train.jsonl

drivel rubbish $train --model victims/mr --substitutes "$here/taught.txt" --stop-confidence 0.9 --sample 2500 --output out/made-by-fast
drivel rubbish $train --model victims/mr --method reduction --beam-width 1 --max-text-words 20 --sample 2500 --output out/made-by-reduction

for count in 2000 500 1000; do
  for method in fast reduction; do
    drivel augment out/made-by-$method --train $train --count $count --output cured/$method-$count.jsonl --overwrite \
      --exclude data/mr/validation.jsonl --exclude data/mr/test.jsonl
    python "$here/../finetune.py" cured/$method-$count.jsonl cured/$method-$count --labels negative,positive
  done
  python "$here/../finetune.py" cured/fast-$count.jsonl cured/class-$count --labels negative,positive --rubbish class
done
