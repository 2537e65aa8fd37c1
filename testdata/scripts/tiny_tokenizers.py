"""Trains small tokenizers of each kind."""

import tempfile
from pathlib import Path
from typing import Any

import sentencepiece
import tokenizers
import transformers as hf
from sentencepiece import sentencepiece_model_pb2
from texts import AWKWARD, REVIEWS

LIMIT = 64
CORPUS = REVIEWS + AWKWARD[:6]
# A few of NFKC's rules, as code points, since the whole map takes 240 kB.
RULES = "FB01\t66 69\nBD\t31 2044 32\nFF26\t46\n65 301\tE9\nA0\t20\n9\t20\nA\t20\nD\t20\n200B\t20\n7\t\n"
# Slow tokenizers need their files until they are saved.
SCRATCH = tempfile.TemporaryDirectory()


def scratch() -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


def wordpiece(kind: Any, lowercase: bool) -> Any:
    trainer = tokenizers.BertWordPieceTokenizer(lowercase=lowercase)
    trainer.train_from_iterator(CORPUS, vocab_size=600, min_frequency=1, limit_alphabet=90, show_progress=False)
    return kind(*trainer.save_model(str(scratch())), do_lower_case=lowercase, model_max_length=LIMIT)


def byte_bpe(**settings: Any) -> Any:
    trainer, specials = tokenizers.ByteLevelBPETokenizer(), ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    trainer.train_from_iterator(CORPUS, vocab_size=600, min_frequency=1, special_tokens=specials, show_progress=False)
    return hf.RobertaTokenizerFast(*trainer.save_model(str(scratch())), model_max_length=LIMIT, **settings)


def unigram(kind: Any, controls: tuple[str, ...] = (), **settings: Any) -> Any:
    folder = scratch()
    (folder / "rules.tsv").write_text(RULES)
    with (folder / "pieces.model").open("wb") as model:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(CORPUS + [text.lower() for text in CORPUS]),
            model_writer=model,
            vocab_size=400,
            hard_vocab_limit=False,
            character_coverage=0.99,
            control_symbols=list(controls),
            normalization_rule_tsv=str(folder / "rules.tsv"),
            minloglevel=2,
        )
    # The file records its rules' path, which says nothing about the model.
    proto = sentencepiece_model_pb2.ModelProto.FromString((folder / "pieces.model").read_bytes())
    proto.normalizer_spec.ClearField("normalization_rule_tsv")
    (folder / "pieces.model").write_bytes(proto.SerializeToString())
    return kind(str(folder / "pieces.model"), model_max_length=LIMIT, **settings)


def word_level() -> Any:
    core = tokenizers.Tokenizer(tokenizers.models.WordLevel(unk_token="<unk>"))
    core.normalizer, core.pre_tokenizer = tokenizers.normalizers.Lowercase(), tokenizers.pre_tokenizers.Whitespace()
    core.train_from_iterator(REVIEWS, tokenizers.trainers.WordLevelTrainer(special_tokens=["<unk>"]))
    return hf.PreTrainedTokenizerFast(tokenizer_object=core, model_max_length=LIMIT, model_input_names=["input_ids"])
