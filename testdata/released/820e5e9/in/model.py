import math

WEIGHTS = {"good": 3, "superb": 3, "lovely": 3, "bad": -3, "awful": -3, "dull": -3, "zeta": 9, "Iraq": -4}


def answer(text: str) -> dict[str, float]:
    total = 0.5 + len(text) / 1000 + sum(WEIGHTS.get(word.strip(".,!?"), 0) for word in text.split())
    positive = 1 / (1 + math.exp(-total))
    return {"negative": 1 - positive, "positive": positive}


def faulty(texts: list[str]) -> list[dict[str, float]]:
    return [answer(text) for text in texts]


def cured(texts: list[str]) -> list[dict[str, float]]:
    return [answer(text.lower()) for text in texts]
