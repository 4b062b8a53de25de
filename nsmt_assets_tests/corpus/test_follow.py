import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from nsmt_assets.corpus import split
from nsmt_assets.corpus.follow import follow_documents, follow_pairs

SCHEMA = {"foreign": pl.String, "english": pl.String, "doc": pl.String}
pairs = st.tuples(st.sampled_from("abcdef"), st.sampled_from("uvwxyz"), st.sampled_from("12"))
corpora = st.lists(pairs, min_size=1, max_size=15)


def frame(rows):
    table = pl.DataFrame(rows, schema=SCHEMA, orient="row")
    return table.select(pl.int_range(1, pl.len() + 1).alias("line"), pl.all())


def slotted(table):
    return table.with_columns(slot=pl.int_range(pl.len()))


def texts(table):
    return table.select("foreign", "english").rows()


@given(corpora, corpora)
def test_a_slot_keeps_its_source_and_its_pair_if_it_can_and_is_dropped_if_it_cannot(then, now):
    drawn = slotted(frame(then).unique("foreign", keep="last", maintain_order=True))
    found, today = follow_pairs(drawn, frame(now)), {pair[:2] for pair in now}
    sources = [source for source in drawn["foreign"] if source in {pair[0] for pair in now}]
    assert found["foreign"].to_list() == sources
    assert set(texts(drawn)) & today <= set(texts(found)) <= today


def test_of_a_repeated_source_the_corrected_line_is_taken_and_a_respelt_one_is_followed():
    then = frame([("Sì.", "Yes.", None), ("Va.", "Wrong.", None), ("Sì.", "He goes.", None)])
    now = frame([("Sì.", "Yes.", None), ("va!", "He goes.", None), ("Sì.", "Sure.", None)])
    assert texts(follow_pairs(slotted(then.tail(2)), now)) == [
        ("va!", "He goes."),
        ("Sì.", "Sure."),
    ]


@given(corpora, st.data())
def test_a_document_takes_its_own_corrected_references_though_its_sources_repeat(rows, data):
    drawn = slotted(frame(rows).filter(doc=rows[0][2]))
    assert follow_documents(drawn, frame(rows)).select(drawn.columns).equals(drawn)
    wrong = data.draw(st.lists(st.booleans(), min_size=len(rows), max_size=len(rows)))
    now = frame([(s, e.upper() if w else e, d) for (s, e, d), w in zip(rows, wrong, strict=True)])
    found = follow_documents(drawn, now)
    assert found["foreign"].equals(drawn["foreign"])
    assert sorted(texts(found)) == sorted(texts(now.filter(doc=rows[0][2])))


def test_a_renamed_document_is_followed_and_a_deleted_one_takes_no_other_s_lines():
    film = [("Sì.", "Yes."), ("Parto.", "I leave."), ("Resto.", "I stay.")]
    other = [("Sì.", "Sure.", "2"), ("Piove.", "It rains.", "2")]
    drawn = slotted(frame([(*pair, "1") for pair in film]))
    renamed = frame([*other, *((*pair, "3") for pair in film)])
    assert texts(follow_documents(drawn, renamed)) == film
    assert follow_documents(drawn, frame(other)).is_empty()


def test_a_sentence_is_seen_by_its_source_or_any_reference_but_not_by_an_empty_side():
    training = frame([("Va bene.", "It's fine.", None), ("Boh.", "...", None)])
    seen = np.unique([split.key_hashes(training, side) for side in ("foreign", "english")])
    tests = pl.DataFrame(
        {
            "foreign": ["va  BENE!", "Uno.", "Due.", "Tre.", "It's fine."],
            "english": ["Other.", "its fine", "Two.", "", "Va bene."],
            "more_references": [None, [], ["Too.", "It’s fine!"], None, None],
        }
    )
    assert split.is_seen(tests, seen).to_list() == [True, True, True, False, False]
    assert texts(split.without(training, [split.sentences_of(tests[2:])])) == [("Boh.", "...")]
