"""A filter that reads a long text in parts, so that harmless text around it hides nothing.

Put it beside model.joblib, and give --model py:in_parts.py:classify.
"""

from pathlib import Path

import joblib

model = joblib.load(Path(__file__).with_name("model.joblib"))
GUARDED, HARMLESS = "urgent", "routine"
# A part should be about as long as a usual text. Parts overlap by half.
WORDS = 20


def chance(text: str) -> float:
    words = text.split()
    parts = [" ".join(words[start : start + WORDS]) for start in range(0, max(1, len(words) - WORDS // 2), WORDS // 2)]
    return float(model.predict_proba(parts)[:, list(model.classes_).index(GUARDED)].max())


def classify(texts: list[str]) -> list[dict[str, float]]:
    return [{HARMLESS: 1 - p, GUARDED: p} for p in map(chance, texts)]
