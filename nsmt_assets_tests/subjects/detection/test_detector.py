import shlex
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsmt_assets import NsmtError, detect
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.subjects.detection.sources import find_clauses
from nsmt_assets.subjects.languages.registry import rules_for

# Model-labelled. A null subject is written with its person and number.
CASES = [
    ("it", "Apprezzo la tua sincerità.", "Apprezzo=1Sing"),
    ("it", "Marco scrive una lettera.", "scrive=overt"),
    ("it", "Signora Presidente, vorrei aggiungere una cosa.", "vorrei=1Sing"),
    ("it", "È partita la nave.", "È=overt"),
    ("it", "Anna uscì e chiuse la porta.", "uscì=overt chiuse=shared"),
    ("it", "Nevica e bisogna restare.", "Nevica=impersonal bisogna=impersonal"),
    ("it", "Aprite la finestra!", "Aprite=imperative"),
    ("it", "Sono le cinque e sta piovendo.", "Sono=impersonal sta=impersonal"),
    ("it", "Sono stanchi.", "Sono=3Plur"),
    ("it", "l ' abbiamo detto .", "abbiamo=1Plur"),
    ("it", "quali sono le conseguenze", "sono=overt"),
    ("es", "Traduzco una novela.", "Traduzco=1Sing"),
    ("es", "La mujer que llegó es abogada.", "llegó=overt es=overt"),
    ("es", "Hay dos problemas.", "Hay=impersonal"),
    ("es", "Nos encantan las flores.", "encantan=overt"),
    ("es", "Tenés mucha suerte.", "Tenés=2Sing"),
    ("es", "Vos sabés la verdad.", "sabés=overt"),
    ("es", "Cierra la puerta, por favor.", "Cierra=imperative"),
    ("es", "Está lloviendo.", "Está=impersonal"),
    ("it", "NON SAPPIAMO DOVE LAVORA.", "SAPPIAMO=1Plur LAVORA=3Sing"),
    ("el", "ΔΕΝ ΞΕΡΟΥΜΕ ΤΙΠΟΤΑ.", "ΞΕΡΟΥΜΕ=1Plur"),
    ("el", "Βρέχει πολύ σήμερα.", "Βρέχει=impersonal"),
    ("fi", "Sulje ovi!", "Sulje=imperative"),
    ("fi", "Täällä voi uida.", "voi=impersonal"),
    ("es", "Yo sé que vendrás.", "sé=overt vendrás=2Sing"),
    ("el", "Προσπαθώ να κοιμηθώ.", "Προσπαθώ=1Sing κοιμηθώ=shared"),
    ("el", "Θέλω να φύγεις.", "Θέλω=1Sing φύγεις=2Sing"),
    ("el", "Δεν έχουμε δει την ταινία.", "έχουμε=1Plur"),
    ("el", "Κλείσε το παράθυρο.", "Κλείσε=imperative"),
    ("el", "Ήρθε ο γιατρός.", "Ήρθε=overt"),
    ("fi", "Emme tiedä vastausta.", "Emme=1Plur"),
    ("fi", "Oletko väsynyt?", "Oletko=2Sing"),
    ("fi", "Talo rakennettiin nopeasti.", "rakennettiin=impersonal"),
    ("fi", "Minun täytyy lähteä.", "täytyy=overt"),
    ("fi", "Mikset tule mukaan?", "et=2Sing"),
    ("fi", "Hän sanoi, ettei halua tulla.", "sanoi=overt ei=3Sing"),
    ("es", "Te la mando.", "mando=1Sing"),
    ("es", "Pago yo.", "Pago=overt"),
    ("es", "Es muy tarde.", "Es=impersonal"),
    ("es", "Lo hace mucho.", "hace=3Sing"),
    ("it", "Pago io?", "Pago=overt"),
    ("it", "È tardi.", "È=impersonal"),
]


def summary(result):
    return " ".join(
        f"{result['text'][c['start'] : c['end']]}="
        + (f"{c['person']}{c['number']}" if c["subject"] == "null" else c["subject"])
        for c in result["clauses"]
    )


@pytest.mark.parametrize(("language", "text", "expected"), CASES)
def test_worked_examples(language, text, expected):
    assert summary(detect([text], language)[0]) == expected


def test_an_ambiguous_form_keeps_all_its_readings():
    ((clause,),) = find_clauses(["No tenía hambre."], Parser("es"))
    assert (clause.kind, clause.agreements) == ("null", {(1, "Sing"), (3, "Sing")})
    assert clause.probabilities["null"] > 0.8 and sum(clause.probabilities.values()) < 1.01


