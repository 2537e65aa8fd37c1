"""TextAttack's DeepWordBug, allowed three characters. It prints each right row's cost, and its CPU time.

python deepwordbug.py FOLDER_WITH_TEXTATTACK MODEL ROWS.jsonl
"""

import importlib.abc
import importlib.machinery
import json
import random
import sys
import time
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import numpy as np
import torch
import transformers as hf
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

MOST = 3
# TextAttack imports these for its other attacks.
UNUSED = {
    *("bert_score", "datasets", "flair", "jieba", "langdetect", "language_tool_python", "lemminflect", "Levenshtein"),
    *("nltk", "num2words", "OpenHowNet", "pinyin", "terminaltables", "word2number"),
}


class Stubs(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        return importlib.machinery.ModuleSpec(name, self, is_package=True) if name.split(".")[0] in UNUSED else None

    def create_module(self, spec: Any) -> Any:
        return MagicMock(__path__=[], __spec__=spec)

    def exec_module(self, module: Any) -> None:
        pass


def main(folder: str, name: str, file: str) -> None:
    tokenizer, model = (
        hf.AutoTokenizer.from_pretrained(name),
        hf.AutoModelForSequenceClassification.from_pretrained(name),
    )
    sys.path.append(folder)
    sys.meta_path.insert(0, Stubs())
    textattack: Any = importlib.import_module("textattack")

    def unpadded(_: Any, texts: list[str]) -> Any:
        """Its own wrapper pads every text to 512 tokens."""
        with torch.inference_mode():
            return model(**tokenizer(texts, padding=True, return_tensors="pt")).logits.clone()

    wrapper = type("Unpadded", (textattack.models.wrappers.ModelWrapper,), {"__call__": unpadded, "model": model})()
    # These are the parts of its recipe DeepWordBugGao2018, with another limit.
    swaps = (
        "NeighboringCharacterSwap",
        "RandomCharacterSubstitution",
        "RandomCharacterDeletion",
        "RandomCharacterInsertion",
    )
    changes = textattack.transformations.CompositeTransformation(
        [getattr(textattack.transformations, "WordSwap" + each)() for each in swaps]
    )
    before = textattack.constraints.pre_transformation
    limits = [
        before.RepeatModification(),
        before.StopwordModification(ENGLISH_STOP_WORDS),
        textattack.constraints.overlap.LevenshteinEditDistance(MOST),
    ]
    goal = textattack.goal_functions.UntargetedClassification(wrapper)
    attack = textattack.Attack(goal, limits, changes, textattack.search_methods.GreedyWordSwapWIR())

    random.seed(0)
    np.random.seed(0)
    # One thread takes the least CPU time.
    torch.set_num_threads(1)
    distance = importlib.import_module("editdistance").eval
    costs, start = [], time.process_time()
    for row in map(json.loads, Path(file).read_text().splitlines()):
        result = attack.attack(row["text"], int(row["label"]))
        if isinstance(result, textattack.attack_results.SuccessfulAttackResult):
            costs.append(distance(result.original_text(), result.perturbed_text()))
        elif isinstance(result, textattack.attack_results.FailedAttackResult):
            costs.append(None)
    print(json.dumps({"costs": costs, "seconds": time.process_time() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])
