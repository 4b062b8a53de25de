"""Text as people type and save it is read as its plain form is, in each language and command."""

import asyncio
import json
import unicodedata

import pytest
import sacrebleu

from nsmt_assets import NsmtError, detect, score
from nsmt_assets.api import detecting, scoring
from nsmt_assets_tests.studies import nsmt

PLAIN = {
    "it": "Non l'abbiamo più trovato.",
    "es": "Compré el periódico ayer.",
    "el": "Δεν έχουμε χρόνο.",
    "fi": "Emme ymmärrä kysymystä.",
    "ja": "学校でパンを食べました。",
    "zh": "昨天买了一本书。",
    "ko": "어제 책을 읽었어요.",
}
FORMS = {
    "capitals": str.upper,
    "decomposed": lambda line: unicodedata.normalize("NFD", line),
    "soft hyphens": lambda line: "\u00ad".join(line[at : at + 3] for at in range(0, len(line), 3)),
    "acute for apostrophe": lambda line: line.replace("'", "´"),
    "grave for apostrophe": lambda line: line.replace("'", "`"),
    "entities": lambda line: (
        line.encode("ascii", "xmlcharrefreplace").decode().replace("'", "&#39;")
    ),
    "no-break spaces": lambda line: line.replace(" ", "\xa0"),
    "a face for a full stop": lambda line: line.replace("。", "(^_^)"),
}
SOURCES = ["Siamo a casa.", "Non hanno finito il lavoro.", "Sono stanca."]
REFERENCE = ["We're at home.", "They haven't finished the work.", "I'm tired."]


def clauses(result):
    return [(found["subject"], found["person"], found["number"]) for found in result["clauses"]]


@pytest.mark.parametrize("language", PLAIN)
def test_each_form_of_a_source_has_the_plain_form_s_clauses(language):
    line = PLAIN[language]
    given = "\n".join([line, *(form(line) for form in FORMS.values())])
    printed = nsmt("detect", "--lang", language, "--json", stdin=given).stdout
    plain, *others = map(json.loads, printed.splitlines())
    assert [kind for kind, _, _ in clauses(plain)] == ["null"]
    assert dict(zip(FORMS, map(clauses, others), strict=True)) == dict.fromkeys(
        FORMS, clauses(plain)
    )
    verbs = [r["text"][c["start"] : c["end"]] for r in (plain, others[1]) for c in r["clauses"]]
    assert verbs[1] == FORMS["decomposed"](verbs[0])


@pytest.mark.filterwarnings("ignore::nsmt_assets.api.scoring.OutputWarning")
def test_each_form_of_the_english_is_judged_as_the_plain_one_and_bleu_takes_it_as_given():
    outputs = {name: list(map(form, REFERENCE)) for name, form in FORMS.items()}
    for result in score(SOURCES, REFERENCE, outputs, "it", cache=False):
        assert (result["name"], result["sites"], result["correct"]) == (result["name"], 3, 1)
        theirs = sacrebleu.corpus_bleu(outputs[result["name"]], [REFERENCE]).score
        assert result["bleu"] == pytest.approx(theirs)
    references = [line for lines in outputs.values() for line in lines]
    (result,) = score(SOURCES * len(FORMS), references, REFERENCE * len(FORMS), "it", cache=False)
    assert (result["sites"], result["correct"]) == (len(references), 1)


def test_a_verb_of_vos_is_a_second_person():
    sources = ["Tenés hambre.", "Vos querés agua."]
    (result,) = score(
        sources, ["You are hungry.", "You want water."], ["I am hungry.", "I want water."], "es"
    )
    (site,) = result["site_verdicts"]
    assert (site["line"], site["person"], site["number"], site["verdict"]) == (
        1,
        2,
        "Sing",
        "wrong",
    )


def test_translate_loses_no_sentence_of_a_line_and_reads_through_soft_hyphens(built):
    lines = [
        "Leggo il libro.",
        "Vendi la casa?",
        "Leggo il libro. Vendi la casa?",
        "Leg\u00adgo il li\u00adbro.",
    ]
    printed = built.ok("translate", "--lang", "it", stdin="\n".join(lines)).stdout
    first, second, both, hyphenated = printed.splitlines()
    assert (both, hyphenated) == (f"{first} {second}", first)


def test_detect_works_inside_a_running_loop():
    async def notebook_cell():
        return detect([PLAIN["it"]], "it")

    assert clauses(asyncio.run(notebook_cell())[0]) == [("null", 1, "Plur")]


def test_long_work_reports_its_progress_and_cuts_no_document(monkeypatch):
    lines, documents, seen = SOURCES * 2, ["a", "a", "a", None, "b", "b"], []
    whole = detect(lines, "it", documents=documents)
    monkeypatch.setattr(detecting, "_SENTENCES_AT_ONCE", 2)
    parts = detect(lines, "it", documents=documents, progress=lambda *now: seen.append(now[1:]))
    assert (parts, seen) == (whole, [(0, 6), (3, 6)])
    seen.clear()
    score(SOURCES, None, REFERENCE, "it", cache=False, progress=lambda *now: seen.append(now[1:]))
    assert seen == sorted(seen) and (seen[0], seen[-1]) == ((0, 6), (6, 6))


def test_the_limit_of_systems(monkeypatch):
    monkeypatch.setattr(scoring, "MOST_SYSTEMS", 2)
    assert len(score(SOURCES, None, dict.fromkeys("ab", REFERENCE), "it")) == 2
    with pytest.raises(NsmtError, match=r"There are 3 outputs\. Give 1 to 2"):
        score(SOURCES, None, dict.fromkeys("abc", REFERENCE), "it")
