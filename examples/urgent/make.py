"""Makes this folder's files from Banking77. It needs pyarrow and fasttext.

python examples/urgent/make.py
"""

import random
import tempfile
from pathlib import Path

import fasttext
import pyarrow
import pyarrow.parquet

HERE = Path(__file__).parent
URGENT = {
    "card_payment_not_recognised",
    "cash_withdrawal_not_recognised",
    "compromised_card",
    "direct_debit_payment_not_recognised",
    "lost_or_stolen_card",
    "lost_or_stolen_phone",
}


def relabel(name: str) -> list[tuple[str, str]]:
    rows = pyarrow.parquet.read_table(HERE.parent / "banking77" / name).to_pydict()
    labels = ["urgent" if intent in URGENT else "routine" for intent in rows["label"]]
    table = pyarrow.table({"text": rows["text"], "label": labels, "intent": rows["label"]})
    pyarrow.parquet.write_table(table, HERE / name, compression="zstd", compression_level=19)
    return list(zip(labels, rows["text"], strict=True))


def main() -> None:
    relabel("test.parquet")
    rows = relabel("train.parquet")
    random.Random(0).shuffle(rows)
    with tempfile.TemporaryDirectory() as scratch:
        lines = Path(scratch, "train.txt")
        lines.write_text("".join(f"__label__{label} {' '.join(text.split())}\n" for label, text in rows))
        model = fasttext.train_supervised(str(lines), dim=8, epoch=10, thread=1, seed=0, verbose=0)
    model.save_model(str(HERE / "model.bin"))


if __name__ == "__main__":
    main()
