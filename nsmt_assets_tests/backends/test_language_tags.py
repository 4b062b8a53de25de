from types import SimpleNamespace

import pytest

from nsmt_assets.backends import registry
from nsmt_assets.backends.backend import Form, Search, Source, Variants
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.language_tags import set_direction
from nsmt_assets.backends.lines import read_lines
from nsmt_assets.backends.native.training.dataset import Pairs
from nsmt_assets.backends.pretrained.backend import PretrainedBackend
from nsmt_assets.backends.trainable import Request
from nsmt_assets.backends.variants import variant_in
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import write_json
from nsmt_assets.pipeline.assets.checkpoints import backend_of
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.load import load_study
from nsmt_assets_tests.backends.families import save_model, transformers
from nsmt_assets_tests.backends.toys import prepared
from nsmt_assets_tests.pipeline.building import Bench

CPU = Device("cpu", 1, full_precision=True)
SIMPLIFIED, TRADITIONAL, EITHER = "我们错过了火车。", "我們錯過了火車。", "你好。"
MARIAN = (
    "zho_Hans yue_Hant cmn cmn_Hant cmn_Hans jpn_Hani jpn kor_Latn kor_Hang arb pob por es_MX es"
)


@pytest.mark.parametrize(
    ("texts", "language", "found"),
    [
        ([TRADITIONAL, TRADITIONAL, SIMPLIFIED], "zh", "zh-Hant"),
        ([TRADITIONAL, SIMPLIFIED, SIMPLIFIED], "zh", "zh"),
        ([SIMPLIFIED], "zh-TW", "zh-Hans"),
        ([EITHER, "iPhone"], "zh-TW", "zh-TW"),
        (["Zakasnili smo."], "sr", "sr-Latn"),
        (["Закаснили смо."], "sr", "sr"),
        (["iPhoneです"], "ja", "ja"),
    ],
)
def test_a_text_s_script_tells_its_variant(texts, language, found):
    assert variant_in(texts, language) == found


def marian(tags, target_lang=None):
    vocabulary = {f">>{tag}<<": number for number, tag in enumerate(tags.split())}
    return SimpleNamespace(get_vocab=vocabulary.copy, name_or_path="m", target_lang=target_lang)


@pytest.mark.parametrize(
    ("language", "tag"),
    [
        *[("zh", "cmn_Hans"), ("zh-TW", "cmn_Hant"), ("zh-Hant", "cmn_Hant"), ("ja", "jpn")],
        *[("ko", "kor_Hang"), ("ar", "arb"), ("pt", "por"), ("pt-BR", "pob"), ("es", "es")],
        *[("es-MX", "es_MX"), ("es-AR", "es")],
    ],
)
def test_marian_is_told_the_nearest_of_its_tags(language, tag):
    assert set_direction(marian(MARIAN), ["en", language], None).prefix == f">>{tag}<< "


def test_marian_needs_no_tag_for_its_only_target_or_if_the_prompt_has_one():
    assert set_direction(marian(MARIAN, "eng"), ["zh", "en"], None).prefix == ""
    assert set_direction(marian("yue"), ["en", "zh"], ">>yue<< {source}").prefix == ""
    with pytest.raises(NsmtError, match="does not know the language 'zh'"):
        set_direction(marian("yue"), ["en", "zh"], None)


@pytest.fixture
def told(monkeypatch):
    """The first symbol that each batch reads, and the one that it must write, as numbers."""
    calls = []
    for kind in (transformers.M2M100ForConditionalGeneration, transformers.MarianMTModel):

        def record(model, generate=kind.generate, **arguments):
            calls.append((int(arguments["input_ids"][0, 0]), arguments.get("forced_bos_token_id")))
            return generate(model, **arguments)

        monkeypatch.setattr(kind, "generate", record)
    return calls


def test_nllb_is_told_each_test_set_s_own_script(told, tmp_path, monkeypatch):
    bench = Bench(tmp_path, monkeypatch)
    tokenizer = transformers.AutoTokenizer.from_pretrained(save_model(tmp_path / "model", "Nllb"))
    texts = {"stated": EITHER, "traditional": TRADITIONAL, "simplified": SIMPLIFIED}
    for name, text in texts.items():
        bench.write(name, text)
    sets = {name: {"zh": {"source": name}} for name in texts}
    sets["stated"]["zh"]["variant"] = "zh-TW"
    bench.study(test_sets=sets, systems={"hf": {"huggingface": "model"}})
    bench.build("translations")
    read = tokenizer.convert_ids_to_tokens([number for number, _ in told])
    assert read == ["zho_Hant", "zho_Hant", "zho_Hans"]
    del sets["stated"]["zh"]["variant"]
    bench.study(test_sets=sets, systems={"hf": {"huggingface": "model"}})
    assert "hf/translations" in bench.build("translations")


