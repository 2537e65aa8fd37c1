"""Writes testdata/models: tiny random checkpoints, and what transformers makes of them.

Between them they have every family, tokenizer and layout on disk. Arguments name those to rewrite; the default is all.
"""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import record
import torch
import transformers as hf
from texts import TESTDATA, write_lines
from tiny_tokenizers import LIMIT, byte_bpe, unigram, word_level, wordpiece

SENTIMENT = {0: "NEGATIVE", 1: "POSITIVE"}
INFERENCE = {0: "contradiction", 1: "entailment", 2: "neutral"}
# Sizes that are no multiple of a vector, so that every tail is used.
SIZES = {"hidden_size": 24, "intermediate_size": 40, "num_hidden_layers": 2, "num_attention_heads": 2}
BERT = {**SIZES, "max_position_embeddings": LIMIT}
DISTIL = {"dim": 32, "hidden_dim": 48, "n_layers": 2, "n_heads": 2, "max_position_embeddings": LIMIT}
ROBERTA = {**SIZES, "max_position_embeddings": LIMIT + 2, "type_vocab_size": 1, "layer_norm_eps": 1e-5}
ALBERT = {**BERT, "embedding_size": 12, "num_hidden_layers": 4, "num_hidden_groups": 2}
MODERN = {**BERT, "num_hidden_layers": 3, "global_attn_every_n_layers": 2, "local_attention": 8, "pad_token_id": 1}
DEBERTA = {
    **BERT,
    "relative_attention": True,
    "position_buckets": 16,
    "norm_rel_ebd": "layer_norm",
    "share_att_key": True,
    "pos_att_type": "p2c|c2p",
    "position_biased_input": False,
    "pooler_hidden_size": 24,
}
BERT_TOKENS = ("[CLS]", "[SEP]", "[MASK]")
NEW = ("vocab.txt", "vocab.json", "merges.txt", "sentencepiece.bpe.model")
OLD = ("tokenizer.json",)


def randomise(model: Any) -> Any:
    """Makes every weight matter: the default biases are 0 and gains 1."""
    torch.manual_seed(0)
    for name, weight in model.named_parameters():
        is_gain = "norm" in name.lower() and name.endswith("weight")
        torch.nn.init.normal_(weight, 1.0 if is_gain else 0.0, 0.3)
    return model.eval()


def save_tokenizer(folder: Path, tokenizer: Any, without: tuple[str, ...]) -> None:
    tokenizer.save_pretrained(folder)
    for file in without:
        (folder / file).unlink(missing_ok=True)


def make(
    folder: Path, kind: Any, tokenizer: Any, without: tuple[str, ...], settings: dict[str, Any], **saving: Any
) -> None:
    model = randomise(kind(kind.config_class(vocab_size=len(tokenizer), **settings)))
    model.to(saving.pop("dtype", torch.float32)).save_pretrained(folder, **saving)
    save_tokenizer(folder, tokenizer, without)


