"""Runs a user's classifier for drivel, which sends a line of JSON for each batch and reads one back.

It needs only the standard library, of Python 3.8 or later. Its arguments are the path of the user's file, where to
read that from, and the name in it. The Python package imports it too, to answer for an object in its own process.
"""

from __future__ import annotations

import sys

# Python puts the working folder first, where a file such as json.py would stand in for the standard one.
if __name__ == "__main__" and "" in sys.path:
    sys.path.remove("")

import array
import base64
import contextlib
import functools
import importlib
import json
import math
import os
import signal
import traceback
import types
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO, Callable

GREETING = b"drivel-host-1\n"
LIFELINE = 3

# A text, or a pair of texts.
Input = Any
Scorer = Callable[[list], Any]  # type: ignore[type-arg]  # Python 3.8 cannot subscript list


def die_with_drivel() -> None:
    """Forks a watcher, which kills the whole process group once drivel has gone, however busy the model is."""
    if not hasattr(os, "fork"):
        return
    if os.fork() == 0:
        os.closerange(0, LIFELINE)
        os.read(LIFELINE, 1)
        os.killpg(0, signal.SIGKILL)
    os.close(LIFELINE)


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keeps standard input and output for drivel. What the user's code prints goes to standard error."""
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def load(path: str, source: str, name: str) -> Any:
    """Imports the file from its source, so that no stale bytecode is run and none is left beside it."""
    sys.dont_write_bytecode = True
    sys.argv = [path]
    sys.path.insert(0, os.path.dirname(path))
    stem = os.path.splitext(os.path.basename(path))[0]
    module = types.ModuleType(stem)
    module.__file__ = path
    sys.modules.setdefault(stem, module)
    # A pickle that a training script saved looks for that script's classes and functions in __main__.
    sys.modules["drivel_host"] = sys.modules["__main__"]
    sys.modules["__main__"] = module
    with open(source, "rb") as file:
        exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))
    if not hasattr(module, name):
        found = [key for key, value in vars(module).items() if key[0] != "_" and not isinstance(value, type(sys))]
        raise LookupError(f"{os.path.basename(path)} has no {name}; it has {', '.join(found) or 'nothing'}")
    return getattr(module, name)


def adapt(model: Any) -> tuple[Scorer, dict[str, Any]]:
    """Gives a function from a batch to its answers, and what the model says of itself before it is called."""
    model = owner_of(model)
    if is_pipeline(model):
        return adapt_pipeline(model)
    if hasattr(model, "fit") and hasattr(model, "get_params") and not is_fitted(model):
        raise TypeError("it is not fitted")
    has_scores = hasattr(model, "predict_proba") or hasattr(model, "decision_function")
    if has_scores or (hasattr(model, "classes_") and hasattr(model, "predict") and not callable(model)):
        estimator = Estimator(model)
        return estimator.answer, estimator.head
    if hasattr(model, "predict") and not callable(model):  # a regressor, say
        predict = Shaped(model, model.predict)
        return lambda inputs: answers_of(predict(inputs)), {}
    if callable(model):
        function = Function(model)
        return function.answer, function.head
    raise TypeError(
        f"it is a {type(model).__name__}; give a function from a list of texts to their probabilities, "
        "a fitted object with predict or predict_proba, or a transformers pipeline"
    )


def owner_of(model: Any) -> Any:
    """Takes a classifier for one of its methods, whose answers alone have no labels."""
    owner, method = getattr(model, "__self__", None), getattr(model, "__name__", "")
    classes = getattr(owner, "classes_", ())
    gives_one_score = method == "decision_function" and len(classes) == 2
    is_standard = method in ("predict", "predict_proba", "decision_function") and not gives_one_score
    return (
        owner if is_standard and (len(classes) > 0 or hasattr(owner, "predict_proba") or is_pipeline(owner)) else model
    )


def is_fitted(model: Any) -> bool:
    """Is false only where scikit-learn says so, of one of its own."""
    if not type(model).__module__.startswith("sklearn.") or hasattr(model, "classes_"):
        return True
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True


