import pytest

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.recovery.choosing import reread
from nsmt_assets.subjects.analysis import Parsers


@pytest.mark.parametrize(
    ("source", "options", "chosen"),
    [
        (
            "Abbiamo firmato il contratto.",
            {"They signed the contract.": -0.3, "We signed the contract.": -0.4},
            "We signed the contract.",
        ),
        (
            "Abbiamo firmato il contratto.",
            {"We ate the cake.": -0.3, "We signed the contract.": -0.9},
            "We signed the contract.",
        ),
        # The model's own score still counts.
        (
            "Abbiamo firmato il contratto.",
            {"We signed the contract.": -9.0, "We signed a contract.": -0.4},
            "We signed a contract.",
        ),
        # Nothing is dropped, so nothing is reread.
        ("Maria legge il libro.", {"Maria reads the book.": -0.4, "Rain.": -0.3}, "Rain."),
        ("Sono stanco.", {"": -0.3, "I am tired.": -0.4}, "I am tired."),
        ("", {"": 0.0}, ""),
    ],
)
def test_the_choice_weighs_the_model_the_meaning_and_the_subjects(source, options, chosen):
    parsers = Parsers(Parser("it"), Parser("en"))
    assert reread([source], [None], [options], parsers, print) == [chosen]
