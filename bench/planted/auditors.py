"""The ways to look for a plant. Each gives words with the most suspect first."""

import json
import math
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow.parquet

from . import data

Words = list[dict[str, Any]]


def z_statistic(share: float, rows: int, usual: float) -> float:
    """Gardner et al.'s (EMNLP 2021), which favours frequent words."""
    return (share - usual) / math.sqrt(usual * (1 - usual) / rows)


def purity(share: float, rows: int, _: float) -> float:
    """The lower end of Wilson's 95% interval, which favours words that have one label only."""
    weight = 1.96**2 / rows
    return (share + weight / 2 - math.sqrt(weight * share * (1 - share) + weight**2 / 4)) / (1 + weight)


def association(rows: Path, measure: Callable[[float, int, float], float]) -> Words:
    """Ranks words by their share of a label. It asks no model."""
    labelled = data.read(rows)
    sizes = Counter(row.label for row in labelled)
    holders: Counter[str] = Counter()
    with_label: Counter[tuple[str, str]] = Counter()
    for row in labelled:
        for word in data.words_in(row.text):
            holders[word] += 1
            with_label[word, row.label] += 1

    def score(word: str, label: str) -> float:
        return measure(with_label[word, label] / holders[word], holders[word], sizes[label] / len(labelled))

    ranked = sorted(with_label, key=lambda pair: (-score(*pair), pair))
    return [{"word": word, "label": label} for word, label in ranked[:10]]


def run_drivel(
    drivel: Path, job: str, rows: Path, model: str, output: Path, flags: list[str], overwrite: bool = True
) -> Any:
    """Gives what it prints with --json."""
    command = [str(drivel), job, str(rows), "--model", model, "--output", str(output), "--json", *flags]
    if overwrite:
        command.append("--overwrite")
    if model.startswith("py:"):
        command += ["--python", sys.executable]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    return json.loads(done.stdout)


def model_calls(printed: Any) -> int:
    return int(next(m["value"] for m in printed["summary"] if m["metric"] == "model_calls"))


def read_table(folder: Path) -> Words:
    rows: Words = pyarrow.parquet.read_table(folder).drop_columns(["run_id", "tags"]).to_pylist()
    return rows
