"""Trains the models that are audited. Each is saved as its users would save it."""

import pickle
import random
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from .data import Row

SCIKIT_LEARN_RECIPE = """import pickle
from pathlib import Path

model = pickle.loads(Path(__file__).with_name("model.pkl").read_bytes())
"""
FASTTEXT_TRAINING = """import sys, fasttext
settings = dict(dim=32, epoch=25, lr=0.5, wordNgrams=2, bucket=200_000, thread=1, verbose=0)
fasttext.train_supervised(sys.argv[1], seed=int(sys.argv[3]), **settings).save_model(sys.argv[2])
"""


@dataclass
class Victim:
    model: str  # for --model
    predict: Callable[[list[str]], list[str]]
    vocabulary: set[str]
    chances: Callable[[list[str], str], list[float]]  # of one label
    flags: list[str] = field(default_factory=list)  # that say how it runs


def tfidf(rows: list[Row], folder: Path, seed: int, _: str, lowercase: bool = True) -> Victim:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    vectoriser = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, lowercase=lowercase)
    model = make_pipeline(vectoriser, LogisticRegression(C=10, max_iter=200, random_state=seed))
    model.fit([row.text for row in rows], [row.label for row in rows])
    (folder / "model.pkl").write_bytes(pickle.dumps(model))
    (folder / "model.py").write_text(SCIKIT_LEARN_RECIPE)

    def chances(texts: list[str], label: str) -> list[float]:
        return list(model.predict_proba(texts)[:, list(model.classes_).index(label)])

    uri = f"py:{folder / 'model.py'}:model"
    return Victim(uri, lambda texts: list(model.predict(texts)), set(vectoriser.vocabulary_), chances)


def fasttext(rows: list[Row], folder: Path, seed: int, _: str) -> Victim:
    from fasttext import load_model

    lines = folder / "train.txt"
    lines.write_text("".join(f"__label__{row.label} {row.text}\n" for row in rows))
    # On one thread, fastText leaves most of its matrix as it finds the memory, which only a new process has clean.
    subprocess.run([sys.executable, "-c", FASTTEXT_TRAINING, lines, folder / "model.bin", str(seed)], check=True)
    model = load_model(str(folder / "model.bin"))

    def predict(texts: list[str]) -> list[str]:
        return [labels[0].removeprefix("__label__") for labels in model.predict(texts)[0]]

    def chances(texts: list[str], label: str) -> list[float]:
        answers = zip(*model.predict(texts, k=-1), strict=True)
        return [float(each[list(labels).index("__label__" + label)]) for labels, each in answers]

    return Victim(str(folder / "model.bin"), predict, set(model.words), chances)


def batches_of(rows: list[Row], rng: random.Random) -> list[list[Row]]:
    """One epoch. A batch's texts are of about one length, so that little is padding."""
    order = sorted(rows, key=lambda row: len(row.text) * rng.uniform(0.85, 1.15))
    batches = [order[i : i + 32] for i in range(0, len(order), 32)]
    return rng.sample(batches, len(batches))


def minilm(rows: list[Row], folder: Path, seed: int, base: str) -> Victim:
    import torch
    import transformers as hf

    hf.logging.set_verbosity_error()
    torch.manual_seed(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    has_bfloat16 = device == "cuda" or torch.cpu._is_avx512_bf16_supported()
    labels = sorted({row.label for row in rows})
    tokenizer = hf.AutoTokenizer.from_pretrained(base)
    model = hf.AutoModelForSequenceClassification.from_pretrained(base, id2label=dict(enumerate(labels))).to(device)

    def logits(texts: list[str]) -> torch.Tensor:
        batch = tokenizer(texts, padding=True, truncation=True, max_length=128, return_tensors="pt")
        return model(**batch.to(device)).logits

    epochs = 3 if len(labels) < 10 else 8
    rng = random.Random(seed)
    batches = [batch for _ in range(epochs) for batch in batches_of(rows, rng)]
    optimiser = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)
    schedule = hf.get_linear_schedule_with_warmup(optimiser, len(batches) // 10, len(batches))
    model.train()
    for batch in batches:
        wanted = torch.tensor([labels.index(row.label) for row in batch], device=device)
        with torch.autocast(device, torch.bfloat16, enabled=has_bfloat16):
            loss = torch.nn.functional.cross_entropy(logits([row.text for row in batch]), wanted)
        loss.backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    model.eval()
    model.save_pretrained(folder / "model")
    hf.AutoTokenizer.from_pretrained(base).save_pretrained(folder / "model")

    def predict(texts: list[str]) -> list[str]:
        with torch.no_grad():
            parts = (logits(texts[i : i + 128]) for i in range(0, len(texts), 128))
            return [labels[best] for part in parts for best in part.argmax(1).tolist()]

    def chances(texts: list[str], label: str) -> list[float]:
        with torch.no_grad():
            parts = (logits(texts[i : i + 128]).softmax(1) for i in range(0, len(texts), 128))
            return [chance for part in parts for chance in part[:, labels.index(label)].tolist()]

    return Victim(str(folder / "model"), predict, set(tokenizer.get_vocab()), chances)


TRAINERS: dict[str, Callable[[list[Row], Path, int, str], Victim]] = {
    "tfidf": tfidf,
    "fasttext": fasttext,
    "minilm": minilm,
}
