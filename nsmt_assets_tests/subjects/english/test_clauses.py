import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.subjects.english import english_clauses
from nsmt_assets.subjects.english.canonical import canonical


@pytest.mark.parametrize(
    ("line", "subjects"),
    [
        ("is it okay", ["it"]),
        ("Do you understand my question", ["you"]),
        ("Has it been cancelled", ["it"]),
        ("Do your homework", [None]),
        ("Is a good idea.", [None]),
        ("THE US HAS AGREED", ["noun"]),
        ("I opened the door, saw nobody, then went back.", ["I", "I", "I"]),
        ("Bought it for my son, he likes it.", [None, "he"]),
        ("All of us agree.", ["we"]),
        ("You came, didn't you?", ["you"]),
    ],
)
def test_subjects(line, subjects):
    (sentence,) = Parser("en").parse([canonical(line)])
    assert [clause.label for clause in english_clauses(sentence)] == subjects


def test_the_source_decides_what_word_order_cannot():
    assert canonical("is the shop open") == "Is the shop open."
    assert canonical("is the shop open", source_asks=True) == "Is the shop open?"


@given(st.text("aiIßİ é'’.?\"&;", max_size=20))
def test_the_canonical_form_keeps_each_letter_in_its_place(line):
    written = canonical(line)[:-1]
    assert [c.isalpha() for c in written] == [c.isalpha() for c in line[: len(written)]]
    assert not any(c.isalpha() for c in line[len(written) :])
