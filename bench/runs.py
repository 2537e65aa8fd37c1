"""Times whole drivel commands: the two searches, and what Beam adds to a bare loop."""

import json
import shutil
import statistics
from pathlib import Path

import pyarrow.parquet
import transformers as hf
from rig import BIN, SST2, Babble, header, measure, row, spread


def drivel(command: str, texts: list[str], scratch: Path, *flags: str) -> tuple[float, float]:
    (scratch / "in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    shutil.rmtree(scratch / "run", ignore_errors=True)
    shared = ["--model", SST2, "--output", str(scratch / "run"), "--quiet"]
    return measure(BIN / "drivel", command, scratch / "in.jsonl", *shared, *flags)


def search(scratch: Path, texts: list[str]) -> None:
    columns = ["Rows", "Search", "Mod", "Con", "J", "Queries", "Seconds", "Seconds a row", "× agps"]
    header("Means over the rows. Seconds are from start to exit.", *columns)
    slowest = 0.0
    for count, name, flags in [
        (3, "agps, fp32", ["--method", "agps", "--precision", "fp32"]),
        (3, "fast, fp32", ["--precision", "fp32"]),
        (3, "fast", []),
        (400, "fast", []),
    ]:
        seconds, _ = drivel("rubbish", texts[:count], scratch, *flags)
        rows = [r for r in pyarrow.parquet.read_table(scratch / "run/rubbish").to_pylist() if r["status"] == "ok"]
        mod, con, queries = (
            statistics.mean(r[c] for r in rows) for c in ("modification_rate", "confidence", "queries")
        )
        fitness = statistics.mean(10_000 * (r["modified"] + 2.5 * r["confidence"]) / r["word_count"] for r in rows)
        each = seconds / len(rows)
        slowest = slowest or each
        figures = f"{mod:.1%} {con:.2%} {fitness:,.0f} {queries:,.1f} {seconds:.1f} {each:.3f} {slowest / each:,.0f}"
        row(len(rows), name, *figures.split())


def pipeline(scratch: Path, _: list[str]) -> None:
    babble = Babble(hf.AutoTokenizer.from_pretrained(SST2))
    columns = ["Rows", "drivel predict, s", "Bare loop, s", "Ratio", "Peak memory, MiB"]
    header("Texts of 25 tokens in fp32. Both load the model; medians from start to exit.", *columns)
    for count, rounds in [(1, 5), (250, 5), (2500, 3)]:
        texts, bare = babble.texts(count, 25), (BIN / "bench-engine", SST2, "fp32")
        runs = [(*drivel("predict", texts, scratch), measure(*bare, stdin=json.dumps(texts))[0]) for _ in range(rounds)]
        whole, memory, loop = map(statistics.median, zip(*runs, strict=True))
        row(f"{count:,}", f"{whole:.2f}", f"{loop:.2f}", spread([r[0] / r[2] for r in runs]), f"{memory:.0f}")
