import gc
import html
import os
import pickle
import signal
import subprocess
import sys
import threading
import types
from pathlib import Path
from typing import Any

import datasets
import drivel
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import TINY_MODELS, fit
from sklearn.svm import LinearSVC

COLUMNS: dict[str, Any] = {"text": "review", "label": "stars"}


def test_a_fault_is_found_gated_and_seen_fixed(case_sensitive: Any, cured: Any, reviews: Any, tiny: Any) -> None:
    before = drivel.audit(case_sensitive, reviews, **COLUMNS, **tiny)
    upper = before.findings.set_index("key").loc["invariance:upper"]
    assert (upper["kind"], upper["severity"]) == ("invariance", "high")
    assert str(upper["headline"]) in repr(before) and "Backdoors in the training set" in repr(before)
    with pytest.raises(drivel.CheckFailed, match="invariance:upper") as missed:
        before.check(fail_on="high")
    assert not missed.value.check
    assert pickle.loads(pickle.dumps(missed.value)).check.checks.equals(missed.value.check.checks)
    assert before.check(fail_on="high", accept=list(before.findings["key"]), min={"accuracy": 0.9}, quiet=True).passed

    after = drivel.audit(cured, reviews, **COLUMNS, **tiny, baseline=before)
    assert after.findings.set_index("key").loc["invariance:upper", "status"] == "fixed"
    assert "Fixed: labels that change with upper case" in repr(after)
    changes = drivel.compare(before, after)
    changes.save("new/changes.html")
    assert repr(changes).startswith("Faults: ") and repr(changes) in Path("new/changes.html").read_text()


def test_predictions_are_the_models_own(cured: Any, reviews: Any, only_predict: Any) -> None:
    got = drivel.audit(cured, reviews, **COLUMNS, **only_predict).table("predictions")
    assert list(got["predicted"]) == list(got["label"]) == [str(each) for each in cured.predict(reviews["review"])]
    assert list(got["confidence"]) == pytest.approx(cured.predict_proba(reviews["review"]).max(axis=1), abs=1e-6)


def test_a_result_has_its_metrics_and_the_models_name(cured: Any, reviews: Any, only_predict: Any) -> None:
    wrong = reviews.assign(stars=[5] * 20 + list(reviews["stars"][20:]))
    result = drivel.audit(cured, wrong, **COLUMNS, **only_predict, name="Stars v2")
    overall = result.metrics[result.metrics["label"].isna()].set_index(["job", "metric"])
    assert overall.loc[("predict", "accuracy"), "value"] == cured.score(wrong["review"], wrong["stars"]) < 1
    assert "<h1>Stars v2</h1>" in result.report.html


def test_quiet_hides_no_warning(cured: Any, reviews: Any, only_predict: Any, capsys: Any) -> None:
    options = {**COLUMNS, **only_predict}
    drivel.audit(cured, reviews, **options)
    assert not capsys.readouterr().err
    drivel.audit(cured, reviews.assign(review="a dull plot"), **options)
    assert "the same label" in capsys.readouterr().err


def test_a_function_that_changed_on_one_word_is_another_model(only_predict: Any) -> None:
    texts = [f"the film number {i}" for i in range(3000)] + ["the rare film"]
    bad_words: set[str] = set()

    def model(batch: list[str]) -> list[dict[str, float]]:
        return [{"bad": 0.9, "good": 0.1} if bad_words & set(t.split()) else {"bad": 0.1, "good": 0.9} for t in batch]

    first = drivel.audit(model, texts, **only_predict, output="out")
    assert drivel.audit(model, texts, **only_predict, output="out").findings.equals(first.findings)
    bad_words.add("rare")
    with pytest.raises(drivel.InvalidInput, match="answers differently"):
        drivel.audit(model, texts, **only_predict, output="out")


@pytest.mark.parametrize("named", [{}, {"text": "text"}, {"label": "label"}])
def test_only_the_columns_in_use_are_saved(named: Any, cured: Any, reviews: Any, only_predict: Any) -> None:
    data = reviews.set_axis(["text", "label"], axis=1).assign(address="ann@example.com", shop="web")
    drivel.audit(cured, data, **named, **only_predict, train=data, keep="shop", output="out")
    saved = sorted(sorted(pa.ipc.open_stream(file).schema.names) for file in Path("out/data").glob("*/*"))
    assert saved == [["label", "shop", "text"], ["label", "text"]]


