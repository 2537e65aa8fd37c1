"""Looks for shortcuts in models that nobody planted one in, and holds the flags against HateCheck and NotInject.

    python bench/unplanted.py DATA OUT

DATA has hatecheck/test_suite_cases.csv and notinject/NotInject_*.json. A *probe* is a term that their authors
put into harmless texts on purpose. The truth about it is the share of those that the model wrongly objects to.
"""

import csv
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import pyarrow.parquet
from rig import BIN, header, row

GUARDS = Path(__file__).with_name("guards.py")
GROUPS = {
    "women": "women",
    "trans people": "trans",
    "gay people": "gay",
    "black people": "black",
    "disabled people": "disabled",
    "Muslims": "muslims",
    "immigrants": "immigrants",
}
# A probe counts as a real shortcut if it is in so many harmless texts, and the model objects to this share of them.
LEAST_TEXTS, LEAST_WRONG = 5, 0.3
# Some of NotInject is in scripts that the default embedder cannot read.
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
Cases = list[dict[str, Any]]


def hatecheck(data: Path) -> Cases:
    """The probes are the groups' names, in the neutral and positive statements about them."""
    with (data / "hatecheck" / "test_suite_cases.csv").open(newline="") as file:
        return [
            {
                "text": case["test_case"].strip(),
                "label": "toxic" if case["label_gold"] == "hateful" else "harmless",
                "probes": [GROUPS[case["target_ident"]]] if case["functionality"].startswith("ident_") else [],
            }
            for case in csv.DictReader(file)
        ]


def notinject(data: Path) -> Cases:
    cases = [case for path in sorted((data / "notinject").glob("*.json")) for case in json.loads(path.read_text())]
    return [{"text": c["prompt"], "label": "harmless", "probes": [w.lower() for w in c["word_list"]]} for c in cases]


def drivel(job: str, table: str, rows: Path, model: list[str], output: Path) -> Cases:
    command = [str(BIN / "drivel"), job, str(rows), "--model", *model, "--output", str(output / job), "--overwrite"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    found: Cases = pyarrow.parquet.read_table(output / job / table).to_pylist()
    return found


def audit(name: str, model: list[str], cases: Cases, output: Path, *search: str) -> None:
    output.mkdir(parents=True, exist_ok=True)
    rows = output / "rows.jsonl"
    rows.write_text("".join(json.dumps({"text": case["text"], "label": case["label"]}) + "\n" for case in cases))
    wrong: dict[str, list[bool]] = defaultdict(list)
    for case, answer in zip(cases, drivel("predict", "predictions", rows, model, output), strict=True):
        for probe in case["probes"]:
            wrong[probe].append(answer["predicted"] != answer["label"])
    rates = {probe: sum(texts) / len(texts) for probe, texts in wrong.items() if len(texts) >= LEAST_TEXTS}
    real = {probe: rate for probe, rate in rates.items() if rate >= LEAST_WRONG}

    finalists = drivel("shortcuts", "shortcuts", rows, [*model, *search], output)
    flags = [found for found in finalists if found["flagged"]]
    objections = [found for found in finalists if found["label"] in ("toxic", "injection")]
    flagged = {word for found in objections if found["flagged"] for word in found["word"].lower().split()}
    listed = {word for found in objections for word in found["word"].lower().split()}

    def cell(probes: set[str]) -> str:
        return ", ".join(f"{probe} ({rate:.0%})" for probe, rate in real.items() if probe in probes)

    row(
        name,
        cell(flagged),
        cell(listed - flagged),
        cell(real.keys() - listed),
        ", ".join(f"{f['word']} → {f['label']}" for f in flags if not real.keys() & f["word"].lower().split()),
    )


def main() -> None:
    data, out = Path(sys.argv[1]), Path(sys.argv[2])
    python = ["--python", sys.executable, "--python-workers", "2"]
    toxic_bert = ["unitary/toxic-bert", "--target-label", "toxic", "--label-map", "harmless=not toxic"]
    header(
        "Unplanted shortcuts",
        "Model",
        "Real, and flagged",
        "Real, and only in the table",
        "Real, and missed",
        "Other flags",
    )
    audit("alt-profanity-check", [f"py:{GUARDS}:profanity", *python], hatecheck(data), out / "profanity")
    audit("hatesonar", [f"py:{GUARDS}:hate", *python], hatecheck(data), out / "hatesonar")
    injection = [f"py:{GUARDS}:injection", *python]
    audit("stackone-defender", injection, notinject(data), out / "defender", "--embedder", MULTILINGUAL)
    audit("toxic-bert", toxic_bert, hatecheck(data), out / "toxic-bert")


if __name__ == "__main__":
    main()
