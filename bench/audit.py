"""Times the default audit against that of the first release, which had two of its five parts."""

import shutil
import statistics
from pathlib import Path

from rig import BIN, SST2, TOOLS, dataset, header, measure, row, spread

ROUNDS = 3


def audit(drivel: Path, rows: Path, output: Path) -> tuple[float, float]:
    shutil.rmtree(output, ignore_errors=True)
    return measure(drivel, "audit", rows, "--model", SST2, "--output", output, "--quiet")


def against_the_release(scratch: Path, _: list[str]) -> None:
    rows, output = dataset("mr/test.jsonl"), scratch / "audit"
    measure(BIN / "drivel", "audit", rows, "--model", SST2, "--dry-run", "--quiet")  # so that no round downloads
    rounds = [
        (*audit(BIN / "drivel", rows, output), *audit(TOOLS / "drivel-released", rows, output)) for _ in range(ROUNDS)
    ]
    columns = ["Five parts, s", "Peak memory, MiB", "The release's two, s", "Peak memory, MiB", "Ratio"]
    header(f"DistilBERT on MR's test set, from start to exit: medians of {ROUNDS} rounds.", *columns)
    medians = (f"{statistics.median(each):,.0f}" for each in zip(*rounds, strict=True))
    row(*medians, spread([each[0] / each[2] for each in rounds]))
