"""Hands a table in memory to drivel, as an Arrow file."""

import hashlib
import inspect
import os
import re
import tempfile
import traceback
import warnings
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from . import _command
from ._errors import InvalidInput
from ._keywords import values_of

# drivel knows an input by its name, size and time, so equal tables get one time. It is the start of 2000.
FIXED_TIME = 946_684_800
# Arrow raises the last two for an integer past 64 bits, and for a text with half of a surrogate pair.
UNCONVERTIBLE = (pa.ArrowException, OverflowError, UnicodeEncodeError)
NAMING = ("text_column", "label_column", "context_column", "id_column", "keep")
ROWS_TO_CHOOSE_BY = 1000


def to_arrow(data: Any, named: Collection[str], only_named: bool, has_labels: bool = False) -> pa.Table:
    if isinstance(data, pd.DataFrame):
        return from_columns(with_named_index(data, named).items(), named, only_named)
    if hasattr(data, "with_format") and hasattr(data, "features") and hasattr(data, "column_names"):
        return from_datasets(data)
    if isinstance(data, Mapping) and any(hasattr(each, "column_names") for each in data.values()):
        raise InvalidInput(f"the dataset has the splits {', '.join(map(str, data))}; give one, as data['test']")
    if isinstance(data, Mapping):
        return from_columns(data.items(), named, only_named)
    if hasattr(data, "to_arrow") and hasattr(data, "columns"):  # Polars
        return data.to_arrow()
    if hasattr(data, "schema") or not isinstance(data, Iterable):
        return pa.table(data)
    return from_rows(list_of(data), named, only_named, has_labels)


