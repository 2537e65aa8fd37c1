"""Ranks wrong labels, beside cleanlab at whichever of its settings does best on each dataset."""

import json
import random
import subprocess
from collections.abc import Iterator

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score

from ..planted.data import Row
from ..rig import header, row
from .bench import PEER, Bench, precision_and_recall

Choices = dict[str, list[str]]


def any_other(rows: list[Row]) -> Choices:
    labels = sorted({each.label for each in rows})
    return {label: [other for other in labels if other != label] for label in labels}


def nearest(rows: list[Row]) -> Choices:
    """Gives each label the three whose rows have the most like words."""
    labels = sorted({each.label for each in rows})
    joined = [" ".join(each.text for each in rows if each.label == label) for label in labels]
    vectors = TfidfVectorizer().fit_transform(joined)
    ranked = (-(vectors @ vectors.T).toarray()).argsort()
    return {label: [labels[i] for i in order[1:4]] for label, order in zip(labels, ranked, strict=True)}


def datasets(bench: Bench) -> Iterator[tuple[str, list[Row], list[Row]]]:
    """Gives the rows as they are labelled, and as they should be."""
    noisy = "noisyag/samples10000valMed.csv"
    yield "NoisyAG", bench.rows(noisy, 2, 0), bench.rows(noisy, 2, 1)
    rng = random.Random(bench.seed)
    for name, rows, share, choose in [
        ("SST-2, 5% flipped", bench.sst2(), 0.05, any_other),
        ("SMS, 4% flipped", bench.sms(), 0.04, any_other),
        ("Banking77, 4% to any label", bench.banking77(), 0.04, any_other),
        ("Banking77, 4% to a near label", bench.banking77(), 0.04, nearest),
    ]:
        choices = choose(rows)
        given = [Row(text, rng.choice(choices[label]) if rng.random() < share else label) for text, label in rows]
        yield name, given, rows


def wrong_labels(bench: Bench) -> None:
    columns = ["Wrong", "Estimated", "AP", "cleanlab's", "Flags: precision, recall", "cleanlab's", "Its best setting"]
    header("Wrong labels. AP is average precision.", "Data", *columns)
    for n, (name, given, true) in enumerate(datasets(bench)):
        wrong = [a.label != b.label for a, b in zip(given, true, strict=True)]
        file = bench.write(str(n), given)
        ours = bench.inspect(file)
        scores = [each["label_score"] for each in ours]
        subprocess.run([*PEER, "rank", file, file.with_suffix(".peer")], check=True)
        settings = json.loads(file.with_suffix(".peer").read_text())
        theirs, best = max((average_precision_score(wrong, each["scores"]), key) for key, each in settings.items())
        row(
            name,
            f"{sum(wrong):,}",
            f"{sum(scores):,.0f}",
            f"{average_precision_score(wrong, scores):.3f}",
            f"{theirs:.3f}",
            precision_and_recall([each["wrong_label"] for each in ours], wrong),
            precision_and_recall(settings[best]["flags"], wrong),
            best,
        )
