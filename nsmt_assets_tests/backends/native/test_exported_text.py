"""The script in an exported folder must cut text into the symbols that the checkpoint learnt."""

import runpy

import polars as pl
import pytest
from sacremoses import MosesTokenizer

from nsmt_assets.backends.backend import Search
from nsmt_assets.backends.native import exporting
from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.corpus.clean import word_counts
from nsmt_assets.corpus.segmentation.base import SegmentationTask, learn_segmenter
from nsmt_assets.files import read_json, write_json
from nsmt_assets.parsing.tokens import tokenised

TEXTS = {
    "fi": ["Asumme EU:ssa, ja tiedämme sen.", "En tiedä, missä he asuvat.", "Asuitko täällä?"],
    "it": ["L’abbiamo visto all'una.", "Non so dove abitano.", "Dov’è l'ŋù?"],
    "ja": [
        "昨日、契約書に署名しました。",
        "明日 New York へ行きます。",
        "昨日は行きませんでした。",
    ],
    "zh": ["昨天签了合同。", "我們明天去 New York。", "明天簽合同嗎？"],
}


def created_codec(language, method, tmp_path):
    foreign = [tokenised(text, language) for text in TEXTS[language][:2]] * 3
    pairs = pl.DataFrame({"foreign_tokens": foreign, "english_tokens": "we saw it ."})
    (pieces := tmp_path / "pieces").mkdir()
    learn_segmenter(method, SegmentationTask(word_counts(pairs), 12, 1, lambda _: None), pieces)
    cased = {"foreign": False, "english": False}
    return Codec.create(tmp_path / "codec", pieces, pairs, language, cased)


def in_format_1(codec):
    write_json(codec.folder / "text.json", read_json(codec.folder / "text.json") | {"format": 1})
    return Codec(codec.folder)


@pytest.mark.parametrize("language", ["ja", "zh"])
def test_a_codec_of_format_1_cuts_only_where_moses_does_as_its_model_learnt(language, tmp_path):
    codec, text = created_codec(language, "bpe", tmp_path), TEXTS[language][0]
    moses = MosesTokenizer(language).tokenize(text, escape=False)
    assert in_format_1(codec).tokens(text, "foreign") == moses != codec.tokens(text, "foreign")


@pytest.mark.parametrize(
    ("language", "method", "is_format_1"),
    [
        ("fi", "morfessor", False),
        ("it", "characters", False),
        ("ja", "bpe", False),
        ("ja", "bpe", True),
        ("zh", "bpe", False),
    ],
)
def test_it_reads_the_checkpoint_s_symbols(language, method, is_format_1, tmp_path, monkeypatch):
    codec = created_codec(language, method, tmp_path)
    codec = in_format_1(codec) if is_format_1 else codec

    def vocabulary_alone(checkpoint, folder, symbols):
        write_json(folder / "source_vocabulary.json", symbols)

    monkeypatch.setattr(exporting, "convert", vocabulary_alone)
    exporting.export(tmp_path, codec, tmp_path / "out", Search())
    symbols = runpy.run_path(str(tmp_path / "out/translate.py"))["symbols"]
    for text in TEXTS[language]:
        numbers = codec.encode_tokens(codec.tokens(text, "foreign"), "foreign")
        assert symbols(text) == codec.vocabulary.decode(numbers)
