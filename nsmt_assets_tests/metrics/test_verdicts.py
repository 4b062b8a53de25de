"""verdicts.tsv is model-labelled. Earlier sentences of a document end in " // ", and only the last
sentence is judged."""

import random
import re
from functools import cache
from pathlib import Path

import pytest

from nsmt_assets import score
from nsmt_assets.metrics.explanations import why
from nsmt_assets.starter import generate

CASES = [
    tuple(line.split("\t"))
    for line in Path(__file__).with_name("verdicts.tsv").read_text().splitlines()[1:]
]
_LENIENT = "The judge takes a rewording that loses the participant for a natural one."
MISJUDGED = {
    "The contract was signed.": _LENIENT,
    "There is a serious problem.": _LENIENT,
    "The documents were sent yesterday.": _LENIENT,
    "Paolo met Giulia. // She bought flowers.": "The judge trusts the reference's choice of two.",
}
"""The known faults that data/judge/README.md lists."""
SITES = []
"""All that these tests have scored."""


def verdicts(result, line):
    sites = (site for site in result["site_verdicts"] if site["line"] == line)
    return " ".join(":".join(filter(None, (site["verdict"], site["detail"]))) for site in sites)


def scored(language, cases, change=lambda line: line):
    sources, references, outputs = (
        [line for case in cases for line in case[column].split(" // ")] for column in (1, 2, 3)
    )
    documents = [str(at) for at, case in enumerate(cases) for _ in case[1].split(" // ")]
    (result,) = score(
        sources, references, list(map(change, outputs)), language, documents=documents, cache=False
    )
    SITES.extend(result["site_verdicts"])
    last_lines = {document: line for line, document in enumerate(documents, start=1)}
    return dict(zip(cases, (verdicts(result, line) for line in last_lines.values()), strict=True))


@cache
def all_of(language):
    return scored(language, [case for case in CASES if case[0] == language])


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0]}: {case[3]}")
def test_verdicts(case, request):
    if case[3] in MISJUDGED:
        request.applymarker(pytest.mark.xfail(reason=MISJUDGED[case[3]]))
    assert all_of(case[0])[case] == case[4]
    assert all(why(*[*site.split(":"), None][:2]) for site in case[4].split())


@pytest.mark.parametrize("change", [str.lower, str.upper, lambda line: line.rstrip(".?")])
def test_neither_case_nor_final_punctuation_changes_a_verdict(change):
    assert scored("es", list(all_of("es")), change) == all_of("es")


def test_a_verdict_depends_neither_on_the_other_lines_nor_on_their_order():
    cases = random.Random(1).sample(list(all_of("it")), 8)
    assert scored("it", cases) == {case: all_of("it")[case] for case in cases}


def test_earlier_sentences_count_only_within_a_document():
    texts = [
        ["Mia zia abita a Lecce.", "Insegna matematica."],
        ["My aunt lives in Lecce.", "She teaches maths."],
        ["My aunt lives in Lecce.", "He teaches maths."],
    ]
    apart, together = (score(*texts, "it", documents=names)[0] for names in ("ab", "aa"))
    assert (verdicts(apart, 2), verdicts(together, 2)) == ("undetermined", "wrong:context")
    assert together["site_verdicts"][0]["antecedent"] == "zia"


def test_without_a_reference_the_source_says_who_is_meant():
    sources = ["Ha venduto la casa."] * 3 + [
        "Abbiamo venduto la casa.",
        "Mia zia è qui.",
        "Vende fiori.",
    ]
    outputs = [
        "He sold the house.",
        "We sold the house.",
        "It is snowing.",
        "Sold the house.",
        "My aunt is here.",
        "He sells flowers.",
    ]
    (result,) = score(sources, None, outputs, "it", documents="abcdee")
    assert [verdicts(result, line) for line in range(1, 7)] == [
        "undetermined",
        "wrong:person",
        "missing:not_translated",
        "missing:no_subject",
        "",
        "wrong:context",
    ]
    assert (result["restored"], result["bleu"], result["stm"]) == (0.2, None, None)
    assert result["signatures"]["restored"].startswith("nrefs:0|detector:")


def test_pronouns_that_translate_nothing_earn_nothing():
    pairs = generate.suite("es", 60)
    sources, references = pairs["foreign"].to_list(), pairs["english"].to_list()
    line = "I blinked, we coughed, you hiccuped, he snored, she skied, it rusted, they wept."
    right, nonsense = score(sources, references, {"a": references, "b": [line] * 60}, "es")
    assert right["restored"] > 0.97
    assert nonsense["restored"] < 0.05
    assert 0 < right["restored_shuffled"] < 0.3


def test_invisible_characters_and_entities_change_no_verdict_and_keep_the_offsets():
    outputs = [
        "Did you find it?",
        "\u200b".join("Did you find it?"),
        "&quot;Did you find it?&quot;",
    ]
    (result,) = score(["L'hai trovato?"] * 3, outputs[:1] * 3, outputs, "it")
    assert result["correct"] == 1
    assert [
        line[site["subject_start"] : site["subject_end"]]
        for line, site in zip(outputs, result["site_verdicts"], strict=True)
    ] == ["you", "y\u200bo\u200bu", "you"]


def has_words(site, pattern):
    return bool(re.search(pattern, site["output"], re.IGNORECASE))


# What each reason says of its row.
CLAIMS = {
    ("correct", None): lambda site: site["subject"],
    ("correct", "singular_they"): lambda site: site["subject"] == "they",
    ("undetermined", None): lambda site: site["subject"],
    ("undetermined", "unexpected"): lambda site: site["subject"] not in site["who"].lower().split(),
    ("restructured", None): lambda site: site["output"],
    ("restructured", "non_finite"): lambda site: has_words(site, r"\bto \w|ing\b|ed\b"),
    ("restructured", "by_phrase"): lambda site: has_words(site, r"\bby\b"),
    ("wrong", "person"): lambda site: site["subject"] not in site["admits"].lower().split(),
    ("wrong", "number"): lambda site: site["subject"] not in site["admits"].lower().split(),
    ("wrong", "gender"): lambda site: site["cue"] and site["subject"] in ("he", "she"),
    ("wrong", "politeness"): lambda site: site["subject"] in ("i", "we", "you"),
    ("wrong", "context"): lambda site: site["subject"],
    ("missing", "no_subject"): lambda site: not site["subject"],
    ("missing", "imperative"): lambda site: site["output"] and not site["subject"],
    ("missing", "passive"): lambda site: has_words(site, r"\b(is|are|was|were|be|been)\b"),
    ("missing", "lost_participant"): lambda site: site["subject"],
    ("missing", "not_translated"): lambda site: not site["subject"],
}


def test_each_reason_is_true_of_its_row():
    fragments = ("it", "Insistete troppo.", "You are too persistent.", "Too persistent", "")
    for language in {case[0] for case in CASES}:
        all_of(language)
    scored("it", [fragments])
    assert len({(site["verdict"], site["detail"]) for site in SITES}) >= 12
    assert [site for site in SITES if not CLAIMS[site["verdict"], site["detail"]](site)] == []
