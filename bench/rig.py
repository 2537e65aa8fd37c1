"""What the parts of the benchmark share."""

import json
import os
import random
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
BIN = Path(__file__).resolve().parents[1] / "bin"
TOOLS = BIN.parent / ".tools"
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Engine:
    """drivel's engine, in a process of its own."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process

    def ask(self, texts: list[str]) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(texts), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


@contextmanager
def engine(model: str, precision: str, cores: int = CORES) -> Iterator[Engine]:
    command, env = [str(BIN / "bench-engine"), model, precision], os.environ | {"GOMAXPROCS": str(cores)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env) as process:
        yield Engine(process)


class Babble:
    """Makes texts of an exact length from the whole vocabulary. They never repeat, so drivel's memos cannot help it."""

    def __init__(self, tokenizer: Any) -> None:
        self.words = sorted(word for word in tokenizer.vocab if word.isascii() and word.isalpha())
        self.random = random.Random(0)

    def texts(self, count: int, tokens: int) -> list[str]:
        return [" ".join(self.random.choices(self.words, k=tokens - 2)) for _ in range(count)]


# Run by a fresh interpreter, since a child's peak memory starts at its parent's.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def measure(*command: str | Path, stdin: str = "") -> tuple[float, float]:
    """Gives the seconds from start to exit, and the peak memory in MiB."""
    out = subprocess.check_output([sys.executable, "-c", STOPWATCH, *command], input=stdin, text=True)
    seconds, memory = out.split()
    return float(seconds), float(memory)


def dataset(name: str) -> Path:
    """Gives a public dataset's file, or skips the part that needs it."""
    path = Path(os.environ.get("DRIVEL_DATA", ""), name)
    if not path.is_file():
        raise Skipped(f"DRIVEL_DATA must name a folder with {name}")
    return path


class Skipped(Exception):
    pass


def spread(ratios: Sequence[float]) -> str:
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f}–{max(ratios):.2f})"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(title: str, *cells: str) -> None:
    print(f"\n{title}\n")
    row(*cells)
    print("|---" * len(cells) + "|")
