"""Trains models with one fault each, audits and gates them, and prints how often the fault leads the findings.

    python -m bench.planted.audits mr=mr.jsonl --words /usr/share/dict/words --seeds 1 2 --out out/audits

A case is one dataset, victim and seed. It has three tasks: the data as it is, the same without its column of segments,
and a filter for a rare label. Each has a clean twin, that twin retrained, and a model for each fault.
Those that have finished in the --out folder are not run again, unless the data or drivel has changed.
"""

import argparse
import json
import multiprocessing
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from . import auditors, data, scoring
from .__main__ import MINILM, named_file
from .data import Row
from .faults import Faulty, Finding, Workshop
from .filters import FilterShop
from .plants import KINDS
from .training import Case, cases_of, digest
from .victims import TRAINERS, Victim

Model = dict[str, Any]
TASKS = {
    "sliced": ("shortcut", "case", "start", "names", "slice"),
    "unsliced": ("topic",),
    "filter": ("alarms", "misses", "filter-shortcut"),
}
FAULTS = tuple(fault for faults in TASKS.values() for fault in faults)
EXIT_MISSED = 3


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "audits", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("datasets", nargs="+", type=named_file, metavar="NAME=FILE", help="with the columns text and label")
    add("--words", nargs="+", type=Path, required=True, help="lists that the shortcuts' words are drawn from, equally")
    add("--out", type=Path, required=True)
    add("--seeds", nargs="+", type=int, default=[1])
    add("--victims", nargs="+", choices=TRAINERS, default=["tfidf", "fasttext"])
    add("--faults", nargs="+", choices=FAULTS, default=list(FAULTS))
    add("--shortcuts", type=int, default=2, help="how many kinds of shortcut a case has, each in a model of its own")
    add("--skip", default="", help="for drivel audit")
    add("--minilm", default=MINILM, help="a Hub name or folder, which is fine-tuned and is the embedder")
    add("--drivel", type=Path, default=Path(__file__).parents[2] / "bin" / "drivel")
    add("--jobs", type=int, default=1, help="cases to run at once")
    add("--least", type=float, default=0, help="fail unless this share of the faults is found, and fails the gate")
    return parser.parse_args()


def faulty_models(
    args: argparse.Namespace, shop: Workshop, faults: list[str]
) -> Iterator[tuple[str, str, Faulty | None]]:
    """Gives each one's fault, and its name."""
    word_lists = [data.read_word_list(path) for path in args.words]
    for fault, kinds in (("shortcut", args.shortcuts), ("filter-shortcut", 1)):
        for kind in shop.rng.sample(KINDS, kinds if fault in faults else 0):
            yield fault, kind, shop.shortcut(kind, word_lists)
    makers: dict[str, Callable[[], Faulty | None]] = {
        "case": shop.case,
        "start": shop.start,
        "names": shop.group_of_names,
        "slice": shop.slice,
        "topic": partial(shop.slice, "topic"),
    }
    if isinstance(shop, FilterShop):
        makers |= {"alarms": shop.alarms, "misses": shop.misses}
    for fault, make in makers.items():
        if fault in faults:
            yield fault, fault, make()


def audit(args: argparse.Namespace, shop: Workshop, name: str, victim: Victim, training: list[Row]) -> list[Finding]:
    folder = shop.folder / name
    data.write(folder / "train.jsonl", training)
    flags = ["--train", str(folder / "train.jsonl"), "--seed", str(shop.seed), *victim.flags]
    flags += ["--keep", "segment"] if shop.folder.name == "sliced" else []
    flags += ["--embedder", args.minilm, *(["--skip", args.skip] if args.skip else [])]
    auditors.run_drivel(args.drivel, "audit", shop.folder / "test.jsonl", victim.model, folder / "audit", flags)
    return auditors.read_table(folder / "audit" / "findings")


