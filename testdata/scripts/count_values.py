"""Counts the values that are not null in some columns of a table: count_values.py FOLDER FORMAT COLUMN…"""

import sys

import pyarrow.dataset

TABLE = pyarrow.dataset.dataset(sys.argv[1], format=sys.argv[2]).to_table()
assert TABLE.num_rows > 0
print(sum(TABLE.num_rows - TABLE[column].null_count for column in sys.argv[3:]))
