"""The names that a released manual shows stay."""

import inspect
import json
from functools import reduce
from pathlib import Path
from typing import Any

import drivel
import pytest
from conftest import TINY_MODELS

MANUALS = sorted((Path(__file__).parents[2] / "testdata" / "released").glob("*/manual/python.json"))


@pytest.mark.parametrize("manual", MANUALS, ids=lambda path: path.parts[-3])
def test_the_manuals_names_stay(manual: Path, only_predict: Any) -> None:
    result = drivel.audit(TINY_MODELS / "bert", ["a dull plot"], **only_predict)
    instances = {"Result": result, "Check": result.check(min_rows=1, quiet=True)}
    for name, shown in json.loads(manual.read_text()).items():
        found: Any = reduce(getattr, name.split("."), drivel)
        if name in instances:
            has = dir(instances[name])
        elif inspect.isclass(found):
            has = [base.__name__ for base in found.__mro__]
        else:
            has = list(inspect.signature(found).parameters)
        assert set(shown) <= set(has), name
