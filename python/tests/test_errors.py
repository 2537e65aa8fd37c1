"""Holds the figures of real errors to scikit-learn's."""

from typing import Any

import drivel
import numpy as np
import pandas as pd
import pytest
from conftest import TOPICS, tickets
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def expected(gold: Any, predicted: Any, scores: dict[str, Any], weight: Any) -> dict[tuple[str, str], float]:
    figures = {
        ("accuracy", ""): metrics.accuracy_score(gold, predicted, sample_weight=weight),
        ("balanced_accuracy", ""): metrics.balanced_accuracy_score(gold, predicted, sample_weight=weight),
        ("macro_f1", ""): metrics.f1_score(gold, predicted, average="macro", sample_weight=weight),
    }
    for label, score in scores.items():
        has, given = gold == label, predicted == label
        figures |= {
            ("precision", label): metrics.precision_score(has, given, sample_weight=weight),
            ("recall", label): metrics.recall_score(has, given, sample_weight=weight),
            ("f1", label): metrics.f1_score(has, given, sample_weight=weight),
            ("false_positive_rate", label): metrics.recall_score(~has, given, sample_weight=weight),
            ("label_rate", label): np.average(given, weights=weight),
            ("auroc", label): metrics.roc_auc_score(has, score, sample_weight=weight),
            ("average_precision", label): metrics.average_precision_score(has, score, sample_weight=weight),
        }
    return figures


def fitted(classifier: Any, topics: int) -> tuple[Any, pd.DataFrame]:
    """Gives a model, and rows in which its first label is rare."""
    names = np.array(list(TOPICS))
    texts, numbers = tickets(400, 1, topics)
    model = make_pipeline(TfidfVectorizer(), classifier).fit(texts, names[numbers])
    texts, numbers = tickets(3000, 2, topics)
    rows = pd.DataFrame({"text": texts, "label": names[numbers], "shift": ["day", "day", "night"] * 1000})
    return model, rows[(rows.label != "billing") | (rows.index < 400)].reset_index(drop=True)


def figures_of(table: Any) -> dict[tuple[str, str], float]:
    return {(row.metric, row.label): row.value for row in table.fillna({"label": ""}).itertuples()}


@pytest.mark.parametrize(
    ("classifier", "topics", "options"),
    [
        (LogisticRegression(), 4, {}),
        (LogisticRegression(), 4, {"sample": 500}),
        (LogisticRegression(), 2, {"target_label": "billing", "threshold": 0.2}),
        (LinearSVC(), 2, {}),
    ],
)
def test_every_figure_is_scikit_learns(
    classifier: Any, topics: int, options: dict[str, Any], only_predict: dict[str, Any]
) -> None:
    model, rows = fitted(classifier, topics)
    result = drivel.audit(model, rows, keep="shift", **options, **only_predict)
    table = result.table("predictions")
    rows, weight = rows.iloc[table.row_index], table.weight.fillna(1).to_numpy(float)
    gold, predicted = rows.label.to_numpy(), model.predict(rows.text)
    if hasattr(model, "predict_proba"):
        scores = dict(zip(model.classes_, model.predict_proba(rows.text).T, strict=True))
    else:
        margin = model.decision_function(rows.text)
        scores = {"billing": -margin, "delivery": margin}
    if "threshold" in options:
        predicted = np.where(scores["billing"] > 0.2, "billing", "delivery")

    got = figures_of(result.metrics)
    for key, value in expected(gold, predicted, scores, weight).items():
        assert got[key] == pytest.approx(value, abs=1e-4 if key[0] in ("auroc", "average_precision") else 1e-9), key

    confusions = result.table("confusions").pivot(index="label", columns="predicted", values="weight").fillna(0)
    assert confusions.to_numpy() == pytest.approx(metrics.confusion_matrix(gold, predicted, sample_weight=weight))

    night = (rows["shift"] == "night").to_numpy()
    got = figures_of(result.table("slices").query("slice == 'shift=night'"))
    recall = metrics.recall_score(gold[night] == "billing", predicted[night] == "billing", sample_weight=weight[night])
    assert got["recall", "billing"] == pytest.approx(recall)

    cuts = result.table("thresholds").query("label == 'billing'")
    assert len(cuts) > 20
    for cut in cuts.itertuples():
        above = scores["billing"] > cut.threshold
        assert cut.recall == pytest.approx(np.average(above[gold == "billing"], weights=weight[gold == "billing"]))
        assert cut.label_rate == pytest.approx(np.average(above, weights=weight))


def test_a_floor_on_confidence_gives_what_the_table_foretold(only_predict: dict[str, Any]) -> None:
    model, rows = fitted(LogisticRegression(), 4)
    plain = drivel.audit(model, rows, **only_predict)
    cuts = plain.table("thresholds")
    foretold = cuts[cuts.label.isna() & (cuts.threshold == 0.7)].iloc[0]
    got = figures_of(drivel.audit(model, rows, abstain_below=0.7, **only_predict).metrics)

    confidence = model.predict_proba(rows.text).max(axis=1)
    right = (model.predict(rows.text) == rows.label).to_numpy()
    assert 0.2 < (confidence >= 0.7).mean() < 0.9
    assert got["coverage", ""] == pytest.approx((confidence >= 0.7).mean()) == foretold.coverage
    assert got["accuracy", ""] == pytest.approx(right[confidence >= 0.7].mean()) == foretold.accuracy

    tenth = np.ceil(10 * confidence)
    error = sum(abs((confidence - right)[tenth == each].sum()) for each in range(11)) / len(rows)
    assert figures_of(plain.metrics)["calibration_error", ""] == pytest.approx(error, abs=1e-6)
