"""Prints a table's rows as JSON, as pyarrow and DuckDB read them, and fails if the two differ."""

import json
import sys
from pathlib import Path

import duckdb
import pyarrow.dataset


def main(folder: Path) -> None:
    is_parquet = next(folder.iterdir()).suffix == ".parquet"
    table = pyarrow.dataset.dataset(folder, format="parquet" if is_parquet else "arrow").to_table()
    table.validate(full=True)
    rows = table.to_pylist(maps_as_pydicts="strict")
    relation = duckdb.read_parquet(str(folder / "*.parquet")) if is_parquet else duckdb.from_arrow(table)
    theirs = [dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()]
    if theirs != rows:
        sys.exit(f"DuckDB read {theirs}\npyarrow read {rows}")
    json.dump(rows, sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
