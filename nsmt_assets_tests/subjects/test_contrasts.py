import pytest

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.subjects.contrasts import contrasts

THIRD = "he she it you"


@pytest.mark.parametrize(
    ("marked", "admitted", "wanted"),
    [
        ("|I am tired.", "I", ["You are tired.", "We are tired."]),
        ("Tom knows |I’ve left.", "I", ["Tom knows you’ve left.", "Tom knows we’ve left."]),
        ("|They don't know.", "they you", ["We don't know.", "He doesn't know."]),
        ("|They try and fail.", "they", ["We try and fail.", "He tries and fails."]),
        ("|They watch it.", "they", ["We watch it.", "He watches it."]),
        ("Does |he sing?", THIRD, ["Do I sing?", "Do they sing?"]),
        ("|He isn't here.", THIRD, ["I am not here.", "They aren't here."]),
        ("|He's seen it.", THIRD, ["I've seen it.", "They've seen it."]),
        ("|She was tired.", "she", ["I was tired.", "They were tired.", "He was tired."]),
        ("|We will go.", "we", ["You will go.", "I will go."]),
        ("|I am a doctor.", "I", ["You are a doctor."]),
        ("|We both left.", "we", ["You both left."]),
        ("|You know it, don't you?", "you", []),
        ("|I hurt myself.", "I", []),
        ("|Tom sings.", "he noun", []),
    ],
)
def test_a_subject_that_the_site_rules_out_is_put_in_with_its_verb_fixed(marked, admitted, wanted):
    (sentence,) = Parser("en").parse([marked.replace("|", "")])
    found = contrasts(sentence, marked.index("|"), admitted.split())
    assert [contrast.text for contrast in found] == wanted
