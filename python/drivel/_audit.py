"""The package's functions."""

import tempfile
from pathlib import Path
from typing import Any

from . import _command, _tables
from ._call import Call, PathLike, as_given
from ._result import Report, Result, absolute, folder_of


def audit(
    model: Any,
    data: Any,
    *,
    text: str | None = None,
    label: Any = None,
    context: str | None = None,
    name: str | None = None,
    data_name: str | None = None,
    train: Any = None,
    baseline: Result | PathLike | None = None,
    output: PathLike | None = None,
    quiet: bool = False,
    **options: Any,
) -> Result:
    """Finds what is wrong with a model.

    Args:
        model: A Hub name, a path or a URL, or else an object that is called in this process: a fitted scikit-learn
            pipeline, a transformers pipeline, or a function from a list of texts to their probabilities.
        data: A pandas, Polars, Arrow or datasets table; a list, array or column of texts; a list of (text, label);
            or the path of a file or folder.
        text: The column of texts, if it is not obvious.
        label: The column of the right answers, if there is one and it is not obvious. Or the answers themselves.
        context: The column of a pair's first texts, which are never edited.
        name: What the report calls an object. The default is the name of its class or function.
        data_name: What it calls a table from memory. The default is its kind and size.
        train: The training set, in any of those forms. Shortcuts are looked for there.
        baseline: An earlier audit, whose findings are tried on this model.
        output: A folder in which to keep the audit, and from which an interrupted one goes on.
        quiet: Shows warnings, but no progress.
        options: Any other flag of drivel audit, as in skip=["rubbish"] or default_label="ham".

    Raises:
        InvalidInput: The data, the model or an option is at fault.
        DrivelError: Something else went wrong.
    """
    call = Call(output, quiet, options)
    call.take_model(model, name)
    location = call.take_data(data, data_name, text, label, context)
    call.take_other("train", train, "training set")
    if options.get("suite") is not None:
        call.options["suite"] = _tables.location_of_cases(options["suite"], call.copies)
    call.options["baseline"] = baseline and as_given(str(folder_of(baseline)))
    printed = call.run("audit", location)
    return Result(call.folder, printed, Report.read(printed), call.scratch)


def inspect(
    data: Any,
    *,
    text: str | None = None,
    label: Any = None,
    context: str | None = None,
    against: Any = None,
    model: Any = None,
    data_name: str | None = None,
    output: PathLike | None = None,
    quiet: bool = False,
    **options: Any,
) -> Result:
    """Finds wrong labels, poisoned rows, copies and leaks. Its table rows has each row of the data, in order.

    It takes what audit does, and any other flag of drivel inspect.

    Args:
        against: Another dataset, such as the test set, whose near-copies are leaks.
        model: A classifier to ask whether it has learned each poisoned group.
    """
    call = Call(output, quiet, options)
    if model is not None:
        call.take_model(model, None)
    location = call.take_data(data, data_name, text, label, context)
    call.take_other("against", against, "other dataset")
    call.run("inspect", location)
    return Result(call.folder, *report_on([call.folder], {}), call.scratch)


def suite(
    model: Any,
    cases: Any,
    *,
    text: str | None = None,
    label: str | None = None,
    name: str | None = None,
    output: PathLike | None = None,
    quiet: bool = False,
    **options: Any,
) -> Result:
    """Puts your own cases to a model. Its check raises on any failure that is not marked as known.

    It takes what audit does, and any other flag of drivel suite.

    Args:
        cases: The path of a YAML file or a table, a table in memory, or a list of (text, label).
    """
    call = Call(output, quiet, {"text_column": text, "label_column": label, **options})
    call.take_model(model, name)
    call.run("suite", _tables.location_of_cases(cases, call.copies))
    return Result(call.folder, *report_on([call.folder], {}), call.scratch)


def report_on(folders: list[str], options: dict[str, Any]) -> tuple[dict[str, Any], Report]:
    with tempfile.TemporaryDirectory() as scratch:
        given = [as_given(each) for each in folders]
        printed = _command.run("report", given, {**options, "output": Path(scratch, "report.html")}, quiet=True)
        return printed, Report.read(printed)


def load(output: PathLike) -> Result:
    """Opens an audit that was made before, here or by the command."""
    folder = absolute(output)
    return Result(folder, *report_on([folder], {}), None)


def compare(before: Result | PathLike, after: Result | PathLike, **options: Any) -> Report:
    """Says which findings are new, fixed and remaining, which metrics have moved, and which rows changed label."""
    return report_on([str(folder_of(before)), str(folder_of(after))], options)[1]
