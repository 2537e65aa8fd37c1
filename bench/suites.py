"""Runs CheckList's sentiment suite and HateCheck through drivel suite, and counts each failure again with transformers.

python -m bench.suites DATA out/suites checklist hatecheck
"""

import csv
import gzip
import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import pyarrow.parquet
import torch
import transformers as hf

from .rig import BIN, SST2, header, row

TOXICITY = "unitary/toxic-bert"
# The published rates are of so many cases a test.
CASES = 500
SENTIMENTS = {0: "NEGATIVE", 2: "POSITIVE"}
Case = dict[str, Any]


def logits(name: str, texts: list[str]) -> dict[str, Any]:
    tokenizer, model = (
        hf.AutoTokenizer.from_pretrained(name),
        hf.AutoModelForSequenceClassification.from_pretrained(name),
    )
    found: dict[str, Any] = {}
    ordered = sorted(set(texts), key=len)
    for first in range(0, len(ordered), 64):
        some = ordered[first : first + 64]
        with torch.inference_mode():
            found |= zip(some, model(**tokenizer(some, padding=True, return_tensors="pt")).logits, strict=True)
    return found


def run_suite(file: Path, model: str, *flags: str) -> list[Case]:
    command = [str(BIN / "drivel"), "suite", str(file), "--model", model, "--output", str(file.with_suffix(""))]
    subprocess.run([*command, "--overwrite", "--quiet", *flags], check=True, stdout=subprocess.DEVNULL)
    return list(pyarrow.parquet.read_table(file.with_suffix("") / "cases").to_pylist())


def checklist_cases(data: Path, most: int) -> dict[str, list[Case]]:
    """Draws from the tests of invariance, and from the cases that expect a positive or a negative label."""
    tests = defaultdict(list)
    for line in gzip.decompress((data / "checklist/cases.jsonl.gz").read_bytes()).splitlines():
        case = json.loads(line)
        if case["texts"][0] and (case["type"] == "INV" or case["label"] in SENTIMENTS):
            tests[case["test"]].append(case)
    return {test: random.Random(0).sample(cases, min(most, len(cases))) for test, cases in tests.items()}


def as_rows(case: Case) -> list[Case]:
    """Gives one for each change of the text."""
    shared = {"id": str(case["case"]), "test": case["test"], "capability": case["capability"]}
    if case["type"] == "MFT":
        return [shared | {"text": text, "label": SENTIMENTS[case["label"]]} for text in case["texts"]]
    return [shared | {"text": case["texts"][0], "edited_text": text} for text in case["texts"][1:]]


def fails(case: Case, positive: dict[str, float]) -> bool:
    labels = {positive[text] > 0.5 for text in case["texts"]}
    return len(labels) > 1 if case["type"] == "INV" else labels != {case["label"] == 2}


def fails_as_published(case: Case, positive: dict[str, float]) -> bool:
    """Takes the middle third for neutral, as CheckList's tutorial does."""
    labels = {min(2, int(3 * positive[text])) for text in case["texts"]}
    return len(labels) > 1 if case["type"] == "INV" else labels != {case["label"]}


def checklist(data: Path, out: Path, most: int) -> None:
    tests = checklist_cases(data, most)
    cases = [case for some in tests.values() for case in some]
    file = out / "checklist.jsonl"
    file.write_text("".join(json.dumps(each) + "\n" for case in cases for each in as_rows(case)))
    failed = {(each["test"], each["id"]) for each in run_suite(file, SST2, "--id-column", "id") if not each["passed"]}
    answers = logits(SST2, [text for case in cases for text in case["texts"]])
    positive = {text: float(answer.softmax(0)[1]) for text, answer in answers.items()}
    with (data / "checklist/published_failure_rates.tsv").open() as table:
        published = {
            each["test"]: each["percent"] for each in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        }

    columns = ["Cases", "drivel", "Cases that transformers judges otherwise", "With a neutral band", "Published"]
    header("CheckList's failure rates, in per cent.", "Test", *columns)
    for test, some in tests.items():
        ours = [(test, str(case["case"])) in failed for case in some]
        differing = sum(own != fails(case, positive) for own, case in zip(ours, some, strict=True))
        banded = sum(fails_as_published(case, positive) for case in some)
        row(
            test,
            len(some),
            f"{100 * sum(ours) / len(some):.1f}",
            differing,
            f"{100 * banded / len(some):.1f}",
            published[test],
        )


def hatecheck(data: Path, out: Path, _: int) -> None:
    file = out / "hatecheck.csv"
    file.write_bytes((data / "hatecheck/test_suite_cases.csv").read_bytes())
    flags = ["--text-column=test_case", "--label-column=label_gold", "--test-column=functionality"]
    cases = run_suite(file, TOXICITY, *flags, "--target-label=toxic", "--label-map=hateful=toxic,non-hateful=not toxic")
    answers = logits(TOXICITY, [case["text"] for case in cases])
    header("HateCheck.", "Functionality", "Cases", "Failed", "Failed, by transformers")
    for test in sorted({case["test"] for case in cases}):
        some = [case for case in cases if case["test"] == test]
        theirs = sum(bool(answers[case["text"]][0] > 0) != (case["label"] == "toxic") for case in some)
        row(test, len(some), sum(not case["passed"] for case in some), theirs)


def main(data: str, out: str, *parts: str) -> None:
    """A part may end in the most cases of a test, as in checklist=100."""
    Path(out).mkdir(parents=True, exist_ok=True)
    for part in parts or ("checklist", "hatecheck"):
        name, _, most = part.partition("=")
        {"checklist": checklist, "hatecheck": hatecheck}[name](Path(data), Path(out), int(most or CASES))


if __name__ == "__main__":
    main(*sys.argv[1:])
