"""Serves a scikit-learn pipeline over texts, on this machine only, in Hugging Face's text-classification format.

    python serve_sklearn.py pipeline.joblib 8000
    drivel rubbish reviews.csv --model http://127.0.0.1:8000 --output out/sklearn

The pipeline needs predict_proba. Loading a joblib file runs code, so give only one that you trust.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import joblib


def serve(pipeline: Any, port: int) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            inputs = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["inputs"]
            batch = inputs if isinstance(inputs, list) else [inputs]
            texts = [item if isinstance(item, str) else f"{item['text']} {item['text_pair']}" for item in batch]
            answers = [
                [{"label": str(label), "score": float(p)} for label, p in zip(pipeline.classes_, row, strict=True)]
                for row in pipeline.predict_proba(texts)
            ]
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answers).encode())

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            """An audit makes thousands."""

    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    serve(joblib.load(sys.argv[1]), int(sys.argv[2]))
