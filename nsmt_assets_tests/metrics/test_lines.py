"""A line is judged by its words, one sentence at a time, whatever else it holds."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsmt_assets import detect, score
from nsmt_assets.text import markup, sentence_ends
from nsmt_assets_tests import campaigns

pytestmark = pytest.mark.filterwarnings("ignore::nsmt_assets.api.scoring.OutputWarning")

SOURCES = ["Abbiamo venduto la barca.", "Hai spento il forno?", "Non ricordo il suo nome."]
REFERENCE = ["We sold the boat.", "Did you turn off the oven?", "I don't remember his name."]
OUTPUT = ["We sold the boat.", "Did she turn off the oven?", "Don't remember his name."]
VERDICTS = ["correct", "wrong", "missing"]
ONE_SITE = {
    "it": ("Abbiamo venduto la barca.", "{} ha venduto la barca."),
    "es": ("Vendimos el barco.", "{} vendió el barco."),
    "el": ("Πουλήσαμε τη βάρκα.", "{} σχολίασε την ανάρτησή σου."),
    "fi": ("Myimme veneen.", "{} myi veneen."),
    "ja": ("船を売りました。", "{}が船を売りました。"),
    "zh": ("昨天卖了一条船。", "{}卖了一条船。"),
    "ko": ("어제 배를 팔았어요.", "{}님이 배를 팔았습니다."),
}
MARKED = ["-{}", "– {}", "<i>-{}</i>", "{{\\an8}}{}", '<font color="#fff">{}</font>', "♪ {} ♪"]
MARKED += ["**{}**", "_{}_", "> {}", "{}\\N", '<g id="1">{}</g>', "{}<br/>"]
OF_A_MODEL = [
    "{}<end_of_turn>",
    "<|im_start|>{}<|im_end|>",
    "<translation>{}</translation>",
    '"{}"',
]
OF_A_MODEL += [f"<think>Perhaps: {' '.join(REFERENCE)}</think> {{}}", "We sold it.</think>{}"]


def verdicts(sources, references, outputs, language="it", **options):
    (result,) = score(sources, references, outputs, language, cache=False, **options)
    return [site["verdict"] for site in result["site_verdicts"]]


@pytest.mark.parametrize("language", ONE_SITE)
def test_markup_hides_no_dropped_subject(language):
    line = ONE_SITE[language][0]
    found = [
        [(c["subject"], result["text"][c["start"] : c["end"]]) for c in result["clauses"]]
        for result in detect([line, *(form.format(line) for form in MARKED)], language)
    ]
    assert [kind for kind, _ in found[0]] == ["null"]
    assert found[1:] == found[:1] * len(MARKED)


@pytest.mark.parametrize("language", ONE_SITE)
def test_a_placeholder_can_be_a_subject(language):
    names = [
        "#PRS_ORG#",
        "{user}",
        "{{name}}",
        "${user}",
        "%s",
        "%1$s",
        "%(name)s",
        "[NAME]",
        "<NAME>",
        "@anna_92",
    ]
    results = detect([ONE_SITE[language][1].replace("{}", name) for name in names], language)
    assert [[c["subject"] for c in r["clauses"]] for r in results] == [["overt"]] * len(names)


def test_a_number_s_placeholder_a_sound_and_an_addressee_are_no_subjects():
    lines = ["Hai {count} messaggi.", "[RISATE] Ha perso il treno.", "@anna Ha perso il treno."]
    assert [[c["subject"] for c in r["clauses"]] for r in detect(lines, "it")] == [["null"]] * 3


def test_markup_and_reasoning_change_no_verdict_and_keep_the_offsets():
    forms = {form: [form.format(line) for line in OUTPUT] for form in [*MARKED, *OF_A_MODEL]}
    forms["bold"] = ["**We** sold the boat.", "Did *she* turn off the oven?", OUTPUT[2]]
    for result in score(SOURCES, REFERENCE, forms, "it", cache=False):
        sites, name = result["site_verdicts"], result["name"]
        assert (name, [site["verdict"] for site in sites]) == (name, VERDICTS)
        written = zip(forms[name], sites[:2], strict=False)
        assert [line[s["subject_start"] : s["subject_end"]] for line, s in written] == ["We", "she"]
        assert result["pronoun_f1"] == pytest.approx(2 / 5)


def test_reasoning_that_never_ends_restores_nothing():
    assert verdicts(SOURCES[:1], REFERENCE[:1], [f"<think>{REFERENCE[0]}"]) == ["missing"]


@pytest.mark.parametrize("gap", [" ", "\\n", "\\N", "\\n\\n", " <br> ", " -"])
def test_sentences_on_one_line_keep_their_verdicts_and_offsets(gap):
    source, reference, output = (gap.join(own) for own in (SOURCES, REFERENCE, OUTPUT))
    (result,) = score([source], [reference], [output], "it", cache=False)
    assert [site["verdict"] for site in result["site_verdicts"]] == VERDICTS
    site = result["site_verdicts"][1]
    assert source[site["verb_start"] : site["verb_end"]] == site["verb"] == "Hai"
    assert reference[site["expected_start"] : site["expected_end"]] == "you"
    assert output[site["subject_start"] : site["subject_end"]] == "she"


@pytest.mark.parametrize("has_reference", [True, False])
def test_a_document_on_one_line_scores_as_its_sentences_do(has_reference):
    """The sentences are much alike, so a clause could easily be taken from a neighbour."""
    probability = random.Random(1)
    rows = probability.sample(list(zip(campaigns.SOURCES, campaigns.REFERENCE, strict=True)), 40)
    sources, reference = map(list, zip(*rows, strict=True))
    meant = [line.partition(" ") for line in reference]
    written = [probability.choice(["I", "We", "You"]) for _ in rows]
    output = [f"{who} {rest}" for who, (_, _, rest) in zip(written, meant, strict=True)]
    wanted = [
        "correct" if who == own[0] else "wrong" for who, own in zip(written, meant, strict=True)
    ]
    references = [" ".join(reference)] if has_reference else None
    assert verdicts([" ".join(sources)], references, [" ".join(output)]) == wanted


@pytest.mark.parametrize(
    ("output", "wanted"),
    [
        ("We sold the boat. I don't remember his name.", "correct missing correct"),
        ("We sold the boat.", "correct missing missing"),
        ("", "missing missing missing"),
        ("We sold the boat, and did you turn off the oven? I forget his name.", "correct " * 3),
        (f"Here is the text. {' '.join(REFERENCE)} Hope that helps!", "correct " * 3),
    ],
)
def test_an_output_may_leave_out_join_and_add_sentences(output, wanted):
    assert verdicts([" ".join(SOURCES)], [" ".join(REFERENCE)], [output]) == wanted.split()


def test_another_sentence_of_the_line_shows_the_gender():
    sources = ["Ha perso il treno.", "Mia sorella è in ritardo. Ha perso il treno."]
    english = ["She missed the train.", "My sister is late. She missed the train."]
    (result,) = score(sources, english, english, "it", cache=False)
    assert (result["n"]["gendered"], result["n"]["cued_accuracy"]) == (1, 1)


@pytest.mark.parametrize(
    ("source", "english", "verdict"),
    [
        ("Si un cliente llama, debe esperar.", "If a customer calls, {} must wait.", "correct"),
        ("Si alguien llama, debe esperar.", "If anyone calls, {} must wait.", "correct"),
        (
            "Si llama, el cliente debe esperar.",
            "If {} can call, the customer must wait.",
            "correct",
        ),
        ("Llama un cliente. Debe esperar.", "A customer calls. {} must wait.", "correct"),
        ("Si una mujer llama, debe esperar.", "If a woman calls, {} must wait.", "wrong"),
        ("Si un tren llega, debe esperar.", "If a train arrives, {} must wait.", "wrong"),
        ("Juan dijo que debía esperar.", "Juan said that {} had to wait.", "wrong"),
        ("Llamó a un médico.", "{} called a doctor.", "wrong"),
    ],
)
def test_they_may_stand_for_one_person_who_is_anyone(source, english, verdict):
    reference, output = ([english.format(who)] for who in ("he", "they"))
    assert verdicts([source], reference, output, "es") == [verdict]


@pytest.mark.parametrize(
    ("output", "is_restored"),
    [
        ("The road was blocked, hence our late arrival.", True),
        ("The road was blocked, so we arrived late.", True),
        ("The road was blocked, so arrived late.", False),
        ("The road was blocked.", False),
    ],
)
def test_a_free_reference_excuses_no_lost_clause_or_subject(output, is_restored):
    source = "La carretera estaba cortada, así que llegamos tarde."
    (verdict,) = verdicts(
        [source], ["The road was blocked, hence our late arrival."], [output], "es"
    )
    assert (verdict != "missing") == is_restored and verdict != "wrong"


PIECES = [
    "Vado",
    ".",
    "?",
    "。",
    "-",
    "*",
    "**",
    "_",
    "`",
    "<i>",
    "</i>",
    "{\\an8}",
    "\\n",
    "\\N",
    "[A]",
    "@a",
    "<think>",
    "{x}",
    "♪",
]


@given(st.lists(st.sampled_from([*PIECES, " ", " "]), max_size=30).map("".join))
def test_hiding_markup_moves_no_word_and_cutting_loses_none(line):
    plain = markup.without_markup(line, "it")
    hiding = (" ", markup.HIDDEN, markup.PARAGRAPH)
    assert all(new == old or new in hiding for old, new in zip(line, plain, strict=True))
    bounds = sentence_ends.sentence_bounds(plain, "it")
    assert (bounds[0], bounds[-1]) == (0, len(line)) and bounds == sorted(bounds)


def test_the_most_sentences_that_a_line_is_cut_into():
    most = sentence_ends.MOST_SENTENCES
    counts = [len(sentence_ends.sentence_bounds("Vai! " * n, "it")) - 1 for n in (most, most + 2)]
    assert counts == [most, most // 2 + 1]
