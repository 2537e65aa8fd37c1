"""The package's functions."""

import os
import tempfile
import weakref
from pathlib import Path
from shutil import rmtree
from typing import Any

from . import _command, _live, _tables
from ._errors import InvalidInput
from ._result import Report, Result, absolute, folder_of

PathLike = str | os.PathLike[str]
TRAINING_COLUMNS = ("text_column", "label_column", "context_column", "no_labels")
PICKLES = (".joblib", ".pkl", ".pickle")


class Scratch:
    """Is a folder that lasts as long as this object."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="drivel-"))
        weakref.finalize(self, rmtree, self.path, ignore_errors=True)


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
    if model is None or options.get("dry_run"):
        raise InvalidInput("give a model to audit; for the cost alone, run drivel audit --dry-run")
    if isinstance(model, (str, os.PathLike)) and Path(model).suffix in PICKLES:
        raise InvalidInput(f"drivel loads no pickle; give the object itself, as joblib.load({os.fspath(model)!r})")
    if not isinstance(label, str | int | None) and not isinstance(data, (str, os.PathLike)):
        label, options["label_names"] = _tables.in_order(label, options.get("label_names"))
        data, label, described = _tables.with_labels(data, label), None, _tables.name_of(data)
        data_name = data_name or f"{described} of {len(data):,} rows"
    for keyword, column in {"text": text, "label": label, "context": context}.items():
        if not isinstance(column, str | int | None):
            problem = f"{keyword} is a {type(column).__name__}"
            raise InvalidInput(f"{problem}; put its values in the table, and give the name of their column")
    options = {"text_column": text, "label_column": label, "context_column": context, **options}
    scratch = Scratch()
    folder = absolute(output) if output else str(scratch.path / "audit")
    # Later commands, such as drivel augment, look for the audited rows where the audit found them.
    copies = scratch.path if "://" in folder else Path(as_given(folder), "data")
    columns = {option: options.get(option) for option in TRAINING_COLUMNS}
    more = {option: options.get(option) for option in ("id_column", "keep")}
    location = _tables.location_of(data, "data", data_name, copies, columns | more)
    if train is not None:
        options["train"] = _tables.location_of(train, "train", "training set", copies, columns)

    live = None if isinstance(model, (str, os.PathLike)) else model
    options["model"] = os.fspath(model) if live is None else _live.uri_of(live, name)
    options |= {"output": as_given(folder), "baseline": baseline and as_given(str(folder_of(baseline)))}
    printed = _command.run("audit", [location], options, live=live, quiet=quiet)
    return Result(folder, printed, Report.read(printed), scratch)


def as_given(location: str) -> str:
    """Is relative where it lies below the working folder, since a report shows it."""
    return os.path.relpath(location) if Path(location).is_relative_to(Path.cwd()) else location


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
