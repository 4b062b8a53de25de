"""Which columns, sheet and variant of a table are read."""

import openpyxl
import pytest

from nsmt_assets import NsmtError
from nsmt_assets.corpus.read import read_table
from nsmt_assets.text.languages import language_code, variant_of

PAIRS = [
    ("Llegamos pronto.", "We arrived early."),
    ("No lo sé, lo siento.", "I do not know, sorry."),
    ("Cerró la puerta.", "She shut the door."),
]


def read(path, language="es", **options):
    warnings = []
    pairs = read_table(path, language, warnings.append, **options)
    return pairs.select("foreign", "english").rows(), " ".join(warnings)


def tsv(folder, rows):
    (folder / "c.tsv").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return folder / "c.tsv"


@pytest.mark.parametrize(
    "header",
    [
        "id|other|es|en",
        "id|ita_Latn|spa_Latn|eng_Latn",
        "id|sentence_por_Latn|sentence_spa_Latn|sentence_eng_Latn",
        "|fr_XX|es_XX|en_XX",
        "n|es_id|es-419|en-US",
        "Spanish id|Italian sentence|Spanish sentence|English sentence",
        "N.º|Notas|Texto en español|Texto en inglés",
        "id|source_lang|source_text|target_text",
        "id|Source language|Source language text|Target language text",
        "id|note|SourceText|TargetText",
        "id|source|translation.es|translation.en",
        "id|speaker|Original (Spanish)|Translation (English)",
        "id|English notes|Target (es)|Source (en)",
        "id|url|text|translation",
        "id|instruction|input|output",
    ],
)
def test_a_header_names_the_columns(tmp_path, header):
    rows = [(n, "Qualcosa di diverso.", *pair) for n, pair in enumerate(PAIRS)]
    assert read(tsv(tmp_path, [header.split("|"), *rows])) == (PAIRS, "")


@pytest.mark.parametrize(
    ("header", "ids"),
    [(("sentence1", "sentence2"), None), (("Nr", "Satz", "Übersetzung"), "{}"), (None, "talk-{}")],
)
def test_neither_an_unknown_header_nor_ids_are_read_as_sentences(tmp_path, header, ids):
    rows = [(ids.format(n), *pair) if ids else pair for n, pair in enumerate(PAIRS)]
    found, warnings = read(tsv(tmp_path, [header, *rows] if header else rows))
    assert found == PAIRS
    assert "header" in warnings


@pytest.mark.parametrize(
    "first",
    [
        ("Reanudación de la sesión", "Resumption of the session"),
        ("Hablo español", "I speak Spanish"),
        ("Diccionario español-inglés", "English-Spanish dictionary"),
        ("No", "No"),
        ("Es", "It is"),
    ],
)
def test_a_first_pair_is_not_taken_for_a_header(tmp_path, first):
    assert read(tsv(tmp_path, [first, *PAIRS])) == ([first, *PAIRS], "")


@pytest.mark.parametrize(
    "header", ["fr|en", "ita_Latn|eng_Latn", "German|English", "es|it", "en|doc"]
)
def test_a_header_of_other_languages_is_refused(tmp_path, header):
    with pytest.raises(NsmtError, match="needs one column named 'es' and one named 'en'"):
        read(tsv(tmp_path, [header.split("|"), *PAIRS]))


def test_a_title_and_markdown_s_fences_are_no_pairs(tmp_path):
    found, warnings = read(tsv(tmp_path, [["```tsv"], ["Sentences of 2026"], *PAIRS, ["```"]]))
    assert found == PAIRS
    assert "read from line 3" in warnings


def test_the_study_can_name_the_columns(tmp_path):
    rows = [("A draft.", english, source) for source, english in PAIRS]
    assert read(tsv(tmp_path, rows), columns=["3", "2"]) == (PAIRS, "")
    path = tsv(tmp_path, [("MT", "Post edit", "As spoken"), *rows])
    assert read(path, columns=["as spoken", "Post edit"]) == (PAIRS, "")
    assert read(path, columns=["3", "2"])[0][-3:] == PAIRS
    with pytest.raises(NsmtError, match=r"no header with the columns .* begins with \['MT'"):
        read(path, columns=["Spoken", "MT"])


@pytest.mark.parametrize(
    ("name", "code", "variant"),
    [
        ("ita_Latn", "it", None),
        ("it-IT", "it", None),
        ("GRE", "el", None),
        ("englanti", "en", None),
        ("castellano", "es", None),
        ("cmn_Hant", "zh", "zh-Hant"),
        ("zh_tw", "zh", "zh-TW"),
        ("Chinese (Simplified)", "zh", "zh-Hans"),
        ("French", "fr", None),
        ("deu", None, None),
        ("Nonesuch", None, None),
    ],
)
def test_a_language_is_known_by_any_code_or_name(name, code, variant):
    assert (language_code(name), variant_of(name)) == (code, variant)


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "c.xlsx")
    return folder / "c.xlsx"


