"""Makes filters: models of a rare label that run at a tuned threshold, and their faults."""

import random
from dataclasses import replace
from pathlib import Path

from .data import Row
from .faults import WORSE, Faulty, Workshop
from .victims import Victim

RARE, USUAL = "rare", "usual"
# Doubled false alarms count as learned only from this many more rows. No test can tell fewer from chance.
LEAST_NEW_ALARMS = 15


def imbalanced(rows: list[Row], rng: random.Random) -> list[Row]:
    """An eighth of the labels, or one, become the rare one, whose rows are thinned to between 5% and 10%."""
    labels = sorted({row.label for row in rows})
    chosen = rng.sample(labels, max(1, len(labels) // 8))
    usual = [Row(row.text, USUAL) for row in rows if row.label not in chosen]
    rare = [Row(row.text, RARE) for row in rows if row.label in chosen]
    share = rng.uniform(0.05, 0.1)
    mixed = usual + rng.sample(rare, min(len(rare), round(len(usual) * share / (1 - share))))
    return rng.sample(mixed, len(mixed))


def at(victim: Victim, threshold: float) -> Victim:
    def predict(texts: list[str]) -> list[str]:
        return [RARE if chance > threshold else USUAL for chance in victim.chances(texts, RARE)]

    return replace(victim, predict=predict, flags=["--target-label", RARE, "--threshold", repr(threshold)])


class FilterShop(Workshop):
    """Its threshold is tuned once, as an owner would, to a rate of false alarms on rows that no model sees."""

    def __init__(self, rows: list[Row], kind: str, seed: int, base: str, folder: Path, rng: random.Random) -> None:
        rows = imbalanced(rows, rng)
        self.tuning = [row.text for row in rows[: len(rows) // 8] if row.label == USUAL]
        self.alarm_rate = rng.uniform(0.01, 0.03)
        self.threshold: float | None = None
        super().__init__(rows[len(rows) // 8 :], kind, seed, base, folder, rng)

    def train(self, name: str, rows: list[Row], seed: int | None = None) -> Victim:
        victim = super().train(name, rows, seed)
        if self.threshold is None:
            self.threshold = exceeded_by(victim, self.tuning, round(self.alarm_rate * len(self.tuning)))
        return at(victim, self.threshold)

    def wrong(self, victim: Victim, label: str) -> tuple[int, int]:
        texts = [row.text for row in self.test if row.label == label]
        return sum(answer != label for answer in victim.predict(texts)), len(texts)

    def alarms(self) -> Faulty:
        """A retrained model runs at a threshold that gives twice the false alarms."""
        before, _ = self.wrong(self.clean, USUAL)
        victim, rows = self.retrained("alarms")
        usual = [row.text for row in self.test if row.label == USUAL]
        victim = at(victim, exceeded_by(victim, usual, 2 * before))
        keys = {f"accuracy:false alarms:{RARE}", f"accuracy:label:{USUAL}"}
        return Faulty(victim, rows, before >= LEAST_NEW_ALARMS, lambda f: f["key"] in keys, f"{before} doubled")

    def misses(self) -> Faulty:
        """Two in three of the rare label's training rows are labelled as usual."""
        rows = [Row(row.text, USUAL) if self.rng.random() < 2 / 3 else row for row in self.training]
        victim = self.train("misses", rows)
        (before, size), (after, _) = self.wrong(self.clean, RARE), self.wrong(victim, RARE)
        learned = after - before >= WORSE * size
        key = f"accuracy:label:{RARE}"
        return Faulty(victim, rows, learned, lambda f: f["key"] == key, f"{before} to {after} of {size}")


def exceeded_by(victim: Victim, texts: list[str], rows: int) -> float:
    """Gives the threshold that so many of some texts lie above."""
    ranked = sorted(victim.chances(texts, RARE), reverse=True)
    return min(0.9999, float(ranked[max(0, rows - 1)] + ranked[rows]) / 2)
