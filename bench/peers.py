"""ONNX Runtime and PyTorch, in every setting that might be their best."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime as ort
import torch
import transformers as hf
from onnxruntime import quantization
from onnxruntime.transformers import optimizer
from rig import CORES


@dataclass
class Setting:
    """One way to run a peer. Its callers run side by side, and share out the cores."""

    name: str
    logits: Callable[[Any], Any]
    callers: int
    batch_tokens: int

    def time(self, ids: Any) -> float:
        torch.set_num_threads(CORES // self.callers)
        batches = max(1, round(ids.size / self.batch_tokens / self.callers)) * self.callers
        start = time.perf_counter()
        with ThreadPoolExecutor(self.callers) as pool:
            list(pool.map(self.logits, np.array_split(ids, min(len(ids), batches))))
        seconds = time.perf_counter() - start
        time.sleep(0.15)  # its threads spin for a while after a run
        return seconds


def settings(name: str, make: Callable[[int], Callable[[Any], Any]]) -> list[Setting]:
    runs = {callers: make(CORES // callers) for callers in {1, CORES}}
    return [
        Setting(f"{name}{callers}×{CORES // callers} threads, {tokens}-token batches", run, callers, tokens)
        for callers, run in runs.items()
        for tokens in (256, 1024)
    ]


@cache
def export(model: str, folder: Path) -> list[Path]:
    """Gives the plain graph and the one that the transformer optimiser fused."""
    network = hf.AutoModelForSequenceClassification.from_pretrained(model, attn_implementation="eager").eval()
    folder.mkdir()
    plain, fused, names = folder / "plain.onnx", folder / "fused.onnx", ["input_ids", "attention_mask"]
    example, axes = (torch.ones(2, 8, dtype=torch.long),) * 2, {name: {0: "batch", 1: "length"} for name in names}
    torch.onnx.export(network, example, plain, input_names=names, dynamic_axes=axes, opset_version=17, dynamo=False)
    optimizer.optimize_model(str(plain), "bert").save_model_to_file(str(fused))
    return [plain, fused]


@cache
def quantise(graph: Path) -> Path:
    out = graph.with_suffix(".int8.onnx")
    quantization.quantize_dynamic(graph, out, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    return out


def onnx_runtime(model: str, precision: str, scratch: Path) -> list[Setting]:
    def session(graph: Path, threads: int) -> Callable[[Any], Any]:
        options = ort.SessionOptions()
        options.intra_op_num_threads = threads
        opened = ort.InferenceSession(quantise(graph) if precision == "int8" else graph, options)
        return lambda ids: opened.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids)})[0]

    graphs = export(model, scratch / f"{Path(model).name}-onnx")
    return [setting for graph in graphs for setting in settings(f"{graph.stem}, ", partial(session, graph))]


def pytorch(model: str, precision: str) -> list[Setting]:
    network = hf.AutoModelForSequenceClassification.from_pretrained(model).eval()
    if precision == "int8":
        network = torch.ao.quantization.quantize_dynamic(network, {torch.nn.Linear})

    def logits(ids: Any) -> Any:
        with torch.inference_mode():
            return network(torch.from_numpy(ids)).logits.numpy()

    return settings("", lambda _: logits)
