"""Plants faults in datasets, trains a victim and a clean twin on each, audits both, and prints recall and false alarms.

    python -m bench.planted mr=mr.jsonl --words /usr/share/dict/words --seeds 1 2 --out out/planted

A case is one dataset, victim and seed. Those that have finished in the --out folder are not run again,
unless the settings, the data or drivel have changed.
"""

import argparse
import json
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from . import auditors, scoring
from .training import Case, Recipe, cases_of, digest, train
from .victims import TRAINERS

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def named_file(argument: str) -> tuple[str, Path]:
    name, _, path = argument.partition("=")
    if not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"{argument} is not NAME=FILE, for a file that exists")
    return name, Path(path)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "planted", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add(
        "datasets",
        nargs="+",
        type=named_file,
        metavar="NAME=FILE",
        help="CSV, JSON Lines or Parquet, with text and label",
    )
    add("--words", nargs="+", type=Path, required=True, help="lists that the plants' words are drawn from, equally")
    add("--out", type=Path, required=True)
    add("--seeds", nargs="+", type=int, default=[1])
    add("--victims", nargs="+", choices=TRAINERS, default=list(TRAINERS))
    add(
        "--audit", nargs="+", choices=["train", "test"], default=["train", "test"], help="the rows that drivel is given"
    )
    add("--sensitivity-seeds", nargs="*", type=int, help="the seeds of that slow baseline (default: all)")
    add(
        "--plant-rows", nargs=2, type=float, default=[0.005, 0.02], help="the least and most rows of a plant, as shares"
    )
    add("--purity", type=float, default=1, help="the share of an inserted plant's rows that have its label")
    add("--budget", type=int, default=30_000)
    add("--no-labels", action="store_true", help="hide the gold labels from drivel")
    add("--minilm", default=MINILM, help="a Hub name or folder, which is fine-tuned and is the embedder")
    add("--drivel", type=Path, default=Path(__file__).parents[2] / "bin" / "drivel")
    add("--jobs", type=int, default=1, help="cases to run at once")
    add("--least-flagged", type=float, default=0, help="fail unless this share of the learned plants is flagged")
    add("--most-false-flags", type=float, default=float("inf"), help="fail if clean models have more, on average")
    return parser.parse_args()


def run_case(args: argparse.Namespace, case: Case) -> scoring.Result:
    with_sensitivity = args.sensitivity_seeds is None or case.seed in args.sensitivity_seeds
    settings = [args.audit, with_sensitivity, args.budget, args.no_labels, digest(args.drivel)]
    source = dict(args.datasets)[case.dataset]
    recipe = Recipe(source, args.words, args.minilm, args.plant_rows, args.purity)
    settings.append(recipe.key())
    kept = case.folder / "result.json"
    if kept.exists() and (earlier := json.loads(kept.read_text()))["settings"] == settings:
        return dict(earlier)
    truth = train(case, recipe)
    flags = ["--budget", str(args.budget), "--seed", str(case.seed)] + ["--no-labels"] * args.no_labels

    planted_rows = case.folder / "planted" / "train.jsonl"
    audits = {
        "z statistic": auditors.association(planted_rows, auditors.z_statistic),
        "purity": auditors.association(planted_rows, auditors.purity),
    }
    calls = []
    for twin in ("planted", "clean"):
        for part in args.audit:
            rows = case.folder / twin / f"{part}.jsonl"
            output = case.folder / twin / f"shortcuts-{part}"
            own_flags = [*flags, "--embedder", args.minilm]
            printed = auditors.run_drivel(args.drivel, "shortcuts", rows, truth[twin]["model"], output, own_flags)
            calls.append(auditors.model_calls(printed))
            audits[f"{twin} {part}"] = auditors.read_table(output / "shortcuts")
    if with_sensitivity:
        output = case.folder / "planted" / "sensitivity"
        auditors.run_drivel(args.drivel, "sensitivity", planted_rows, truth["planted"]["model"], output, flags)
        audits["sensitivity"] = auditors.read_table(output / "words")[:10]

    result = {"dataset": case.dataset, "victim": case.victim, "settings": settings, **truth}
    result |= {"audits": audits, "most_calls": max(calls)}
    kept.write_text(json.dumps(result))
    print(f"{case.folder.name} is done", file=sys.stderr)
    return result


def main() -> None:
    args = parse()
    cases = cases_of(args)
    with ProcessPoolExecutor(args.jobs, multiprocessing.get_context("fork")) as pool:
        results = list(pool.map(partial(run_case, args), cases))
    print("\n".join(scoring.report(results)))
    if missed := list(scoring.misses(results, args.least_flagged, args.most_false_flags)):
        raise SystemExit("; ".join(missed))


if __name__ == "__main__":
    main()