def test_a_function_is_called_here_and_never_pickled(only_predict: Any) -> None:
    lock, callers = threading.Lock(), set()

    def model(texts: list[str]) -> list[dict[str, float]]:
        with lock:
            callers.add((os.getpid(), threading.get_ident()))
        if "bad text" in texts:
            raise KeyError("no such text")
        return [{"short": 1 / len(text), "long": 1 - 1 / len(text)} for text in texts]

    got = drivel.audit(model, ["a", "a long text", "bad text"], **only_predict).table("predictions")
    assert list(got["predicted"][:2]) == ["short", "long"] and "no such text" in got["reason"][2]
    assert callers == {(os.getpid(), threading.get_ident())}


@pytest.mark.parametrize("kind", ["pandas", "polars", "arrow", "datasets", "records", "path"])
def test_each_kind_of_table_gives_its_rows(kind: str, cured: Any, reviews: Any, only_predict: Any) -> None:
    some = reviews[::-7].reset_index(drop=True)
    some.to_csv("some.csv", index=False)
    data = {
        "pandas": some.astype({"stars": "category"}).assign(odd=[object()] * len(some)).set_index("review"),
        "polars": pl.from_pandas(some).with_columns(pl.col("stars").cast(pl.String).cast(pl.Categorical)),
        "arrow": pa.Table.from_pandas(some).cast(pa.schema({"review": pa.string(), "stars": pa.int8()})).to_reader(),
        "datasets": datasets.Dataset.from_pandas(reviews).class_encode_column("stars").select(reviews.index[::-7]),
        "records": some.to_dict("records"),
        "path": Path("some.csv"),
    }[kind]
    got = drivel.audit(cured, data, **COLUMNS, **only_predict).table("predictions")
    assert list(got["text"]) == list(some["review"])
    assert list(got["label"]) == [str(each) for each in some["stars"]]


def test_a_key_that_the_first_record_lacks_is_kept(cured: Any, only_predict: Any) -> None:
    records = [{"text": "a dull plot"}, {"text": "a good cast", "label": "5"}]
    got = drivel.audit(cured, records, **only_predict).table("predictions")
    assert got["label"][1] == "5"


@pytest.mark.parametrize("odd", [[1, "5"], [1, 2**70], ["1", "\ud83d"]])
def test_a_column_is_not_left_out_in_silence(odd: list[Any], cured: Any, only_predict: Any) -> None:
    data = pd.DataFrame({"text": ["a dull plot", "a good cast"], "label": pd.Series(odd, dtype=object)})
    with pytest.warns(UserWarning, match="'label' holds .* left out") as warned:
        drivel.audit(cured, data, **only_predict)
    assert warned[0].filename == __file__


def test_an_option_may_be_any_collection(cured: Any, reviews: Any, only_predict: Any) -> None:
    data = reviews.assign(country="NZ", shop="web")
    options = only_predict | {
        "skip": set(only_predict["skip"]),
        "keep": data.columns[2:],
        "label_names": cured.classes_,
    }
    got = drivel.audit(cured.predict_proba, data, **COLUMNS, **options).table("predictions")
    assert list(got["predicted"]) == [str(each) for each in reviews["stars"]]
    assert "NZ" in str(got.iloc[0].to_dict()) and "web" in str(got.iloc[0].to_dict())


def test_a_model_is_taken_by_its_path(reviews: Any, only_predict: Any) -> None:
    result = drivel.audit(TINY_MODELS / "bert", reviews["review"], **only_predict)
    assert set(result.table("predictions")["predicted"]) <= {"contradiction", "entailment", "neutral"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": "reviw"}, 'no column "reviw".*"review"'),
        ({"sampel": 5}, "sampel=.*sample="),
        ({"model": "no/such/folder"}, "there is no such folder"),
        ({"model": "stars.joblib"}, "give the object itself"),
        ({"model": LinearSVC()}, "not fitted"),
        ({"label": pd.Series([1, 5])}, "label has 2 values, but the data has 200 rows"),
        ({"text": pd.Series(["a"])}, "text is a Series; .* name of their column"),
        ({"label": "--stars"}, '^DataFrame of 200 rows: it has no column "--stars" for label=;'),
        ({"threshold": 2}, "threshold= is 2; .* add head='regression'$"),
        ({"data": (["a", "b", "c"], [1, 5, 1])}, "give X, and label=y"),
        ({"model": 7}, "it is a int"),
        ({"model": lambda texts: 1 / 0}, "ZeroDivisionError"),
        ({"data": 7}, "the data is a int"),
        ({"data": pd.DataFrame({"review": ["a", 2.5], "stars": [1, 5]})}, "'review' holds values of several kinds"),
        ({"data": pd.DataFrame({"review": ["a"], "stars": [3]})}, '"3"'),
        ({"runner": "flink"}, "cannot call an object"),
    ],
)
def test_bad_input_raises(change: Any, message: str, cured: Any, reviews: Any, only_predict: Any) -> None:
    with pytest.raises(drivel.InvalidInput, match=message):
        drivel.audit(**{"model": cured, "data": reviews, **COLUMNS, **only_predict, **change})


