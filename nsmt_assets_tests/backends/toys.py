"""A toy language whose verb tells its subject, and a T5 that is small enough to learn it."""

from itertools import product

import pytest
import torch

_VERBS = {"vedo": "I see", "vediamo": "we see", "compro": "I buy", "compriamo": "we buy"}
_NOUNS = {"mele": "apples", "case": "houses", "rose": "roses", "sedie": "chairs", "Roma": "Rome"}
_TIMES = {"oggi": "today", "ora": "now", "spesso": "often", "qui": "here", "ancora": "again"}
PAIRS = [
    tuple(f"{words[0][0].upper()}{' '.join(words)[1:]}." for words in zip(*parts, strict=True))
    for parts in product(_VERBS.items(), _NOUNS.items(), _TIMES.items())
]


def save_small_t5(folder):
    transformers = pytest.importorskip("transformers", reason="the huggingface extra is absent")
    words = {word for pair in PAIRS for text in pair for word in text[:-1].split()}
    words |= {"translate", "Italian", "to", "English:"}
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
