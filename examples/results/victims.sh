#!/usr/bin/env bash
# Trains the victims of results.yaml. Run it in a folder whose data/ has the datasets that it names.
set -euo pipefail
here=$(dirname "$0")
finetune() { python "$here/../finetune.py" "$@"; }

head -n 8001 data/qqp/quora-dev.csv >qqp-train.tsv
sed 2,8001d data/qqp/quora-dev.csv >qqp-test.tsv

python "$here/../victims.py" data/sst2 victims cnn lstm xlnet
finetune data/sst2/train.tsv victims/sst2 --labels negative,positive --columns sentence,label --rows 16000
finetune data/mr/train.jsonl victims/mr --labels negative,positive
finetune qqp-train.tsv victims/qqp --labels different,same --columns sentence1,sentence2,is_duplicate --quoted
finetune data/mrpc/train.tsv victims/mrpc --labels different,same --columns '#1 String,#2 String,Quality'
