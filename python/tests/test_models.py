"""Holds drivel to what scikit-learn itself says of a model."""

import random
from collections.abc import Callable
from typing import Any

import drivel
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import TOPICS, tickets
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier, SGDClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC, LinearSVC

CLASSIFIERS: list[Callable[[], Any]] = [
    LogisticRegression,
    MultinomialNB,
    RidgeClassifier,
    LinearSVC,
    lambda: SGDClassifier(random_state=0),
    lambda: SVC(decision_function_shape="ovo"),
    lambda: CalibratedClassifierCV(SVC(), cv=2),
    lambda: KNeighborsClassifier(4),
    lambda: RandomForestClassifier(4, random_state=0),
    lambda: VotingClassifier([("a", LinearSVC()), ("b", MultinomialNB())]),
]
WRAPPERS: list[Callable[[Any], Any]] = [
    lambda inner: inner,
    OneVsRestClassifier,
    OneVsOneClassifier,
    lambda inner: GridSearchCV(inner, {}, cv=2),
]
THRESHOLDS: list[Callable[[Any], Any]] = [
    lambda inner: FixedThresholdClassifier(inner, threshold=0.25),
    lambda inner: TunedThresholdClassifierCV(inner, cv=2),
]
CLASSES: list[list[Any]] = [
    [0, 1, 2, 3],
    [-1, 1, 0, 2],
    [7, 3, 10, 1],
    [-1.0, 1.0, 4.0, 2.0],
    [1.0, 2.0, 3.0, 4.0],
    [True, False],
    ["b, c", "NA", "<=50K", 'a "d"'],
    ["1", "01", "Yes", "yes"],
]


def fitted(classifier: Any, texts: Any, y: Any) -> Any:
    return make_pipeline(TfidfVectorizer(), classifier).fit(texts, y)


def accuracy(result: drivel.Result) -> tuple[Any, int]:
    row = result.metrics.query("metric == 'accuracy' and label.isna()").iloc[0]
    return row["value"], row["n"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(40))
def test_labels_equal_predict_and_accuracy_equals_score(seed: int, only_predict: Any) -> None:
    draw = random.Random(seed)
    pool = CLASSES[seed % len(CLASSES)]
    classes = np.array(pool[: draw.choice([2, len(pool)])])
    inner = CLASSIFIERS[seed % len(CLASSIFIERS)]()
    has_scores = hasattr(inner, "predict_proba") or hasattr(inner, "decision_function")
    model = make_pipeline(TfidfVectorizer(), draw.choice(WRAPPERS)(inner) if has_scores else inner)
    if len(classes) == 2 and has_scores and draw.random() < 0.6:
        model = draw.choice(THRESHOLDS)(model)
    texts, topics = tickets(60, seed, len(classes))
    model.fit(texts, classes[topics])
    texts, topics = tickets(80, seed + 1000, len(classes))
    gold = classes[topics]

    names = {each: str(each) for each in model.classes_}
    options = dict(only_predict)
    if draw.random() < 0.4:
        names = {each: f"class {i}, so-called" for i, each in enumerate(model.classes_)}
        options["label_names"] = list(names.values())
    result = drivel.audit(model, pd.DataFrame({"text": texts, "label": gold}), **options)

    table = result.table("predictions")
    assert list(table["predicted"]) == [names[each] for each in model.predict(texts)]
    assert accuracy(result) == (pytest.approx(model.score(texts, gold)), len(texts))
    if hasattr(model, "predict_proba"):
        assert np.allclose(np.stack(table["probabilities"].tolist()), model.predict_proba(texts), rtol=0, atol=1e-12)
    else:
        assert table["confidence"].isna().all()


@pytest.mark.parametrize("classifier", [KNeighborsClassifier(4), LinearSVC()], ids=["probability", "margin"])
@pytest.mark.parametrize("topics", [2, 3])
def test_a_threshold_overrides_predict(classifier: Any, topics: int, only_predict: Any) -> None:
    model = fitted(classifier, *tickets(60, 0, topics))
    texts, _ = tickets(80, 1, topics)
    scores = model.predict_proba(texts) if hasattr(model, "predict_proba") else model.decision_function(texts)
    first = -scores if scores.ndim == 1 else scores[:, 0]
    for threshold, want in ((None, model.predict(texts) == 0), (0.25, first > 0.25)):
        got = drivel.audit(model, texts, target_label=0, threshold=threshold, **only_predict).table("predictions")
        assert list(got["predicted"] == "0") == list(want)


