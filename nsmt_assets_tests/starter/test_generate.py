import pytest

from nsmt_assets.corpus import split
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.starter import generate
from nsmt_assets.starter.grammars import grammar
from nsmt_assets.starter.meaning import Event, Meaning, Referent
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.gold import read_sites

LANGUAGES = ["it", "es", "el", "fi"]
MEANING = Meaning(
    Event(Referent(2, "she"), "dropped", "arrive", "places", "late", "past", False, True, 0),
    "because",
    Event(Referent(3, "he"), "dropped", "open", "objects", "door", "past", True, False, 0),
)


@pytest.mark.parametrize(
    ("language", "source", "sites", "cue"),
    [
        (
            "it",
            "È arrivata tardi ieri perché non abbiamo aperto la porta.",
            "È:3sg:she; abbiamo:1pl",
            "participle",
        ),
        (
            "es",
            "Llegó tarde ayer porque no abrimos la puerta.",
            "Llegó:3sg; abrimos:1pl",
            "ambiguous",
        ),
        (
            "el",
            "Έφτασε αργά χθες επειδή δεν ανοίξαμε την πόρτα.",
            "Έφτασε:3sg; ανοίξαμε:1pl",
            "ambiguous",
        ),
        ("fi", "Hän saapui myöhään eilen, koska emme avanneet ovea.", "emme:1pl", "ambiguous"),
    ],
)
def test_a_worked_sentence_and_its_gold_labels(language, source, sites, cue):
    row = generate._row(MEANING, grammar(language))
    assert (row[0], row[3], row[5], row[6]) == (source, sites, "she", cue)
    assert row[1] == "She arrived late yesterday because we did not open the door."


def test_the_corpus_has_europarl_s_imbalance_and_none_of_the_suite():
    corpus = generate.corpus("es", 8000)
    he, she = (corpus["english"].str.contains(rf"(?i)\b{word}\b").sum() for word in ("he", "she"))
    assert he / she == pytest.approx(3.6, rel=0.1)
    assert all(corpus["sites"].str.contains(f"{p}{n}").any() for p in "123" for n in ("sg", "pl"))
    assert split.without(generate.suite("es", 300), [corpus]).height == 300


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_detector_and_the_cues_agree_with_the_gold_suite(language):
    suite = generate.suite(language, 200)
    analyses = Parsers(Parser(language), Parser("en")).analyse(
        suite["foreign"].to_list(), suite["english"].to_list()
    )
    sites = cues = 0
    for row, found in zip(suite.to_dicts(), analyses, strict=True):
        sites += [s.start for s in read_sites(row["sites"], row["foreign"])] == [
            s.start for s in found.sites
        ]
        cues += (row["cue"] == "ambiguous") == bool(found.gender_site and not found.gender_site.cue)
    assert min(sites, cues) >= 194
