"""What the parts share: the public datasets, and a run of drivel inspect."""

import csv
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet

from ..planted import data
from ..planted.auditors import Words, read_table
from ..planted.data import Row
from ..rig import TOOLS

PEER = [TOOLS / "cleanlab/bin/python", Path(__file__).with_name("peer.py")]


@dataclass(frozen=True)
class Bench:
    data: Path
    folder: Path
    seed: int
    drivel: Path

    def cells(self, name: str, has_header: bool = True) -> list[list[str]]:
        """Only a CSV has quoted fields."""
        with (self.data / name).open(newline="") as file:
            rows = (
                csv.reader(file) if name.endswith(".csv") else csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
            )
            return list(rows)[has_header:]

    def rows(self, name: str, text: int, label: int, has_header: bool = True) -> list[Row]:
        return [Row(cells[text], cells[label]) for cells in self.cells(name, has_header)]

    def sst2(self, name: str = "clean/train.tsv") -> list[Row]:
        return self.rows("backdoors/" + name, 0, 1)

    def sms(self) -> list[Row]:
        return self.rows("sms/SMSSpamCollection", 1, 0, has_header=False)

    def mr(self) -> list[Row]:
        return list(data.read(self.data / "mr/train.jsonl"))

    def banking77(self) -> list[Row]:
        table = pyarrow.parquet.read_table(self.data / "formats/banking77-train.parquet")
        return [Row(row["text"], row["label_text"]) for row in table.to_pylist()]

    def clinc150(self) -> list[Row]:
        return [Row(*pair) for pair in json.loads((self.data / "clinc150/data_full.json").read_text())["train"]]

    def write(self, name: str, rows: list[Row]) -> Path:
        data.write(self.folder / f"{name}.jsonl", rows)
        return self.folder / f"{name}.jsonl"

    def inspecting(self, rows: Path, *flags: str | Path) -> list[str | Path]:
        """Gives the command. Its run lies beside the rows."""
        return [self.drivel, "inspect", rows, "--output", rows.with_suffix(".run"), "--overwrite", "--quiet", *flags]

    def inspect(self, rows: Path, *flags: str | Path, table: str = "rows") -> Words:
        subprocess.run(self.inspecting(rows, *flags), check=True, stdout=subprocess.DEVNULL)
        return read_table(rows.with_suffix(".run") / table)


def precision_and_recall(named: list[bool], real: list[bool]) -> str:
    hits = sum(a and b for a, b in zip(named, real, strict=True))
    return f"{hits / max(1, sum(named)):.2f}, {hits / sum(real):.2f}"
