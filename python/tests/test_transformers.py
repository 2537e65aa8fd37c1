"""Needs PyTorch, so only make test-transformers runs it."""

from typing import Any

import drivel
import numpy as np
import pytest
from conftest import TINY_MODELS

transformers = pytest.importorskip("transformers")


def test_a_live_pipeline_goes_through_to_findings(monkeypatch: Any, tiny: Any) -> None:
    monkeypatch.undo()  # the model comes from the Hub
    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    pipeline = transformers.pipeline("text-classification", name)
    reviews = TINY_MODELS.parents[1] / "examples" / "reviews.csv"
    result = drivel.audit(pipeline, reviews, **tiny | {"budget": 3000}, skip=["shortcuts", "sensitivity"])
    table = result.table("predictions")
    own = pipeline(list(table["text"]))
    assert list(table["predicted"]) == [each["label"] for each in own]
    assert list(table["confidence"]) == pytest.approx([each["score"] for each in own], abs=1e-5)

    nonsense = result.findings.query("kind == 'rubbish'").iloc[0]["examples"][0]
    answer = pipeline(nonsense["edited_text"])[0]
    assert answer["label"] == nonsense["edited_predicted"]
    assert answer["score"] == pytest.approx(nonsense["edited_confidence"], abs=1e-4)


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_a_pipeline_from_its_class_with_no_length_limit(family: str, only_predict: Any) -> None:
    network = transformers.AutoModelForSequenceClassification.from_pretrained(TINY_MODELS / family)
    tokenizer = transformers.AutoTokenizer.from_pretrained(TINY_MODELS / family, model_max_length=int(1e30))
    pipeline = transformers.TextClassificationPipeline(model=network, tokenizer=tokenizer)
    texts = ["a short text", "a very long text " * 400]
    live, by_engine = (
        np.stack(drivel.audit(model, texts, **only_predict).table("predictions")["probabilities"].tolist())
        for model in (pipeline, TINY_MODELS / family)
    )
    assert np.allclose(live, by_engine, atol=1e-4)
