"""Times two default audits, against those of the last release."""

import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from rig import BIN, SST2, TOOLS, dataset, header, row, spread

ROUNDS = 3
BANKING = BIN.parent / "examples/banking77"


def audit(drivel: Path, output: Path, *arguments: str | Path) -> tuple[float, float]:
    """Gives the seconds until it exits, and until it prints the accuracy."""
    shutil.rmtree(output, ignore_errors=True)
    command, start = [drivel, "audit", *arguments, "--output", output], time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        figures = [time.perf_counter() - start for line in process.stdout or () if line.startswith("Accuracy is")]
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, figures[0]


def against_the_release(scratch: Path, _: list[str]) -> None:
    subprocess.run([sys.executable, BANKING / "train.py", BANKING / "train.parquet", scratch / "tfidf"], check=True)
    tfidf = ["--model", f"py:{scratch}/tfidf/model.py:model", "--python", sys.executable]
    audits: dict[str, list[str | Path]] = {
        "DistilBERT on MR": [dataset("mr/test.jsonl"), "--model", SST2],
        "TF-IDF on Banking77": [BANKING / "test.parquet", *tfidf],
    }
    columns = ["Seconds", "First figures, s", "The release, s", "Ratio"]
    header(f"From start to exit: medians of {ROUNDS} paired rounds.", "Audit", *columns)
    for name, arguments in audits.items():
        # So that no round downloads.
        subprocess.run([BIN / "drivel", "audit", *arguments, "--dry-run"], check=True, capture_output=True)
        rounds = [
            (*audit(BIN / "drivel", scratch / "audit", *arguments), released)
            for _ in range(ROUNDS)
            for released, _ in [audit(TOOLS / "drivel-released", scratch / "audit", *arguments)]
        ]
        medians = (f"{statistics.median(each):.1f}" for each in zip(*rounds, strict=True))
        row(name, *medians, spread([each[0] / each[2] for each in rounds]))
