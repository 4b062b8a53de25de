import pytest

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
