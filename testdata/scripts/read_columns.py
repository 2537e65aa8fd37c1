"""Prints each column of text or integers in a Parquet file, as pyarrow reads it, with "" for a null."""

import json
import sys

import pyarrow as pa
import pyarrow.parquet


def main(path: str) -> None:
    table = pyarrow.parquet.read_table(path)
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_string(column.type) or pa.types.is_binary(column.type) or pa.types.is_integer(column.type):
            columns[name] = column.cast(pa.string()).fill_null("").to_pylist()
    json.dump(columns, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
