"""Spells keyword arguments as the binary's flags, and the flags in its messages as keywords."""

import contextlib
import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

COLUMN_KEYWORDS = {"text_column": "text", "label_column": "label", "context_column": "context"}
LABELS = ("target_label", "default_label", "only_label", "rubbish_label")
SWITCHES = ("allow_mismatch", "dry_run", "no_header", "no_labels", "no_templates", "overwrite", "quiet")


def values_of(option: Any) -> list[Any]:
    """Takes one value or any collection, such as a model's classes_. A set is sorted, to give the same flags."""
    if isinstance(option, str) or not isinstance(option, Iterable):
        return [] if option is None else [option]
    return sorted(option, key=str) if isinstance(option, (set, frozenset)) else list(option)


def flags(options: Mapping[str, Any]) -> Iterator[str]:
    """Repeats the flag of a list, and of a dict with KEY=VALUE. Labels go as JSON, so that any name arrives whole."""
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name == "label_map" and isinstance(value, Mapping):
            pairs = {str(key): "-" if to is None else str(to) for key, to in value.items()}
            yield f"{flag}={json.dumps(pairs, ensure_ascii=False)}"
        elif name == "label_names" and not isinstance(value, str | None):
            yield f"{flag}={json.dumps([str(each) for each in values_of(value)], ensure_ascii=False)}"
        elif name == "http_fields" and isinstance(value, Mapping):
            yield f"{flag}={json.dumps(value)}"
        elif isinstance(value, Mapping):
            yield from (f"{flag}={key}={each}" for key, each in value.items())
        else:
            yield from (f"{flag}={each}" for each in values_of(value))


# A word after a flag is its value if it is quoted, has a digit, a capital or a sign, or is one of the flags' choices.
CHOICES = (
    "all|backslash|csv|doubled|fasttext|folders|lines|none|test|train|softmax|sigmoid|margins|regression|openai|tei"
    "|invariance|predict|rubbish|sensitivity|shortcuts|suite|inspect|high|medium|low"
)
SHELL_WORD = r"""(?:'[^']*'|\\.|[^\s'\\])+?(?=[.,;]?(?:\s|$))"""
MENTION = re.compile(
    rf"""
    "(?:[^"\\\n]|\\.)*" | “[^”\n]*” | ^Traceback(?s:.*) | \bdrivel\ (?:audit|augment|predict)\ \S+\ --.*
    | (?<![\w-]) --(?P<name>[a-z]+(?:-[a-z]+)*)
      (?: (?:=|\ (?=\S*[\dA-Z'=:/]|(?:{CHOICES})\b)(?!--|"))  (?P<value>{SHELL_WORD}) )?
    """,
    re.VERBOSE | re.MULTILINE,
)


def in_keywords(message: str) -> str:
    """Leaves quoted texts, tracebacks and whole commands as they are."""
    return MENTION.sub(lambda found: keyword(found["name"], found["value"]) if found["name"] else found[0], message)


def keyword(flag: str, value: str | None) -> str:
    name = flag.replace("-", "_")
    name = COLUMN_KEYWORDS.get(name, name)
    if name in SWITCHES:
        return f"{name}=True" + (f" {value}" if value else "")
    if value is None:
        return f"{name}="
    with contextlib.suppress(ValueError):  # a quotation mark with no partner is part of the value
        value = "".join(shlex.split(value))
    if value.startswith(("{", "[")) or re.fullmatch(r"-?[\d.]+|[A-Z]+", value) and name not in LABELS:
        return f"{name}={value}"
    if name == "label_names":
        return f"{name}={value.split(',')!r}"
    if name == "label_map":
        pairs = [pair.partition("=") for pair in value.split(",") if "=" in pair]
        return f"{name}={ {key: to for key, _, to in pairs}!r}"
    return f"{name}={value!r}"
