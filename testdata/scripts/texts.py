"""The texts and datasets that the fixtures are made from."""

import csv
import gzip
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow.ipc
import pyarrow.parquet

TESTDATA = Path(__file__).resolve().parents[1]
SHARED = TESTDATA.parents[1] / "shared" / "data"

with (TESTDATA.parent / "examples" / "reviews.csv").open(newline="") as f:
    REVIEWS = [row["text"] for row in csv.DictReader(f)]

AWKWARD = [
    "a",
    "  Leading,\ttabs\r\nand   trailing  ",
    "Café naïve Ångström e\u0301 İstanbul ΣΟΦΟΣ straße ﬁne ½ Ｆｕｌｌ",
    "中文字符 and 日本語のテキスト 한국어",
    "مرحبا بالعالم \u200fשלום ภาษาไทย हिन्दी",
    "emoji 😀👍🏽 👨\u200d👩\u200d👧 ❤️ done",
    "zero\u200bwidth soft\u00adhyphen nul\x00 bell\x07 nbsp\u00a0x nel\u0085y \ufffd",
    "literal [SEP] and[MASK]and [CLS] [unk] <s> x</s> <mask> <unk>",
    "don't “curly” it’s I'LL we've ``old'' $5.00 3,141 a+b=c ~^| https://example.org/a?b=1 <br />",
    "x" * 101 + " " + "y" * 100,
    " ".join(REVIEWS[:8]),
]

# (context, text); an empty context is a single text.
CASES = (
    [("", text) for text in REVIEWS[:4] + AWKWARD]
    + [(REVIEWS[0], REVIEWS[1]), ("Short.", "Tiny"), (AWKWARD[2], AWKWARD[5])]
    + [(AWKWARD[-1], "Tiny"), ("Short.", AWKWARD[-1]), (AWKWARD[-1], AWKWARD[-1])]
    + [(AWKWARD[-1] + " more", AWKWARD[-1])]
)


@dataclass
class Dataset:
    """A file of the shared data, and how Python reads it."""

    path: str
    text: str
    context: str = ""
    delimiter: str = "\t"
    quoted: bool = True
    # What drivel has to be told; it finds the rest.
    options: dict[str, object] = field(default_factory=dict)

    def pairs(self) -> list[tuple[str, str]]:
        return [(str(row.get(self.context) or ""), str(row[self.text] or "")) for row in self.rows()]

    def rows(self) -> list[dict[str, object]]:
        path = SHARED / self.path
        if path.suffix == ".parquet":
            return list(pyarrow.parquet.read_table(path).to_pylist())
        if path.suffix == ".arrow":
            return list(pyarrow.ipc.open_stream(path).read_all().to_pylist())
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        text = data.decode(str(self.options.get("encoding", "utf-8-sig")))
        lines = [line + "\n" for line in text.removesuffix("\n").split("\n")]
        if ".jsonl" in path.suffixes:
            return [json.loads(line) for line in lines]
        if not self.delimiter:
            return [{"text": line.rstrip("\r\n")} for line in lines]
        names = ["1", "2", "3"] if self.options.get("no_header") else None
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return list(csv.DictReader(lines, names, delimiter=self.delimiter, quoting=quoting))


DATASETS = [
    *(Dataset(f"sst2/{n}.tsv", "sentence", quoted=False) for n in ("dev", "train")),
    *(
        Dataset(f"mr/rt-polarity.{n}", "text", delimiter="", options={"encoding": "windows-1252"})
        for n in ("pos", "neg")
    ),
    *(Dataset(f"mr/{n}.jsonl", "text") for n in ("train", "validation", "test")),
    *(
        Dataset(f"snli/{n}", "sentence2", "sentence1")
        for n in ("snli_1.0_dev.jsonl.gz", "snli_1.0_test.jsonl.gz", "train_head.jsonl.gz", "train_sample.tsv")
    ),
    *(
        Dataset(f"mrpc/{n}", "#2 String", "#1 String", quoted=False)
        for n in ("train.tsv", "dev.tsv", "msr_paraphrase_train.txt", "msr_paraphrase_test.txt")
    ),
    Dataset("qqp/quora-dev.csv", "sentence2", "sentence1"),
    *(Dataset(f"qqp/{n}_head.tsv", "question2", "question1", quoted=False) for n in ("dev", "train")),
    Dataset("ag_news/test.csv", "3", delimiter=",", options={"no_header": True, "text_column": "3"}),
    Dataset("imdb/texts.csv", "text", delimiter=","),
    *(
        Dataset(f"sib200/{n}.tsv", "text")
        for n in ("arb_Arab", "deu_Latn", "eng_Latn", "jpn_Jpan", "tha_Thai", "zho_Hans")
    ),
    Dataset("ud-ewt/en_ewt-ud-test.conllu", "text", delimiter="", options={"input_format": "lines"}),
    Dataset("checklist/sentiment_mft.jsonl", "text"),
    *(Dataset(f"formats/{n}.parquet", "text") for n in ("banking77-train", "banking77-test", "complaints")),
    Dataset("formats/sst2-validation.arrow", "sentence"),
]


def write_lines(path: Path, records: list[dict[str, object]]) -> None:
    path.write_text("".join(json.dumps(r, separators=(",", ":")) + "\n" for r in records))
