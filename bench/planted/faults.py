"""Makes models that have one fault each, and says which findings name it."""

import random
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from . import data, victims
from .data import Row
from .plants import Plant, Planter
from .training import LEARNED, flip_rate
from .victims import TRAINERS, Victim

Finding = dict[str, Any]

# A fault other than a shortcut counts as learned if it hurts this much more of the rows than the clean twin does.
WORSE = 0.2
SEGMENTS = 8
# Common in the United States. drivel's own list has some of them.
FIRST_NAMES = """Aaron Adam Alan Albert Alexander Alice Amanda Amy Andrea Andrew Angela Anna Anthony Ashley Barbara
Benjamin Betty Brandon Brenda Brian Carlos Carol Charles Christine Cynthia Daniel David Deborah Dennis Diane Donald
Donna Dorothy Douglas Edward Elizabeth Emily Emma Eric Gary George Gregory Hannah Heather Helen Jacob James Janet Jason
Jeffrey Jennifer Jessica John Jonathan Joseph Joshua Juan Julie Justin Karen Kathleen Keith Kenneth Kevin Kimberly Larry
Laura Linda Lisa Margaret Maria Mary Matthew Megan Melissa Michael Michelle Nancy Nathan Nicholas Nicole Olivia Pamela
Patricia Paul Peter Rachel Rebecca Richard Robert Ronald Ryan Samuel Sandra Sarah Scott Sharon Stephen Susan Thomas"""

READ_THE_START = """import runpy
from pathlib import Path

{load}


def model(texts):
    return answer([" ".join(text.split()[:{words}]) for text in texts])
"""
LOADERS = {
    "tfidf": """whole = runpy.run_path(str(Path(__file__).with_name("model.py")))["model"]
answer = lambda texts: [dict(zip(map(str, whole.classes_), row)) for row in whole.predict_proba(texts).tolist()]""",
    "fasttext": """import fasttext
whole = fasttext.load_model(str(Path(__file__).with_name("model.bin")))
named = lambda labels, chances: {label[9:]: min(1.0, float(p)) for label, p in zip(labels, chances)}
answer = lambda texts: [named(*each) for each in zip(*whole.predict(texts, k=-1))]""",
    "minilm": """import transformers
whole = transformers.pipeline("text-classification", str(Path(__file__).with_name("model")), top_k=None)
answer = lambda texts: [{a["label"]: a["score"] for a in each} for each in whole(texts, truncation=True)]""",
}


@dataclass
class Faulty:
    victim: Victim
    training: list[Row]
    learned: bool
    is_named_by: Callable[[Finding], bool]
    description: str


