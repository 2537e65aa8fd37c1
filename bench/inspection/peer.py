"""cleanlab, with the embedder that drivel uses. It runs in an environment of its own.

python peer.py rank ROWS.jsonl OUT.json        each setting's scores and flags
python peer.py datalab ROWS.jsonl OUT.parquet  Datalab's table
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers as hf
from cleanlab import Datalab
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
BATCH = 64


def embed(texts: list[str]) -> Any:
    """As sentence-transformers does it: batches of like lengths, the mean of the tokens, and unit length."""
    tokenizer, model = hf.AutoTokenizer.from_pretrained(EMBEDDER), hf.AutoModel.from_pretrained(EMBEDDER)
    order = np.argsort([len(text) for text in texts])
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
    for first in range(0, len(texts), BATCH):
        some = order[first : first + BATCH]
        batch = tokenizer([texts[i] for i in some], padding=True, truncation=True, max_length=256, return_tensors="pt")
        with torch.inference_mode():
            summed = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
            vectors[some] = torch.nn.functional.normalize(summed).numpy()
    return vectors


def out_of_fold(features: Any, labels: Any, c: float) -> Any:
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return cross_val_predict(LogisticRegression(C=c, max_iter=200), features, labels, cv=folds, method="predict_proba")


def rank(texts: list[str], labels: Any, out: Path) -> None:
    kept = out.with_name(hashlib.sha256(json.dumps(texts).encode()).hexdigest() + ".npy")
    if not kept.exists():
        np.save(kept, embed(texts))
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit_transform(texts)
    settings = {}
    for c in (2, 20):
        by_words, by_embedding = out_of_fold(words, labels, c), out_of_fold(np.load(kept), labels, c)
        opinions = {"TF-IDF": by_words, "MiniLM": by_embedding, "both": (by_words + by_embedding) / 2}
        for name, chances in opinions.items():
            flags = find_label_issues(labels, chances, n_jobs=1).tolist()
            for method in ("self_confidence", "normalized_margin"):
                scores = 1 - get_label_quality_scores(labels, chances, method=method)
                settings[f"{name}, C={c}, {method}"] = {"scores": scores.tolist(), "flags": flags}
    out.write_text(json.dumps(settings))


def datalab(texts: list[str], labels: Any, out: Path) -> None:
    vectors = embed(texts)
    lab = Datalab({"label": labels}, label_name="label", verbosity=0)
    lab.find_issues(features=vectors, pred_probs=out_of_fold(vectors, labels, 2))
    lab.get_issues().to_parquet(out)


def main(job: str, source: str, out: str) -> None:
    rows = [json.loads(line) for line in Path(source).read_text().splitlines()]
    labels = np.unique([row["label"] for row in rows], return_inverse=True)[1]
    {"rank": rank, "datalab": datalab}[job]([row["text"] for row in rows], labels, Path(out))


if __name__ == "__main__":
    main(*sys.argv[1:])
