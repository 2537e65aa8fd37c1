"""Fine-tunes a small encoder as a classifier, on a dataset or on what drivel augment wrote.

    python finetune.py train.jsonl models/plain --labels negative,positive
    python finetune.py augmented.jsonl models/cured --labels negative,positive
    python finetune.py mrpc/train.tsv models/mrpc --labels different,same --columns '#1 String,#2 String,Quality'

Rows marked as rubbish are trained towards equal probabilities or, with --rubbish class, towards a
further label named rubbish, which drivel recognises. The input is JSON Lines or tab-separated.
"""

import argparse
import csv
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers as hf

BATCH = 32


@dataclass
class Example:
    texts: list[str]  # one, or a pair
    target: list[float]  # a probability for each label


def read(path: Path, quoted: bool) -> list[dict[str, Any]]:
    with path.open(newline="\n", encoding="utf-8-sig") as f:
        if path.suffix == ".jsonl":
            return [json.loads(line) for line in f]
        return list(csv.DictReader(f, delimiter="\t", quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE))


def examples(rows: list[dict[str, Any]], columns: list[str], labels: list[str], own_class: bool) -> Iterator[Example]:
    """Leaves out rows with no label. A label is a name or an index."""
    for row in rows:
        *texts, label = (row.get(column) for column in columns)
        if row.get("rubbish") and not own_class:
            target = [1 / len(labels)] * len(labels)
        elif row.get("rubbish") or label not in (None, ""):
            name = "rubbish" if row.get("rubbish") else str(label)
            index = labels.index(name) if name in labels else int(float(name))
            target = [float(i == index) for i in range(len(labels))]
        else:
            continue
        yield Example([text for text in texts if text], target)


def batches(data: list[Example]) -> list[list[Example]]:
    """Each has texts of about one length, so that little time goes on padding."""
    ordered = sorted(data, key=lambda e: sum(map(len, e.texts)) * random.uniform(0.8, 1.25))
    parts = [ordered[i : i + BATCH] for i in range(0, len(ordered), BATCH)]
    return random.sample(parts, len(parts))


def train(model: Any, tokenizer: Any, data: list[Example], epochs: int, rate: float) -> None:
    # Word embeddings are half of a small model, and a few thousand rows teach them little.
    model.get_input_embeddings().requires_grad_(False)
    optimiser = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], rate, fused=True)
    steps = [batch for _ in range(epochs) for batch in batches(data)]
    schedule = hf.get_linear_schedule_with_warmup(optimiser, len(steps) // 10, len(steps))
    model.train()
    for batch in steps:
        texts = [e.texts[0] if len(e.texts) == 1 else tuple(e.texts) for e in batch]
        inputs = tokenizer(texts, padding=True, truncation=True, max_length=128, return_tensors="pt")
        targets = torch.tensor([e.target for e in batch])
        torch.nn.functional.cross_entropy(model(**inputs.to(model.device)).logits, targets.to(model.device)).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("train", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--labels", required=True, help="their names, in order, with commas between")
    parser.add_argument("--columns", default="context,text,label", help="the text or pair, then the label")
    parser.add_argument("--quoted", action="store_true", help="quotation marks enclose fields, unlike GLUE's")
    parser.add_argument("--base", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--rubbish", choices=["uniform", "class"], default="uniform")
    parser.add_argument("--rows", type=int, help="train on only this many, drawn at random")
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--rate", type=float, default=1e-4)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    hf.set_seed(args.seed)
    own_class = args.rubbish == "class"
    labels = args.labels.split(",") + ["rubbish"] * own_class
    data = list(examples(read(args.train, args.quoted), args.columns.split(","), labels, own_class))
    if not data or not all(e.texts for e in data):
        parser.error(f"{args.train} has rows without the columns {args.columns}; name its own with --columns")
    data = random.sample(data, min(len(data), args.rows or len(data)))
    tokenizer = hf.AutoTokenizer.from_pretrained(args.base)
    model = hf.AutoModelForSequenceClassification.from_pretrained(
        args.base, id2label=dict(enumerate(labels)), ignore_mismatched_sizes=True
    )
    train(model.to("cuda" if torch.cuda.is_available() else "cpu"), tokenizer, data, args.epochs, args.rate)
    model.save_pretrained(args.out)
    tokenizer.save_pretrained(args.out)
    print(f"{args.out}: trained on {len(data)} rows")


if __name__ == "__main__":
    main()
