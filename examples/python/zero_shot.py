"""Labels of your own choosing, with no training: --model py:zero_shot.py:classify"""

from transformers import pipeline

LABELS = ["negative", "positive"]
model = pipeline("zero-shot-classification", "cross-encoder/nli-MiniLM2-L6-H768")


def classify(texts: list[str]) -> list[dict[str, float]]:
    answers = model(texts, LABELS, hypothesis_template="This review is {}.")
    return [dict(zip(a["labels"], a["scores"], strict=True)) for a in answers]
