"""inspect and suite are one call each."""

from pathlib import Path
from typing import Any

import drivel
import pandas as pd
import pytest
from conftest import TINY_MODELS
from sklearn.metrics import recall_score
from sklearn.pipeline import Pipeline


def test_inspect_gives_a_row_for_each_row(reviews: pd.DataFrame) -> None:
    dirty = pd.concat([reviews, reviews[:1].assign(stars=5)], ignore_index=True)
    options: dict[str, Any] = {"text": "review", "label": "stars", "embedder": TINY_MODELS / "bert", "quiet": True}
    result = drivel.inspect(dirty, against=reviews[5:6], output="out", **options)
    rows = result.table("rows")
    assert list(rows["text"]) == list(dirty["review"])
    assert rows["labels_disagree"].iloc[-1] and rows["leaks_to"][5] == 0
    assert "train on it" in result.decision and "The data" in result.report.html
    assert drivel.inspect(dirty, against=reviews[5:6], output="out", **options).table("rows").equals(rows)


def test_a_suite_is_a_table_a_list_or_a_file(case_sensitive: Pipeline, only_predict: Any) -> None:
    cases = pd.DataFrame({"text": ["a superb film", "an awful film"], "label": [5, 5], "test": ["praise", "irony"]})
    result = drivel.suite(case_sensitive, cases, quiet=True)
    assert list(result.table("cases")["passed"]) == [True, False]
    with pytest.raises(drivel.CheckFailed, match="an awful film"):
        result.check(quiet=True)
    assert drivel.suite(case_sensitive, cases.assign(known=[False, True]), quiet=True).check(quiet=True)
    assert drivel.suite(case_sensitive, [("a dull plot", 1)], quiet=True).check(quiet=True)

    Path("suite.yaml").write_text("tests:\n  - name: praise\n    label: '5'\n    cases: [a good film]\n")
    assert drivel.suite(case_sensitive, "suite.yaml", quiet=True).check(quiet=True)
    audited = drivel.audit(case_sensitive, ["a dull plot"], suite=cases, **only_predict)
    assert len(audited.table("cases")) == 2


def test_thresholds_give_what_they_say(case_sensitive: Pipeline, reviews: pd.DataFrame, only_predict: Any) -> None:
    result = drivel.audit(
        case_sensitive, reviews, text="review", label="stars", target_label=5, want_recall=0.8, **only_predict
    )
    (point,) = result.thresholds.to_dict("records")
    given = case_sensitive.predict_proba(reviews["review"])[:, 1] > point["threshold"]
    assert recall_score(reviews["stars"] == 5, given) == pytest.approx(point["recall"])
    assert point["recall"] >= 0.8