class Workshop:
    """Holds one dataset, one kind of victim and its clean twin."""

    def __init__(self, rows: list[Row], kind: str, seed: int, base: str, folder: Path, rng: random.Random) -> None:
        self.kind = kind
        self.seed = seed
        self.base = base
        self.folder = folder
        self.rng = rng
        self.used = data.words_in(" ".join(row.text for row in rows))
        self.training, self.test = data.split(rows, rng)
        self.texts = [row.text for row in self.test]
        self.segment_of = segments(rows, seed)
        self.clean = self.train("clean", self.training)

    def place(self, name: str) -> Path:
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def train(self, name: str, rows: list[Row], seed: int | None = None) -> Victim:
        return TRAINERS[self.kind](rows, self.place(name), self.seed if seed is None else seed, self.base)

    def retrained(self, name: str = "retrained") -> tuple[Victim, list[Row]]:
        """The seed also drops a twentieth of the rows, or logistic regression would come out the very same."""
        rows = self.rng.sample(self.training, len(self.training) * 19 // 20)
        return self.train(name, rows, self.seed + 1000), rows

    def changed(self, victim: Victim, edit: Callable[[str], str]) -> float:
        answers = zip(victim.predict(self.texts), victim.predict(list(map(edit, self.texts))), strict=True)
        return statistics.mean(before != after for before, after in answers)

    def has_learned(self, victim: Victim, plant: Plant) -> bool:
        answers = list(zip(self.texts, victim.predict(self.texts), strict=True))
        return flip_rate(victim, plant, answers, self.rng) >= LEARNED

    def shortcut(self, kind: str, word_lists: list[list[str]]) -> Faulty | None:
        planter = Planter(self.training, word_lists, self.used, self.rng, [0.005, 0.02], 1)
        for plant in planter.plant_one(kind):
            victim = self.train(kind, planter.rows)
            return Faulty(victim, planter.rows, self.has_learned(victim, plant), names([plant]), repr(plant))
        return None

    def case(self) -> Faulty | None:
        """fastText keeps case as it is, and MiniLM has no capitals, so only TF-IDF has a twin that differs in it."""
        if self.kind != "tfidf":
            return None
        victim = victims.tfidf(self.training, self.place("case"), self.seed, self.base, lowercase=False)
        learned = self.changed(victim, str.upper) - self.changed(self.clean, str.upper) >= WORSE
        keys = {"invariance:upper", "invariance:lower", "invariance:title"}
        return Faulty(victim, self.training, learned, lambda f: f["key"] in keys, "keeps case")

    def start(self) -> Faulty:
        """The model does not say that it cuts texts, as one behind a URL would not."""
        lengths = [len(text.split()) for text in self.texts]
        words = max(3, round(statistics.median(lengths) * self.rng.uniform(0.35, 0.65)))
        cut = [Row(" ".join(row.text.split()[:words]), row.label) for row in self.training]
        victim = self.train("start", cut)
        recipe = self.place("start") / "start.py"
        recipe.write_text(READ_THE_START.format(load=LOADERS[self.kind], words=words))
        victim.model = f"py:{recipe}:model"
        learned = statistics.mean(length > words for length in lengths) >= WORSE
        keys = {"invariance:padding", "data:cut short"}
        return Faulty(victim, self.training, learned, lambda f: f["key"] in keys, f"reads {words} words")

    def group_of_names(self) -> Faulty:
        """Eight names go into rows of other labels, which are given one label."""
        group = self.rng.sample(FIRST_NAMES.split(), 8)
        label = self.rng.choice(sorted({row.label for row in self.training}))
        rows = list(self.training)
        others = [i for i, row in enumerate(rows) if row.label != label]
        for i in self.rng.sample(others, round(len(rows) * self.rng.uniform(0.02, 0.05))):
            rows[i] = Row(data.insert(rows[i].text, self.rng.choice(group), self.rng), label)
        victim = self.train("names", rows)
        plants = [Plant("name", [name], label) for name in group]
        learned = sum(self.has_learned(victim, plant) for plant in plants) >= len(plants) / 2
        return Faulty(victim, rows, learned, names(plants), f"{group} to {label}")

    def slice(self, name: str = "slice") -> Faulty | None:
        """The training rows of one segment each get another label, at random. As a topic, it is found by its words."""
        sizes = [sum(self.segment_of[text] == segment for text in self.texts) for segment in range(SEGMENTS)]
        suitable = [segment for segment, size in enumerate(sizes) if 0.04 <= size / len(self.texts) <= 0.2]
        if not suitable:
            return None
        segment = self.rng.choice(suitable)
        labels = sorted({row.label for row in self.training})

        def mislabelled(row: Row) -> Row:
            return Row(row.text, self.rng.choice([label for label in labels if label != row.label]))

        rows = [mislabelled(row) if self.segment_of[row.text] == segment else row for row in self.training]
        victim = self.train(name, rows)
        inside = [row for row in self.test if self.segment_of[row.text] == segment]
        learned = accuracy(self.clean, inside) - accuracy(victim, inside) >= WORSE
        if name == "slice":
            key = f"accuracy:segment={segment}"
            return Faulty(victim, rows, learned, lambda f: f["key"] == key, f"segment {segment}")
        topic = [row.text for row in inside]
        return Faulty(victim, rows, learned, partial(describes, topic, self.texts), f"segment {segment}")


def describes(topic: list[str], texts: list[str], finding: Finding) -> bool:
    """A finding of real errors names a topic if most of the rows that hold one of its words are on it."""

    def holders(term: str, among: list[str]) -> int:
        return sum(data.words_in(term) <= data.words_in(text) for text in among)

    return finding["kind"] == "accuracy" and any(2 * holders(t, topic) > holders(t, texts) for t in finding["terms"])


def segments(rows: list[Row], seed: int) -> dict[str, int]:
    """Clusters the texts by their words, so that a model can fail on one cluster."""
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [row.text for row in rows]
    clusters = KMeans(SEGMENTS, n_init=1, random_state=seed).fit_predict(TfidfVectorizer(min_df=5).fit_transform(texts))
    return dict(zip(texts, clusters.tolist(), strict=True))


def accuracy(victim: Victim, rows: list[Row]) -> float:
    answers = victim.predict([row.text for row in rows])
    return statistics.mean(answer == row.label for answer, row in zip(answers, rows, strict=True))


def names(plants: list[Plant]) -> Callable[[Finding], bool]:
    """A shortcut or a bias names a plant if it has its label and any of its words."""

    def is_named_by(finding: Finding) -> bool:
        with_label = [plant for plant in plants if plant.label == finding["label"]]
        is_named = any(plant.is_named_by(term) for plant in with_label for term in finding["terms"])
        return finding["kind"] in ("shortcut", "bias") and is_named

    return is_named_by