@pytest.mark.parametrize(
    "classifier",
    [
        OneVsRestClassifier(LogisticRegression(C=30)),
        OneVsRestClassifier(LinearSVC()),
        MultiOutputClassifier(FixedThresholdClassifier(LogisticRegression(), threshold=0.35)),
        RandomForestClassifier(4, random_state=0),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_multi_label_model_takes_the_vectors_it_was_fitted_on(classifier: Any, only_predict: Any) -> None:
    def tagged(seed: int) -> tuple[list[str], Any]:
        texts, topics = tickets(90, seed, 4)
        return texts, np.c_[topics < 2, topics == 1, topics == 3].astype(int)

    model = fitted(classifier, *tagged(0))
    texts, y = tagged(1)
    pd.DataFrame({"text": texts, "labels": list(y)}).to_parquet("tagged.parquet")
    for target, data, label in ((0, texts, y), (2, "tagged.parquet", None)):
        result = drivel.audit(model, data, label=label, target_label=target, **only_predict)
        assert accuracy(result) == (pytest.approx((model.predict(texts) == y)[:, target].mean()), len(texts))


def test_a_label_that_the_model_lacks_counts_as_wrong(tiny: Any) -> None:
    names = np.array(["billing", "delivery", "out of scope"])
    texts, topics = tickets(60, 0, 2)
    model = fitted(LinearSVC(), texts, names[topics])
    texts, topics = tickets(90, 1, 3)
    data = list(zip(texts, names[topics], strict=True))
    with pytest.raises(drivel.InvalidInput, match="label_map={'out of scope': 'out of scope'}"):
        drivel.audit(model, data, **tiny)
    result = drivel.audit(model, data, train=data[::-1], label_map={"out of scope": "out of scope"}, **tiny)
    assert accuracy(result) == (pytest.approx(model.score(texts, names[topics])), len(texts))
    assert "accuracy:out of scope" in list(result.findings["key"])

    texts, topics = tickets(60, 0, 2)
    successor = fitted(LogisticRegression(), texts, names[topics])
    options = {"train": data[::-1], "label_map": {"out of scope": "out of scope"}, **tiny}
    later = drivel.audit(successor, data, baseline=result, **options)
    assert "remaining" in drivel.compare(result, later).summary
    assert later.check(baseline=result, accept=list(later.findings["key"]), min_rows=1, tolerance=0.5).passed


@pytest.mark.parametrize("kind", ["series", "frame", "wider frame"])
def test_a_pipeline_gets_the_container_it_was_fitted_on(kind: str, only_predict: Any) -> None:
    texts, y = tickets(60, 0, 2)
    frame = pd.DataFrame({"id": range(60), "body": texts})
    by_name = ColumnTransformer([("words", TfidfVectorizer(), "body")])
    steps, given = {
        "series": ([FunctionTransformer(lambda column: column.str.lower()), TfidfVectorizer()], frame["body"]),
        "frame": ([by_name], frame[["body"]]),
        "wider frame": ([by_name], frame),
    }[kind]
    model = make_pipeline(*steps, LogisticRegression()).fit(given, y)
    assert accuracy(drivel.audit(model, texts, label=y, **only_predict))[0] == model.score(given, y)


@pytest.mark.parametrize("form", ["matrix", "lists", "frame", "columns", "margins", "labels"])
def test_a_function_may_answer_in_any_usual_form(form: str, only_predict: Any) -> None:
    texts, y = tickets(90, 0, 3)
    model, names = fitted(LogisticRegression(), texts, y), list(TOPICS)[:3]
    functions: dict[str, Callable[[list[str]], Any]] = {
        "matrix": lambda batch: model.predict_proba(batch),
        "lists": lambda batch: (tuple(row) for row in model.predict_proba(batch)),
        "frame": lambda batch: pd.DataFrame(model.predict_proba(batch), columns=names).iloc[:, ::-1],
        "columns": lambda batch: dict(zip(names, model.predict_proba(batch).T, strict=True)),
        "margins": lambda batch: model.decision_function(batch),
        "labels": lambda batch: np.array(names)[model.predict(batch)],
    }
    head = "margins" if form == "margins" else None
    result = drivel.audit(functions[form], texts, label=y, label_names=names, head=head, **only_predict)
    assert accuracy(result) == (pytest.approx(model.score(texts, y)), len(texts))


class Reordered:
    """Lists its labels in one order, and scores them in another."""

    def __init__(self, model: Any, labels: list[str], columns: list[int]) -> None:
        self.labels, self.predict = labels, model.predict
        self.predict_proba = lambda texts: model.predict_proba(texts)[:, columns]


@pytest.mark.parametrize("columns", [[0, 1, 2], [1, 0, 2], [2, 0, 1]])
def test_columns_are_checked_against_predict_or_gold(columns: list[int], only_predict: Any) -> None:
    texts, topics = tickets(90, 0, 3)
    gold = np.array(list(TOPICS))[topics]
    model, listed = fitted(LogisticRegression(), texts, gold), ["login", "delivery", "billing"]
    wrapped = Reordered(model, listed, columns)
    got = drivel.audit(wrapped, texts, **only_predict).table("predictions")
    assert np.allclose(np.stack(got["probabilities"].tolist()), model.predict_proba(texts)[:, ::-1])
    wrapped.classes_ = listed  # type: ignore[attr-defined]
    again = drivel.audit(wrapped, texts, **only_predict).table("predictions")
    assert list(again["confidence"]) == list(got["confidence"])
    right = [str(model.classes_[each]) for each in columns]
    with pytest.raises(drivel.InvalidInput) as refused:
        drivel.audit(wrapped.predict_proba, texts, label=gold, label_names=listed, **only_predict)
    assert f"label_names={right}" in str(refused.value)


def test_a_regressor_is_cut_at_a_threshold(only_predict: Any) -> None:
    texts, y = tickets(60, 0, 3)
    model = fitted(Ridge(), texts, y)
    got = drivel.audit(model, texts, threshold=1, **only_predict).table("predictions")
    assert list(got["predicted"] == "high") == list(model.predict(texts) > 1)


@pytest.mark.parametrize("wrap", [np.array, pd.Series, pd.Index, pa.array, pa.chunked_array, iter, tuple])
def test_texts_come_in_any_sequence(wrap: Any, only_predict: Any) -> None:
    texts, y = tickets(20, 0, 2)
    data = wrap([texts] if wrap is pa.chunked_array else texts)
    result = drivel.audit(fitted(MultinomialNB(), texts, y), data, **only_predict)
    assert list(result.table("predictions")["text"]) == texts
    assert " of 20 rows" in result.report.html and "data.arrow" not in result.report.html


@pytest.mark.parametrize("threshold", [0.45, 0.9])
def test_the_same_weights_at_a_new_threshold_are_another_model(threshold: float, only_predict: Any) -> None:
    texts, y = tickets(300, 0, 2)
    inner = make_pipeline(TfidfVectorizer(), LogisticRegression())
    before, after = (FixedThresholdClassifier(inner, threshold=each).fit(texts, y) for each in (0.5, threshold))
    drivel.audit(before, texts, output="out", **only_predict)
    with pytest.raises(drivel.InvalidInput, match="another label with the same score"):
        drivel.audit(after, texts, output="out", **only_predict)


class Dense:
    def fit(self, *_: Any) -> "Dense":
        return self

    def transform(self, matrix: Any) -> Any:
        return matrix.toarray()


def test_a_step_with_nothing_to_fit_may_come_last(only_predict: Any) -> None:
    texts, y = tickets(60, 0, 2)
    model = make_pipeline(TfidfVectorizer(), "passthrough", Dense(), MultinomialNB()).fit(texts, y)
    assert accuracy(drivel.audit(model, texts, label=y, **only_predict))[0] == model.score(texts, y)


def test_a_text_that_fails_does_not_change_the_container(only_predict: Any) -> None:
    class Picky:
        classes_ = ("long", "short")

        def predict_proba(self, texts: Any) -> Any:
            assert "This is a test." not in list(texts)
            return [[0.9, 0.1] if len(text) > 6 else [0.1, 0.9] for text in texts]

    got = drivel.audit(Picky(), ["a long text", "brief"], **only_predict).table("predictions")
    assert list(got["predicted"]) == ["long", "short"]


@pytest.mark.parametrize("form", ["numbers", "floats", "one at a time"])
def test_a_callables_predict_is_its_decision(form: str, only_predict: Any) -> None:
    texts, y = tickets(60, 0, 2)
    inner = fitted(LogisticRegression(), texts, y)

    class Wary:
        def __call__(self, batch: list[str]) -> Any:
            return pd.DataFrame(inner.predict_proba(batch), columns=["0", "1"])

        def predict(self, given: Any) -> Any:
            chosen = inner.predict_proba([given.lower()] if form == "one at a time" else given)[:, 1] > 0.7
            return {"numbers": list(chosen * 1), "floats": chosen * 1.0, "one at a time": int(chosen[0])}[form]

    got = drivel.audit(Wary(), texts, **only_predict).table("predictions")
    assert list(got["predicted"] == "1") == list(inner.predict_proba(texts)[:, 1] > 0.7)


def test_gold_labels_that_could_be_read_two_ways(only_predict: Any) -> None:
    texts, y = tickets(120, 0, 3)
    model = fitted(LogisticRegression(), texts, y)
    result = drivel.audit(model, texts, label=(y == 2) * 1, target_label=2, **only_predict)
    assert accuracy(result)[0] == pytest.approx(((model.predict(texts) == 2) == (y == 2)).mean())

    halves = fitted(LogisticRegression(), texts, (y / 2).astype(str))
    result = drivel.audit(halves, texts, label=y / 2, target_label=0.5, **only_predict)
    assert accuracy(result)[0] == pytest.approx(((model.predict(texts) == 1) == (y == 1)).mean())

    gold = np.array(list(TOPICS))[y]
    named = fitted(LogisticRegression(), texts, gold)
    result = drivel.audit(named, texts, label=pd.get_dummies(gold).iloc[:, ::-1], **only_predict)
    assert accuracy(result)[0] == pytest.approx(named.score(texts, gold))


def test_a_model_with_only_labels_is_not_said_to_cut_texts(only_predict: Any) -> None:
    texts, y = tickets(60, 0, 2)
    model = fitted(LogisticRegression(), texts, y)
    options = only_predict | {"skip": ["rubbish", "sensitivity", "shortcuts"], "label_names": [0, 1]}
    result = drivel.audit(lambda batch: model.predict(batch), [each * 4 for each in texts], **options)
    assert not result.table("variants")["truncated"].any()


def test_labels_given_apart_lose_nothing(only_predict: Any) -> None:
    texts, y = tickets(40, 0, 2)
    model = fitted(MultinomialNB(), texts, y)
    with pytest.raises(drivel.InvalidInput, match="context="):
        drivel.audit(model, [("a subject", text) for text in texts], label=y, **only_predict)
    frame = pd.DataFrame({"text": texts}, index=pd.Index([f"k{i}" for i in range(40)], name="key"))
    got = drivel.audit(model, frame, label=y, id_column="key", **only_predict).table("predictions")
    assert list(got["id"]) == list(frame.index)


def test_a_series_names_the_training_labels(tmp_path: Any) -> None:
    call = drivel._call.Call(tmp_path / "out", True, {})
    train = pd.DataFrame({"text": ["one text", "another"], "is_spam": [1, 0]})
    call.take_data(train["text"], None, None, train["is_spam"], None)
    call.take_other("train", train, "training set")
    assert pa.ipc.open_stream(call.options["train"]).read_all()["label"].to_pylist() == [1, 0]
