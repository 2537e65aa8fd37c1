"""Writes testdata/real: what transformers makes of real models and of the shared datasets.

The datasets cannot be shipped, so only digests of their texts and ids are kept.
"""

import hashlib
from collections.abc import Iterable

import record
import torch
import transformers as hf
from texts import CASES, DATASETS, TESTDATA, write_lines

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
CLASSIFIERS = ["cross-encoder/nli-MiniLM2-L6-H768", "cross-encoder/nli-deberta-v3-small", "unitary/toxic-bert"]
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
FILLERS = [
    "distilbert/distilbert-base-uncased",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-cased",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "albert/albert-base-v2",
    "answerdotai/ModernBERT-base",
]
TOKENIZERS = [SST2, *FILLERS[2:]]
LIMIT = 512


def digest(lines: Iterable[str]) -> str:
    return hashlib.sha256("".join(line + "\n" for line in lines).encode()).hexdigest()[:16]


def ids_digest(name: str, pairs: list[tuple[str, str]]) -> str:
    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    inputs = [(context, text) if context else text for context, text in pairs]
    batch = tokenizer.batch_encode_plus(inputs, truncation=True, max_length=LIMIT).input_ids
    return digest("[" + " ".join(map(str, ids)) + "]" for ids in batch)


def record_datasets() -> None:
    records: list[dict[str, object]] = [{"path": "", "ids": {name: ids_digest(name, CASES) for name in TOKENIZERS}}]
    for dataset in DATASETS:
        pairs = dataset.pairs()
        records.append(
            {
                "path": dataset.path,
                "options": dataset.options,
                "rows": len(pairs),
                "texts": digest(f"{context}\t{text}" for context, text in pairs),
                "ids": {name: ids_digest(name, pairs) for name in TOKENIZERS},
            }
        )
    write_lines(TESTDATA / "real" / "datasets.jsonl", records)


def record_sst2() -> None:
    classify = hf.pipeline("text-classification", SST2, top_k=None, truncation=True, device="cpu")
    texts = [text for _, text in DATASETS[0].pairs()]
    positive = [next(s["score"] for s in scores if s["label"] == "POSITIVE") for scores in classify(texts)]
    write_lines(TESTDATA / "real" / "sst2-dev.jsonl", [{"positive": round(p, 7)} for p in positive])


def record_models() -> None:
    def write(name: str, file: str, records: record.Records) -> None:
        (TESTDATA / "real" / name).mkdir(parents=True, exist_ok=True)
        kept = [{key: value for key, value in r.items() if key not in ("ids", "offsets")} for r in records]
        write_lines(TESTDATA / "real" / name / file, kept)

    for name in CLASSIFIERS:
        write(name, "expected.jsonl", record.classifications(name))
    for name in FILLERS:
        write(name, "fills.jsonl", record.fills(name))
    write(EMBEDDER, "means.jsonl", record.embeddings(EMBEDDER))


def main() -> None:
    torch.set_grad_enabled(False)
    (TESTDATA / "real").mkdir(exist_ok=True)
    record_datasets()
    record_sst2()
    record_models()


if __name__ == "__main__":
    main()