NOTES = [("Made by", "Irene Soto"), ("Licence", "CC BY")]


@pytest.mark.parametrize("header", [[("es", "en")], []])
def test_the_sheet_of_pairs_is_read_and_the_notes_left(tmp_path, header):
    found, warnings = read(workbook(tmp_path, about=NOTES, data=[*header, *PAIRS]))
    assert found == PAIRS
    assert "'data' was read, and ['about'] left" in warnings


def test_between_two_sheets_of_pairs_the_study_chooses(tmp_path):
    path = workbook(tmp_path, train=[("es", "en"), *PAIRS], test=[("es", "en"), PAIRS[0]])
    with pytest.raises(NsmtError, match="name it in the study as `sheet`"):
        read(path)
    assert read(path, sheet="test") == (PAIRS[:1], "")
    with pytest.raises(NsmtError, match="Did you mean 'test'"):
        read(path, sheet="tests")


def test_excel_s_escapes_are_undone_and_its_errors_reported(tmp_path):
    rows = [("es", "en"), ("Sí._x000D_\nYa_x000B_voy.", "Yes _xD83D__xDE00_"), ("#NAME?", "- No.")]
    found, warnings = read(workbook(tmp_path, data=rows))
    assert found[0] == ("Sí. Ya voy.", "Yes 😀")
    assert "line 3: a spreadsheet took a sentence for a formula" in warnings


@pytest.mark.parametrize("value", [None, " ", "x"])
def test_a_far_cell_costs_nothing(tmp_path, value):
    book = openpyxl.load_workbook(path := workbook(tmp_path, data=[("es", "en"), *PAIRS]))
    book["data"].cell(1_048_576, 16_384, value).number_format = "0.00"
    book.save(path)
    assert read(path) == (PAIRS, "")


def tmx(folder, *units):
    body = "".join(
        "<tu><prop type='x'>A note</prop>"
        + "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit.items())
        + "</tu>"
        for unit in units
    )
    (folder / "c.tmx").write_text(
        f'<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><body>{body}</body></tmx>'
    )
    return folder / "c.tmx"


@pytest.mark.parametrize(
    ("segment", "text"),
    [
        ('Ya <g id="1">lo <mrk>he</mrk> <hi>visto</hi></g>.', "Ya lo he visto."),
        ("Uno<ph>&lt;br/&gt;</ph>dos<x/><x/>tres.<x/>Cuatro<x/>.", "Uno dos tres. Cuatro."),
        ("<bpt>&lt;b&gt;</bpt>H<ept>&lt;/b&gt;</ept>ola<bx/>s<ex/>", "Holas"),
        ("Mira<ph>{img <sub>un <hi>pie</hi></sub>}</ph>esto (<x/>ya).", "Mira esto (ya)."),
        ("他<x/>走了", "他走了"),
    ],
)
def test_a_segment_keeps_its_words_and_loses_its_formatting(tmp_path, segment, text):
    assert read(tmx(tmp_path, {"es": segment, "en": "Words."}))[0] == [(text, "Words.")]


def test_one_variant_never_overwrites_or_blanks_another(tmp_path):
    path = tmx(
        tmp_path,
        {"zh-TW": "他買了書。", "zh-CN": "他买了书。", "en-GB": "He bought a book."},
        {"zh-TW": "", "zh-CN": "下雨了。", "en-US": "It is raining."},
    )
    found, warnings = read(path, "zh")
    assert found == [("他买了书。", "He bought a book."), ("下雨了。", "It is raining.")]
    assert "zh-cn was read" in warnings
    for variant in ("zh-TW", "zh-Hant"):
        assert [source for source, _ in read(path, "zh", variant=variant)[0]] == ["他買了書。", ""]
    assert read(path, "zh", columns=["zh_CN", "en-US"])[0][0] == ("他买了书。", "")


def test_a_memory_without_the_language_or_the_script_is_refused(tmp_path):
    path = tmx(tmp_path, {"zh-CN": "下雨了。", "en": "It is raining."})
    with pytest.raises(NsmtError, match="needs one column named 'es'"):
        read(path)
    with pytest.raises(NsmtError, match="has zh-cn, but the study asks for zh-TW"):
        read(path, "zh", variant="zh-TW")
