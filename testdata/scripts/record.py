"""Reads a model back as a user of transformers would, and notes its answers."""

from pathlib import Path
from typing import Any

import torch
import transformers as hf
from texts import CASES, REVIEWS

Records = list[dict[str, object]]
FILLS = 5

# (before, word, after)
BLANKS = [
    ("The acting was ", "superb", " from start to finish."),
    ("A literal [MASK] or <mask> comes ", "first", ", and the blank after it"),
    ("Café naïve 中文 and ", "more", ""),
]


def encode(tokenizer: Any, context: str, text: str) -> Any:
    parts = (context, text) if context else (text,)
    return tokenizer(*parts, truncation=True, return_tensors="pt")


def byte_offsets(tokenizer: Any, text: str) -> list[list[int]]:
    spans = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False).offset_mapping
    return [[len(text[:i].encode()) for i in span] for span in spans]


def rounded(values: torch.Tensor) -> list[float]:
    return [round(z, 6) for z in values.tolist()]


def classifications(name: str | Path, model: Any = None) -> Records:
    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    model = model or hf.AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32).eval()
    records: Records = []
    for context, text in CASES:
        inputs = encode(tokenizer, context, text)
        records.append(
            {
                "context": context,
                "text": text,
                "ids": inputs.input_ids[0].tolist(),
                "offsets": byte_offsets(tokenizer, text)[:64],
                "logits": rounded(model(**inputs)[0][0]),
            }
        )
    return records


def fills(name: str | Path) -> Records:
    """The likeliest tokens that start a word and are all letters."""
    tokenizer, model = hf.AutoTokenizer.from_pretrained(name), hf.AutoModelForMaskedLM.from_pretrained(name).eval()
    mark = tokenizer.tokenize("a the")[-1][0]
    records: Records = []
    for before, word, after in BLANKS:
        inputs = tokenizer(before + tokenizer.mask_token + after, return_tensors="pt")
        at = (inputs.input_ids[0] == tokenizer.mask_token_id).nonzero()[-1, 0]
        probabilities = model(**inputs).logits[0, at].softmax(0)
        found: Records = []
        for i in probabilities.argsort(descending=True).tolist():
            piece = tokenizer.convert_ids_to_tokens(i)
            text = tokenizer.convert_tokens_to_string([piece]).strip()
            if text.isalpha() and (mark not in "Ġ▁" or piece.startswith(mark)):
                found.append({"word": text, "probability": round(probabilities[i].item(), 7)})
            if len(found) == FILLS:
                break
        start = len(before.encode())
        records.append({"text": before + word + after, "start": start, "end": start + len(word), "fills": found})
    return records


def embeddings(name: str | Path) -> Records:
    """The start of each text's mean hidden state."""
    tokenizer, model = hf.AutoTokenizer.from_pretrained(name), hf.AutoModel.from_pretrained(name, dtype=torch.float32)
    means = [model(**encode(tokenizer, "", text))[0][0].mean(0) for text in REVIEWS[:3]]
    return [{"text": text, "mean": rounded(mean[:24])} for text, mean in zip(REVIEWS, means, strict=False)]
