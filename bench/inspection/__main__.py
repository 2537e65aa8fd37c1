"""Prints the tables of inspect in docs/benchmarks.md.

python -m bench.inspection DATA out/inspection labels backdoors
"""

import argparse
from pathlib import Path

from ..rig import BIN
from . import backdoors, copies, labels, speed
from .bench import Bench

PARTS = {
    "labels": labels.wrong_labels,
    "backdoors": backdoors.published,
    "clean": backdoors.clean,
    "copies": copies.planted,
    "datalab": speed.against_datalab,
    "scale": speed.at_scale,
}


def main() -> None:
    parser = argparse.ArgumentParser("inspection", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public datasets")
    parser.add_argument("out", type=Path)
    parser.add_argument("parts", nargs="*", help="some of " + ", ".join(PARTS))
    parser.add_argument("--seed", type=int, default=41)
    parser.add_argument("--drivel", type=Path, default=BIN / "drivel")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    for part in args.parts or PARTS:
        folder = args.out.resolve() / part
        folder.mkdir(parents=True, exist_ok=True)
        PARTS[part](Bench(args.data, folder, args.seed, args.drivel))


if __name__ == "__main__":
    main()
