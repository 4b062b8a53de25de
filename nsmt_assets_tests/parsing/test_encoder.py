import subprocess
import sys

import numpy as np
import pytest

from nsmt_assets.errors import NsmtError
from nsmt_assets.hardware import Limits, limited_to
from nsmt_assets.parsing import engines
from nsmt_assets.parsing.encoder import ENCODER, FILES, UPPER_LAYERS
from nsmt_assets.subjects.judge.scene import PERSONS
from nsmt_assets.subjects.languages.registry import rules_for

TEXTS = ["Non so dove abita.", "昨日映画を見ました。", "I do not know where she lives.", ""]


@pytest.fixture
def as_if_on_a_gpu(monkeypatch):
    monkeypatch.setattr(engines, "_has_gpu", lambda: True)
    monkeypatch.setattr(engines, "_GPU", "cpu")


def test_the_states_are_those_of_the_transformers_library(as_if_on_a_gpu):
    transformers = pytest.importorskip("transformers")
    import torch

    config = transformers.XLMRobertaConfig(
        vocab_size=250002, max_position_embeddings=514, type_vocab_size=1, layer_norm_eps=1e-5
    )
    theirs = transformers.XLMRobertaModel.from_pretrained(ENCODER.fetch(), config=config)
    floats = ENCODER.read(TEXTS)
    with limited_to(Limits(may_use_gpu=False)):
        integers = ENCODER.read(TEXTS)
    for text, exact, rough in zip(TEXTS, floats, integers, strict=True):
        ids = torch.tensor([[0, *ENCODER.tokeniser().cut(text).ids, 2]])
        states = theirs(ids, output_hidden_states=True).hidden_states
        expected = states[UPPER_LAYERS.stop][0, 1:-1].detach()
        np.testing.assert_allclose(exact.states, expected, atol=1e-3)
        # In integers, a word's state is some eight degrees off, and at worst thirteen.
        cosines = torch.cosine_similarity(torch.tensor(rough.states), expected, -1)
        assert ((cosines > 0.97) & (cosines < 0.9999)).all()


def test_a_gap_is_filled_as_the_transformers_library_fills_it(as_if_on_a_gpu):
    transformers = pytest.importorskip("transformers")
    import torch

    config = transformers.XLMRobertaConfig(
        vocab_size=250002, max_position_embeddings=514, type_vocab_size=1, layer_norm_eps=1e-5
    )
    theirs = transformers.XLMRobertaForMaskedLM.from_pretrained(ENCODER.fetch(), config=config)
    tokeniser, words = ENCODER.tokeniser(), ["lui", "lei"]
    before, after = "Maria è qui, e", " ha fame."
    ids = [0, *tokeniser.cut(before).ids, tokeniser.mask, *tokeniser.cut(after).ids, 2]
    logits = theirs(torch.tensor([ids])).logits[0, ids.index(tokeniser.mask)].detach()
    expected = [logits.log_softmax(0)[tokeniser.numbers_of(word)].logsumexp(0) for word in words]
    (found,) = ENCODER.fill([(before, after)], [[word] for word in words])
    np.testing.assert_allclose(found, expected, atol=1e-2)
    assert expected[1] > expected[0]


@pytest.mark.parametrize("language", ["it", "es", "el", "zh"])
def test_each_pronoun_that_fills_a_gap_is_one_subword(language):
    pronouns = rules_for(language).masked_pronouns
    assert tuple(pronouns) == PERSONS
    assert all(ENCODER.tokeniser().numbers_of(word) for own in pronouns.values() for word in own)


def test_neither_the_batch_nor_the_threads_change_a_bit():
    texts = [f"{name} ha {count} anni." for name in ("Maria", "Carlo") for count in range(2, 30)]
    with limited_to(Limits(threads=2)):
        together = ENCODER.read(texts)
    for text, own in list(zip(texts, together, strict=True))[::9]:
        np.testing.assert_array_equal(ENCODER.read([text])[0].states, own.states)


def test_a_text_that_the_detector_has_begun_gets_the_same_states():
    text, tokeniser = "Nessuno ha ancora letto questa frase.", ENCODER.tokeniser()
    (fresh,) = ENCODER.read([text])
    ENCODER.lower_states([(tokeniser.opening, *tokeniser.cut(text).ids, tokeniser.closing)])
    np.testing.assert_array_equal(ENCODER.read([text])[0].states, fresh.states)


def test_a_long_text_is_read_whole_in_windows():
    text = "vado e mangio " * 200
    (read,) = ENCODER.read([text])
    covered = {at for start, end in read.offsets for at in range(start, end)}
    assert covered >= {at for at, letter in enumerate(text) if letter != " "}
    assert len(read.states) == len(read.offsets)
    assert (np.linalg.norm(read.states, axis=-1) > 1).all()


def test_with_no_network_the_error_says_how_to_get_the_encoder(tmp_path, monkeypatch):
    monkeypatch.delenv("NSMT_ENCODER", raising=False)
    monkeypatch.setenv("NSMT_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    with pytest.raises(NsmtError, match=r"nsmt fetch.*NSMT_ENCODER"):
        ENCODER.fetch()
    assert not any((tmp_path / "encoders" / ENCODER.identity / name).exists() for name in FILES)


def test_a_named_folder_must_hold_sound_files(tmp_path, monkeypatch):
    monkeypatch.setenv("NSMT_ENCODER", str(tmp_path))
    with pytest.raises(NsmtError, match=r"lacks sentencepiece\.bpe\.model"):
        ENCODER.fetch()
    for name in FILES:
        (tmp_path / name).write_text("cut short")
    for load in (ENCODER.tokeniser, ENCODER.pretrained):
        with pytest.raises(NsmtError, match="does not load"):
            load()


def test_a_score_on_a_cpu_needs_no_torch(tmp_path):
    (tmp_path / "it").write_text("Abbiamo firmato.\n")
    (tmp_path / "en").write_text("They signed.\n")
    script = (
        "import sys; from nsmt_assets.cli.main import main;"
        "from nsmt_assets.parsing import engines; engines._has_gpu = lambda: False;"
        "main('score --lang it --src it en --no-cache'.split(), standalone_mode=False);"
        "sys.exit('torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.returncode, b"wrong 100.0%" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    "text",
    ["Abbiamo  perso… l'ultimo", "我们，好𠮷𠮷了 ｶ㍿ x", "a b\u200b c\u00a0d ½ 😀🫠🫠 🫠", ""],
)
def test_subwords_and_offsets_are_those_of_the_tokenizers_library(text):
    tokenizers = pytest.importorskip("tokenizers")
    from huggingface_hub import hf_hub_download

    file = hf_hub_download(ENCODER.name, "tokenizer.json", revision=ENCODER.revision)
    theirs = tokenizers.Tokenizer.from_file(file).encode(text, add_special_tokens=False)
    assert ENCODER.tokeniser().cut(text) == (theirs.ids, theirs.offsets)


def test_the_name_of_a_special_symbol_is_read_as_text():
    tokeniser = ENCODER.tokeniser()
    assert not {tokeniser.opening, tokeniser.closing} & set(tokeniser.cut("a <s>b</s> c").ids)
