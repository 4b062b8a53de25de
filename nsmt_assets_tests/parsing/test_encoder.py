import subprocess
import sys

import numpy as np
import pytest

from nsmt_assets.errors import NsmtError
from nsmt_assets.parsing.encoder import ENCODER, FILES

TEXTS = ["Non so dove abita.", "昨日映画を見ました。", "I do not know where she lives.", ""]


def test_the_states_are_those_of_the_transformers_library():
    transformers = pytest.importorskip("transformers")
    import torch

    theirs = transformers.AutoModel.from_pretrained(ENCODER.fetch())
    floats = ENCODER.load()
    for text, ours in zip(TEXTS, ENCODER.read(TEXTS), strict=True):
        ids = torch.tensor([[0, *ENCODER.tokeniser().cut(text).ids, 2]])
        states = theirs(ids, output_hidden_states=True).hidden_states
        expected = states[ENCODER.depth][0, 1:-1].detach()
        exact = floats(floats.embedded(ids), range(ENCODER.depth))[0, 1:-1]
        np.testing.assert_allclose(exact, expected, atol=1e-3)
        # In integers, a word's state is some eight degrees off, and at worst thirteen.
        assert (torch.cosine_similarity(torch.tensor(ours.states), expected, -1) > 0.97).all()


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
    assert not (tmp_path / "encoders" / ENCODER.identity).exists()


def test_a_named_folder_must_hold_sound_files(tmp_path, monkeypatch):
    monkeypatch.setenv("NSMT_ENCODER", str(tmp_path))
    with pytest.raises(NsmtError, match=r"lacks config\.json"):
        ENCODER.fetch()
    for name in FILES:
        (tmp_path / name).write_text("cut short")
    for load in (ENCODER.tokeniser, ENCODER.load):
        with pytest.raises(NsmtError, match="does not load"):
            load()


def test_an_identity_needs_no_torch():
    script = (
        "import sys; from nsmt_assets.subjects.detection.detector import detector_for;"
        "from nsmt_assets.parsing.encoder import ENCODER;"
        "detector_for('it').identity, ENCODER.identity; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    "text",
    ["Abbiamo  perso… l'ultimo", "我们，好𠮷𠮷了 ｶ㍿ x", "a <s> b\u200b c\u00a0d ½ 😀🫠🫠 🫠", ""],
)
def test_the_offsets_are_those_that_tokenizers_0_gives(text):
    from tokenizers import Tokenizer

    library = Tokenizer.from_file(str(ENCODER.fetch() / "tokenizer.json"))
    if not hasattr(library, "encode"):
        pytest.skip("tokenizers 1 gives no offsets")
    theirs = library.encode(text, add_special_tokens=False)
    assert ENCODER.tokeniser().cut(text) == (theirs.ids, theirs.offsets)