class Shaped:
    """Calls a function with the texts in the container that a model was fitted on, which is the first that it takes."""

    def __init__(self, model: Any, function: Callable[[Any], Any]) -> None:
        self.function = function
        self.columns = list(getattr(model, "feature_names_in_", ()))
        self.shapes: list[Callable[[Any], Any]] = [list, self.series]
        self.shapes += [functools.partial(self.frame, column) for column in self.columns or ["text"]]

    @staticmethod
    def series(inputs: list[Input]) -> Any:
        return importlib.import_module("pandas").Series(inputs)

    @staticmethod
    def frame(column: str, inputs: list[Input]) -> Any:
        return importlib.import_module("pandas").DataFrame({column: inputs})

    def __call__(self, inputs: list[Input]) -> Any:
        if len(self.shapes) == 1:
            return self.function(self.shapes[0](inputs))
        # Whatever goes through a DataFrame as through a list finds one item, its column's name.
        several = inputs * 2 if len(inputs) == 1 else inputs
        errors = []
        for shape in self.shapes:
            try:
                result = counted(plain(self.function(shape(several))), several)
            except Exception as error:
                errors.append(error)
            else:
                self.shapes = [shape]
                return result[: len(inputs)]
        if len(self.columns) > 1:
            raise TypeError(f"it needs several of the columns {self.columns}; give a function that builds them")
        raise errors[-1 if self.columns else 0]