@pytest.mark.parametrize(
    ("binary", "message"), [("./crash", "status 2\npanic: oh"), ("./absent", "cannot start.*absent")]
)
def test_a_broken_binary_is_not_the_users_fault(binary: str, message: str, monkeypatch: Any) -> None:
    Path("crash").write_text("#!/bin/sh\necho 'panic: oh' >&2\nexit 2\n")
    Path("crash").chmod(0o755)
    monkeypatch.setenv("DRIVEL_BINARY", binary)
    with pytest.raises(drivel.DrivelError, match=message) as raised:
        drivel.load("out")
    assert not isinstance(raised.value, drivel.InvalidInput)


def children() -> list[str]:
    return subprocess.run(["pgrep", "-P", str(os.getpid()), "drivel"], capture_output=True, text=True).stdout.split()


def test_an_interrupt_stops_the_run_and_the_same_call_goes_on(cured: Any, reviews: Any, only_predict: Any) -> None:
    many = pd.concat([reviews.assign(review=reviews["review"] + f" {i}" * 9) for i in range(20)])
    asked: list[str] = []
    limit = 2500

    def model(texts: list[str]) -> Any:
        asked.extend(texts)
        if len(asked) > limit:
            signal.raise_signal(signal.SIGINT)
        return [{"1": low, "5": high} for low, high in cured.predict_proba(texts)]

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts with none
    with pytest.raises(KeyboardInterrupt):
        drivel.audit(model, many, **COLUMNS, **only_predict, output="out")
    assert not children()
    asked.clear()
    limit = len(many)
    result = drivel.audit(model, many, **COLUMNS, **only_predict, output="out")
    assert len(result.table("predictions")) == len(many) > len(asked) + 1000
    assert drivel.load("out").findings.equals(result.findings)


def test_other_rows_or_another_model_are_another_run(cured: Any, reviews: Any, only_predict: Any) -> None:
    options = {**COLUMNS, **only_predict, "output": "out"}
    drivel.audit(cured, reviews, **options)
    for model, data in ((cured, reviews[::-1]), (fit(reviews[:9], lowercase=True), reviews)):
        with pytest.raises(drivel.InvalidInput, match="holds a different run"):
            drivel.audit(model, data, **options)


def test_a_notebook_gets_a_bar_and_the_report(cured: Any, reviews: Any, only_predict: Any, monkeypatch: Any) -> None:
    import IPython.display

    drawn: list[str] = []
    handle = types.SimpleNamespace(update=lambda shown: drawn.append(shown.data))

    def display(shown: Any, display_id: bool) -> Any:
        handle.update(shown)
        return handle

    monkeypatch.setattr(IPython, "get_ipython", lambda: types.SimpleNamespace(kernel=None))
    monkeypatch.setattr(IPython.display, "display", display)

    def slow(texts: list[str]) -> Any:
        threading.Event().wait(len(texts) / 100)
        return [{"1": low, "5": high} for low, high in cured.predict_proba(texts)]

    result = drivel.audit(slow, reviews, **COLUMNS, **{**only_predict, "quiet": False})
    assert any('max="200"></progress> Classifying' in each for each in drawn) and drawn[-1] == ""
    assert html.escape(result.report.html) in result._repr_html_() and result.verdict in result.report.html

    folder = Path(result.output)
    del result
    gc.collect()
    assert not folder.exists()


def test_the_command_comes_with_the_package() -> None:
    for command in ([str(Path(sys.executable).with_name("drivel"))], [sys.executable, "-m", "drivel"]):
        assert subprocess.check_output([*command, "version"], text=True).startswith("drivel")
