"""Holds 200 arms of an exhaustive sensitivity run to transformers. Its argument is the run's folder."""

import json
import random
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import pyarrow.parquet
import transformers as hf

ARMS = 200


def load(task: Any, spec: dict[str, str]) -> Any:
    name, _, revision = spec["uri"].partition("@")
    return hf.pipeline(task, name, revision=revision or None, device="cpu")


def main(run: Path) -> None:
    models = json.loads((run / "manifest.json").read_text())["models"]
    fill, classify = load("fill-mask", models["mlm"]), load("text-classification", models["model"])
    arms = defaultdict(list)
    for row in pyarrow.parquet.read_table(run / "perturbations").to_pylist():
        arms[row["row_index"], row["word"]].append(row)
    different, worst = 0, 0.0
    for rows in random.Random(0).sample(list(arms.values()), ARMS):
        first = rows[0]
        text = first["text"].encode()
        before, after = text[: first["start_byte"]].decode(), text[first["end_byte"] :].decode()
        fills = fill(before + fill.tokenizer.mask_token + after, top_k=200)
        fills = [f for f in fills if f["token_str"].isalpha() and f["token_str"] != first["word"]][:10]
        original, *answers = classify([first["text"]] + [before + f["token_str"] + after for f in fills])
        theirs = {f["token_str"]: a["label"] != original["label"] for f, a in zip(fills, answers, strict=True)}
        if theirs != {r["replacement"]: r["flipped"] for r in rows}:
            different += 1
            print(first["text"], first["word"], theirs, [r["replacement"] for r in rows])
        worst = max(worst, *(abs(r["mlm_probability"] - f["score"]) for r, f in zip(rows, fills, strict=True)))
    print(f"{different} of {ARMS} arms differ; the largest error in a replacement's probability is {worst:.1e}")
    sys.exit(different > 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
