import polars as pl
import pytest

from nsmt_assets.corpus import clean
from nsmt_assets.corpus.detokeniser import Detokeniser, learn
from nsmt_assets.corpus.read import pairs_frame
from nsmt_assets.parsing.tokens import tokenise
from nsmt_assets.text.spacing import detokenise


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "The 7:45 train won 3:1, he said: 12 more came in 1990: 300."),
        ("en", "She wrote “no”, then “maybe” and left…"),
        ("en", "Ask AT&T or Smith & Sons for a Q&A on 1/2/2020, at 90 km/h."),
        ("en", "Write to ana@example.org or see https://example.org/a_b #now"),
        ("en", 'It was over", he said—pages 5–10 cost $3.'),
        ("it", "Disse «va bene» alle 9:05 e pagò 5 € al giorno, a 20°C."),
        ("es", "¿Dijo “sí” y/o «no»?"),
        ("fi", "Hän sanoi ”ei” ja ”kyllä” EU:ssa klo 10:30."),
        ("el", "Είπε «όχι» στις 8:15."),
        ("zh", "他说“R&D”在10:30开会。"),
    ],
)
def test_a_line_comes_back_as_written(language, text):
    tokens = tokenise(text, "en" if language == "zh" else language)
    assert detokenise(tokens, language) == text


def test_a_tokenised_corpus_is_restored_on_both_sides():
    sides = {"foreign": ["Alle 6 : 15 disse « no » ."], "english": ["At 6 : 15 he said “ no ” ."]}
    restored, _ = clean.restore(pairs_frame([1], sides), "it")
    assert restored.select(clean.SIDES).row(0) == ("Alle 6:15 disse «no».", "At 6:15 he said “no”.")


def test_a_checkpoint_writes_as_its_corpus_does(tmp_path):
    corpus = [
        "It’s up 5 % at the b&b.",
        "We’re down 12 % in C++.",
        "She said ‘stop’ at 7 %.",
        "They say yes / no.",
    ]
    learn(pl.Series(corpus), "en", tmp_path)
    detokenised = Detokeniser(tmp_path, "en")
    for line in [*corpus, "He’s 2.5 % sure of this and/or that."]:
        assert detokenised(tokenise(line, "en")) == line


def test_a_checkpoint_of_the_first_release_keeps_moses_s_spacing(tmp_path):
    assert Detokeniser(tmp_path, "en")(["At", "10", ":", "30", "."]) == "At 10: 30."
