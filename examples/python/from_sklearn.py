"""A fitted scikit-learn pipeline that takes texts: --model py:from_sklearn.py:model --model-file model.joblib"""

from pathlib import Path

import joblib

model = joblib.load(Path(__file__).with_name("model.joblib"))
