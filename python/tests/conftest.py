import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

TINY_MODELS = Path(__file__).parents[2] / "testdata" / "models"
CUES = {1: ["awful", "dull", "poor"], 5: ["superb", "lovely", "good"]}
FILLERS = ["the", "film", "plot", "cast", "was", "quite", "this", "story", "music", "ending", "really", "and"]
TOPICS = {
    "billing": "invoice charge refund price",
    "delivery": "parcel courier late tracking",
    "login": "password account locked reset",
    "repairs": "screen battery broken cable",
}


def tickets(count: int, seed: int, topics: int) -> tuple[list[str], Any]:
    """Gives texts that mostly keep to their topics, and each topic's number."""
    draw, words = random.Random(seed), [each.split() for each in TOPICS.values()]
    numbers = [i % topics for i in range(count)]
    telling = [[draw.choice(words[draw.choice([n, n, draw.randrange(topics)])]) for _ in range(3)] for n in numbers]
    return [" ".join(draw.sample(FILLERS, 3) + each) for each in telling], np.array(numbers)


@pytest.fixture(autouse=True)
def offline(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> Iterator[None]:
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no-models"))
    monkeypatch.chdir(tmp_path)
    yield


@pytest.fixture(scope="session")
def reviews() -> pd.DataFrame:
    draw = random.Random(0)
    stars = [1, 5] * 100
    texts = [" ".join([*draw.sample(FILLERS, 4), draw.choice(CUES[each]), *draw.sample(FILLERS, 3)]) for each in stars]
    return pd.DataFrame({"review": texts, "stars": stars})


def fit(reviews: pd.DataFrame, lowercase: bool) -> Pipeline:
    pipeline = make_pipeline(TfidfVectorizer(lowercase=lowercase), LogisticRegression(C=100))
    return pipeline.fit(reviews["review"], reviews["stars"])


@pytest.fixture(scope="session")
def case_sensitive(reviews: pd.DataFrame) -> Pipeline:
    return fit(reviews, lowercase=False)


@pytest.fixture(scope="session")
def cured(reviews: pd.DataFrame) -> Pipeline:
    return fit(reviews, lowercase=True)


@pytest.fixture(scope="session")
def tiny() -> dict[str, Any]:
    """Are the options of an audit that needs nothing from the Hub."""
    return {"mlm": TINY_MODELS / "distilbert-mlm", "embedder": TINY_MODELS / "bert", "budget": 12_000}


@pytest.fixture(scope="session")
def only_predict() -> dict[str, Any]:
    return {"skip": ["rubbish", "sensitivity", "shortcuts", "invariance", "inspect"], "quiet": True}