class Estimator:
    """Is an object whose predict is its decision, and whose probabilities or margins are only its scores."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.classes = getattr(model, "classes_", None)
        # Those of a model with several outputs are a list for each.
        self.outputs = [plain(each) for each in plain(self.classes) or () if isinstance(plain(each), list)]
        if any(not set(classes) <= {0, 1} for classes in self.outputs):
            raise TypeError("it has several outputs that are not yes or no; give a function that scores one of them")
        self.method = next((name for name in ("predict_proba", "decision_function") if hasattr(model, name)), None)
        if self.method == "decision_function" and scores_pairs_of_classes(model):
            self.method = None
        self.head = {**self.names(), "margins": self.method != "predict_proba"}
        self.answer = Shaped(model, self.ask)

    def names(self) -> dict[str, Any]:
        if self.outputs:
            return {"labels": [str(i) for i in range(len(self.outputs))], "namesColumns": True, "sigmoid": True}
        if self.classes is not None:
            # A wrapper of one's own may list them in another order than its scores, which its predict would show.
            is_trusted = hasattr(self.model, "get_params") or not hasattr(self.model, "predict")
            return {"labels": [str(each) for each in plain(self.classes)], "namesColumns": is_trusted}
        # SetFit lists its labels in one order, and scores them in that of its head's classes.
        listed = plain(getattr(self.model, "labels", None))
        heads = plain(getattr(getattr(self.model, "model_head", None), "classes_", None))
        telling = str if listed else (str, int, float)  # beside a list, numbers are its indexes
        if heads and isinstance(heads[0], telling):
            return {"labels": [str(each) for each in heads], "namesColumns": True}
        return {"labels": [str(each) for each in listed]} if isinstance(listed, list) and listed else {}

    def ask(self, texts: Any) -> list[dict[str, Any]]:
        model = self.model
        # Its two methods would each find the texts' features again.
        if type(model).__module__ == "sklearn.pipeline" and "predict" not in vars(model):
            *steps, model = (step for _, step in model.steps)
            for step in steps:
                texts = step.transform(texts) if step not in (None, "passthrough") else texts
        decisions = plain(model.predict(texts)) if hasattr(model, "predict") else None
        if self.method is None:
            return [decision_of(each) for each in decisions or ()]
        return with_decisions(answers_of(self.rows_of(plain(getattr(model, self.method)(texts)))), decisions)

    def rows_of(self, scores: list[Any]) -> list[Any]:
        """Gives one score for each label, where the model gave one in all, or a pair for each."""
        first = plain(scores[0])
        if isinstance(first, list) and isinstance(plain(first[0]), list):
            return self.chances_of_yes(scores) if self.outputs else [[pair[-1] for pair in row] for row in scores]
        if isinstance(first, list) and len(first) == 1:
            scores, first = [row[0] for row in scores], first[0]
        if isinstance(first, float):
            return [[0.0 if self.head["margins"] else 1 - score, score] for score in scores]
        return scores

    def chances_of_yes(self, matrices: list[Any]) -> list[Any]:
        """Makes one matrix of those that a model gives for each of its outputs."""
        columns = [
            [row[classes.index(1)] if 1 in classes else 0.0 for row in plain(matrix)]
            for classes, matrix in zip(self.outputs, matrices)
        ]
        return [list(row) for row in zip(*columns)]


def scores_pairs_of_classes(model: Any) -> bool:
    """Is true of an SVC whose margins are of one class against one other."""
    settings = model.get_params() if hasattr(model, "get_params") else {}
    shapes = [value for name, value in settings.items() if name.endswith("decision_function_shape")]
    return "ovo" in shapes and len(getattr(model, "classes_", ())) > 2


class Function:
    """Is anything that can be called. If it also has a predict that gives labels, that is its decision."""

    def __init__(self, model: Any) -> None:
        self.model = model
        classes = plain(getattr(model, "classes_", None))
        self.head = {"labels": [str(each) for each in classes], "namesColumns": True} if classes else {}

    def answer(self, inputs: list[Input]) -> list[dict[str, Any]]:
        answers = answers_of(self.model(inputs))
        scores_each_label = all(len(each.get("scores") or each.get("row", ())) > 1 for each in answers)
        if not scores_each_label or not hasattr(self.model, "predict"):
            return answers
        decisions = self.predict(inputs)
        return with_decisions(answers, decisions if all(map(is_decision, decisions)) else None)

    def predict(self, inputs: list[Input]) -> list[Any]:
        """Its predict may be for one text at a time."""
        with contextlib.suppress(Exception):
            decisions = plain(self.model.predict(inputs))
            if isinstance(decisions, list) and len(decisions) == len(inputs):
                return [plain(each) for each in decisions]
        return [plain(self.model.predict(each)) for each in inputs]


def is_decision(value: Any) -> bool:
    """Is false of scores."""
    if isinstance(value, list):
        return all(isinstance(each, int) for each in value)
    return isinstance(value, (str, int)) or (isinstance(value, float) and value.is_integer())


def is_pipeline(model: Any) -> bool:
    return hasattr(model, "task") and hasattr(model, "tokenizer")


def adapt_pipeline(pipeline: Any) -> tuple[Scorer, dict[str, Any]]:
    # One that was built from its class has no task.
    is_of_class = any(each.__name__ == "TextClassificationPipeline" for each in type(pipeline).__mro__)
    if not is_of_class and pipeline.task not in ("text-classification", "sentiment-analysis"):
        task = pipeline.task or type(pipeline).__name__
        raise TypeError(f"its task is {task}; wrap it in a function that gives each text's probabilities")
    config = pipeline.model.config
    labels = [str(config.id2label[i]) for i in sorted(config.id2label)]
    can_pad = pipeline.tokenizer.pad_token is not None and config.pad_token_id is not None
    is_on_cpu = getattr(getattr(pipeline, "device", None), "type", "cpu") == "cpu"
    batch_size = 1 if not can_pad else 16 if is_on_cpu else 64
    settings = {"top_k": None, "truncation": True, "batch_size": batch_size, **length_limit(pipeline)}
    is_sigmoid = config.problem_type == "multi_label_classification" or len(labels) == 1
    usual = "none" if config.problem_type == "regression" else "sigmoid" if is_sigmoid else "softmax"
    asked = getattr(pipeline, "_postprocess_params", {}).get("function_to_apply")
    function = str(getattr(asked, "value", asked) or usual).lower()

    def score(inputs: list[Input]) -> list[dict[str, Any]]:
        items = [item if isinstance(item, str) else {"text": item[0], "text_pair": item[1]} for item in inputs]
        # Texts of like length share a batch, so that little of it is padding.
        order = sorted(range(len(items)), key=lambda i: len(str(items[i])))
        by_place = dict(zip(order, pipeline([items[i] for i in order], **settings)))
        answers = [by_place[i] for i in sorted(by_place)]
        return answers_of([each[0]["score"] if function == "none" and len(each) == 1 else each for each in answers])

    if function == "none" and len(labels) == 1:
        return score, {}
    if function == "none" and config.problem_type == "regression":
        return score, {"labels": labels, "regression": True}
    is_multi_label = function == "sigmoid" or (function == "none" and is_sigmoid)
    return score, {"labels": labels, "sigmoid": is_multi_label, "isSettled": True, "margins": function == "none"}


def length_limit(pipeline: Any) -> dict[str, int]:
    """Is for a tokenizer that would let through more tokens than its model has positions."""
    positions = getattr(pipeline.model.config, "max_position_embeddings", None) or 0
    embeddings = getattr(getattr(pipeline.model, "base_model", None), "embeddings", None)
    padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    if padding is not None:  # RoBERTa's positions start after it
        positions -= padding + 1
    own = getattr(pipeline, "_preprocess_params", {}).get("max_length")
    return {"max_length": positions} if 0 < positions < (own or pipeline.tokenizer.model_max_length) else {}


def words_of(model: Any) -> list[str]:
    """Lists the words of a transformers pipeline or of scikit-learn's vectorisers, the commonest first."""
    if is_pipeline(model):
        ids = model.tokenizer.get_vocab()
        spelled = (model.tokenizer.convert_tokens_to_string([token]).strip() for token in sorted(ids, key=ids.get))
        return [word for word in spelled if word.isalpha()]
    if hasattr(model, "vocabulary_") and getattr(model, "analyzer", "word") not in ("char", "char_wb"):
        columns = model.vocabulary_
        rarity = getattr(model, "idf_", None)
        words = sorted(word for word in columns if isinstance(word, str) and " " not in word)
        return words if rarity is None else sorted(words, key=lambda word: rarity[columns[word]])
    lists = ("steps", "transformer_list", "transformers_")
    parts = [named[1] for attribute in lists for named in getattr(model, attribute, ())]
    # A search or a threshold wrapper holds a pipeline, and a method such as decision_function its object.
    holders = ("best_estimator_", "estimator_", "estimator", "__self__")
    parts += [getattr(model, name) for name in holders if hasattr(model, name)][:1]
    return [word for part in parts for word in words_of(part)]


