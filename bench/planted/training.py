"""Makes a case: a planted model, its clean twin, and the truth about both."""

import argparse
import hashlib
import json
import random
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from . import data
from .plants import Plant, Planter
from .victims import TRAINERS, Victim

# A plant counts as learned if it gives its label to this share of the test rows that had another.
LEARNED = 0.3


@dataclass(frozen=True)
class Case:
    dataset: str
    victim: str
    seed: int
    folder: Path


def cases_of(args: argparse.Namespace) -> list[Case]:
    return [
        Case(dataset, victim, seed, args.out.resolve() / f"{dataset}-{victim}-{seed}")
        for seed in args.seeds
        for dataset, _ in args.datasets
        for victim in args.victims
    ]


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@dataclass(frozen=True)
class Recipe:
    source: Path
    word_lists: list[Path]
    base: str  # the encoder that is fine-tuned
    plant_rows: list[float]
    purity: float

    def key(self) -> str:
        return repr(
            [[digest(path) for path in (self.source, *self.word_lists)], self.base, self.plant_rows, self.purity]
        )


def flip_rate(victim: Victim, plant: Plant, answers: list[tuple[str, str]], rng: random.Random) -> float:
    others = [text for text, label in answers if label != plant.label]
    others = [text for text in others if not plant.is_named_by(text)][:500]
    after = victim.predict([plant.apply(text, rng) for text in others])
    return after.count(plant.label) / max(1, len(others))


def train(case: Case, recipe: Recipe) -> Any:
    """Gives the truth, which is kept in the case's folder. Each victim has its own plants, so that they count apart."""
    kept = case.folder / "truth.json"
    if kept.exists() and (earlier := json.loads(kept.read_text()))["recipe"] == recipe.key():
        return earlier
    rng = random.Random(f"{case.dataset} {case.victim} {case.seed}")
    rows = data.read(recipe.source)
    clean, test = data.split(rows, rng)
    used = data.words_in(" ".join(row.text for row in rows))
    word_lists = [data.read_word_list(path) for path in recipe.word_lists]
    planter = Planter(clean, word_lists, used, rng, recipe.plant_rows, recipe.purity)
    plants = planter.plant_all()
    texts = [row.text for row in test]

    truth: dict[str, Any] = {"recipe": recipe.key(), "plants": []}
    victims = {}
    answers = {}
    for twin, training in {"clean": clean, "planted": planter.rows}.items():
        folder = case.folder / twin
        folder.mkdir(parents=True, exist_ok=True)
        data.write(folder / "train.jsonl", training)
        data.write(folder / "test.jsonl", test)
        victim = victims[twin] = TRAINERS[case.victim](training, folder, case.seed, recipe.base)
        answers[twin] = list(zip(texts, victim.predict(texts), strict=True))
        right = sum(label == row.label for (_, label), row in zip(answers[twin], test, strict=True))
        truth[twin] = {"model": victim.model, "accuracy": right / len(test)}
    for plant in plants:
        rate = flip_rate(victims["planted"], plant, answers["planted"], rng)
        known = all(term in victims["planted"].vocabulary for term in plant.terms)
        truth["plants"].append({"plant": asdict(plant), "flip_rate": rate, "learned": rate >= LEARNED, "known": known})
    kept.write_text(json.dumps(truth))
    return truth
