"""Measures the peak memory of the commands that judge, on some rows and on ten times as many. The model is a fake.

python bench/judging.py FOLDER [ROWS]
"""

import sys
from pathlib import Path

from rig import BIN, header, measure, row

MODEL = """
def model(texts):
    return [{"no": 0.1, "yes": 0.9} if "good" in text else {"no": 0.8, "yes": 0.2} for text in texts]
"""
OTHER_JOBS = "rubbish,sensitivity,shortcuts,invariance,inspect"


def write_rows(file: Path, count: int) -> None:
    """All the texts differ, and a tenth have a label that the model does not give."""
    with file.open("w") as out:
        out.write("text,label,shop\n")
        for n in range(count):
            word, is_yes = ("good", n % 10 != 0) if n % 2 == 0 else ("poor", n % 10 == 1)
            out.write(f"order {n} came and was {word},{'yes' if is_yes else 'no'},shop {n % 7}\n")


def peaks(folder: Path, count: int) -> dict[str, tuple[float, float]]:
    folder.mkdir(parents=True)
    rows, few, run, edited = folder / "rows.csv", folder / "few.csv", folder / "predict", folder / "invariance"
    write_rows(rows, count)
    write_rows(few, 1000)
    (folder / "model.py").write_text(MODEL)
    model = ["--model", f"py:{folder / 'model.py'}:model", "--quiet", "--output"]
    audit: list[str | Path] = ["audit", few, "--train", rows, "--skip", OTHER_JOBS]
    commands: dict[str, list[str | Path]] = {
        "`predict --keep`": ["predict", rows, "--keep", "shop", *model, run],
        "`report`": ["report", run, "--output", folder / "report.html"],
        "`check --min`": ["check", run, "--min", "accuracy=0.5"],
        "`check --baseline`": ["check", run, "--baseline", run],
        "`audit` of 1,000 rows, with the rows as `--train`": [*audit, *model, folder / "audit"],
        "`invariance` of a hundredth of the rows": ["invariance", rows, "--sample", str(count // 100), *model, edited],
        "`check --baseline` of that": ["check", edited, "--baseline", edited],
    }
    return {name: measure(BIN / "drivel", *command) for name, command in commands.items()}


def main() -> None:
    folder, count = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000
    small, large = peaks(folder / "small", count), peaks(folder / "large", 10 * count)
    header("Judging", "Command", f"{count:,} rows", f"{10 * count:,} rows", "Ratio of memory")
    for name in small:
        cells = (f"{mib:.0f} MiB, {seconds:.1f} s" for seconds, mib in (small[name], large[name]))
        row(name, *cells, f"{large[name][1] / small[name][1]:.2f}")


if __name__ == "__main__":
    main()
