"""Plants near-copies and leaks among MR's reviews, and checks each link by an exact count."""

import random
import re

from ..planted.data import Row
from ..rig import header, row
from .bench import Bench

PLANTED = 1000


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:'[^\W\d_]+)*", text.lower())


def is_near(one: str, other: str) -> bool:
    """Says whether 70% of the longer one's words are in the other, in order."""
    a, b = words_of(one), words_of(other)
    longest = [0] * (len(b) + 1)
    for word in a:
        before = longest.copy()
        for j, theirs in enumerate(b):
            longest[j + 1] = before[j] + 1 if word == theirs else max(longest[j], before[j + 1])
    return 10 * longest[-1] >= 7 * max(len(a), len(b))


def copy_of(original: Row, vocabulary: list[str], rng: random.Random) -> Row:
    """Replaces, adds or drops up to 30% of the words, and changes the case, the spacing and the punctuation."""
    words = words_of(original.text)
    for _ in range(rng.randint(0, 3 * len(words) // 10)):
        at, (dropped, added) = rng.randrange(len(words)), rng.choice([(1, 1), (0, 1), (1, 0)])
        words[at : at + dropped] = rng.sample(vocabulary, added)
    recase = rng.choice([str.lower, str.upper, str.capitalize])
    return Row(recase(rng.choice([" ", "  ", ", "]).join(words)) + rng.choice(["", ".", "!"]), original.label)


def planted(bench: Bench) -> None:
    rng = random.Random(bench.seed)
    rows = [each for each in bench.mr() if words_of(each.text)]
    rng.shuffle(rows)
    vocabulary = sorted({word for each in rows for word in words_of(each.text)})
    others, own = rows[: 2 * PLANTED], rows[2 * PLANTED :]
    copies = [copy_of(each, vocabulary, rng) for each in own[:PLANTED]]
    leaks = [copy_of(each, vocabulary, rng) for each in others[:PLANTED]]
    found = bench.inspect(bench.write("own", own + copies + leaks), "--against", bench.write("others", others))

    header("Near-copies and leaks.", "Column", "Planted", "Found", "Named", "Real")
    for column, first, targets in [
        ("duplicate_of", len(own), own + copies + leaks),
        ("leaks_to", len(own) + PLANTED, others),
    ]:
        hits = sum(each[column] is not None for each in found[first : first + PLANTED])
        real = [is_near(each["text"], targets[each[column]].text) for each in found if each[column] is not None]
        row(column, f"{PLANTED:,}", f"{hits / PLANTED:.1%}", f"{len(real):,}", f"{sum(real) / len(real):.1%}")
