import pytest
import torch

from nsmt_assets.backends import registry
from nsmt_assets.backends.backend import Search, Source, Turn
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.replies import without_run_on
from nsmt_assets.errors import NsmtError
from nsmt_assets_tests.backends.families import save_model
from nsmt_assets_tests.pipeline.building import Bench

transformers = pytest.importorskip("transformers", reason="the huggingface extra is not installed")
CPU = Device("cpu", 1)


def translator(folder, language="it", device=CPU, **keys):
    backend = registry.outside(language, folder, **{"huggingface": "model", **keys})
    return backend.translator(None, device, lambda message: None)


def recording(own, most=99):
    """Each batch that the model is given, and what it writes. A larger one finds no memory."""
    calls, generate = [], own.model.generate

    def record(**arguments):
        if len(arguments["input_ids"]) > most:
            raise torch.OutOfMemoryError
        calls.append((arguments["input_ids"], generate(**arguments)))
        return calls[-1][1]

    own.model.generate = record
    return calls


@pytest.mark.parametrize(
    ("family", "language", "read", "written"),
    [
        ("Nllb", "el", "ell_Grek", ["</s>", "eng_Latn"]),
        ("Nllb", "zh", "zho_Hans", ["</s>", "eng_Latn"]),
        ("M2M100", "fi", "__fi__", ["</s>", "__en__"]),
        ("MBart50", "ja", "ja_XX", ["</s>", "en_XX"]),
        ("MBart", "it", "it_IT", ["en_XX"]),
    ],
)
def test_a_multilingual_model_is_told_both_languages(tmp_path, family, language, read, written):
    save_model(tmp_path / "model", family)
    own = translator(tmp_path, language)
    calls = recording(own)
    (output,) = own.translate([Source("ciao")], Search())
    given, made = (own.tokenizer.convert_ids_to_tokens(ids[0].tolist()) for ids in calls[0])
    assert read in given
    assert made[: len(written)] == written
    assert not output.startswith(written[-1])


def test_marian_is_found_by_language_and_told_which_to_write(tmp_path):
    save_model(tmp_path / "opus-mt-fi-en", "Marian")
    own = translator(tmp_path, "fi", huggingface="opus-mt-{language}-en")
    calls = recording(own)
    own.translate([Source("ciao")], Search())
    assert own.tokenizer.convert_ids_to_tokens(calls[0][0][0].tolist())[0] == ">>eng<<"


def test_a_line_longer_than_the_model_can_read_is_translated_in_parts(tmp_path):
    save_model(tmp_path / "model", "Marian", max_position_embeddings=24)
    own = translator(tmp_path)
    calls = recording(own)
    assert len(own.translate([Source("ciao " * 8), Source("tu")], Search())) == 2
    read = [own.tokenizer.decode(ids[0], skip_special_tokens=True) for ids, _ in calls]
    assert [text.count("ciao") for text in read] == [0, 4, 4]
    with pytest.raises(NsmtError, match="prompt leaves no room"):
        translator(tmp_path, prompt="ciao " * 8).translate([Source("tu")], Search())


def test_earlier_lines_that_do_not_fit_are_left_out_before_the_line_is_cut(tmp_path):
    save_model(tmp_path / "model", "Marian", max_position_embeddings=24)
    own = translator(tmp_path, prompt="{context} {speaker} {source}", context=2)
    calls = recording(own)
    own.translate([Source("ciao", speaker="tu", before=[Turn("tu " * 30), Turn("ciao")])], Search())
    read = [own.tokenizer.decode(ids[0], skip_special_tokens=True) for ids, _ in calls]
    assert [text.split() for text in read] == [[">>eng<<", "ciao", "tu", "ciao"]]


def test_a_language_that_the_model_lacks_is_refused(tmp_path):
    save_model(tmp_path / "model", "MBart50")
    with pytest.raises(NsmtError, match="does not know the language 'el'"):
        translator(tmp_path, "el")


