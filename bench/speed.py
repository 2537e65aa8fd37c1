"""Times drivel's engine against its peers, in turn, on the same texts and cores, and compares their int8 errors.

The peers get texts of one length, so they pad nothing, and only drivel is charged for tokenising.
"""

import statistics
from pathlib import Path
from typing import Any

import numpy as np
import peers
import torch
import transformers as hf
from rig import CORES, SST2, Babble, Engine, engine, header, row, spread

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
BERT_BASE = "google-bert/bert-base-uncased"
LENGTHS = [12, 25, 256]
TOKENS = 768 * CORES
ROUNDS = 7
PEERS = ["ORT", "OpenVINO", "CTranslate2", "PyTorch"]

Rivals = list[list[peers.Setting]]


def with_head(name: str, scratch: Path) -> str:
    """Gives an encoder a classification head. Its weights are random, which costs the same."""
    folder = scratch / Path(name).name
    hf.AutoModelForSequenceClassification.from_pretrained(name).save_pretrained(folder)
    hf.AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    return str(folder)


def operations(config: Any, length: int) -> float:
    """What drivel computes for a token: all but the last layer, and its share of that layer's one row."""
    layer = 24 * config.hidden_size**2 + 4 * length * config.hidden_size
    return float(layer * (config.num_hidden_layers - 1 + 1 / length))


def race(model: str, ours: Engine, rivals: Rivals, length: int, babble: Babble) -> tuple[list[str], list[str]]:
    """Gives the figures, and each peer's best setting."""
    tokenizer, count = hf.AutoTokenizer.from_pretrained(model), TOKENS // length
    texts = babble.texts(count, length)
    ids = np.array(tokenizer(texts).input_ids)
    # The two quickest settings run again, so that one slow moment does not choose.
    best = [min(sorted(each, key=lambda s: s.time(ids))[:2], key=lambda s: s.time(ids)) for each in rivals]
    ours.ask(texts)
    rounds, peaks = [], []
    for _ in range(ROUNDS):
        texts = babble.texts(count, length)
        ids = np.array(tokenizer(texts).input_ids)
        rounds.append([ours.ask(texts)["seconds"], *(setting.time(ids) for setting in best)])
        peaks.append(ours.ask([])["peak"])
    speed = ids.size / statistics.median(each[0] for each in rounds)
    ratios = [spread([each[peer] / each[0] for each in rounds]) for peer in range(1, len(best) + 1)]
    share = speed * operations(hf.AutoConfig.from_pretrained(model), length) / max(peaks)
    return [f"{speed:,.0f}", *ratios, f"{share:.0%}"], [setting.name for setting in best]


def rivals_of(model: str, precision: str, scratch: Path, babble: Babble) -> Rivals:
    sample = np.array(hf.AutoTokenizer.from_pretrained(model)(babble.texts(8, 25)).input_ids)
    return [
        peers.onnx_runtime(model, precision, scratch),
        peers.openvino(model, precision, scratch, sample),
        peers.ctranslate(model, precision, scratch),
        peers.pytorch(model, precision),
    ]


def speed(scratch: Path, _: list[str]) -> None:
    babble = Babble(hf.AutoTokenizer.from_pretrained(SST2))
    columns = ["Model", "Precision", "Tokens", "drivel", *(f"× {peer}" for peer in PEERS), "Of peak"]
    header(f"Tokens a second: medians of {ROUNDS} rounds, with the least and greatest ratio.", *columns)
    chosen = []
    models = {"MiniLM": with_head(MINILM, scratch), "DistilBERT": SST2, "BERT-base": with_head(BERT_BASE, scratch)}
    for name, model in models.items():
        for precision in ("fp32", "int8"):
            rivals = rivals_of(model, precision, scratch, babble)
            with engine(model, precision) as ours:
                for length in LENGTHS:
                    figures, best = race(model, ours, rivals, length, babble)
                    row(name, precision, length, *figures)
                    chosen.append([name, precision, length, *best])
            del rivals  # before the next are loaded
    header("The peers' best settings.", *columns[:3], *PEERS)
    for cells in chosen:
        row(*cells)
    header("DistilBERT at 25 tokens.", "Precision", "Kernel", "Peak, G operations/s", f"{CORES} cores against one")
    for precision in ("fp32", "int8"):
        with engine(SST2, precision) as many, engine(SST2, precision, 1) as one:
            batches = [babble.texts(TOKENS // 25, 25) for _ in range(ROUNDS + 1)]
            ratios = [one.ask(texts)["seconds"] / many.ask(texts)["seconds"] for texts in batches][1:]
            cpu = many.ask([])
            row(precision, cpu["kernel"], f"{cpu['peak'] / 1e9:.0f}", spread(ratios))


def error(scratch: Path, texts: list[str]) -> None:
    def positive(logits: Any) -> Any:
        return torch.tensor(np.array(logits)).softmax(1)[:, 1].numpy()

    def ours(precision: str, texts: list[str]) -> Any:
        with engine(SST2, precision) as e:
            return positive([output["Logits"] for output in e.ask(texts)["outputs"]])

    def theirs(setting: peers.Setting, texts: list[str]) -> Any:
        # One text at a time is their most accurate, since they scale a whole batch at once.
        return positive([setting.logits(np.array([ids]))[0] for ids in tokenizer(texts, truncation=True).input_ids])

    tokenizer = hf.AutoTokenizer.from_pretrained(SST2)
    # These join sentences of either sentiment, so that the model is in doubt about many.
    inputs = {
        "sentences": texts[:400],
        "paragraphs": [" ".join(texts[i : i + 6]) for i in range(0, len(texts), 6)][:100],
    }
    calibration = [np.array(ids) for ids in tokenizer(texts[-64:]).input_ids]
    sessions, graphs = peers.onnx_runtime(SST2, "int8", scratch), peers.openvino(SST2, "int8", scratch, calibration)
    rivals = {
        "ORT, plain": sessions[0],
        "ORT, fused": sessions[-1],
        "OpenVINO, static": graphs[0],
        "OpenVINO, dynamic": graphs[-1],
        "PyTorch": peers.pytorch(SST2, "int8")[0],
    }
    header("int8 against fp32, in the probability.", "Texts", "", "Same label", "Mean error", "Worst")
    for kind, some in inputs.items():
        exact = ours("fp32", some)
        answers = {"drivel": ours("int8", some)} | {name: theirs(rival, some) for name, rival in rivals.items()}
        for name, got in answers.items():
            errors, same = abs(got - exact), ((got > 0.5) == (exact > 0.5)).mean()
            row(f"{len(some)} {kind}", name, f"{same:.1%}", f"{errors.mean():.4f}", f"{errors.max():.2f}")