def list_words(model: Any, most: int) -> list[str]:
    """Gives none for a model that only looks like one of those."""
    try:
        return words_of(model)[:most]
    except Exception:
        return []


def finite(value: Any) -> float:
    number = float(value)
    if not math.isfinite(number):
        raise ValueError(f"the model gave the score {number}")
    return number


def plain(values: Any) -> Any:
    """Makes lists of an array, a tensor or a sparse matrix, and a list of dicts of a table."""
    if isinstance(values, Mapping) and values and all(isinstance(plain(each), list) for each in values.values()):
        return [dict(zip(values, row)) for row in zip(*map(plain, values.values()))]
    if hasattr(values, "columns") and hasattr(values, "to_dict"):
        is_numbered = list(values.columns) == list(range(len(values.columns)))
        return plain(values.to_numpy() if is_numbered else {name: values[name] for name in values.columns})
    for method in ("toarray", "tolist", "to_list", "to_pylist"):
        if hasattr(values, method):
            return plain(getattr(values, method)())
    return list(values) if isinstance(values, (tuple, Iterator)) else values


def answers_of(batch: Any) -> list[dict[str, Any]]:
    answers = plain(batch)
    if not isinstance(answers, list):
        raise TypeError(f"the model gave {answers!r:.80} for a list of texts; it must give an answer for each")
    return [answer_of(each) for each in answers]


