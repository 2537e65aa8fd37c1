"""What drivel predict does with fastText, in datatrove. Its arguments are the input, model, output and workers."""

import sys
from typing import Any

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.filters import FastTextClassifierFilter
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import ParquetWriter


def with_score(_: Any, document: Any) -> dict[str, Any]:
    metadata = document.metadata
    return {"id": document.id, "text": document.text, "label": metadata["label"], "score": metadata["__label__1"]}


def main(source: str, model: str, output: str, workers: int) -> None:
    steps = [
        JsonlReader(source),
        FastTextClassifierFilter(model, keep_labels=("1", 0.0)),
        ParquetWriter(f"{output}/rows", adapter=with_score),
    ]
    LocalPipelineExecutor(steps, tasks=workers, workers=workers, logging_dir=f"{output}/logs").run()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4]))
