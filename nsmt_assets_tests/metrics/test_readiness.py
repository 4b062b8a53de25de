import pytest

from nsmt_assets.metrics.asides import adds_commentary, hedges
from nsmt_assets.metrics.readiness import line_list, output_warnings

SOURCES = ["Leggo il libro.", "Siamo in ritardo per la riunione."]
REFERENCE = ["I read the book.", "We're late for the meeting at the café."]


def warnings_for(line, references=(REFERENCE,)):
    return output_warnings("out", [REFERENCE[0], line], SOURCES, references)


@pytest.mark.parametrize("references", [[REFERENCE], []])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("We're la@@ te.", "subword marks, such as @@"),
        ("▁We ' re ▁late.", "subword marks"),
        ("We are lat ##e.", "subword marks"),
        ("We&#39;re late.", "HTML entities, such as &#39;"),
        ("We&apos;re late.", "HTML entities"),
        ("<pad> We are late.</s>", "special tokens"),
        ('<seg id="2">We are late.</seg>', "WMT's markup"),
        ("Wir kommen zu spät zur Besprechung.", "not to be in English"),
        ("Llegamos tarde a la reunión.", "not to be in English"),
        ("会議に遅れています。", "not to be in English"),
        (SOURCES[1], "a copy of the source"),
        (" ", "is empty"),
    ],
)
def test_each_cause_is_named_with_its_line(line, cause, references):
    (warning,) = warnings_for(line, references)
    assert cause in warning and "in line 2." in warning


@pytest.mark.parametrize(
    "line", [REFERENCE[1], "Mail anna@example.org, AT&T or #late.", "Jyväskylä, Seinäjoki, Åbo."]
)
def test_a_ready_output_gets_no_warning(line):
    assert warnings_for(line) == []


def test_what_the_reference_has_too_is_no_fault():
    assert (
        output_warnings("out", ["Anna Rossi", ""], ["Anna Rossi", ""], [["Anna Rossi", ""]]) == []
    )
    assert output_warnings("out", ["Type <unk>."], ["Scrivi <unk>."], [["Type <unk>."]]) == []


def test_decomposed_accents_are_named_since_bleu_takes_the_text_as_given():
    assert "decomposed accents in line 2" in warnings_for("We are at the cafe\u0301.")[0]


def test_many_lines_are_counted():
    assert line_list(range(1, 101)) == "lines 1, 2, 3, 4, 5 and 95 more"


@pytest.mark.parametrize("references", [[REFERENCE], []])
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("We are late.<end_of_turn>", "special tokens, such as <end_of_turn>"),
        ("We are late.<|eot_id|>", "special tokens"),
        ("We are late.<｜end▁of▁sentence｜>", "special tokens"),
        ("[/INST] We are late.", "special tokens"),
        ("<think>Chi è?</think> We are late.", "reasoning"),
        ("**We** are late.", "Markdown"),
        ("## We are late.", "Markdown"),
        ('"We are late."', "quotes that the source lacks"),
        ("“We are late”.", "quotes that the source lacks"),
        ("I'm sorry, but I can't help with that.", "refuse"),
        ("I am unable to translate this text.", "refuse"),
    ],
)
def test_a_language_model_s_habits_are_named(line, cause, references):
    (warning,) = warnings_for(line, references)
    assert cause in warning and "in line 2." in warning


@pytest.mark.parametrize(
    ("source", "reference", "output"),
    [
        ("Tè &amp; caffè.", "Tea and coffee.", "Tea &amp; coffee."),
        ("Tè e caffè.", "Tea &amp; coffee.", "Tea &amp; coffee."),
        ("**Siamo** qui.", "We are here.", "**We** are here."),
        ("「遅れます。」", "I will be late.", '"I will be late."'),
        ("Siamo qui.", "“We are here.”", '"We are here."'),
        ("Usa <think> qui.", "Use the tag here.", "Use <think> here."),
        ("Mi dispiace, non posso aiutarla.", "Sorry, no luck.", "I'm sorry, I can't help you."),
    ],
)
def test_what_the_source_or_the_reference_has_is_no_fault(source, reference, output):
    assert output_warnings("out", [output], [source], [[reference]]) == []


@pytest.mark.parametrize(
    ("source", "output", "is_commentary"),
    [
        ("※返品はできません。", "Note: Returns are not accepted.", False),
        ("注意，不能退货。", "Note: no returns.", False),
        ("Nota: non si accettano resi.", "Note: returns are not accepted.", False),
        ("Ecco la traduzione del libro.", "Here is the translation of the book.", False),
        ("返品はできません。", "No returns. Note: the subject is unclear.", True),
        ("Orario: chiuso.", "Hours: closed. (Note: this is formal.)", True),
        ("※返品はできません。", "Here is the translation: No returns.", True),
    ],
)
def test_a_note_that_the_source_has_is_no_commentary(source, output, is_commentary):
    assert adds_commentary(output, source, []) == is_commentary


def test_a_hedge_that_the_source_has_is_no_hedge():
    sources = ["Él o ella firmará.", "他/她会签字。", "Firmará."]
    assert [hedges("He or she will sign.", source, []) for source in sources] == [
        False,
        False,
        True,
    ]
