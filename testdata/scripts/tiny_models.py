"""Writes testdata/models: tiny random checkpoints, and what transformers makes of them."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers as hf
from texts import AWKWARD, CASES, REVIEWS, TESTDATA, write_lines

LIMIT = 64
CORPUS = REVIEWS + AWKWARD[:6]
SENTIMENT = {0: "NEGATIVE", 1: "POSITIVE"}
INFERENCE = {0: "contradiction", 1: "entailment", 2: "neutral"}
# Sizes that are no multiple of a vector, so that every tail is used.
SIZES = {"hidden_size": 24, "intermediate_size": 40, "num_hidden_layers": 2, "num_attention_heads": 2}


def wordpiece(kind: Any, lowercase: bool) -> Any:
    trainer = tokenizers.BertWordPieceTokenizer(lowercase=lowercase)
    trainer.train_from_iterator(CORPUS, vocab_size=600, min_frequency=1, limit_alphabet=90, show_progress=False)
    with tempfile.TemporaryDirectory() as folder:
        (vocabulary,) = trainer.save_model(folder)
        return kind(vocabulary, do_lower_case=lowercase, model_max_length=LIMIT)


def build(kind: Any, tokenizer: Any, **settings: Any) -> Any:
    """Makes a model whose every weight matters: the default biases are 0 and gains 1."""
    torch.manual_seed(0)
    model = kind(kind.config_class(vocab_size=len(tokenizer), **settings)).eval()
    for name, weight in model.named_parameters():
        is_gain = "norm" in name.lower() and name.endswith("weight")
        torch.nn.init.normal_(weight, 1.0 if is_gain else 0.0, 0.3)
    return model


def save(name: str, model: Any, tokenizer: Any, *, without: tuple[str, ...] = ()) -> Path:
    folder = TESTDATA / "models" / name
    shutil.rmtree(folder, ignore_errors=True)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    for file in without:
        (folder / file).unlink()
    return folder


def encode(tokenizer: Any, context: str, text: str) -> Any:
    parts = (context, text) if context else (text,)
    return tokenizer(*parts, truncation=True, return_tensors="pt")


def byte_offsets(tokenizer: Any, text: str) -> list[list[int]]:
    spans = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False).offset_mapping
    return [[len(text[:i].encode()) for i in span] for span in spans]


def record_classifier(folder: Path) -> None:
    """Reads the folder back as a user would, and notes the answers."""
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    model = hf.AutoModelForSequenceClassification.from_pretrained(folder).eval()
    records: list[dict[str, object]] = []
    for context, text in CASES:
        inputs = encode(tokenizer, context, text)
        records.append(
            {
                "context": context,
                "text": text,
                "ids": inputs.input_ids[0].tolist(),
                "offsets": byte_offsets(tokenizer, text)[:LIMIT],
                "logits": [round(z, 6) for z in model(**inputs).logits[0].tolist()],
            }
        )
    write_lines(folder / "expected.jsonl", records)


def main() -> None:
    torch.set_grad_enabled(False)
    cased = wordpiece(hf.BertTokenizerFast, lowercase=False)
    uncased = wordpiece(hf.DistilBertTokenizerFast, lowercase=True)
    distil = {"dim": 32, "hidden_dim": 48, "n_layers": 2, "n_heads": 2, "max_position_embeddings": LIMIT}

    model = build(hf.BertForSequenceClassification, cased, max_position_embeddings=LIMIT, id2label=INFERENCE, **SIZES)
    record_classifier(save("bert", model, cased, without=("vocab.txt",)))

    model = build(hf.DistilBertForSequenceClassification, uncased, id2label=SENTIMENT, **distil)
    record_classifier(save("distilbert", model, uncased, without=("tokenizer.json",)))

    cased = wordpiece(hf.DistilBertTokenizerFast, lowercase=False)
    save("distilbert-mlm", build(hf.DistilBertForMaskedLM, cased, **distil), cased, without=("tokenizer.json",))


if __name__ == "__main__":
    main()
