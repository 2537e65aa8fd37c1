"""Prints scikit-learn's answers to a ridge regression: without some rows, and without each row in turn."""

import json
import sys
from typing import Any

import numpy as np
from sklearn.linear_model import Ridge

problem = json.loads(sys.argv[1])
vectors = np.array(problem["Vectors"])
target = np.array(problem["Target"])


def predict_without(rows: list[int]) -> Any:
    model = Ridge(problem["Penalty"])
    return model.fit(np.delete(vectors, rows, 0), np.delete(target, rows)).predict(vectors).tolist()


held_out = [predict_without([row])[row] for row in range(len(target))]
print(json.dumps({"Refitted": predict_without(problem["Without"]), "HeldOut": held_out}))
