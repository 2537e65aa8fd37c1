"""Three published classifiers, as py: models. Each library is imported by the first call of its model."""

import functools
from typing import Any

Answers = list[dict[str, float]]


def profanity(texts: list[str]) -> Answers:
    """alt-profanity-check."""
    from profanity_check import predict_prob

    return [{"harmless": 1 - p, "toxic": p} for p in predict_prob(texts).tolist()]


@functools.cache
def sonar() -> Any:
    from hatesonar import Sonar

    return Sonar()


def hate(texts: list[str]) -> Answers:
    """hatesonar, whose hate speech and offensive language both count as toxic."""
    answers = [{c["class_name"]: c["confidence"] for c in sonar().ping(text)["classes"]} for text in texts]
    return [{"harmless": answer["neither"], "toxic": 1 - answer["neither"]} for answer in answers]


@functools.cache
def defender() -> Any:
    from stackone_defender.classifiers.onnx_classifier import OnnxClassifier

    return OnnxClassifier()


def injection(texts: list[str]) -> Answers:
    """The main head of stackone-defender's classifier, cut at one half, without the library's other tiers."""
    return [{"harmless": 1 - p, "injection": p} for p in map(defender().classify, texts)]
