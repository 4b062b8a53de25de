"""A small campaign whose right verdicts are plain to see."""

from xml.sax.saxutils import escape, quoteattr

_PEOPLE = [("Ho", "I"), ("Abbiamo", "We"), ("Avete", "You")]
_THINGS = {
    "il libro": "the book",
    "la casa": "the house",
    "il pane": "the bread",
    "la macchina": "the car",
    "il giornale": "the newspaper",
    "la torta": "the cake",
    "il vino": "the wine",
    "la sedia": "the chair",
    "il tavolo": "the table",
    "la lampada": "the lamp",
}
_TIMES = {"oggi": "today", "ieri": "yesterday"}
_ROWS = [
    (f"{verb} comprato {cosa} {quando}.", f"{who} bought {thing} {when}.")
    for quando, when in _TIMES.items()
    for cosa, thing in _THINGS.items()
    for verb, who in _PEOPLE
]
SOURCES, REFERENCE = map(list, zip(*_ROWS, strict=True))
DOCUMENTS = [f"d{at // 2}" for at in range(60)]
DOMAINS = ["news"] * 30 + ["<i>chat</i>"] * 30
MARKUP = "<script>alert(1)</script> & 50%_|"
LONG = "国立研究開発法人情報通信研究機構の大規模翻訳モデル_with_a_very_long_unbroken_name_v2"


def _spoilt(lines):
    return [
        f"They {line.partition(' ')[2]}" if at in lines else line
        for at, line in enumerate(REFERENCE)
    ]


# All fail on the first line. Of 60 subjects, they restore 30, 59 and 58.
OUTPUTS = {MARKUP: _spoilt(range(0, 60, 2)), "good": _spoilt([0]), LONG: _spoilt([0, 1])}


def as_xml():
    def part(tag, attributes, lines, start):
        segs = (f'<seg id="{n + 1}">{escape(lines[start + n])}</seg>' for n in range(2))
        return f"<{tag} {attributes}><p>{''.join(segs)}</p></{tag}>\n"

    docs = (
        f'<doc id="{DOCUMENTS[at]}" domain={quoteattr(DOMAINS[at])}>'
        + part("src", 'lang="it"', SOURCES, at)
        + part("ref", 'lang="en" translator="A"', REFERENCE, at)
        + "".join(part("hyp", f"system={quoteattr(n)}", own, at) for n, own in OUTPUTS.items())
        + "</doc>"
        for at in range(0, 60, 2)
    )
    return f"<dataset><collection>{''.join(docs)}</collection></dataset>"
