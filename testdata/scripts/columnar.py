"""Writes testdata/columnar: one small table as pyarrow saves it in several ways."""

import datetime
import decimal
import gzip
import json

import pyarrow as pa
import pyarrow.feather
import pyarrow.ipc
import pyarrow.parquet
from texts import TESTDATA


def main() -> None:
    # Hugging Face's datasets library stores class names like this. Their order is not the model's.
    features = {"info": {"features": {"label": {"names": ["positive", "negative"], "_type": "ClassLabel"}}}}
    table = pa.table(
        {
            "id": pa.array([2**63 + 1, 2, None], pa.uint64()),
            "text": pa.array(["good “film”", None, "bad\nfilm"], pa.large_string()),
            "label": [0, -1, 1],
            "source": pa.array(["web", "web", "mail"]).dictionary_encode(),
            "meta": [{"stars": 4.5}, None, {"stars": 1.0}],
            "day": [datetime.date(2024, 2, 29), None, None],
            "at": pa.array([datetime.datetime(2024, 2, 29, 12, 30, 0, 500_000), None, None], pa.timestamp("us")),
            "price": [decimal.Decimal("-12.50"), None, None],
            "tokens": [["good"], [], None],
        },
        metadata={"huggingface": json.dumps(features)},
    )
    folder = TESTDATA / "columnar"
    folder.mkdir(exist_ok=True)
    pyarrow.parquet.write_table(table, folder / "snappy.parquet", row_group_size=2)
    pyarrow.parquet.write_table(table, folder / "zstd-v2.parquet", compression="zstd", data_page_version="2.0")
    pyarrow.feather.write_feather(table, folder / "file.arrow", compression="lz4", chunksize=2)
    with pyarrow.ipc.new_stream(folder / "stream.arrow", table.schema) as writer:
        writer.write_table(table)
    for name in ("snappy.parquet", "file.arrow", "stream.arrow"):
        (folder / f"{name}.gz").write_bytes(gzip.compress((folder / name).read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
