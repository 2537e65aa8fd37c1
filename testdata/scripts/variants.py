"""Writes testdata/variants: the tiny models with adapters or other settings, and their logits in transformers."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import peft
import record
import torch
import transformers as hf
from texts import TESTDATA, write_lines

FOLDER = TESTDATA / "variants"
LINEAR = {"rope_type": "linear", "factor": 4.0}

# Each has its base, a file, the settings to change in it, and the same in transformers 4's words if those differ.
SETTINGS: dict[str, tuple[str, str, dict[str, Any], dict[str, Any] | None]] = {
    "no-token-types": ("bert", "tokenizer_config.json", {"model_input_names": ["input_ids", "attention_mask"]}, None),
    "class-without-types": ("bert", "tokenizer_config.json", {"tokenizer_class": "DistilBertTokenizer"}, None),
    "split-special-tokens": ("bert", "tokenizer_config.json", {"split_special_tokens": True}, None),
    "split-special-tokens-older": ("distilbert", "tokenizer_config.json", {"split_special_tokens": True}, None),
    "rope-scaling": ("modernbert", "config.json", {"rope_scaling": LINEAR}, None),
    "rope-parameters": (
        "modernbert",
        "config.json",
        {"rope_parameters": {"full_attention": LINEAR | {"rope_theta": 500}, "sliding_attention": LINEAR}},
        {"rope_scaling": LINEAR, "global_rope_theta": 500},
    ),
    "no-local-theta": ("modernbert", "config.json", {"local_rope_theta": None}, None),
    "layer-types": (
        "modernbert",
        "config.json",
        {"layer_types": ["full_attention", "sliding_attention", "sliding_attention"]},
        {"global_attn_every_n_layers": 3},
    ),
    "sans-pos": ("modernbert", "config.json", {"position_embedding_type": "sans_pos"}, None),
}

# Each has its base, the size of its head, and its LoRA settings.
ADAPTERS: dict[str, tuple[str, int, dict[str, Any]]] = {
    "plain": ("bert", 3, {"target_modules": ["query", "value"]}),
    "new-head": ("distilbert-mlm", 4, {"target_modules": "all-linear", "use_rslora": True, "bias": "lora_only"}),
    "patterns": (
        "roberta-mlm",
        2,
        {
            "target_modules": ["word_embeddings", "key", "intermediate.dense"],
            "rank_pattern": {"key": 2},
            "alpha_pattern": {"layer.1.intermediate.dense": 1},
        },
    ),
    "all-biases": ("bert", 3, {"target_modules": ["query"], "bias": "all"}),
    "fused": ("modernbert-mlm", 2, {"target_modules": ["Wqkv", "Wi"]}),
}


def with_settings(name: str) -> dict[str, object]:
    base, file, settings, in_version_4 = SETTINGS[name]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(shutil.copytree(TESTDATA / "models" / base, Path(temporary) / base))
        (folder / file).write_text(json.dumps(json.loads((folder / file).read_text()) | (in_version_4 or settings)))
        want = [r["logits"] for r in record.classifications(folder)]
    return {"name": name, "base": base, "file": file, "settings": settings, "logits": want}


def with_adapter(name: str, base: str, labels: int, settings: dict[str, Any]) -> dict[str, object]:
    source = TESTDATA / "models" / base

    def load_base() -> Any:
        return hf.AutoModelForSequenceClassification.from_pretrained(source, num_labels=labels)

    torch.manual_seed(0)
    model = peft.get_peft_model(load_base(), peft.LoraConfig(task_type="SEQ_CLS", r=4, lora_alpha=6, **settings))
    for weight in model.parameters():
        if weight.requires_grad:
            torch.nn.init.normal_(weight, 0.0, 0.3)
    model.peft_config["default"].base_model_name_or_path = f"models/{base}"
    model.save_pretrained(FOLDER / name, save_embedding_layers=False, safe_serialization=name != "fused")
    (FOLDER / name / "README.md").unlink()
    saved = peft.PeftModel.from_pretrained(load_base(), FOLDER / name).eval()
    return {"name": name, "logits": [r["logits"] for r in record.classifications(source, saved)]}


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    write_lines(FOLDER / "adapters.jsonl", [with_adapter(name, *how) for name, how in ADAPTERS.items()])
    with_adapter("one-output", "roberta-mlm", 1, {"target_modules": ["value"]})
    write_lines(FOLDER / "settings.jsonl", [with_settings(name) for name in SETTINGS])


if __name__ == "__main__":
    main()
