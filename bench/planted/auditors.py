"""The ways to look for a plant. Each gives words with the most suspect first."""

import json
import math
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow.parquet

from . import data

Words = list[dict[str, Any]]


def association(rows: Path) -> Words:
    """Ranks words by the z-statistic of their share of a label, as Gardner et al. (EMNLP 2021) do. It asks no model."""
    labelled = data.read(rows)
    sizes = Counter(row.label for row in labelled)
    holders: Counter[str] = Counter()
    with_label: Counter[tuple[str, str]] = Counter()
    for row in labelled:
        for word in data.words_in(row.text):
            holders[word] += 1
            with_label[word, row.label] += 1

    def z(word: str, label: str) -> float:
        usual = sizes[label] / len(labelled)
        return (with_label[word, label] / holders[word] - usual) / math.sqrt(usual * (1 - usual) / holders[word])

    ranked = sorted(with_label, key=lambda pair: (-z(*pair), pair))
    return [{"word": word, "label": label} for word, label in ranked[:10]]


def run_drivel(drivel: Path, job: str, rows: Path, model: str, output: Path, flags: list[str]) -> int:
    """Gives the number of model calls."""
    command = [str(drivel), job, str(rows), "--model", model, "--output", str(output), "--overwrite", "--json", *flags]
    if model.startswith("py:"):
        command += ["--python", sys.executable]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    return int(next(m["value"] for m in json.loads(done.stdout)["summary"] if m["metric"] == "model_calls"))


def read_table(folder: Path) -> Words:
    rows: Words = pyarrow.parquet.read_table(folder).drop_columns(["run_id", "tags"]).to_pylist()
    return rows
