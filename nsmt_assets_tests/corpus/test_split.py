import unicodedata

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsmt_assets import NsmtError
from nsmt_assets.corpus import balance, split

sentences = st.text("abAB .!’", min_size=1, max_size=4)


def bare(text):
    return "".join(filter(str.isalnum, text.lower()))


def frame(pairs):
    return pl.DataFrame(pairs, schema=["foreign", "english"], orient="row").with_row_index("line")


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=40), st.integers(1, 4))
def test_training_loses_exactly_the_pairs_that_share_a_held_out_sentence(pairs, size):
    corpus = frame(pairs)
    first = split.draw(split.distinct_candidates(corpus, "a", []), size)
    second = split.draw(split.distinct_candidates(corpus, "b", [first]), size)
    held = pl.concat([first, second])
    sources, targets = ({bare(text) for text in held[side]} for side in ("foreign", "english"))
    assert len(sources) == len(targets) == held.height
    training = split.without(corpus, [first, second]).drop("line").rows()
    assert training == [
        (a, b) for a, b in pairs if bare(a) not in sources and bare(b) not in targets
    ]


def test_a_draw_depends_on_the_seed_and_not_on_the_order_of_rows():
    pairs = [(f"f{n}", f"e{n}") for n in range(200)]

    def drawn(rows, seed):
        return set(split.draw(split.distinct_candidates(frame(rows), seed, []), 10)["foreign"])

    assert drawn(pairs, "1") == drawn(pairs[::-1], "1") != drawn(pairs, "2")


def labelled(**counts):
    rows = [tuple(name.split("_")) for name, count in counts.items() for _ in range(count)]
    labels = pl.DataFrame(rows, schema=["gender", "context"], orient="row").with_row_index("line")
    return labels.with_columns(foreign=pl.lit("uguale"), english=pl.lit("the same")), labels


@pytest.mark.parametrize(
    ("share", "on", "he", "she"),
    [
        (0.5, "all", 150, 150),
        (0.75, "all", 50, 150),
        (2 / 3, "all", 75, 150),
        (0.5, "ambiguous", 260, 150),
        (0.1, "all", 540, 60),
    ],
)
def test_under_sampling_reaches_the_share_and_keeps_sentences_with_both(share, on, he, she):
    pairs, labels = labelled(
        he_overt=200, he_ambiguous=340, she_overt=90, she_ambiguous=60, both_overt=7
    )
    kept = balance.under_sample(pairs, labels, share, on, seed=1)
    assert dict(kept["gender"].value_counts().rows()) == {"he": he, "she": she, "both": 7}


def test_balancing_refuses_too_few():
    with pytest.raises(NsmtError, match="49 'she'"):
        balance.under_sample(*labelled(he_overt=200, she_overt=49), 0.5, "all", seed=1)


@given(st.lists(st.integers(1, 5), min_size=1, max_size=12), st.integers(1, 40), st.booleans())
def test_a_sample_keeps_the_order_and_cuts_at_most_one_document(lengths, size, has_documents):
    docs = [str(doc) for doc, length in enumerate(lengths) for _ in range(length)]
    corpus = frame([("same", "same")] * len(docs)).with_columns(
        doc=pl.Series(docs) if has_documents else pl.lit(None, pl.String)
    )
    drawn = split.sample(corpus, size)
    assert drawn.height == min(size, len(docs))
    assert drawn.equals(corpus.filter(pl.col("line").is_in(drawn["line"].implode())))
    counts = drawn["doc"].drop_nulls().value_counts().rows()
    assert sum(count < lengths[int(doc)] for doc, count in counts) <= 1


@given(st.text("aAéÉe\u0301ΣςΆάİ ’ʼ«…½ﬁＡ\u00a0ª.1我", max_size=8))
def test_a_key_is_the_lowered_letters_and_digits_of_the_normal_form(text):
    lowered = unicodedata.normalize("NFKC", text).lower().replace("ς", "σ").replace("ʼ", "")
    wanted = "".join(c for c in lowered if unicodedata.category(c)[0] in "LNM")
    assert pl.DataFrame({"english": [text]}).select(split.key("english")).item() == wanted


@pytest.mark.parametrize(
    ("candidates", "one_in", "drawn", "most_judged"),
    [(50_000, 4, 60, 250), (1000, 4, 60, 750), (600, 4, 50, 600), (2000, 500, 1, 2000)],
)
def test_a_draw_takes_at_most_a_third_and_judges_few_of_plenty(
    candidates, one_in, drawn, most_judged
):
    judged = []

    def qualifies(pairs):
        judged.extend(pairs["line"])
        return [line % one_in == 0 for line in pairs["line"]]

    found = split.draw_at_most_a_third(frame([("a", "b")] * candidates), 60, qualifies)
    assert found["line"].to_list() == list(range(0, drawn * one_in, one_in))
    assert len(judged) <= most_judged
