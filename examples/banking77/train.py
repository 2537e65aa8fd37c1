"""Trains a small classifier on a Parquet file with the columns text and label, and saves it for drivel.

python examples/banking77/train.py TRAIN.parquet FOLDER
"""

import shutil
import sys
from pathlib import Path

import joblib
import pyarrow.parquet
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

rows = pyarrow.parquet.read_table(sys.argv[1]).to_pydict()
# Leaving the case as it is gives the guide a fault to find.
model = make_pipeline(TfidfVectorizer(lowercase=False), LogisticRegression(C=10, max_iter=200))
model.fit(rows["text"], rows["label"])

folder = Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
joblib.dump(model, folder / "model.joblib")
shutil.copy(Path(__file__).parents[1] / "python" / "from_sklearn.py", folder / "model.py")
