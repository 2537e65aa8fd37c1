"""ONNX Runtime, OpenVINO, CTranslate2 and PyTorch, in every setting that might be their best."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import ctranslate2
import nncf
import numpy as np
import onnx
import onnxruntime as ort
import openvino as ov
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


def openvino(model: str, precision: str, scratch: Path, sample: Any) -> list[Setting]:
    """int8 is tried in two forms: calibrated on the sample's ids, and with inputs quantised as they come."""
    core, plain = ov.Core(), export(model, scratch / f"{Path(model).name}-onnx")[0]

    def feed(ids: Any) -> dict[str, Any]:
        return {"input_ids": ids, "attention_mask": np.ones_like(ids)}

    def compiled(graph: Any, threads: int) -> Callable[[Any], Any]:
        # Left to itself, it computes in bfloat16 on a CPU that has that. So it may in int8, and not in fp32.
        exact = {"INFERENCE_PRECISION_HINT": "f32"} if precision == "fp32" else {}
        ready = core.compile_model(
            graph, "CPU", {"NUM_STREAMS": CORES // threads, "INFERENCE_NUM_THREADS": CORES} | exact
        )
        idle = SimpleQueue[Any]()
        for _ in range(CORES // threads):
            idle.put(ready.create_infer_request())

        def logits(ids: Any) -> Any:
            request = idle.get()
            request.start_async(feed(ids))
            request.wait()
            answer = request.get_output_tensor().data.copy()
            idle.put(request)
            return answer

        return logits

    graphs = {"": core.read_model(plain)}
    if precision == "int8":
        calibration = nncf.Dataset([feed(ids[None]) for ids in sample])
        # Correcting the biases takes minutes, and changes no timing.
        quickly = nncf.AdvancedQuantizationParameters(disable_bias_correction=True)
        with redirect_stdout(sys.stderr):
            static = nncf.quantize(
                graphs[""], calibration, model_type=nncf.ModelType.TRANSFORMER, advanced_parameters=quickly
            )
            graphs = {"static, ": static, "dynamic, ": nncf.compress_weights(core.read_model(plain))}
    return [setting for name, graph in graphs.items() for setting in settings(name, partial(compiled, graph))]


def ctranslate(model: str, precision: str, scratch: Path) -> list[Setting]:
    """It has no classification head, so it is spared that."""
    folder = scratch / f"{Path(model).name}-ctranslate2"
    if not folder.exists():
        ctranslate2.converters.TransformersConverter(model).convert(str(folder))

    def encoder(threads: int) -> Callable[[Any], Any]:
        kind = {"fp32": "float32", "int8": "int8"}[precision]
        opened = ctranslate2.Encoder(
            str(folder), compute_type=kind, inter_threads=CORES // threads, intra_threads=threads
        )
        return lambda ids: opened.forward_batch(ids.tolist()).last_hidden_state

    return settings("", encoder)


def pytorch(model: str, precision: str) -> list[Setting]:
    network = hf.AutoModelForSequenceClassification.from_pretrained(model).eval()
    if precision == "int8":
        network = torch.ao.quantization.quantize_dynamic(network, {torch.nn.Linear})

    def logits(ids: Any) -> Any:
        with torch.inference_mode():
            return network(torch.from_numpy(ids)).logits.numpy()

    return settings("", lambda _: logits)
