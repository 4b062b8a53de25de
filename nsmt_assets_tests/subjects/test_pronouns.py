import pytest

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.subjects import pronouns
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.placeholders import resolve_placeholders

ENGLISH = Parser("en")


@pytest.mark.parametrize(
    ("text", "gender", "swapped"),
    [
        ("He hurt himself and lost his key.", "he", "She hurt herself and lost her key."),
        ("She says her bag is hers.", "she", "He says his bag is his."),
        ("He knows the book is his.", "he", "She knows the book is hers."),
        (
            "She's reading his letter to the heroes.",
            "she",
            "He's reading his letter to the heroes.",
        ),
    ],
)
def test_swapping(text, gender, swapped):
    assert pronouns.rewrite(ENGLISH.parse([text])[0], gender, pronouns.other(gender)) == swapped


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("Heshe opens hisher bag and takes a pen.", "They open their bag and take a pen."),
        ("Does heshe know that Anna is here?", "Do they know that Anna is here?"),
        ("Heshe wasn't ready, but she is.", "They weren't ready, but she is."),
        ("Heshe's tired.", "They're tired."),
        ("Heshe's bought a car.", "They've bought a car."),
        ("Heshe has hurt himherself.", "They have hurt themselves."),
    ],
)
def test_they_takes_plural_verbs(text, filled):
    assert pronouns.fill(text, "they", ENGLISH) == filled


def test_both_variants_and_the_previous_sentence():
    parsers = Parsers(Parser("it"), ENGLISH)
    sources = ["Maria è arrivata.", "Legge.", "Scrive.", "La casa è rossa.", "Legge."]
    outputs = ["Maria came.", "Heshe reads.", "Heshe writes.", "The house is red.", "Heshe reads."]
    assert resolve_placeholders(sources[:2], outputs[:2], "both", parsers) == [
        "Maria came.",
        "He reads.\tShe reads.",
    ]
    assert resolve_placeholders(sources, outputs, "context", parsers)[1:] == [
        "She reads.",
        "She writes.",
        "The house is red.",
        "They read.",
    ]
