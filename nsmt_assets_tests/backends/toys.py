"""A toy language whose verb tells its subject, and a T5 that is small enough to learn it."""

from itertools import product

import numpy as np
import polars as pl
import pytest
import torch

from nsmt_assets.backends.trainable import Training, TrainingText
from nsmt_assets.corpus import clean

_VERBS = {"vedo": "I see", "vediamo": "we see", "compro": "I buy", "compriamo": "we buy"}
_NOUNS = {"mele": "apples", "case": "houses", "rose": "roses", "sedie": "chairs", "Roma": "Rome"}
_TIMES = {"oggi": "today", "ora": "now", "spesso": "often", "qui": "here", "ancora": "again"}
PAIRS = [
    tuple(f"{words[0][0].upper()}{' '.join(words)[1:]}." for words in zip(*parts, strict=True))
    for parts in product(_VERBS.items(), _NOUNS.items(), _TIMES.items())
]
HELD_OUT, VALID = PAIRS[::11], PAIRS[5::11]
TRAIN = [pair for pair in PAIRS if pair not in HELD_OUT + VALID]


def toy_text(segmentation=None, before_each_source="", train=TRAIN, valid=VALID):
    train, valid = (
        clean.with_tokens(pl.DataFrame(pairs, ["foreign", "english"], orient="row"), "it")
        for pairs in (train, valid)
    )
    streams = {
        split: {
            "source": before_each_source + pairs["foreign_tokens"],
            "target": pairs["english_tokens"],
        }
        for split, pairs in (("train", train), ("valid", valid))
    }
    cased = dict.fromkeys(clean.SIDES, False)
    return TrainingText(train, valid, streams, cased, np.zeros(1, dtype=int), segmentation)


def prepared(backend, folder, text=None):
    """A training of a backend that segments its own text."""
    training = Training(folder / "data", folder / "scratch", folder / "output")
    training.scratch.mkdir(parents=True)
    training.output.mkdir()
    backend.prepare(text or toy_text(), training.data)
    return training


def save_small_t5(folder):
    transformers = pytest.importorskip("transformers", reason="the huggingface extra is absent")
    words = {word for pair in PAIRS for text in pair for word in text[:-1].split()}
    words |= {"translate", "Italian", "to", "English:", "English", "Italian:"}
    pieces = ["<pad>", "</s>", "<unk>", "▁", ".", *(f"▁{word}" for word in sorted(words))]
    tokenizer = transformers.T5Tokenizer([(piece, -1.0) for piece in pieces], extra_ids=0)
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 4}
    config = transformers.T5Config(
        vocab_size=len(pieces), dropout_rate=0.05, decoder_start_token_id=0, **sizes
    )
    torch.manual_seed(0)
    transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