def age(folder: Path) -> None:
    """Rewrites a folder as it was in 2020: no zip, TensorFlow's names and transposes, and no tokenizer settings."""
    state = hf.modeling_utils.load_state_dict(str(folder / "model.safetensors"))
    old = {
        name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta"): (
            torch.nn.Parameter(value.t().contiguous().t()) if value.dim() == 2 else value
        )
        for name, value in state.items()
    }
    old["position_ids"] = torch.arange(LIMIT).expand(1, -1)
    torch.save(old, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    (folder / "model.safetensors").unlink()
    (folder / "special_tokens_map.json").unlink()
    (folder / "tokenizer_config.json").write_text(json.dumps({"model_max_length": LIMIT}))


class Convolution(torch.nn.Module):
    """Has no mask, so padding would change its answers."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.words, self.scan = torch.nn.Embedding(words, 8), torch.nn.Conv1d(8, 2, 3, padding=1)

    def forward(self, input_ids: torch.Tensor) -> tuple[torch.Tensor]:
        return (self.scan(self.words(input_ids).transpose(1, 2)).mean(2),)


def export(folder: Path, model: Any, tokenizer: Any, without: tuple[str, ...]) -> None:
    save_tokenizer(folder, tokenizer, without)
    example = dict(tokenizer(["a good film"] * 2, return_tensors="pt"))
    names = [name for name in ("input_ids", "attention_mask", "token_type_ids") if name in example]
    axes = {name: {0: "batch", 1: "length"} for name in names}
    torch.onnx.export(
        model, (example,), folder / "model.onnx", input_names=names, dynamic_axes=axes, opset_version=17, dynamo=False
    )
    write_lines(folder / "expected.jsonl", record.classifications(folder, model))


def onnx_words(folder: Path) -> None:
    tokenizer = word_level()
    export(folder, randomise(Convolution(len(tokenizer))), tokenizer, ())


def onnx_xlnet(folder: Path) -> None:
    tokenizer = unigram(hf.XLNetTokenizerFast, ("<cls>", "<sep>", "<pad>", "<mask>", "<eop>", "<eod>"))
    sizes = {"d_model": 16, "d_inner": 24, "n_layer": 1, "n_head": 2, "use_mems_eval": False}
    config = hf.XLNetConfig(vocab_size=len(tokenizer), id2label=SENTIMENT, **sizes)
    config.save_pretrained(folder)
    export(folder, randomise(hf.XLNetForSequenceClassification(config)), tokenizer, OLD)


def onnx_bert(folder: Path) -> None:
    tokenizer = word_level()
    sizes = {"hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = hf.BertConfig(vocab_size=len(tokenizer), id2label=SENTIMENT, attn_implementation="eager", **sizes)
    config.save_pretrained(folder)
    tokenizer.model_input_names = ["input_ids", "attention_mask"]
    export(folder, randomise(hf.BertForSequenceClassification(config)), tokenizer, ())


def roberta(folder: Path) -> None:
    make(folder, hf.RobertaForSequenceClassification, byte_bpe(), OLD, ROBERTA)
    age(folder)


def bert_mlm(folder: Path) -> None:
    make(folder, hf.BertForMaskedLM, wordpiece(hf.BertTokenizerFast, True), OLD, BERT)
    age(folder)


def modern(folder: Path, kind: Any, **settings: Any) -> None:
    tokenizer = byte_bpe(add_prefix_space="classifier_bias" in settings)
    make(folder, kind, tokenizer, NEW, {**MODERN, **settings})


MODELS: dict[str, Callable[[Path], None]] = {
    "bert": lambda f: make(
        f,
        hf.BertForSequenceClassification,
        wordpiece(hf.BertTokenizerFast, False),
        NEW,
        {**BERT, "id2label": INFERENCE},
    ),
    "distilbert": lambda f: make(
        f,
        hf.DistilBertForSequenceClassification,
        wordpiece(hf.DistilBertTokenizerFast, True),
        OLD,
        {**DISTIL, "id2label": SENTIMENT},
    ),
    "roberta": roberta,
    "xlm-roberta": lambda f: make(
        f,
        hf.XLMRobertaForSequenceClassification,
        unigram(hf.XLMRobertaTokenizerFast),
        NEW,
        ROBERTA,
        dtype=torch.float16,
        max_shard_size="20KB",
    ),
    "albert": lambda f: make(
        f,
        hf.AlbertForSequenceClassification,
        unigram(hf.AlbertTokenizerFast, (*BERT_TOKENS, "<pad>")),
        OLD,
        ALBERT,
        safe_serialization=False,
    ),
    "electra": lambda f: make(
        f,
        hf.ElectraForSequenceClassification,
        wordpiece(hf.ElectraTokenizerFast, True),
        NEW,
        {
            **BERT,
            "embedding_size": 12,
            "id2label": {0: "spam", 1: "toxic"},
            "problem_type": "multi_label_classification",
        },
        dtype=torch.bfloat16,
    ),
    "deberta": lambda f: make(
        f,
        hf.DebertaV2ForSequenceClassification,
        unigram(hf.DebertaV2TokenizerFast, ("[CLS]", "[SEP]", "[PAD]", "[UNK]")),
        OLD,
        {**DEBERTA, "id2label": INFERENCE},
        safe_serialization=False,
        max_shard_size="40KB",
    ),
    "modernbert": lambda f: modern(f, hf.ModernBertForSequenceClassification, classifier_pooling="mean"),
    "modernbert-logit": lambda f: modern(
        f, hf.ModernBertForSequenceClassification, num_labels=1, classifier_bias=True, attention_bias=True
    ),
    "bert-mlm": bert_mlm,
    "distilbert-mlm": lambda f: make(
        f, hf.DistilBertForMaskedLM, wordpiece(hf.DistilBertTokenizerFast, False), OLD, DISTIL
    ),
    "roberta-mlm": lambda f: make(f, hf.RobertaForMaskedLM, byte_bpe(), NEW, ROBERTA),
    "xlm-roberta-mlm": lambda f: make(f, hf.XLMRobertaForMaskedLM, unigram(hf.XLMRobertaTokenizerFast), OLD, ROBERTA),
    "modernbert-mlm": lambda f: modern(f, hf.ModernBertForMaskedLM, num_hidden_layers=2),
    "onnx-words": onnx_words,
    "onnx-xlnet": onnx_xlnet,
    "onnx-bert": onnx_bert,
}


def main(names: list[str]) -> None:
    torch.set_grad_enabled(False)
    for name in names or MODELS:
        folder = TESTDATA / "models" / name
        shutil.rmtree(folder, ignore_errors=True)
        MODELS[name](folder)
        if name.endswith("-mlm"):
            write_lines(folder / "fills.jsonl", record.fills(folder))
        elif not name.startswith("onnx"):
            write_lines(folder / "expected.jsonl", record.classifications(folder))
            write_lines(folder / "means.jsonl", record.embeddings(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
