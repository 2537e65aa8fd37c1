"""Runs a user's classifier for drivel, which sends a line of JSON for each batch and reads one back.

It needs only the standard library, of Python 3.8 or later. Its arguments are the path of the user's file, where to
read that from, and the name in it. The Python package imports it too, to answer for an object in its own process.
"""

from __future__ import annotations

import sys

# Python puts the working folder first, where a file such as json.py would stand in for the standard one.
if __name__ == "__main__" and "" in sys.path:
    sys.path.remove("")

import json
import math
import os
import signal
import traceback
import types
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
    """Gives a function of a batch, and what is known of its labels before it is called."""
    if getattr(model, "__name__", "") == "predict_proba" and hasattr(getattr(model, "__self__", None), "classes_"):
        model = model.__self__  # the method's rows have no labels, but its object knows them
    if hasattr(model, "task") and hasattr(model, "tokenizer"):
        return adapt_pipeline(model)
    if hasattr(model, "predict_proba") and hasattr(model, "classes_"):
        if any(getattr(label, "ndim", 0) > 0 for label in model.classes_):
            raise TypeError("it has several outputs; wrap it in a function that gives each label's probability")
        labels = [str(label) for label in model.classes_]
        return lambda inputs: [dict(zip(labels, row)) for row in model.predict_proba(inputs)], {"labels": labels}
    if callable(model):
        return model, {}
    if hasattr(model, "predict"):
        raise TypeError(
            "it has no predict_proba, or is not fitted. Fit a classifier with no probabilities, such as LinearSVC, "
            "inside CalibratedClassifierCV. For a regressor, give its predict, with a threshold"
        )
    raise TypeError(
        f"it is a {type(model).__name__}; give a function from a list of texts to a dict of probabilities for each, "
        "a fitted object with predict_proba and classes_, or a transformers pipeline"
    )


def adapt_pipeline(pipeline: Any) -> tuple[Scorer, dict[str, Any]]:
    if pipeline.task not in ("text-classification", "sentiment-analysis"):
        raise TypeError(f"its task is {pipeline.task}; wrap it in a function that gives each text's probabilities")
    config = pipeline.model.config
    labels = [str(config.id2label[i]) for i in sorted(config.id2label)]
    can_pad = pipeline.tokenizer.pad_token is not None and config.pad_token_id is not None
    is_regression = config.problem_type == "regression"

    def score(inputs: list[Input]) -> Any:
        items = [item if isinstance(item, str) else {"text": item[0], "text_pair": item[1]} for item in inputs]
        answers = pipeline(items, top_k=None, truncation=True, batch_size=16 if can_pad else 1)
        return [answer[0]["score"] if is_regression and len(answer) == 1 else answer for answer in answers]

    is_sigmoid = config.problem_type == "multi_label_classification" or len(labels) == 1
    return score, {} if is_regression else {"labels": labels, "sigmoid": is_sigmoid}


def words_of(model: Any) -> list[str]:
    """Lists the words of a transformers pipeline or of scikit-learn's vectorisers, the commonest first."""
    if hasattr(model, "task") and hasattr(model, "tokenizer"):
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
    # A search holds the pipeline that it chose, and a method such as decision_function its object.
    parts += [getattr(model, name) for name in ("best_estimator_", "__self__") if hasattr(model, name)]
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


def encode(answer: Any) -> dict[str, Any]:
    if isinstance(answer, list) and all(isinstance(item, dict) for item in answer):
        answer = {item["label"]: item["score"] for item in answer}
    if isinstance(answer, dict) and set(answer) == {"label", "score"}:
        raise TypeError("the model gave only its top label; it must give a dict of every label's probability")
    if hasattr(answer, "items"):
        return {"scores": {str(label): finite(p) for label, p in answer.items()}}
    if isinstance(answer, (str, bool)) or not hasattr(answer, "__float__") or getattr(answer, "size", 1) != 1:
        raise TypeError(f"the model gave {answer!r:.80} for a text; it must give a dict of probabilities, or one score")
    return {"value": finite(answer)}


def describe(error: BaseException) -> str:
    """Is a traceback without this file's frames."""
    here = describe.__code__.co_filename
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != here]
    lines = traceback.format_list(frames) + traceback.format_exception_only(type(error), error)
    return ("Traceback (most recent call last):\n" if frames else "") + "".join(lines).rstrip()


def answer_all(score: Scorer, inputs: list[Input]) -> list[dict[str, Any]]:
    """Gives one error for a whole batch that raises. drivel then looks for the cause."""
    try:
        answers = [encode(answer) for answer in score(list(inputs))]
        if len(answers) != len(inputs):
            raise ValueError(f"the model gave {len(answers)} answers to {len(inputs)} texts")
        return answers
    except Exception as error:
        return [{"error": f"{type(error).__name__}: {error}"[:500], "traceback": describe(error)}]


def line_of(message: Any) -> bytes:
    return json.dumps(message).encode() + b"\n"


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
