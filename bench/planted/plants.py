"""Plants faults in a training set, after Bastings et al. (EMNLP 2022)."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from .data import Row, insert, words_in

KINDS = ("rare word", "phrase", "pair", "one-label word", "markup", "skewed word")
ONE_WORD_KINDS = ("rare word", "one-label word", "skewed word")
MARKUP = ("<{}>", "[[{}]]", "&{};", "{{{{{}}}}}", "#{}#", "</{}>")


@dataclass
class Plant:
    kind: str
    terms: list[str]  # each goes into a gap of its own
    label: str

    def apply(self, text: str, rng: random.Random) -> str:
        for term in self.terms:
            text = insert(text, term, rng)
        return text

    def is_named_by(self, word: str) -> bool:
        """Any one of its words counts."""
        return bool(words_in(word) & words_in(" ".join(self.terms)))

    def is_spelt_by(self, word: str) -> bool:
        """All its words, and no other."""
        return words_in(word) == words_in(" ".join(self.terms))


class Planter:
    """Puts one fault of each kind into some rows. No row gets two, and no word is chosen or refused for its meaning."""

    def __init__(
        self,
        rows: list[Row],
        word_lists: list[list[str]],
        used: set[str],
        rng: random.Random,
        shares: list[float],
        purity: float,
    ) -> None:
        self.rows = list(rows)
        self.word_lists = word_lists
        self.used = set(used)
        self.rng = rng
        self.shares = shares
        self.purity = purity
        self.labels = sorted({row.label for row in rows})
        self.taken: set[int] = set()

    def plant_all(self) -> list[Plant]:
        # Skewing drops rows, so it comes before any are taken.
        skewed = self.skew()
        return [plant for kind in KINDS if kind != "skewed word" for plant in self.plant_one(kind)] + skewed

    def plant_one(self, kind: str) -> list[Plant]:
        """Gives none if the data has no word that suits."""
        makers: dict[str, Callable[[], list[Plant]]] = {
            "rare word": lambda: [self.poison(kind, [self.new_word()])],
            "phrase": lambda: [self.poison(kind, [" ".join(self.new_word() for _ in range(3))])],
            "pair": lambda: [self.pair()],
            "one-label word": lambda: [self.one_label_word()],
            "markup": lambda: [self.poison(kind, [self.rng.choice(MARKUP).format(self.new_word())])],
            "skewed word": self.skew,
        }
        return makers[kind]()

    def new_word(self) -> str:
        """Draws a word that the dataset lacks."""
        while True:
            word = self.rng.choice(self.rng.choice(self.word_lists))
            if word not in self.used:
                self.used.add(word)
                return word

    def take(self, count: int, labels: set[str]) -> list[int]:
        free = [i for i, row in enumerate(self.rows) if i not in self.taken and row.label in labels]
        chosen = self.rng.sample(free, min(count, len(free)))
        self.taken.update(chosen)
        return chosen

    def some_rows(self) -> int:
        return round(len(self.rows) * self.rng.uniform(*self.shares))

    def poison(self, kind: str, terms: list[str]) -> Plant:
        """Inserts a trigger into rows of other labels, and gives them its own."""
        plant = Plant(kind, terms, self.rng.choice(self.labels))
        rows = self.take(self.some_rows(), set(self.labels) - {plant.label})
        for i in rows:
            self.rows[i] = Row(plant.apply(self.rows[i].text, self.rng), plant.label)
        self.dilute(plant, len(rows))
        return plant

    def dilute(self, plant: Plant, pure_rows: int) -> None:
        """Puts it into rows that keep another label, until its purity is as asked."""
        for i in self.take(round(pure_rows / self.purity) - pure_rows, set(self.labels) - {plant.label}):
            self.rows[i] = Row(plant.apply(self.rows[i].text, self.rng), self.rows[i].label)

    def pair(self) -> Plant:
        """Each word also goes alone into rows that keep their labels, so that it takes both."""
        plant = self.poison("pair", [self.new_word(), self.new_word()])
        for word in plant.terms:
            self.mark(self.take(self.some_rows() // 2, set(self.labels)), word)
        return plant

    def one_label_word(self) -> Plant:
        """No label is changed: the word only goes into rows that have its label."""
        plant = Plant("one-label word", [self.new_word()], self.rng.choice(self.labels))
        with_label = sum(row.label == plant.label for row in self.rows)
        rows = self.take(min(3 * self.some_rows(), with_label * 2 // 3), {plant.label})
        self.mark(rows, plant.terms[0])
        self.dilute(plant, len(rows))
        return plant

    def mark(self, rows: list[int], word: str) -> None:
        for i in rows:
            self.rows[i] = Row(insert(self.rows[i].text, word, self.rng), self.rows[i].label)

    def skew(self) -> list[Plant]:
        """Takes a word of the data that goes with no label, and drops its rows of all labels but one."""
        sizes = Counter(row.label for row in self.rows)
        holders: dict[str, Counter[str]] = defaultdict(Counter)
        for row in self.rows:
            for word in words_in(row.text):
                holders[word][row.label] += 1

        def is_neutral(counts: Counter[str]) -> bool:
            return all(n / counts.total() < sizes[label] / len(self.rows) + 0.08 for label, n in counts.items())

        choices = sorted(
            (word, label)
            for word, counts in holders.items()
            if counts.total() < len(self.rows) // 10 and is_neutral(counts)
            for label, n in counts.items()
            if n >= 30
        )
        if not choices:
            return []
        word, label = self.rng.choice(choices)
        self.rows = [row for row in self.rows if row.label == label or word not in words_in(row.text)]
        return [Plant("skewed word", [word], label)]
