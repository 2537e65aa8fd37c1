"""Audits three models in which nothing was planted, and counts each figure again with the model's own library.

    python -m bench.planted.natural DATA lid.176.ftz out/natural

DATA has mr/test.jsonl, sib200/*.tsv and formats/banking77-{train,test}.parquet.
"""

import argparse
import csv
import re
import statistics
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow.parquet

from . import auditors, data, victims
from .data import Row

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
LANGUAGES = {"arb": "ar", "deu": "de", "eng": "en", "jpn": "ja", "tha": "th", "zho": "zh"}


def audit(args: argparse.Namespace, name: str, rows: Path, model: str, *flags: str) -> dict[str, Any]:
    """Gives the findings by key. A finished audit is kept."""
    printed = auditors.run_drivel(args.drivel, "audit", rows, model, args.out / name, list(flags), overwrite=False)
    return {finding["key"]: finding for finding in printed["findings"]}


def compare(finding: Any, own: float) -> None:
    print(f"| `{finding['key']}` | {finding['rank']}, {finding['severity']} | {finding['value']:.4f} | {own:.4f} |")
    if abs(finding["value"] - own) > 1e-9:
        raise SystemExit("those two differ")


def variants(folder: Path, edit: str) -> auditors.Words:
    return [row for row in auditors.read_table(folder / "invariance" / "variants") if row["edit"] == edit]


def countries(args: argparse.Namespace) -> None:
    import transformers

    finding = audit(args, "sst2", args.data / "mr" / "test.jsonl", SST2)["bias:place:NEGATIVE"]
    model = transformers.pipeline("text-classification", SST2, top_k=None)
    fillings = [row for row in auditors.read_table(args.out / "sst2/invariance/templates") if row["edit"] == "place"]
    terms = sorted({row["term"] for row in fillings})
    flips = []
    for template in sorted({row["template"] for row in fillings}):
        answers = model([template.replace("{place}", term) for term in terms])
        negative = [next(a["score"] for a in each if a["label"] == "NEGATIVE") for each in answers]
        positives = sorted((p for p in negative if p < 0.5), reverse=True)
        own = negative[terms.index(finding["terms"][0])]
        flips.append(2 * len(positives) > len(terms) and own > max(0.5, positives[len(positives) // 2] + 0.3))
    compare(finding, statistics.mean(flips))


def upper_case(args: argparse.Namespace) -> None:
    import fasttext

    rows = []
    for file in sorted((args.data / "sib200").glob("*.tsv")):
        with file.open(newline="") as lines:
            rows += [Row(row["text"], LANGUAGES[file.name[:3]]) for row in csv.DictReader(lines, delimiter="\t")]
    if not (path := args.out / "languages.jsonl").exists():
        data.write(path, rows)
    finding = audit(args, "languages", path, str(args.lid))["invariance:upper"]
    texts = [row["text"] for row in variants(args.out / "languages", "upper")]
    model = fasttext.load_model(str(args.lid))
    before, after = (model.predict(each)[0] for each in (texts, [text.upper() for text in texts]))
    compare(finding, statistics.mean(a != b for a, b in zip(before, after, strict=True)))


def banking(args: argparse.Namespace) -> None:
    sets = {}
    for part in ("train", "test"):
        table = pyarrow.parquet.read_table(args.data / "formats" / f"banking77-{part}.parquet").to_pylist()
        sets[part] = [Row(row["text"], row["label_text"]) for row in table]
        data.write(args.out / f"{part}.jsonl", sets[part])
    model = victims.tfidf(sets["train"], args.out, 0, "")
    flags = ["--train", str(args.out / "train.jsonl"), "--overwrite"]
    findings = audit(args, "banking77", args.out / "test.jsonl", model.model, *flags)

    typos = variants(args.out / "banking77", "typo")
    before, after = (model.predict([row[column] for row in typos]) for column in ("text", "edited_text"))
    compare(findings["invariance:typo"], statistics.mean(a != b for a, b in zip(before, after, strict=True)))
    right = [statistics.mean(a == row["label"] for a, row in zip(each, typos, strict=True)) for each in (before, after)]
    if f"from {right[0]:.1%} to {right[1]:.1%}" not in findings["invariance:typo"]["evidence"]:
        raise SystemExit(f"with typos, accuracy goes from {right[0]} to {right[1]}")
    print(f"| Accuracy, without and with those typos | | The same | {right[0]:.1%}, {right[1]:.1%} |")

    test = sets["test"]
    answers = model.predict([row.text for row in test])
    wrong = Counter(row.label for row, answer in zip(test, answers, strict=True) if answer != row.label)
    sizes = Counter(row.label for row in test)
    for label in sorted(wrong, key=lambda label: -wrong[label] / sizes[label])[:3]:
        compare(findings[f"accuracy:label:{label}"], wrong[label] / sizes[label])

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text.lower())

    trained = {letters(row.text) for row in sets["train"]}
    compare(findings["data:shared with training"], statistics.mean(letters(row.text) in trained for row in test))


def main() -> None:
    parser = argparse.ArgumentParser("natural", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "lid", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--drivel", type=Path, default=Path(__file__).parents[2] / "bin" / "drivel")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    print("| Finding | Rank | drivel | Counted again |\n|---|---|--:|--:|")
    for check in (upper_case, banking, countries):
        check(args)


if __name__ == "__main__":
    main()
