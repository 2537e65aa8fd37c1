"""Takes pairs of tables' folders, and fails unless the second of each has every column of the first, unchanged."""

import sys
from pathlib import Path
from typing import Any

import pyarrow.dataset


def read(folder: Path) -> Any:
    return pyarrow.dataset.dataset(folder, format=next(folder.iterdir()).suffix[1:]).to_table()


def main(folders: list[Path]) -> None:
    for old, new in zip(folders[::2], folders[1::2], strict=True):
        stored = read(old)
        again = read(new).select(stored.column_names)
        # A column's type and values are promised. That a later release never writes a null into it is not.
        if not all(a.equals(b) for a, b in zip(stored.columns, again.columns, strict=True)):
            sys.exit(f"{old} does not come back as it was stored")


if __name__ == "__main__":
    main([Path(arg) for arg in sys.argv[1:]])
