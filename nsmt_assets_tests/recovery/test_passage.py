import random

import pytest

from nsmt_assets import score
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.recovery.pairing.passage import english_passage
from nsmt_assets.subjects.english import english_clauses
from nsmt_assets.subjects.matching.pairing import best_pairs


def passage(text):
    (sentence,) = Parser("en").parse([text])
    return english_passage(sentence, english_clauses(sentence))


@pytest.mark.parametrize(
    "variants",
    [
        [
            "I am very tired.",
            "She is very tired.",
            "They're very tired.",
            "The old dog is very tired.",
        ],
        ["We think that you know.", "He thinks that I know.", "You think that it knows."],
        ["I was late and we have no key.", "They were late and she has no key."],
    ],
)
def test_a_matcher_cannot_tell_sentences_apart_that_differ_only_in_their_subjects(variants):
    assert len(set(map(passage, variants))) == 1


def test_it_can_tell_them_apart_by_anything_else():
    assert passage("We sold the house.") != passage("We sold the horse.")


def test_the_likest_pair_is_joined_first_and_an_unlike_item_stays_single():
    scores = [[0.5, 0.4], [0.9, 0.1], [0.0, -1.0]]
    assert best_pairs([0, 0.3, 0.6], 2, lambda a, b: scores[a][b]) == [1, 0, None]


def test_any_string_of_words_can_be_matched():
    draw = random.Random(1)
    words = [
        "it",
        "is",
        "was",
        "be",
        "to",
        "done",
        "said",
        "that",
        "what",
        "I",
        "you",
        "they",
        "not",
        ",",
        "?",
        "and",
        "by",
        "of",
        "good",
        "thing",
        "there",
    ]
    outputs = [" ".join(draw.choices(words, k=draw.randint(1, 12))) for _ in range(80)]
    for language, source in (("es", "Creo que viene."), ("zh", "想去，但是没有时间。")):
        (result,) = score([source] * 80, outputs[::-1], outputs, language, cache=False)
        assert result["sites"] == 2 * 80
        assert result["restored"] < 0.5
