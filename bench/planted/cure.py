"""Cures a planted shortcut and a fault of case with drivel augment, and has drivel audit --baseline judge that.

python -m bench.planted.cure mr=mr.jsonl --words /usr/share/dict/words --seed 1 --out out/cure
"""

import argparse
import random
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import auditors, data, victims
from .__main__ import MINILM, named_file
from .data import Row
from .faults import Faulty, Workshop, accuracy
from .victims import Victim


def cure(
    args: argparse.Namespace, shop: Workshop, name: str, faulty: Faulty, train: Callable[[list[Row], Path], Victim]
) -> None:
    def audit(stage: str, victim: Victim, rows: Path, *flags: str) -> auditors.Words:
        output = args.out / name / stage
        own = ["--train", str(rows), "--skip", "rubbish,sensitivity", *flags]
        auditors.run_drivel(args.drivel, "audit", args.out / "test.jsonl", victim.model, output, own)
        return auditors.read_table(output / "findings")

    rows, augmented = (shop.place(name) / file for file in ("train.jsonl", "augmented.jsonl"))
    data.write(rows, faulty.training)
    found = [f for f in audit("before", faulty.victim, rows) if f["severity"] != "info" and faulty.is_named_by(f)]
    if not found:
        raise SystemExit(f"the audit did not find {faulty.description}")
    command = [str(args.drivel), "augment", str(args.out / name / "before"), "--train", str(rows), "--overwrite"]
    command += ["--output", str(augmented), *(f"--finding={f['key']}" for f in found)]
    subprocess.run(command, check=True, capture_output=True)

    cured = train(data.read(augmented), shop.place(f"{name}/cured"))
    after = {f["key"]: f for f in audit("after", cured, augmented, "--baseline", str(args.out / name / "before"))}
    accuracies = " to ".join(f"{accuracy(victim, shop.test):.1%}" for victim in (faulty.victim, cured))
    for was in found:
        now = after[was["key"]]
        print(f"| `{was['key']}` | {was['value']:.0%} | {now['value']:.0%}, {now['status']} | {accuracies} |")


def main() -> None:
    parser = argparse.ArgumentParser("cure", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dataset", type=named_file, metavar="NAME=FILE")
    parser.add_argument("--words", nargs="+", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--drivel", type=Path, default=Path(__file__).parents[2] / "bin" / "drivel")
    args = parser.parse_args()
    shop = Workshop(data.read(args.dataset[1]), "tfidf", args.seed, MINILM, args.out, random.Random(args.seed))
    data.write(args.out / "test.jsonl", shop.test)
    train = partial(victims.tfidf, seed=args.seed, _="")
    shortcut = shop.shortcut("rare word", [data.read_word_list(path) for path in args.words])
    case = shop.case()
    assert shortcut and case, "TF-IDF can have both"
    print("| Finding | Before | After | Accuracy |\n|---|--:|--:|--:|")
    cure(args, shop, "rare word", shortcut, train)
    cure(args, shop, "case", case, partial(train, lowercase=False))


if __name__ == "__main__":
    main()