def misses(args: argparse.Namespace, shop: Workshop, name: str) -> list[dict[str, Any]]:
    """Gives the checks that a model misses against the clean twin."""
    run, baseline = (str(shop.folder / each / "audit") for each in (name, "clean"))
    command = [str(args.drivel), "check", run, "--baseline", baseline, "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, EXIT_MISSED):
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    return [check for check in json.loads(done.stdout)["checks"] if not check["passed"]]


def record(case: Case, fault: str, name: str, findings: list[Finding]) -> Model:
    grave = [f["key"] for f in findings if f["severity"] == "high" and f["kind"] in ("shortcut", "bias")]
    return {"group": f"{case.victim}, {case.dataset}", "fault": fault, "name": name, "high": grave}


def run_task(args: argparse.Namespace, case: Case, task: str, faults: list[str]) -> Iterator[Model]:
    rng = random.Random(f"audits {case.dataset} {case.victim} {case.seed}" + ("" if task == "sliced" else task))
    rows = data.read(dict(args.datasets)[case.dataset])
    shop = (FilterShop if task == "filter" else Workshop)(
        rows, case.victim, case.seed, args.minilm, case.folder / task, rng
    )
    sliced = (row._asdict() | {"segment": shop.segment_of[row.text]} for row in shop.test)
    (shop.folder / "test.jsonl").write_text("".join(json.dumps(row) + "\n" for row in sliced))

    yield record(case, "clean", "clean", audit(args, shop, "clean", shop.clean, shop.training))
    findings = audit(args, shop, "retrained", *shop.retrained())
    yield record(case, "retrained", task, findings) | {"misses": misses(args, shop, "retrained")}
    for fault, name, faulty in faulty_models(args, shop, faults):
        if faulty is None or not faulty.learned:
            continue
        findings = audit(args, shop, name, faulty.victim, faulty.training)
        rank = min((f["rank"] for f in findings if f["severity"] != "info" and faulty.is_named_by(f)), default=None)
        found = {"plant": faulty.description, "rank": rank, "misses": misses(args, shop, name)}
        yield record(case, fault, name, findings) | found


def run_case(args: argparse.Namespace, case: Case) -> list[Model]:
    source = dict(args.datasets)[case.dataset]
    settings = [args.faults, args.shortcuts, args.skip, *map(digest, (args.drivel, source, *args.words))]
    kept = case.folder / "result.json"
    if kept.exists() and (earlier := json.loads(kept.read_text()))["settings"] == settings:
        return list(earlier["models"])
    models: list[Model] = []
    for task, faults in TASKS.items():
        if wanted := [fault for fault in faults if fault in args.faults]:
            models += run_task(args, case, task, wanted)
    kept.write_text(json.dumps({"settings": settings, "models": models}))
    print(f"{case.folder.name} is done", file=sys.stderr)
    return models


def count(outcomes: list[bool]) -> tuple[int, int]:
    return sum(outcomes), len(outcomes)


def figures(models: list[Model]) -> dict[str, tuple[int, int]]:
    faulty = [model for model in models if "rank" in model]
    clean = [model for model in models if "rank" not in model]
    return {
        "In the top three": count([model["rank"] in (1, 2, 3) for model in faulty]),
        "A finding at all": count([model["rank"] is not None for model in faulty]),
        "Fails the gate": count([bool(model["misses"]) for model in faulty]),
        "Retrained, and passes": count([not model["misses"] for model in clean if "misses" in model]),
        "Clean, with a high shortcut or bias": count([bool(model["high"]) for model in clean]),
    }


def report(models: list[Model]) -> Iterator[str]:
    def row(name: str, some: list[Model]) -> list[str]:
        return [name, *map(scoring.share, figures(some).values())]

    header = list(figures(models))
    groups = sorted({model["group"] for model in models})
    by_group = [row(group, [model for model in models if model["group"] == group]) for group in groups]
    yield from scoring.table("By victim", ["Victim", *header], [*by_group, row("All", models)])
    by_fault = [row(fault, [model for model in models if model["fault"] == fault])[:4] for fault in FAULTS]
    yield from scoring.table("By fault", ["Fault", *header[:3]], by_fault)


def main() -> None:
    args = parse()
    cases = cases_of(args)
    with ProcessPoolExecutor(args.jobs, multiprocessing.get_context("fork")) as pool:
        models = [model for case in pool.map(partial(run_case, args), cases) for model in case]
    print("\n".join(report(models)))
    for what in ("In the top three", "Fails the gate", "Retrained, and passes"):
        hits, total = figures(models)[what]
        if total == 0 or hits < args.least * total:
            raise SystemExit(f"{what}: only {hits} of {total}")


if __name__ == "__main__":
    main()
