"""Times drivel inspect from start to exit, beside Datalab and beside datatrove's classifying of the same rows."""

import json
import random
import shutil
from pathlib import Path

from ..planted.victims import fasttext
from ..rig import CORES, TOOLS, header, measure, row
from .bench import PEER, Bench

RUN = 7
FLIPPED = 0.02


def different_rows(bench: Bench, count: int, files: int) -> Path:
    """Makes each of three runs of words from MR's reviews of one label, which is as long as a usual review."""
    runs: dict[str, list[str]] = {"0": [], "1": []}
    for text, label in bench.mr():
        words = text.split()
        runs[label] += (" ".join(words[first : first + RUN]) for first in range(len(words) - RUN + 1))
    rng, folder = random.Random(bench.seed), bench.folder / str(count)
    folder.mkdir(exist_ok=True)
    for n in range(files):
        with (folder / f"{n}.jsonl").open("w") as file:
            for i in range(count // files):
                text = " ".join(rng.choices(runs[str(i % 2)], k=3))
                print(json.dumps({"text": text, "label": (i + (rng.random() < FLIPPED)) % 2}), file=file)
    return folder


def against_datalab(bench: Bench) -> None:
    rows = different_rows(bench, 100_000, 1) / "0.jsonl"
    ours, theirs = measure(*bench.inspecting(rows)), measure(*PEER, "datalab", rows, rows.with_suffix(".peer"))
    header("100,000 rows, from text to table.", "", "Seconds", "Peak memory, MiB")
    for name, (seconds, memory) in {"drivel": ours, "Datalab": theirs}.items():
        row(name, f"{seconds:,.0f}", f"{memory:,.0f}")


def at_scale(bench: Bench) -> None:
    header("Different short rows.", "", "Rows", "Seconds", "Peak memory, MiB")
    for count in (1_000_000, 10_000_000):
        rows = different_rows(bench, count, 2 * CORES)
        seconds, memory = measure(*bench.inspecting(rows))
        row("drivel inspect", f"{count:,}", f"{seconds:,.0f}", f"{memory:,.0f}")
        if count == 1_000_000:
            model, output = fasttext(bench.mr(), bench.folder, bench.seed, "").model, bench.folder / "datatrove"
            shutil.rmtree(output, ignore_errors=True)
            job = [TOOLS / "datatrove/bin/python", Path(__file__).parents[1] / "datatrove_job.py"]
            seconds, _ = measure(*job, rows, model, output, str(CORES))
            row("datatrove, with fastText", f"{count:,}", f"{seconds:,.0f}", "")
