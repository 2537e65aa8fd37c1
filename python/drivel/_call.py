"""Turns the arguments of a function into those of a command."""

import os
import tempfile
import weakref
from pathlib import Path
from shutil import rmtree
from typing import Any

from . import _command, _live, _tables
from ._errors import InvalidInput
from ._result import absolute

PathLike = str | os.PathLike[str]
TRAINING_COLUMNS = ("text_column", "label_column", "context_column", "no_labels")
PICKLES = (".joblib", ".pkl", ".pickle")


class Scratch:
    """Is a folder that lasts as long as this object."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="drivel-"))
        weakref.finalize(self, rmtree, self.path, ignore_errors=True)


class Call:
    """Gathers a command's options."""

    def __init__(self, output: PathLike | None, quiet: bool, options: dict[str, Any]) -> None:
        if options.get("dry_run"):
            raise InvalidInput("for the cost alone, run the command with --dry-run")
        self.options, self.quiet = dict(options), quiet
        self.live: Any = None
        # The name of a Series that gave the labels, by which a second dataset may have its own.
        self.series_name: Any = None
        self.scratch = Scratch()
        self.folder = absolute(output) if output else str(self.scratch.path / "audit")
        # Later commands, such as drivel augment, look for the rows where the run found them.
        self.copies = self.scratch.path if "://" in self.folder else Path(as_given(self.folder), "data")

    def take_model(self, model: Any, name: str | None) -> None:
        if model is None:
            raise InvalidInput("give a model")
        if not isinstance(model, (str, os.PathLike)):
            self.live, self.options["model"] = model, _live.uri_of(model, name)
        elif Path(model).suffix in PICKLES:
            raise InvalidInput(f"drivel loads no pickle; give the object itself, as joblib.load({os.fspath(model)!r})")
        else:
            self.options["model"] = os.fspath(model)

    def take_data(self, data: Any, name: str | None, text: str | None, label: Any, context: str | None) -> str:
        """Gives its location."""
        if not isinstance(label, str | int | None) and not isinstance(data, (str, os.PathLike)):
            label, self.options["label_names"] = _tables.in_order(label, self.options.get("label_names"))
            self.series_name = getattr(label, "name", None)
            named = _tables.named_by({"text_column": text, "context_column": context, **self.options})
            described = _tables.name_of(data)
            data = _tables.with_labels(data, label, named)
            label = None
            name = name or f"{described} of {len(data):,} rows"
        for keyword, column in {"text": text, "label": label, "context": context}.items():
            if not isinstance(column, str | int | None):
                problem = f"{keyword} is a {type(column).__name__}"
                raise InvalidInput(f"{problem}; put its values in the table, and give the name of their column")
        self.options = {"text_column": text, "label_column": label, "context_column": context, **self.options}
        return _tables.location_of(data, "data", name, self.copies, self.some(*TRAINING_COLUMNS, "id_column", "keep"))

    def take_other(self, keyword: str, data: Any, name: str) -> None:
        """Reads a second dataset by the columns of the first."""
        if data is None:
            return
        columns = self.some(*TRAINING_COLUMNS)
        if isinstance(self.series_name, str) and self.series_name in list(getattr(data, "columns", ())):
            data = _tables.with_labels(data, data[self.series_name], _tables.named_by(columns))
        self.options[keyword] = _tables.location_of(data, keyword, name, self.copies, columns)

    def some(self, *keywords: str) -> dict[str, Any]:
        return {keyword: self.options.get(keyword) for keyword in keywords}

    def run(self, command: str, location: str) -> Any:
        options = self.options | {"output": as_given(self.folder)}
        return _command.run(command, [location], options, live=self.live, quiet=self.quiet)


def as_given(location: str) -> str:
    """Is relative where it lies below the working folder, since a report shows it."""
    return os.path.relpath(location) if Path(location).is_relative_to(Path.cwd()) else location
