"""A fitted scikit-learn pipeline that takes texts: --model py:from_sklearn.py:model --model-file model.joblib"""

import joblib

model = joblib.load("model.joblib")
