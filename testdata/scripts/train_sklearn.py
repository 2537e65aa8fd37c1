"""Fits a scikit-learn pipeline to the example reviews, saves it, and prints its probability of positive for each."""

import csv
import json
import sys

import joblib
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from texts import TESTDATA

with (TESTDATA.parent / "examples" / "reviews.csv").open(newline="") as f:
    ROWS = list(csv.DictReader(f))
TEXTS = [row["text"] for row in ROWS]
MODEL = make_pipeline(TfidfVectorizer(), LogisticRegression(C=float(sys.argv[2])))
MODEL.fit(TEXTS, [row["label"] for row in ROWS])
joblib.dump(MODEL, sys.argv[1])
print(json.dumps(MODEL.predict_proba(TEXTS)[:, 1].tolist()))