def test_only_models_that_tell_scripts_apart_go_stale_for_it(tmp_path):
    def settings(language, family):
        save_model(tmp_path / family, family)
        return registry.outside(language, tmp_path, huggingface=family).settings

    assert settings("zh", "Nllb")["variants"] is not None
    assert settings("it", "Nllb")["variants"] is settings("zh", "Marian")["variants"] is None


def fine_tuned(folder, family, text, from_english, stated=None, updates=1, **model):
    """A checkpoint for Chinese, each of whose training sentences is `text`."""
    request = Request(
        "zh",
        "pretrained",
        training={"max_updates": updates},
        form=Form(from_english),
        options={"model": str(save_model(folder / "model", family, **model))},
    )
    backend = PretrainedBackend(request).for_variants(Variants(stated, {"mainland": "zh-CN"}))
    training, name = (
        prepared(backend, folder),
        f"train.{'target' if from_english else 'source'}.text",
    )
    (training.data / name).write_text(f"{text}\n" * len(read_lines(training.data, name)))
    backend.train(training, CPU, print)
    return backend, training


@pytest.mark.parametrize(("text", "stated"), [(TRADITIONAL, None), (EITHER, "zh-TW")])
@pytest.mark.parametrize("from_english", [False, True])
def test_fine_tuning_and_its_checkpoint_use_the_corpus_s_variant(
    from_english, text, stated, told, tmp_path
):
    backend, training = fine_tuned(tmp_path, "Nllb", text, from_english, stated)
    own, pairs = backend.translator(training.output, CPU, print), Pairs(training.scratch, "train")
    own.translate([Source(EITHER), Source(EITHER, test_set="mainland")], Search(1))
    learnt = (int(pairs.source[0][0]), int(pairs.target[0][0]))
    chinese = [both[from_english] for both in (learnt, *told)]
    assert own.tokenizer.convert_ids_to_tokens(chinese) == ["zho_Hant", "zho_Hant", "zho_Hans"]


def test_a_study_s_variant_reaches_fine_tuning_but_no_checkpoint_s_fingerprint(
    tmp_path, monkeypatch
):
    bench, ref = Bench(tmp_path, monkeypatch), Ref("baseline/checkpoint", "zh", "pretrained")
    bench.write("pairs.tsv", f"{EITHER}\tHello.")
    bench.study(corpora={"zh-TW": {"path": "pairs.tsv"}}, architectures=["pretrained"])
    backend = backend_of(load_study(str(bench.file)), "baseline", ref)
    assert backend.request.variants.corpus == "zh-TW"
    recipes = bench.planner().graph.recipes
    decoding = recipes[ref._replace(asset="baseline/translations")].settings
    assert decoding["variants"]["general"] == "zh-TW"
    assert "variants" not in recipes[ref].settings


def test_marian_is_fine_tuned_to_write_chinese(tmp_path):
    backend, training = fine_tuned(tmp_path, "Marian", TRADITIONAL, True, tags=MARIAN.split())
    own, pairs = backend.translator(training.output, CPU, print), Pairs(training.scratch, "train")
    assert own.tokenizer.convert_ids_to_tokens(int(pairs.source[0][0])) == ">>cmn_Hant<<"


@pytest.mark.parametrize(
    ("family", "updates", "tag"),
    [("Nllb", 1, "zho_Hans"), ("Nllb", 0, "zho_Hant"), ("Marian", 1, ">>zho_Hans<<")],
)
def test_a_checkpoint_of_format_1_keeps_the_tag_that_it_learnt(
    family, updates, tag, told, tmp_path
):
    backend, training = fine_tuned(
        tmp_path, family, EITHER, family == "Marian", updates=updates, tags=MARIAN.split()
    )
    write_json(training.output / "prompt.json", {"format": 1, "prompt": None})
    own = backend.translator(training.output, CPU, print)
    own.translate([Source(TRADITIONAL)], Search(1))
    assert own.tokenizer.convert_ids_to_tokens(told[0][0]) == tag
    assert bool(backend.for_variants(Variants()).decoding_settings) == (updates == 0)