def test_a_batch_that_finds_no_memory_is_halved_and_mixed_precision_halves_the_weights(tmp_path):
    save_model(tmp_path / "model", "M2M100")
    own, sources = translator(tmp_path), [Source(text) for text in ("cia", "tut", "oca", "aia")]
    whole, calls = own.translate(sources, Search()), recording(own, most=1)
    assert (own.translate(sources, Search()), len(calls)) == (whole, 4)
    mixed = translator(tmp_path, device=Device("cpu", 1, mixed_precision=True))
    assert mixed.model.dtype == torch.bfloat16


@pytest.mark.parametrize(
    "continuation",
    [
        " I am tired.\nItalian: Ho fame.\nEnglish: I am hungry.",
        " I am tired. Italian: Ho fame. English: I am hungry.",
        "\n\nI am tired.\n\nNote that the speaker is a woman.",
        "Here is the translation:\n\nI am tired.",
        "English: I am tired.",
    ],
)
def test_what_follows_a_translation_is_cut(continuation):
    template = "Italian: {source}\nEnglish:"
    assert without_run_on(continuation, "Sono stanca.", template) == "I am tired."


def test_a_decoder_only_model_s_output_ends_with_its_line(tmp_path):
    """Its weights make it write "a", a new line, "b", and so on for ever."""
    tokenizer = transformers.GPT2Tokenizer({"<|endoftext|>": 0, "a": 1, "Ċ": 2, "b": 3}, [])
    sizes = {"n_embd": 4, "n_layer": 0, "n_head": 1, "bos_token_id": 0, "eos_token_id": 0}
    model = transformers.GPT2LMHeadModel(
        transformers.GPT2Config(vocab_size=4, tie_word_embeddings=False, use_cache=False, **sizes)
    )
    model.transformer.wte.weight.data = 9 * torch.eye(4)
    model.lm_head.weight.data = torch.eye(4)[[0, 3, 1, 2]]
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path / "model")
    own = translator(tmp_path)
    calls = recording(own)
    assert own.translate([Source("b")], Search()) == ["a"]
    assert own.tokenizer.decode(calls[0][1][0]).startswith("ba\nba\n")


def test_new_weights_in_a_folder_make_the_translations_stale(tmp_path, monkeypatch):
    bench = Bench(tmp_path, monkeypatch)
    save_model(tmp_path / "model", "Nllb")
    bench.study(test_sets={"t": {"it": {"starter": 2}}}, systems={"hf": {"huggingface": "model"}})
    bench.build("translations")
    assert bench.state("hf/translations", "it") == "fresh"
    save_model(tmp_path / "model", "Nllb", seed=1)
    assert bench.state("hf/translations", "it") == "stale"


def test_a_new_revision_makes_the_translations_stale_unless_one_is_pinned(tmp_path, monkeypatch):
    """In a cache laid out as the Hub's client lays it out, with the network off."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    bench, old, new = Bench(tmp_path, monkeypatch), "a" * 40, "b" * 40
    for seed, commit in enumerate((old, new)):
        save_model(tmp_path / "models--us--mt" / "snapshots" / commit, "Nllb", seed)
    (main := tmp_path / "models--us--mt" / "refs" / "main").parent.mkdir()
    main.write_text(old)
    systems = {"hf": {"huggingface": "us/mt"}, "pinned": {"huggingface": "us/mt", "revision": old}}
    bench.study(test_sets={"t": {"it": {"starter": 2}}}, systems=systems)
    bench.build("translations")
    main.unlink()
    assert bench.state("hf/translations", "it") == "fresh"
    main.write_text(new)
    assert bench.build("translations") == {"hf/translations"}
    assert bench.built("hf/translations", "it").manifest.facts["revision"] == new


def test_a_real_model_translates_in_order(tmp_path):
    prompt = "translate English to German: {source}"
    own = translator(tmp_path, huggingface="google-t5/t5-small", prompt=prompt)
    outputs = own.translate([Source("The house is small."), Source("Thank you.")], Search())
    assert "Haus" in outputs[0]
    assert "dank" in outputs[1].lower()