def answer_of(answer: Any) -> dict[str, Any]:
    """Reads one text's scores, or else its label."""
    if not hasattr(answer, "items"):
        answer = plain(answer)
    if isinstance(answer, list) and answer and all(isinstance(item, Mapping) for item in answer):
        answer = {item["label"]: item["score"] for item in answer}
    if isinstance(answer, Mapping) and set(answer) == {"label", "score"}:
        raise TypeError("the model gave only its top label; it must give every label's probability")
    if hasattr(answer, "items"):
        return {"scores": {str(label): finite(p) for label, p in answer.items()}}
    if isinstance(answer, (str, bool)):
        return decision_of(answer)
    row = answer if isinstance(answer, list) else [answer]
    try:
        numbers = array.array("d", row)
    except TypeError:
        numbers = array.array("d")
    if not numbers:
        raise TypeError(f"the model gave {answer!r:.80} for a text; it must give probabilities, a score or a label")
    if not math.isfinite(sum(numbers)):
        numbers = array.array("d", map(finite, numbers))
    return {"row": numbers}


def decision_of(decision: Any) -> dict[str, Any]:
    """Reads what predict gave for a text. A row of 0 and 1 says which of several labels apply."""
    decision = plain(decision)
    if not isinstance(decision, list):
        return {"label": str(decision)}
    if len(decision) == 1:
        return decision_of(decision[0])
    if not decision or not all(each in (0, 1) for each in decision):
        raise TypeError(f"its predict gave {decision!r:.80} for a text; it must give a label, or 0 or 1 for each label")
    return {"applies": [bool(each) for each in decision]}


def with_decisions(answers: list[dict[str, Any]], decisions: list[Any] | None) -> list[dict[str, Any]]:
    if decisions is None:
        return answers
    return [{**answer, **decision_of(each)} for answer, each in zip(answers, counted(decisions, answers))]


def counted(answers: Any, inputs: list[Any]) -> Any:
    if len(answers) != len(inputs):
        raise ValueError(f"the model gave {len(answers)} answers to {len(inputs)} texts")
    return answers


def describe(error: BaseException) -> str:
    """Is a traceback without this file's frames."""
    here = describe.__code__.co_filename
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != here]
    lines = traceback.format_list(frames) + traceback.format_exception_only(type(error), error)
    return ("Traceback (most recent call last):\n" if frames else "") + "".join(lines).rstrip()


def answer_all(score: Scorer, inputs: list[Input]) -> list[dict[str, Any]]:
    """Gives one error for a whole batch that raises. drivel then looks for the cause."""
    try:
        answers: list[dict[str, Any]] = counted(score(list(inputs)), inputs)
        return answers
    except Exception as error:
        return [{"error": f"{type(error).__name__}: {error}"[:500], "traceback": describe(error)}]


def line_of(message: Any) -> bytes:
    """Sends a row of scores as its bytes, which is many times quicker than spelling them out."""
    return json.dumps(message, default=lambda row: base64.b64encode(row).decode()).encode() + b"\n"


def respond(model: Any, score: Scorer, line: bytes) -> bytes:
    request = json.loads(line)
    if isinstance(request, dict):
        return line_of(list_words(model, request["words"]))
    return line_of(answer_all(score, [item if isinstance(item, str) else tuple(item) for item in request]))


def main() -> None:
    die_with_drivel()
    requests, replies = take_pipes()

    def reply(line: bytes) -> None:
        replies.write(line)
        replies.flush()

    replies.write(b"\n" + GREETING)
    try:
        model = load(sys.argv[1], sys.argv[2], sys.argv[3])
        score, head = adapt(model)
    except BaseException as error:
        reply(line_of({"traceback": describe(error)}))
        return
    reply(line_of(head))
    for line in requests:
        reply(respond(model, score, line))


if __name__ == "__main__":
    main()
