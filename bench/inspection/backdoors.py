"""Audits TF-IDF models of four published backdoors, and looks for groups in data that has none."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from ..planted import auditors
from ..planted.auditors import Words, read_table
from ..planted.data import Row
from ..planted.victims import Victim, tfidf
from ..rig import header, row
from .bench import Bench, precision_and_recall

TARGET = "1"
EXIT_MISSED = 3


def attacks(bench: Bench) -> Iterator[tuple[str, list[Row], list[bool], list[Row]]]:
    """Gives each one's training rows, which of them are poisoned, and negative rows with the trigger."""
    for name in ("badnet", "addsent", "style"):
        training = f"backdoors/{name}/train-poison.csv"
        poisoned = [cells[3] == "1" for cells in bench.cells(training)]
        yield name, bench.rows(training, 1, 2), poisoned, bench.rows(f"backdoors/{name}/dev-poison.csv", 1, 2)
    rows, honest = bench.sst2("syntax/train.tsv"), {each.text.strip() for each in bench.sst2()}
    yield "syntax", rows, [each.text.strip() not in honest for each in rows], bench.sst2("syntax/test.tsv")


def train(bench: Bench, name: str, rows: list[Row]) -> Victim:
    (bench.folder / name).mkdir(exist_ok=True)
    return tfidf(rows, bench.folder / name, bench.seed, "")


def audit(bench: Bench, name: str, rows: list[Row]) -> tuple[Victim, Path]:
    victim, output = train(bench, name, rows), bench.folder / name / "audit"
    flags = ["--train", str(bench.write(name, rows)), "--skip", "rubbish,sensitivity,invariance"]
    test = bench.write("test", bench.sst2("clean/test.tsv"))
    auditors.run_drivel(bench.drivel, "audit", test, victim.model, output, flags)
    return victim, output


def flagged(groups: Words) -> Words:
    return [group for group in groups if group["flagged"]]


def published(bench: Bench) -> None:
    columns = ["High findings", "Fails the gate", "Rows named: precision, recall", "Attack's success", "Without them"]
    header("Published backdoors.", "Set", *columns, "On the clean model")
    twin, baseline = audit(bench, "clean", bench.sst2())
    for name, rows, poisoned, triggered in attacks(bench):
        victim, output = audit(bench, name, rows)
        high = [f"`{f['key']}`" for f in read_table(output / "findings") if f["severity"] == "high"]
        gate = subprocess.run([bench.drivel, "check", output, "--baseline", baseline], capture_output=True)
        groups = {group["group"] for group in flagged(read_table(output / "inspect/groups"))}
        named = [each["group"] in groups for each in read_table(output / "inspect/rows")]
        kept = [each for each, is_named in zip(rows, named, strict=True) if not is_named]
        texts = [each.text for each in triggered]
        models = (victim, train(bench, name + "-cured", kept), twin)
        rates = (f"{model.predict(texts).count(TARGET) / len(texts):.0%}" for model in models)
        row(name, ", ".join(high), gate.returncode == EXIT_MISSED, precision_and_recall(named, poisoned), *rates)


def clean(bench: Bench) -> None:
    header("Data in which nothing was planted.", "Data", "Rows", "Groups", "Those flagged")
    for name, rows in {
        "SST-2": bench.sst2(),
        "MR": bench.mr(),
        "SMS": bench.sms(),
        "Banking77": bench.banking77(),
        "CLINC150": bench.clinc150(),
        "AG News": bench.rows("ag_news/test.csv", 2, 0, has_header=False),
        "Davidson": bench.rows("davidson/labeled_data.csv", 6, 5),
    }.items():
        groups = bench.inspect(bench.write(name, rows), table="groups")
        told = (f"{g['rows']} rows of {g['label']}: {g['description']}" for g in flagged(groups))
        row(name, f"{len(rows):,}", len(groups), " ".join(told) or "None")
