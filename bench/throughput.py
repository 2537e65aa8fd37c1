"""Times drivel predict against datatrove, with a fastText model, from gzipped JSON Lines to Parquet."""

import csv
import gzip
import itertools
import json
import os
import random
import shutil
import statistics
from pathlib import Path

import pyarrow.compute
import pyarrow.parquet
from back_ends import train
from rig import BIN, CORES, TOOLS, dataset, engine, header, measure, row, spread

ROUNDS = 3
FILES = 2 * CORES
# The bare loop is given this many texts at a time.
BATCH = 50_000
# A row is made of runs of this many words.
RUN = 7

Rows = list[tuple[str, int]]


def film_reviews() -> Rows:
    return [(each["text"], each["label"]) for each in map(json.loads, dataset("mr/train.jsonl").open())]


def imdb_reviews() -> Rows:
    with dataset("imdb/texts.csv").open(newline="") as file:
        return [(each["text"], int(each["label"] == "positive")) for each in csv.DictReader(file)]


def spliced(reviews: Rows, count: int) -> Rows:
    """Makes each row of runs of words from reviews of one label, as long as one of them. No two are the same."""
    rng, rows = random.Random(0), dict[str, int]()
    words = {label: " ".join(text for text, own in reviews if own == label).split() for label in (0, 1)}
    while len(rows) < count:
        model, label = rng.choice(reviews)
        starts = (rng.randrange(len(words[label]) - RUN) for _ in range(max(2, round(len(model.split()) / RUN))))
        rows[" ".join(word for start in starts for word in words[label][start : start + RUN])] = label
    return list(rows.items())


def prepare(folder: Path, reviews: Rows, count: int) -> Rows:
    """Trains a model, and writes so many rows."""
    (folder / "input").mkdir(parents=True)
    shuffled = random.Random(0).sample(reviews, len(reviews))
    (folder / "train.txt").write_text("".join(f"__label__{label} {text}\n" for text, label in shuffled))
    train(folder / "train.txt", "dim=100, wordNgrams=2", folder / "model.bin")
    rows = spliced(reviews, count)
    for n in range(FILES):
        share = rows[n * count // FILES : (n + 1) * count // FILES]
        lines = "".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in share)
        (folder / "input" / f"{n:02}.jsonl.gz").write_bytes(gzip.compress(lines.encode(), compresslevel=4))
    return rows


def ours(folder: Path) -> tuple[float, float]:
    shutil.rmtree(folder / "drivel", ignore_errors=True)
    flags: list[str | Path] = ["--model", folder / "model.bin", "--output", folder / "drivel", "--quiet"]
    return measure(BIN / "drivel", "predict", folder / "input", *flags)


def theirs(folder: Path, source: str = "input") -> float:
    shutil.rmtree(folder / "datatrove", ignore_errors=True)
    job = [TOOLS / "datatrove/bin/python", Path(__file__).with_name("datatrove_job.py")]
    return measure(*job, folder / source, folder / "model.bin", folder / "datatrove", str(CORES))[0]


def bare_loop(folder: Path, rows: Rows) -> float:
    """Counts only the time in the model, once it is loaded."""
    with engine(str(folder / "model.bin"), "fp32") as model:
        batches = ([text for text, _ in rows[first : first + BATCH]] for first in range(0, len(rows), BATCH))
        return sum(model.ask(batch)["seconds"] for batch in batches)


def check_alike(folder: Path, count: int) -> None:
    predicted = pyarrow.parquet.read_table(folder / "drivel/predictions", columns=["probabilities"])["probabilities"]
    scores = pyarrow.parquet.read_table(folder / "datatrove/rows", columns=["score"])["score"]
    means = [pyarrow.compute.mean(each).as_py() for each in (pyarrow.compute.list_element(predicted, 1), scores)]
    if not len(predicted) == len(scores) == count or abs(means[0] - means[1]) > 1e-4:
        raise SystemExit(f"drivel and datatrove gave {len(predicted)} and {len(scores)} rows, with the means {means}")


def race(folder: Path, rows: Rows) -> list[str]:
    # datatrove copies the model into a cache on its first run, which is not timed.
    (folder / "few").mkdir()
    (folder / "few" / "rows.jsonl").write_text(json.dumps({"text": rows[0][0], "label": rows[0][1]}))
    theirs(folder, "few")
    rounds = [(*ours(folder), theirs(folder)) for _ in range(ROUNDS)]
    check_alike(folder, len(rows))
    seconds, memory, peer = map(statistics.median, zip(*rounds, strict=True))
    ratio = spread([each[2] / each[0] for each in rounds])
    model = (folder / "model.bin").stat().st_size / 2**20
    return [
        f"{seconds:.1f}",
        f"{peer:.1f}",
        ratio,
        f"{bare_loop(folder, rows) / seconds:.0%}",
        f"{memory:.0f}",
        f"{model:.0f}",
    ]


def against_datatrove(scratch: Path, _: list[str]) -> None:
    inputs = {"MR": (film_reviews(), 1_000_000), "IMDB": (imdb_reviews(), 100_000)}
    os.environ["HF_ASSETS_CACHE"] = str(scratch / "assets")
    columns = ["Rows", "drivel, s", "datatrove, s", "Ratio", "Of the bare loop", "Peak memory, MiB", "Model, MiB"]
    header(f"From start to exit: medians of {ROUNDS} rounds. Memory counts the model's pages that were read.", *columns)
    for name, (reviews, count) in inputs.items():
        folder = scratch / name
        row(f"{count:,} of {name}", *race(folder, prepare(folder, reviews, count)))
        shutil.rmtree(folder)


def at_scale(scratch: Path, _: list[str]) -> None:
    """Each input is one uncompressed file."""
    folder = scratch / "scale"
    reviews = film_reviews()
    prepare(folder, reviews, 0)
    lines = [json.dumps({"text": text, "label": label}) + "\n" for text, label in reviews]
    header("drivel predict with fastText, from start to exit.", "Rows", "File, GB", "Seconds", "Peak memory, MiB")
    for count in (3_000_000, 30_000_000):
        shutil.rmtree(folder / "input")
        (folder / "input").mkdir()
        with (folder / "input" / "rows.jsonl").open("w") as file:
            file.writelines(itertools.islice(itertools.cycle(lines), count))
            size = file.tell()
        os.sync()
        seconds, memory = ours(folder)
        row(f"{count:,}", f"{size / 1e9:.1f}", f"{seconds:.0f}", f"{memory:.0f}")
