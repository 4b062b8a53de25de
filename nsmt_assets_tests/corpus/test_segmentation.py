import io
import random
import subprocess
import sys
from collections import Counter
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from subword_nmt.apply_bpe import BPE
from subword_nmt.learn_bpe import learn_bpe

from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.native.config import EOS, UNK
from nsmt_assets.backends.native.training.dataset import Sentences, write_sentences
from nsmt_assets.corpus.clean import with_tokens, word_counts
from nsmt_assets.corpus.segmentation.base import (
    METHODS,
    SegmentationTask,
    join,
    learn_segmenter,
    load_segmenter,
)
from nsmt_assets.corpus.segmentation.bpe import JointBpe
from nsmt_assets.corpus.segmentation.merges import commonest_merges
from nsmt_assets.starter import generate


@pytest.fixture(scope="module")
def pairs():
    return with_tokens(generate.corpus("fi", 1500), "fi")


def learn(method, pairs, folder):
    return learn_segmenter(method, SegmentationTask(word_counts(pairs), 120, 1, print), folder)


@pytest.fixture(scope="module")
def folders(pairs, tmp_path_factory):
    made = {method: tmp_path_factory.mktemp(method) for method in METHODS}
    for method, folder in made.items():
        learn(method, pairs, folder)
    return made


words = st.one_of(
    st.sampled_from(["@@", "a@@", "</w>", "ole</w>n", "▁", "ά"]),
    st.text("olemtkäA@ά", min_size=1, max_size=12),
)


@pytest.mark.parametrize("method", METHODS)
@given(tokens=st.lists(words, max_size=5), side=st.sampled_from(["foreign", "english"]))
def test_segmenting_and_joining_is_lossless(folders, method, tokens, side):
    segmenter = load_segmenter(folders[method])
    assert join(symbol for word in tokens for symbol in segmenter.symbols(word, side)) == tokens


def test_merges_that_overlap_repeat_or_come_out_of_order_apply_as_in_subword_nmt(tmp_path):
    draw = random.Random(1)

    def letters(most):
        return "".join(draw.choices("ab", k=draw.randint(1, most)))

    for _ in range(200):
        merges = [f"{letters(2)} {letters(2)}{draw.choice(['', '', '</w>'])}\n" for _ in range(20)]
        codes = "".join(["#version: 0.2\n", *merges])
        (tmp_path / "bpe.codes").write_text(codes)
        ours, theirs = JointBpe(tmp_path), BPE(io.StringIO(codes), separator="")
        for word in (letters(12) for _ in range(20)):
            assert ours.pieces(word, "foreign") == theirs.segment_tokens([word])


def test_bpe_segments_as_the_subword_nmt_command_does(pairs, folders):
    lines = pairs["foreign_tokens"].to_list()[:200]
    command = [sys.executable, "-m", "subword_nmt.apply_bpe", "-c", folders["bpe"] / "bpe.codes"]
    theirs = subprocess.run(
        command, input="\n".join(lines), text=True, capture_output=True, check=True
    ).stdout
    segmenter = load_segmenter(folders["bpe"])
    assert "@@" in theirs
    assert [
        " ".join("@@ ".join(segmenter.pieces(w, "foreign")) for w in line.split()) for line in lines
    ] == theirs.splitlines()


def test_morfessor_is_seeded_and_tuned_to_the_size(pairs, folders, tmp_path):
    facts = learn("morfessor", pairs, tmp_path)
    assert facts["word_types_used"] > 250
    assert facts["morphs"] == pytest.approx(120, rel=0.1)
    assert (tmp_path / "morphs.txt").read_text() == (
        folders["morfessor"] / "morphs.txt"
    ).read_text()
    endings = Counter(
        load_segmenter(tmp_path).pieces(w, "foreign")[-1]
        for w in word_counts(pairs)["foreign"]
        if w.endswith("mme")
    )
    assert endings.most_common(1)[0][0].endswith("mme")


@pytest.mark.parametrize("method", METHODS)
def test_the_codec_round_trips_and_keeps_targets_within_the_output_layer(
    pairs, folders, method, tmp_path
):
    codec = Codec.create(
        tmp_path / "codec", folders[method], pairs, "fi", {"foreign": False, "english": False}
    )
    for text in pairs["english"].head(50):
        numbers = codec.encode_tokens(codec.tokens(text, "english"), "english")
        assert (codec.decode(numbers[:-1]), numbers[-1]) == (text, EOS)
    foreign = codec.encode_tokens(["hän", "☃"], "english")
    assert UNK in foreign
    assert max(foreign) < codec.vocabulary.target_size


@given(
    st.dictionaries(
        st.text("abcé", min_size=2, max_size=7), st.integers(1, 9), min_size=1, max_size=40
    )
)
def test_the_merges_are_subword_nmt_s(counts):
    codes = io.StringIO()
    learn_bpe([f"{word} {count}" for word, count in counts.items()], codes, 25, is_dict=True)
    ours = [" ".join(pair) for pair in islice(commonest_merges(counts), 25)]
    assert ours == codes.getvalue().splitlines()[1:]


def test_whole_tables_are_numbered_as_single_sentences_are(pairs, folders, tmp_path, monkeypatch):
    monkeypatch.setattr("nsmt_assets.backends.native.codec.ROWS_AT_ONCE", 400)
    cased = {"foreign": False, "english": False}
    codec = Codec.create(tmp_path / "codec", folders["bpe"], pairs, "fi", cased)
    write_sentences(tmp_path, "all", codec.encode_lines(pairs["foreign_tokens"], "foreign"))
    stored = Sentences(tmp_path, "all")
    assert [stored[row].tolist() for row in range(len(stored))] == [
        codec.encode_tokens(line.split(), "foreign") for line in pairs["foreign_tokens"]
    ]