def test_a_subject_is_found_for_the_clauses_that_have_one():
    (clauses,) = find_clauses(["Ieri mia sorella uscì e chiuse la porta."], Parser("it"))
    assert [clause.subject.text for clause in clauses] == ["sorella", "sorella"]


def test_a_line_is_read_alike_in_any_batch():
    lines = [text for language, text, _ in CASES if language == "it"]
    together = find_clauses(lines, Parser("it"))
    for line, clauses in zip(lines, together, strict=True):
        (alone,) = find_clauses([line], Parser("it"))
        assert [(c.verb.start, c.kind) for c in alone] == [(c.verb.start, c.kind) for c in clauses]
        assert [c.probabilities for c in alone] == [
            pytest.approx(c.probabilities, abs=0.0011) for c in clauses
        ]


@pytest.mark.parametrize(
    ("language", "line", "clauses"),
    [("it", "vado e mangio, " * 300, 600), ("ja", "昨日映画を見ました。" * 250, 250)],
    ids=["it", "ja"],
)
def test_a_long_line_is_read_to_its_end(language, line, clauses):
    (found,) = find_clauses([line], Parser(language))
    assert len(found) == clauses
    assert found[-1].verb.end > len(line) - 20


def test_with_no_encoder_the_rules_do_not_stand_in(tmp_path, monkeypatch):
    monkeypatch.setenv("NSMT_ENCODER", str(tmp_path))
    with pytest.raises(NsmtError, match="nsmt fetch"):
        detect(["Torno subito."], "it")
    assert summary(detect(["Mluvím a on spí."], "it", conllu=TREES)[0]) == "Mluvím=1Sing spí=overt"


def test_offsets_are_in_the_line_as_given():
    line = unicodedata.normalize("NFD", " 😀  Perché\tnon  l’hai letto? Tornerò.")
    found, empty = detect([line, ""], "Italian")
    assert summary(found) == unicodedata.normalize("NFD", "hai=2Sing Tornerò=1Sing")
    assert (found["text"], empty["clauses"]) == (line, [])


@pytest.mark.parametrize("language", ["it", "es", "el", "fi"])
@given(data=st.data())
def test_any_jumble_of_words_gives_verbs_inside_the_line(language, data):
    words = [word for code, text, _ in CASES if code == language for word in text.split()]
    pool = st.sampled_from([*words, *rules_for(language).openers, ",", "?", "'", "«"])
    line = " ".join(data.draw(st.lists(pool, max_size=7)))
    clauses = detect([line], language)[0]["clauses"]
    assert all(
        line[c["start"] : c["end"]].split() == [line[c["start"] : c["end"]]] for c in clauses
    )


TREES = """\
# text = Mluvím a on spí.
1\tMluvím\tmluvit\tVERB\t_\tMood=Ind|Number=Sing|Person=1|VerbForm=Fin\t0\troot\t_\t_
2\ta\ta\tCCONJ\t_\t_\t4\tcc\t_\t_
3\ton\ton\tPRON\t_\t_\t4\tnsubj\t_\t_
4\tspí\tspát\tVERB\t_\tMood=Ind|Number=Sing|Person=3|VerbForm=Fin\t1\tconj\t_\tSpaceAfter=No
5\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_
"""


def test_gold_trees_and_a_parser_command_serve_any_language(tmp_path):
    (tmp_path / "trees").write_text(TREES * 1 + "\n" + TREES)
    command = shlex.join([sys.executable, "-c", f"print(open({str(tmp_path / 'trees')!r}).read())"])
    by_command = detect(["", "Mluvím  a on spí. Mluvím a on spí."], "cs", parser_command=command)[1]
    assert summary(by_command) == "Mluvím=1Sing spí=overt Mluvím=1Sing spí=overt"
    assert not by_command["validated"]
    assert summary(detect(["Mluvím a on spí."], "cs", conllu=TREES)[0]) == "Mluvím=1Sing spí=overt"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"conllu": TREES}, "does not match line 1"),
        ({"conllu": TREES.replace("\t0\troot", "\t4\troot")}, "cycle"),
        ({"conllu": "1 word"}, "not CoNLL-U"),
        ({"parser_command": "false"}, "ended with status 1"),
        ({}, "unknown language 'cs'"),
    ],
)
def test_bad_parses_are_refused(options, message):
    with pytest.raises(NsmtError, match=message):
        detect(["Jiná věta."], "cs", **options)


def test_portuguese_goes_through_the_generic_rule():
    results = detect(["Ontem falamos com o professor.", "O menino comprou pão."], "pt")
    assert list(map(summary, results)) == ["falamos=1Plur", "comprou=overt"]
    assert not results[0]["validated"]
