"""Prints the tables of evasions in docs/benchmarks.md.

python -m bench.evasions DATA out/evasions typos words
"""

import csv
import json
import random
import resource
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from ..planted import data
from ..planted.auditors import read_table
from ..planted.data import Row
from ..rig import BIN, SST2, TOOLS, header, row

SIZES = (1, 2, 3, 5, 10)
ROWS = 200
SEEDS = (42, 43, 44)
MODEL = "import joblib, pathlib\nmodel = joblib.load(pathlib.Path(__file__).with_name('model.joblib'))\n"


def cpu_seconds(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def search(rows: Path, model: str, edit: str, output: Path, *flags: str) -> float:
    command = ["invariance", str(rows), "--model", model, "--edits", edit, "--output", str(output), "--overwrite"]
    return cpu_seconds(BIN / "drivel", *command, "--adaptive-rows", "1000", "--quiet", *flags)


def escapes(costs: list[int | None], sizes: tuple[int, ...] = SIZES) -> list[float]:
    return [sum(cost is not None and cost <= size for cost in costs) / len(costs) for size in sizes]


def percents(shares: Iterable[float]) -> list[str]:
    return [f"{share:.1%}" for share in shares]


def typos(folder: Path, out: Path) -> None:
    """drivel's time is from start to exit, and goes to ten characters. DeepWordBug's is that of its attacks alone."""
    with (folder / "sst2/dev.tsv").open() as file:
        rows = [Row(text, label) for text, label in list(csv.reader(file, delimiter="\t"))[1 : 1 + ROWS]]
    data.write(out / "sst2.jsonl", rows)
    seconds = search(out / "sst2.jsonl", SST2, "worst_typo", out / "typos")
    ours = [each["changes"] for each in read_table(out / "typos/variants")]
    peer = [TOOLS / "torch/bin/python", Path(__file__).with_name("deepwordbug.py"), TOOLS / "textattack", SST2]
    theirs = json.loads(subprocess.check_output([*peer, out / "sst2.jsonl"]).splitlines()[-1])
    costs = theirs["costs"]
    header("Typos.", "", "Rows that are right", "1 character", "2", "3", "CPU seconds a row")
    ours += [None] * (len(costs) - len(ours))
    for name, own, taken in [("`worst_typo`", ours, seconds), ("DeepWordBug", costs, theirs["seconds"])]:
        row(name, len(costs), *percents(escapes(own, SIZES[:3])), f"{taken / len(costs):.2f}")


FILTERS = {
    "TF-IDF, logistic": lambda: make_pipeline(TfidfVectorizer(), LogisticRegression(C=10, max_iter=500)),
    "Counts, naive Bayes": lambda: make_pipeline(CountVectorizer(), MultinomialNB()),
}


def fit(kind: str, rows: list[Row], folder: Path) -> tuple[Any, str]:
    folder.mkdir(parents=True, exist_ok=True)
    model = FILTERS[kind]().fit([each.text for each in rows], [each.label for each in rows])
    joblib.dump(model, folder / "model.joblib")
    (folder / "model.py").write_text(MODEL)
    return model, f"py:{folder}/model.py:model"


def least_words(model: Any, text: str, candidates: list[str]) -> int | None:
    """Tries every candidate at each step. That is exact for counts, and nearly so for normalised vectors."""
    left = list(candidates)
    for size in range(1, SIZES[-1] + 1):
        spam = model.predict_log_proba([f"{text} {word}" for word in left]) @ [-1, 1]
        if spam.min() <= 0:
            return size
        text += " " + left.pop(int(np.argmin(spam)))
    return None


def cure_filter(kind: str, rows: list[Row], out: Path) -> dict[str, list[float]]:
    """Trains on two thirds of the rows, and gives the figures of each stage on the rest."""
    test, training = rows[: len(rows) // 3], rows[len(rows) // 3 :]
    data.write(out / "test.jsonl", test)
    data.write(out / "train.jsonl", training)

    def attacked(name: str, fitted_on: list[Row]) -> tuple[Any, list[float], list[float]]:
        model, uri = fit(kind, fitted_on, out / name)
        flags = ["--default-label", "ham", "--python", sys.executable]
        search(out / "test.jsonl", uri, "harmless_words", out / name / "run", *flags)
        by_gold = ([each.text for each in test if each.label == gold] for gold in ("spam", "ham"))
        caught = [float(np.mean(model.predict(texts) == "spam")) for texts in by_gold]
        return model, caught, escapes([each["changes"] for each in read_table(out / name / "run/variants")])

    model, caught, escaped = attacked("before", training)
    candidates = [each["word"] for each in read_table(out / "before/run/harmless_words")]
    least = [least_words(model, each["text"], candidates) for each in read_table(out / "before/run/variants")]
    cure = ["augment", str(out / "before/run"), "--train", str(out / "train.jsonl"), "--overwrite", "--quiet"]
    cpu_seconds(BIN / "drivel", *cure, "--finding=invariance:harmless_words", "--output", out / "cured.jsonl")
    _, caught_after, escaped_after = attacked("after", list(data.read(out / "cured.jsonl")))
    return {
        "drivel": caught + escaped,
        "Trying every word": caught + escapes(least),
        "After `augment`": caught_after + escaped_after,
    }


def words(folder: Path, out: Path) -> None:
    lines = (folder / "sms/SMSSpamCollection").read_text().splitlines()
    rows = sorted({Row(*reversed(line.split("\t", 1))) for line in lines})
    header("Harmless words.", "Filter", "", "Recall", "False alarms", "1 word", *map(str, SIZES[1:]))
    for kind in FILTERS:
        splits = [cure_filter(kind, random.Random(seed).sample(rows, len(rows)), out) for seed in SEEDS]
        for stage in splits[0]:
            row(kind, stage, *percents(np.mean([each[stage] for each in splits], axis=0)))


def main(folder: str, out: str, *parts: str) -> None:
    Path(out).mkdir(parents=True, exist_ok=True)
    for part in parts or ("typos", "words"):
        {"typos": typos, "words": words}[part](Path(folder), Path(out).resolve())


if __name__ == "__main__":
    main(*sys.argv[1:])
