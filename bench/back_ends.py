"""Times fastText against its own library, and the pipes to a model in Python."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import fasttext
from rig import TOOLS, engine, header, row, spread

ROUNDS = 15
TEXTS = 20_000
TRAIN = "import fasttext, sys; fasttext.train_supervised(sys.argv[1], thread=1, verbose=0, {}).save_model(sys.argv[2])"
KINDS = {
    "Words and pairs, 100 wide": "dim=100, wordNgrams=2",
    "Subwords, 16 wide, one-vs-all": "dim=16, minn=2, maxn=5, loss='ova'",
}
TRIVIAL = "def model(texts):\n    return [{'negative': 0.25, 'positive': 0.75} for _ in texts]\n"


def many(texts: list[str]) -> list[str]:
    return [" ".join(texts[i % len(texts)].split()) for i in range(TEXTS)]


def train(data: Path, settings: str, model: Path) -> None:
    # On one thread, fastText leaves most of its matrix as it was allocated. This has glibc give zeros.
    command = [sys.executable, "-c", TRAIN.format(settings), str(data), str(model)]
    subprocess.run(command, check=True, env=os.environ | {"MALLOC_PERTURB_": "255"})


def trained(scratch: Path, texts: list[str]) -> dict[str, Path]:
    """Labels make no difference to speed, so these are arbitrary."""
    data = scratch / "train.txt"
    data.write_text("".join(f"__label__{i % 2} {text}\n" for i, text in enumerate(many(texts))))
    models = {}
    for n, (name, settings) in enumerate(KINDS.items()):
        models[name] = scratch / f"{n}.bin"
        train(data, settings, models[name])
    model = fasttext.load_model(str(scratch / "0.bin"))
    model.quantize(cutoff=50_000, qnorm=True)
    model.save_model(str(scratch / "0.ftz"))
    identifier = TOOLS / "lid.176.ftz"
    return models | {"The first, quantised": scratch / "0.ftz", "lid.176.ftz, with 176 labels": identifier}


def fast_text(scratch: Path, texts: list[str]) -> None:
    columns = ["Model", "drivel, every label", "fastText, every label", "Ratio", "fastText, top label", "Ratio"]
    header("Texts a second on one core. fastText takes them as one list, from Python.", *columns)
    batch = many(texts)
    for name, path in trained(scratch, texts).items():
        library = fasttext.load_model(str(path))
        ours: list[float] = []
        every: list[float] = []
        top: list[float] = []
        with engine(str(path), "fp32", cores=1) as model:
            for _ in range(ROUNDS):
                ours.append(TEXTS / model.ask(batch)["seconds"])
                for k, speeds in [(-1, every), (1, top)]:
                    start = time.perf_counter()
                    library.predict(batch, k=k)
                    speeds.append(TEXTS / (time.perf_counter() - start))
        cells = [f"{statistics.median(ours):,.0f}"]
        for theirs in (every, top):
            cells += [f"{statistics.median(theirs):,.0f}", spread([a / b for a, b in zip(ours, theirs, strict=True)])]
        row(name, *cells)


def python(scratch: Path, texts: list[str]) -> None:
    header("A function in Python that does nothing, with one worker.", "Texts a second", "Slowest round")
    (scratch / "trivial.py").write_text(TRIVIAL)
    with engine(f"py:{scratch / 'trivial.py'}:model", "fp32") as model:
        speeds = [TEXTS / model.ask(many(texts))["seconds"] for _ in range(ROUNDS)]
    row(f"{statistics.median(speeds):,.0f}", f"{min(speeds):,.0f}")