def list_of(values: Any) -> list[Any]:
    """Takes any array, column or sequence. A sparse matrix gives its rows."""
    for method in ("toarray", "to_numpy") if getattr(values, "ndim", 1) == 2 else ():
        values = getattr(values, method, lambda same=values: same)()
    for method in ("tolist", "to_list", "to_pylist"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


def from_rows(rows: list[Any], named: Collection[str], only_named: bool, has_labels: bool) -> pa.Table:
    """Takes texts, dicts, named tuples or, unless the labels are given apart, pairs of a text and its label."""
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
    if rows and isinstance(rows[0], Mapping):
        keys = dict.fromkeys(key for row in rows for key in row)
        return from_columns(((key, [row.get(key) for row in rows]) for key in keys), named, only_named)
    if not rows or isinstance(rows[0], (str, bytes)) or not isinstance(rows[0], Iterable):
        return from_columns([("text", rows)], ["text"], only_named)
    widths = {1 if isinstance(row, str) else len(row) for row in rows}
    if widths not in ({1}, {2}) or not any(isinstance(row[0], str) for row in rows):
        raise InvalidInput("each row must be a text, a dict, or a (text, label); for X and y, give X, and label=y")
    if widths == {2} and has_labels:
        raise InvalidInput("each row has two items; for pairs of texts, give a table, with context= and text=")
    return from_columns(zip(("text", "label"), zip(*rows, strict=True), strict=False), ["text", "label"], only_named)


def with_labels(data: Any, labels: Any, named: Collection[str]) -> pa.Table:
    """Adds the values that a model was fitted on, as the column label."""
    table = to_arrow(data, named, only_named=False, has_labels=True)
    column = from_columns([("label", list_of(labels))], ["label"], only_named=True).column(0)
    if len(column) != len(table):
        raise InvalidInput(f"label has {len(column)} values, but the data has {len(table)} rows")
    others = [name for name in table.column_names if name.lower() not in ("label", "labels", "gold_label")]
    return table.select(others).replace_schema_metadata().append_column("label", column)


def in_order(labels: Any, label_names: Any) -> tuple[Any, Any]:
    """Lines up a table that has a column for each label. Without label_names, its columns give those."""
    columns = list(getattr(labels, "columns", ()))
    if len(columns) < 2 or not all(isinstance(each, str) for each in columns):
        return labels, label_names
    if label_names is None:
        return labels, columns
    names = [str(each) for each in values_of(label_names)]
    return labels[names] if sorted(names) == sorted(columns) else labels, label_names


def name_of(data: Any) -> str:
    """Is what a report calls a table from memory: a dataset's own name, or else its kind."""
    own = getattr(getattr(data, "info", None), "dataset_name", None)
    if isinstance(own, str) and own not in ("csv", "json", "parquet", "generator"):
        return f"{own} {data.split or ''}".strip()
    return type(data).__name__


def with_named_index(frame: pd.DataFrame, named: Collection[str]) -> pd.DataFrame:
    is_asked_for = any(name in named and name not in frame.columns for name in frame.index.names)
    return frame.reset_index() if is_asked_for else frame


def from_columns(columns: Iterable[tuple[Any, Any]], named: Collection[str], only_named: bool) -> pa.Table:
    """Leaves out a column that Arrow cannot hold, unless it is asked for."""
    names, arrays = [], []
    for name, values in columns:
        try:
            arrays.append(pa.array(values, from_pandas=True))
            names.append(str(name))
        except UNCONVERTIBLE as error:
            problem = f"the column {name!r} holds values of several kinds, or one that Arrow cannot store ({error})"
            if str(name) in named:
                raise InvalidInput(problem) from None
            if not only_named:
                # drivel is left to choose a column, and might have chosen this one.
                warnings.warn(f"{problem}, so it is left out", stacklevel=depth_of_caller())
    return pa.table(arrays, names=names)


def depth_of_caller() -> int:
    """Is the stack level, for a warning, of the first code outside this package."""
    modules = [frame.f_globals.get("__package__") for frame, _ in traceback.walk_stack(inspect.currentframe())]
    return next((depth for depth, package in enumerate(modules) if package != __package__), 1)


def from_datasets(dataset: Any) -> pa.Table:
    """Keeps any selection or shuffle, and the names of its classes."""
    if not hasattr(dataset, "__len__"):
        raise InvalidInput("a streamed dataset cannot be read twice; give one that is loaded")
    return dataset.with_format("arrow")[:].replace_schema_metadata(dataset.features.arrow_schema.metadata)


def named_by(options: Mapping[str, Any]) -> list[str]:
    return [str(each) for option in NAMING for each in values_of(options.get(option))]


def location_of(data: Any, role: str, name: str | None, folder: Path, columns: Mapping[str, Any]) -> str:
    """Is a path as it stands. Of a table, the columns in use are written below the folder, where equal ones would be.

    The role is the keyword that gave the data, and the columns are the options that choose some.
    """
    if isinstance(data, (str, os.PathLike)):
        return os.fspath(data)
    named = named_by(columns)
    only_named = bool(columns.get("text_column") and (columns.get("label_column") or columns.get("no_labels")))
    table = table_of(data, role, named, only_named)
    # drivel calls an input by its file's name, and tells this format by its first bytes.
    file = re.sub(r"[^\w ,()+-]+", " ", name or f"{name_of(data)} of {len(table):,} rows").strip(" _-")[:60] or role
    return str(write(in_use(table, file, columns), file, folder))


def location_of_cases(cases: Any, folder: Path) -> str:
    """Keeps every column, since a suite gives several a meaning."""
    if isinstance(cases, (str, os.PathLike)):
        return os.fspath(cases)
    return str(write(table_of(cases, "suite", [], only_named=False), "cases", folder))


def table_of(data: Any, role: str, named: Collection[str], only_named: bool) -> pa.Table:
    try:
        return to_arrow(data, named, only_named)
    except (TypeError, *UNCONVERTIBLE) as error:
        kinds = "a pandas, Polars, Arrow or datasets table, a list or array of texts, or a path"
        problem = f"the {role} is a {type(data).__name__} that Arrow cannot read ({error})"
        raise InvalidInput(f"{problem}; give {kinds}") from None


def in_use(table: pa.Table, name: str, columns: Mapping[str, Any]) -> pa.Table:
    """Asks drivel which columns it would read, of a few rows in a folder that only this user can open."""
    while any(pa.types.is_struct(each) for each in table.schema.types):
        table = table.flatten()
    with tempfile.TemporaryDirectory() as scratch:
        start = write(table.slice(0, ROWS_TO_CHOOSE_BY), name, Path(scratch))
        chosen = {each for each in _command.run("columns", [str(start)], columns, quiet=True) if each}
    # A name matches in any case, unless some column has it exactly.
    loose = {each.strip().lower() for each in chosen - set(table.column_names)}
    return table.select(
        [i for i, each in enumerate(table.column_names) if each in chosen or each.strip().lower() in loose]
    )


def write(table: pa.Table, name: str, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch, name)
        with pa.ipc.new_stream(str(draft), table.schema) as writer:
            writer.write_table(table, max_chunksize=10_000)
        with pa.memory_map(str(draft)) as contents:
            digest = hashlib.sha256(contents.read_buffer()).hexdigest()
        os.utime(draft, (FIXED_TIME, FIXED_TIME))
        path = folder / digest[:12] / draft.name
        path.parent.mkdir(exist_ok=True)
        return draft.replace(path)
