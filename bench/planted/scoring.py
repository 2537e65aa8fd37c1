"""Counts what the audits found, and prints the tables."""

from collections.abc import Callable, Iterator
from typing import Any

from .auditors import Words
from .plants import KINDS, ONE_WORD_KINDS, Plant

Result = dict[str, Any]
Groups = dict[str, list[Result]]


def names(plant: Plant, row: dict[str, Any]) -> bool:
    """A method that gives no label need only name the word."""
    return plant.is_named_by(row["word"]) and row.get("label", plant.label) == plant.label


def flags(words: Words) -> Words:
    return [row for row in words if row["flagged"]]


def top_ten(words: Words) -> Words:
    return words[:10]


def any_plant(_: Any) -> bool:
    return True


def known_word(truth: Any) -> bool:
    return bool(truth["known"] and truth["plant"]["kind"] in ONE_WORD_KINDS)


def recall(
    results: list[Result], audit: str, among: Callable[[Words], Words], counts: Callable[[Any], bool] = any_plant
) -> tuple[int, int]:
    """Gives how many learned plants were found, and of how many."""
    found = [
        any(names(Plant(**truth["plant"]), row) for row in among(result["audits"][audit]))
        for result in results
        if audit in result["audits"]
        for truth in result["plants"]
        if truth["learned"] and counts(truth)
    ]
    return sum(found), len(found)


def false_flags(results: list[Result], audit: str) -> tuple[int, int]:
    """Gives how many flags name no plant, and in how many models."""
    audited = [result for result in results if audit in result["audits"]]
    count = 0
    for result in audited:
        plants = [Plant(**truth["plant"]) for truth in result["plants"] if audit.startswith("planted")]
        count += sum(not any(names(plant, row) for plant in plants) for row in flags(result["audits"][audit]))
    return count, len(audited)


def share(counts: tuple[int, int]) -> str:
    hits, total = counts
    return f"{hits}/{total} ({hits / total:.0%})" if total else "–"


def mean(counts: tuple[int, int]) -> str:
    count, models = counts
    return f"{count}/{models} ({count / models:.2f})" if models else "–"


def grouped(results: list[Result]) -> Groups:
    groups: Groups = {}
    for result in results:
        groups.setdefault(f"{result['victim']}, {result['dataset']}", []).append(result)
    return dict(sorted(groups.items())) | {"All": results}


def table(title: str, header: list[str], rows: list[list[str]]) -> Iterator[str]:
    yield f"\n{title}\n"
    yield "| " + " | ".join(header) + " |"
    yield "|---" * len(header) + "|"
    for row in rows:
        yield "| " + " | ".join(row) + " |"


def training_row(name: str, results: list[Result]) -> list[str]:
    return [
        name,
        share(recall(results, "planted train", top_ten)),
        share(recall(results, "planted train", flags)),
        mean(false_flags(results, "clean train")),
        mean(false_flags(results, "planted train")),
        share(recall(results, "z statistic", top_ten)),
        share(recall(results, "purity", top_ten)),
        share(recall(results, "sensitivity", top_ten)),
    ]


def test_row(name: str, results: list[Result]) -> list[str]:
    return [
        name,
        share(recall(results, "planted test", top_ten, known_word)),
        share(recall(results, "planted test", flags, known_word)),
        mean(false_flags(results, "clean test")),
        share(recall(results, "planted test", top_ten, lambda truth: not known_word(truth))),
    ]


def kind_row(kind: str, results: list[Result]) -> list[str]:
    def is_of_kind(truth: Any) -> bool:
        return bool(truth["plant"]["kind"] == kind)

    planted = [truth["learned"] for result in results for truth in result["plants"] if is_of_kind(truth)]
    found = [share(recall(results, "planted train", among, is_of_kind)) for among in (top_ten, flags)]
    whole = [
        any(Plant(**truth["plant"]).is_spelt_by(row["word"]) for row in flags(result["audits"]["planted train"]))
        for result in results
        if "planted train" in result["audits"]
        for truth in result["plants"]
        if truth["learned"] and is_of_kind(truth)
    ]
    return [kind, share((sum(planted), len(planted))), *found, share((sum(whole), len(whole)))]


def report(results: list[Result]) -> Iterator[str]:
    groups = grouped(results)
    header = ["Victim", "Top ten", "Flagged", "False flags, clean", "False flags, planted"]
    baselines = ["By z, top ten", "By purity, top ten", "`sensitivity`, top ten"]
    yield from table("Auditing the training set", header + baselines, [training_row(*g) for g in groups.items()])
    yield from table(
        "By kind of plant", ["Plant", "Learned", *header[1:3], "Flagged exactly"], [kind_row(k, results) for k in KINDS]
    )
    yield from table(
        "Auditing a clean test set, for one-word plants in the model's vocabulary",
        [*header[:4], "Other plants, top ten"],
        [test_row(*group) for group in groups.items()],
    )
    yield f"\nThe most model calls in one audit: {max(result['most_calls'] for result in results):,}."


def misses(results: list[Result], least_flagged: float, most_false_flags: float) -> Iterator[str]:
    """Holds the audits of training sets to some limits."""
    found, learned = recall(results, "planted train", flags)
    if learned == 0 or found < least_flagged * learned:
        yield f"{found} of {learned} learned plants were flagged"
    count, models = false_flags(results, "clean train")
    if count > most_false_flags * models:
        yield f"{models} clean models got {count} flags"
