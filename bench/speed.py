"""Times drivel's engine against ONNX Runtime, in turn, on the same texts and cores.

The peer gets every advantage: its transformer optimiser, texts of one length so that it pads nothing,
its best batch size and threading, and no charge for tokenising.
"""

import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort
import torch
import transformers as hf
from onnxruntime.transformers import optimizer

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
LENGTHS = [12, 25, 256]
TOKENS = 3200
ROUNDS = 7
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def export(folder: Path) -> list[Path]:
    """Gives the plain graph and the one that the transformer optimiser fused."""
    model = hf.AutoModelForSequenceClassification.from_pretrained(MODEL, attn_implementation="eager").eval()
    plain, fused = folder / "plain.onnx", folder / "fused.onnx"
    names = ["input_ids", "attention_mask"]
    example = (torch.ones(2, 8, dtype=torch.long),) * 2
    axes = {name: {0: "batch", 1: "length"} for name in names}
    torch.onnx.export(model, example, plain, input_names=names, dynamic_axes=axes, opset_version=17, dynamo=False)
    optimizer.optimize_model(str(plain), "bert").save_model_to_file(str(fused))
    return [plain, fused]


def make_texts(tokenizer: Any, length: int) -> list[str]:
    """Draws unrelated texts of exactly length tokens from the example reviews' words."""
    with (Path(__file__).parents[1] / "examples" / "reviews.csv").open(newline="") as f:
        words = sorted({w for row in csv.DictReader(f) for w in row["text"].split() if len(tokenizer.tokenize(w)) == 1})
    draw = random.Random(length)
    return [" ".join(draw.choices(words, k=length - 2)) for _ in range(TOKENS // length // CORES * CORES)]


def open_session(graph: Path, threads: int) -> Any:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    return ort.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def time_peer(session: Any, callers: int, batch: int, ids: Any) -> float:
    def run(first: int) -> None:
        part = ids[first : first + batch]
        session.run(None, {"input_ids": part, "attention_mask": np.ones_like(part)})

    start = time.perf_counter()
    with ThreadPoolExecutor(callers) as pool:
        list(pool.map(run, range(0, len(ids), batch)))
    seconds = time.perf_counter() - start
    time.sleep(0.3)  # its threads spin for a while after a run
    return seconds


def best_peer(sessions: dict[str, tuple[Any, int]], ids: Any) -> tuple[str, Callable[[], float]]:
    batches = sorted({max(1, tokens // ids.shape[1]) for tokens in (100, 400, 1600)})
    settings: dict[str, Callable[[], float]] = {
        f"{name}, batch {batch}": partial(time_peer, session, callers, batch, ids)
        for name, (session, callers) in sessions.items()
        for batch in batches
    }
    return min(settings.items(), key=lambda item: item[1]())


def time_ours(engine: subprocess.Popen[str], texts: list[str]) -> float:
    assert engine.stdin and engine.stdout
    print(json.dumps(texts), file=engine.stdin, flush=True)
    return float(engine.stdout.readline())


def main(program: str) -> None:
    tokenizer = hf.AutoTokenizer.from_pretrained(MODEL)
    with tempfile.TemporaryDirectory() as folder:
        sessions = {
            f"{graph.stem}, {callers}×{CORES // callers} threads": (open_session(graph, CORES // callers), callers)
            for graph in export(Path(folder))
            for callers in {1, CORES}
        }
    print(f"{CORES} cores, ONNX Runtime {ort.__version__}; medians of {ROUNDS} rounds, in tokens a second\n")
    print("| Tokens a text | drivel | ONNX Runtime | Ratio (least to most) | Its best setting |\n|--:|--:|--:|--:|---|")
    with subprocess.Popen([program, MODEL], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as engine:
        for length in LENGTHS:
            texts = make_texts(tokenizer, length)
            ids = np.array(tokenizer(texts).input_ids)
            setting, peer = best_peer(sessions, ids)
            time_ours(engine, texts)
            ours, theirs = zip(*((time_ours(engine, texts), peer()) for _ in range(ROUNDS)), strict=True)
            ratios = [b / a for a, b in zip(ours, theirs, strict=True)]
            speeds = " | ".join(f"{ids.size / statistics.median(seconds):,.0f}" for seconds in (ours, theirs))
            spread = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
            print(f"| {length} | {speeds} | {spread} | {setting} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
