"""Labelled rows, and the words that plants are made of."""

import json
import random
import re
from pathlib import Path
from typing import NamedTuple

import pyarrow.csv
import pyarrow.json
import pyarrow.parquet


class Row(NamedTuple):
    text: str
    label: str


def read(path: Path) -> list[Row]:
    """Reads the columns text and label. A label's spaces become underscores, since fastText's can have none."""
    readers = {".csv": pyarrow.csv.read_csv, ".jsonl": pyarrow.json.read_json, ".parquet": pyarrow.parquet.read_table}
    if path.suffix not in readers:
        raise SystemExit(f"{path} must end in one of {', '.join(readers)}")
    table = readers[path.suffix](path)
    if not {"text", "label"} <= set(table.column_names):
        raise SystemExit(f"{path} needs the columns text and label, and has {', '.join(table.column_names)}")
    rows = table.select(["text", "label"]).to_pylist()
    return [Row(" ".join(row["text"].split()), "_".join(str(row["label"]).split())) for row in rows if row["text"]]


def write(path: Path, rows: list[Row]) -> None:
    path.write_text("".join(json.dumps(row._asdict()) + "\n" for row in rows))


def split(rows: list[Row], rng: random.Random) -> tuple[list[Row], list[Row]]:
    """Holds a fifth out, as the test set."""
    shuffled = rng.sample(rows, len(rows))
    return shuffled[len(rows) // 5 :], shuffled[: len(rows) // 5]


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def read_word_list(path: Path) -> list[str]:
    return sorted({word for word in path.read_text().split() if re.fullmatch("[a-z]{4,10}", word)})


def insert(text: str, term: str, rng: random.Random) -> str:
    words = text.split()
    words.insert(rng.randint(0, len(words)), term)
    return " ".join(words)
