"""Hands a table in memory to drivel, as an Arrow file."""

import hashlib
import os
import tempfile
import warnings
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from . import _command
from ._errors import InvalidInput

# drivel knows an input by its name, size and time, so equal tables get one time. It is the start of 2000.
FIXED_TIME = 946_684_800
# Arrow raises the last two for an integer past 64 bits, and for a text with half of a surrogate pair.
UNCONVERTIBLE = (pa.ArrowException, OverflowError, UnicodeEncodeError)
NAMING = ("text_column", "label_column", "context_column", "id_column", "keep")
ROWS_TO_CHOOSE_BY = 1000


def to_arrow(data: Any, named: Collection[str], only_named: bool) -> pa.Table:
    if isinstance(data, pd.Series):
        data = data.to_frame("text")
    if isinstance(data, pd.DataFrame):
        return from_columns(with_named_index(data, named).items(), named, only_named)
    if hasattr(data, "with_format") and hasattr(data, "features"):
        return from_datasets(data)
    if isinstance(data, Mapping) and any(hasattr(each, "features") for each in data.values()):
        raise InvalidInput(f"the dataset has the splits {', '.join(map(str, data))}; give one, as data['test']")
    if hasattr(data, "to_arrow") and hasattr(data, "columns"):  # Polars
        return data.to_arrow()
    if isinstance(data, (list, tuple)) and data and isinstance(data[0], Mapping):
        keys = dict.fromkeys(key for row in data for key in row)
        return from_columns(((key, [row.get(key) for row in data]) for key in keys), named, only_named)
    if isinstance(data, (list, tuple)):
        return pa.table({"text": data})
    return pa.table(data)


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
                warnings.warn(f"{problem}, so it is left out", stacklevel=5)
    return pa.table(arrays, names=names)


def from_datasets(dataset: Any) -> pa.Table:
    """Keeps any selection or shuffle, and the names of its classes."""
    if not hasattr(dataset, "__len__"):
        raise InvalidInput("a streamed dataset cannot be read twice; give one that is loaded")
    return dataset.with_format("arrow")[:].replace_schema_metadata(dataset.features.arrow_schema.metadata)


def location_of(data: Any, name: str, folder: Path, columns: Mapping[str, Any]) -> str:
    """Is a path as it stands. Of a table, the columns in use are written below the folder, where equal ones would be.

    The columns are the options that choose some.
    """
    if isinstance(data, (str, os.PathLike)):
        return os.fspath(data)
    named = [str(each) for option in NAMING for each in _command.values_of(columns.get(option))]
    only_named = bool(columns.get("text_column") and (columns.get("label_column") or columns.get("no_labels")))
    try:
        table = to_arrow(data, named, only_named)
    except (TypeError, *UNCONVERTIBLE) as error:
        kinds = "a pandas, Polars, Arrow or datasets table, a list of texts, or a path"
        problem = f"the {name} is a {type(data).__name__} that Arrow cannot read ({error})"
        raise InvalidInput(f"{problem}; give {kinds}") from None
    return str(write(in_use(table, name, columns), name, folder))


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
        draft = Path(scratch, name + ".arrow")
        with pa.ipc.new_stream(str(draft), table.schema) as writer:
            writer.write_table(table, max_chunksize=10_000)
        with pa.memory_map(str(draft)) as contents:
            digest = hashlib.sha256(contents.read_buffer()).hexdigest()
        os.utime(draft, (FIXED_TIME, FIXED_TIME))
        path = folder / digest[:12] / draft.name
        path.parent.mkdir(exist_ok=True)
        return draft.replace(path)
