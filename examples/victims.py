"""Makes the paper's three victims that drivel's own engine does not run, as ONNX.

    python victims.py SST2_FOLDER OUT cnn lstm xlnet
    drivel-onnx rubbish SST2_FOLDER/dev.tsv --model OUT/cnn/model.onnx --output out/cnn

SST2_FOLDER has GLUE's train.tsv and dev.tsv. The CNN and the LSTM are trained here, from random embeddings.
So is a small XLNet, unless --xlnet names a fine-tuned one to export.
"""

import argparse
import csv
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers as hf
from torch import nn

LABELS = {0: "negative", 1: "positive"}
WIDTH = 96
Examples = list[tuple[list[int], int]]


class CNN(nn.Module):
    """Kim's: filters over 3, 4 and 5 words, and the maximum of each."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words, WIDTH)
        self.filters = nn.ModuleList(nn.Conv1d(WIDTH, 64, size, padding=size - 1) for size in (3, 4, 5))
        self.head = nn.Sequential(nn.Dropout(0.5), nn.Linear(3 * 64, len(LABELS)))
        nn.init.normal_(self.words.weight, std=0.05)

    def forward(self, input_ids: torch.Tensor) -> tuple[torch.Tensor]:
        x = self.words(input_ids).transpose(1, 2)
        return (self.head(torch.cat([f(x).relu().amax(2) for f in self.filters], 1)),)


class LSTM(nn.Module):
    """One layer in both directions, and the maximum over the words."""

    def __init__(self, words: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words, WIDTH)
        self.reader = nn.LSTM(WIDTH, 64, batch_first=True, bidirectional=True)
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(2 * 64, len(LABELS)))
        nn.init.normal_(self.words.weight, std=0.05)

    def forward(self, input_ids: torch.Tensor) -> tuple[torch.Tensor]:
        return (self.head(self.reader(self.words(input_ids))[0].amax(1)),)


def read(path: Path) -> list[tuple[str, int]]:
    with path.open(newline="") as f:
        return [
            (row["sentence"], int(row["label"])) for row in csv.DictReader(f, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]


def word_tokenizer(texts: list[str], for_xlnet: bool) -> Any:
    core = tokenizers.Tokenizer(tokenizers.models.WordLevel(unk_token="<unk>"))
    core.normalizer, core.pre_tokenizer = tokenizers.normalizers.Lowercase(), tokenizers.pre_tokenizers.Whitespace()
    core.train_from_iterator(texts, tokenizers.trainers.WordLevelTrainer(special_tokens=["<unk>", "<cls>"]))
    if for_xlnet:  # it classifies from the last token
        core.post_processor = tokenizers.processors.TemplateProcessing("$A <cls>", "$A $B <cls>", [("<cls>", 1)])
    return hf.PreTrainedTokenizerFast(tokenizer_object=core, model_max_length=512, model_input_names=["input_ids"])


def batches(examples: Examples) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Each has texts of one length, as drivel's batches do, so nothing is padded."""
    by_length = defaultdict(list)
    for example in random.sample(examples, len(examples)):
        by_length[len(example[0])].append(example)
    parts = [same[i : i + 64] for same in by_length.values() for i in range(0, len(same), 64)]
    for part in random.sample(parts, len(parts)):
        yield torch.tensor([ids for ids, _ in part]), torch.tensor([label for _, label in part])


def train(model: nn.Module, examples: Examples, epochs: int) -> None:
    optimiser = torch.optim.Adam(model.parameters(), 1e-3, fused=True)
    for _ in range(epochs):
        for ids, labels in batches(examples):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(ids)[0], labels).backward()
            optimiser.step()


def export(model: nn.Module, tokenizer: Any, folder: Path) -> None:
    """Writes the graph beside its tokenizer and its labels, which is all that drivel needs."""
    tokenizer.save_pretrained(folder)
    config = model.config.to_dict() if isinstance(model, hf.PreTrainedModel) else {"id2label": LABELS}
    (folder / "config.json").write_text(json.dumps(config))
    example = dict(tokenizer(["a rather good film"], return_tensors="pt"))
    # The graph's inputs come in the order of the arguments of forward.
    names = [name for name in ("input_ids", "attention_mask", "token_type_ids") if name in example]
    torch.onnx.export(
        model,
        (example,),
        folder / "model.onnx",
        input_names=names,
        output_names=["logits"],
        dynamic_axes={name: {0: "batch", 1: "length"} for name in names},
        opset_version=17,
        dynamo=False,
    )


def small_xlnet(words: int) -> Any:
    sizes = {"d_model": 64, "d_inner": 128, "n_layer": 1, "n_head": 2}
    return hf.XLNetForSequenceClassification(hf.XLNetConfig(words, id2label=LABELS, use_mems_eval=False, **sizes))


def main() -> None:
    builders = {"cnn": CNN, "lstm": LSTM, "xlnet": small_xlnet}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sst2", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("victims", nargs="+", choices=builders)
    parser.add_argument("--xlnet", help="a Hub name or folder")
    parser.add_argument("--epochs", type=int, default=1)
    args = parser.parse_args()
    rows, dev = read(args.sst2 / "train.tsv"), read(args.sst2 / "dev.tsv")
    for name in args.victims:
        random.seed(0)
        torch.manual_seed(0)
        if name == "xlnet" and args.xlnet:
            tokenizer = hf.AutoTokenizer.from_pretrained(args.xlnet, model_max_length=512)
            model = hf.AutoModelForSequenceClassification.from_pretrained(args.xlnet, use_mems_eval=False)
        else:
            tokenizer = word_tokenizer([text for text, _ in rows], name == "xlnet")
            model = builders[name](len(tokenizer))
            ids = tokenizer([text for text, _ in rows]).input_ids
            train(model, [(row, label) for row, (_, label) in zip(ids, rows, strict=True)], args.epochs)
        with torch.no_grad():
            model.eval()
            right = sum(int(model(**tokenizer(text, return_tensors="pt"))[0].argmax()) == label for text, label in dev)
            export(model, tokenizer, args.out / name)
        print(f"{args.out / name / 'model.onnx'}: {right} of {len(dev)} right on dev ({right / len(dev):.1%})")


if __name__ == "__main__":
    main()
