"""Trains fastText models of each kind with its own library, and notes their probabilities.

With no arguments it writes the tiny ones of testdata/fasttext. Otherwise it writes into a folder:

    fasttext_models.py FOLDER train FILE.tsv…     larger ones, from the columns category and text
    fasttext_models.py FOLDER ask MODEL FILE.tsv…  only the answers of a model that exists
"""

import csv
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import fasttext
from texts import AWKWARD, REVIEWS, TESTDATA, write_lines

LOSSES = ["softmax", "hs", "ova", "ns"]
MARKED = ["a __label__x in the text", "it stops at </s> and reads no more", "</s>", "vertical\vtab and form\ffeed"]


def answers(path: Path, texts: list[str]) -> list[dict[str, object]]:
    model = fasttext.load_model(str(path))
    records: list[dict[str, object]] = []
    for text in texts:
        labels, scores = model.predict(text.replace("\n", " "), k=-1)
        found = {label.removeprefix("__label__"): round(float(p), 7) for label, p in zip(labels, scores, strict=True)}
        records.append({"text": text, "probabilities": found})
    return records


def save(model: Any, path: Path, texts: list[str]) -> None:
    model.save_model(str(path))
    write_lines(path.with_name(path.name + ".jsonl"), answers(path, texts))


def train_each_loss(folder: Path, rows: list[tuple[str, str]], texts: list[str], **settings: Any) -> None:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"__label__{label} {' '.join(text.split())}\n" for label, text in rows)
        file.flush()
        for n, loss in enumerate(LOSSES):
            # Between them they have subwords or none, and each way to quantise.
            subwords = {"minn": n, "maxn": n + 2} if n else {}
            model = fasttext.train_supervised(file.name, loss=loss, thread=1, verbose=0, **subwords, **settings)
            save(model, folder / f"{loss}.bin", texts)
            cutoff = settings["bucket"] // 2 if n % 2 else 0
            model.quantize(qnorm=n < 2, cutoff=cutoff, dsub=2 + n // 2, thread=1)
            save(model, folder / f"{loss}.ftz", texts)


def write_tiny(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    texts = REVIEWS[:4] + AWKWARD + MARKED
    labels = ["film", "film", "food", "film", "café", "food", "other"]
    rows = [(labels[i % len(labels)], text) for i, text in enumerate(REVIEWS + AWKWARD[2:6])]
    train_each_loss(folder, rows, texts, dim=10, bucket=600, wordNgrams=3, epoch=200, lr=0.7)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        # Only an output matrix of 256 rows or more can be quantised.
        file.writelines(f"__label__{i} word{i} {REVIEWS[i % 4]}\n" for i in range(260))
        file.flush()
        many = fasttext.train_supervised(file.name, dim=4, epoch=30, thread=1, verbose=0)
        many.quantize(qout=True, qnorm=True, thread=1)
        save(many, folder / "many-labels.ftz", ["word7", REVIEWS[0]])
        vectors = fasttext.train_unsupervised(file.name, dim=2, bucket=10, epoch=1, thread=1, verbose=0)
        vectors.save_model(str(folder / "vectors.bin"))


def read_rows(files: list[str]) -> list[tuple[str, str]]:
    rows: list[tuple[str, str]] = []
    for name in files:
        with open(name, encoding="utf-8", newline="") as file:
            rows += [(row["category"], row["text"]) for row in csv.DictReader(file, delimiter="\t")]
    return rows


def main(arguments: list[str]) -> None:
    match arguments:
        case []:
            write_tiny(TESTDATA / "fasttext")
        case [folder, "train", *files]:
            rows = read_rows(files)
            texts = [text for _, text in rows[1::2]]
            train_each_loss(Path(folder), rows[::2], texts, dim=20, bucket=20_000, wordNgrams=2, epoch=40, lr=0.8)
        case [folder, "ask", model, *files]:
            texts = [text for _, text in read_rows(files)]
            write_lines(Path(folder) / "answers.jsonl", answers(Path(model), texts))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    # On one thread, fastText leaves most of its matrix as it was allocated. This has glibc give zeros.
    if os.environ.get("MALLOC_PERTURB_") != "255":
        os.execve(sys.executable, [sys.executable, *sys.argv], os.environ | {"MALLOC_PERTURB_": "255"})
    main(sys.argv[1:])
