"""Marian, M2M100, NLLB and mBART as small random models, made by their real classes."""

import io
import json

import pytest
import torch

transformers = pytest.importorskip("transformers", reason="the huggingface extra is not installed")


def _by_sentencepiece(folder, family, tags):
    import sentencepiece

    model, spm, numbers = io.BytesIO(), folder / "spm", folder / "pieces"
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["ciao a tutti"]), model_writer=model, model_type="char"
    )
    spm.write_bytes(model.getvalue())
    tags = [f">>{tag}<<" for tag in tags] * (family == "Marian")
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *"▁ciaotu", *tags]
    numbers.write_text(json.dumps({piece: n for n, piece in enumerate(pieces)}))
    if family == "Marian":
        return transformers.MarianTokenizer(str(spm), str(spm), str(numbers))
    return transformers.M2M100Tokenizer(str(numbers), str(spm))


def save_model(folder, family, seed=0, tags=("eng", "ita"), **settings):
    folder.mkdir(exist_ok=True, parents=True)
    tokenizer = (
        _by_sentencepiece(folder, family, tags)
        if family in ("M2M100", "Marian")
        else getattr(transformers, f"{family}Tokenizer")()
    )
    kind = {"Nllb": "M2M100", "MBart50": "MBart"}.get(family, family)
    sizes = {"layers": 1, "attention_heads": 1, "ffn_dim": 8}
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=len(tokenizer) + 110 * (family == "M2M100"),
        d_model=8,
        pad_token_id=1,
        eos_token_id=2,
        forced_eos_token_id=None,
        decoder_start_token_id=2,
        **{f"{side}_{key}": n for side in ("encoder", "decoder") for key, n in sizes.items()},
        **settings,
    )
    torch.manual_seed(seed)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
