"""JSON lines, Parquet and subtitles give the sentences that a plain file would."""

import gzip
import io
import json
import zipfile

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsmt_assets import NsmtError
from nsmt_assets.corpus.read import read_aligned, read_table
from nsmt_assets.text import records, subtitles, unpacking
from nsmt_assets.text.fields import Choice, Role
from nsmt_assets.text.texts import each_text

SOURCES = ["Ho comprato il caffè.", 'Avete detto "sì"?', "Partiamo nel 2030"]
ENGLISH = ["I bought the coffee.", 'Did you say "yes"?', "We leave in 2030"]
OUTPUTS = ["He bought coffee.", "Did they agree?", "Leaving in 2030"]
PAIRS = list(zip(SOURCES, ENGLISH, strict=True))
SRT = (
    "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>Ho comprato</i>\nil caffè.\n\n"
    '2\n00:00:03,000 --> 00:00:04,500 X1:10 X2:20\n<font color="red">Avete detto "sì"?</font>\n\n'
    "3\n00:00:05,000 --> 00:00:06,000\nPartiamo nel\n2030\n"
)
VTT = (
    "WEBVTT - un film\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nNOTE rivisto\n\n"
    "inizio\n00:01.000 --> 00:02.000 align:start\n<v Anna>Ho <00:01.500>comprato\nil caffè.\n\n"
    "NOTE\nda controllare\n\n00:03.000 --> 00:04.500\n<c.giallo>Avete detto &quot;sì&quot;?</c>\n\n"
    "fine\n00:00:05.000 --> 00:00:06.000\nPartiamo nel\n2030\n"
)
ASS = (
    "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
    "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
    "Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\i1}Ho comprato\\Nil caffè.\n"
    "Comment: 0,0:00:02.00,0:00:03.00,Default,,0,0,0,,da controllare\n"
    'Dialogue: 0,0:00:03.00,0:00:04.50,Default,,0,0,0,,Avete detto "sì"?\n'
    "Dialogue: 0,0:00:05.00,0:00:06.00,Default,,0,0,0,,Partiamo nel 2030\n"
)
SAVINGS = {
    "plain": str.encode,
    "Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "padded": lambda text: f"\n\n{text}\n\n".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "from a chat": lambda text: f"```text\n{text}\n```\n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def json_lines(rows, **options):
    return "".join(json.dumps(row, **options) + "\n" for row in rows)


def parquet(rows):
    pl.DataFrame(rows).write_parquet(data := io.BytesIO())
    return data.getvalue()


def zipped(member):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(member, "<w/>")
        archive.writestr("[Content_Types].xml", "<Types/>")
    return data.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(data, name="FILE"):
        (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / name

    return save


def read(path, role=Role.SOURCE, field=None, encoding=None):
    return list(each_text(path, encoding, Choice(role, field, "it" if role == "src" else None)))


def pairs(path, **options):
    return read_table(path, "it", print, **options).select("foreign", "english").rows()


RECORDS = [{"id": 1, "src": s, "ref": r, "mt": o} for (s, r), o in zip(PAIRS, OUTPUTS, strict=True)]
FORMATS = {
    "SRT": SRT,
    "WebVTT": VTT,
    "ASS": ASS,
    "JSON lines": json_lines(RECORDS, ensure_ascii=False),
    "JSON": json.dumps(RECORDS, indent=2, ensure_ascii=False),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_is_known_by_its_content_however_it_was_saved(saved, kind, saving):
    assert read(saved(SAVINGS[saving](FORMATS[kind]))) == SOURCES


@pytest.mark.parametrize("kind", FORMATS)
def test_an_older_encoding_is_named_and_never_guessed(saved, kind):
    path = saved(FORMATS[kind].encode("cp1252"))
    assert read(path, encoding="cp1252") == SOURCES
    with pytest.raises(NsmtError, match="name its encoding"):
        read(path)


@pytest.mark.parametrize("write", [json_lines, parquet, json.dumps])
@pytest.mark.parametrize(
    "names",
    [
        "src ref mt",
        "Source Reference Hypothesis",
        "SRC TGT PREDICTION",
        "sourceText targetText translatedText",
        "text reference translation",
        "input gold output",
        "it translation mt",
    ],
)
def test_fields_are_found_by_their_usual_names(saved, write, names):
    rows = zip(SOURCES, ENGLISH, OUTPUTS, strict=True)
    path = saved(write([dict(zip(names.split(), row, strict=True), score=0.5) for row in rows]))
    roles = Role.SOURCE, Role.REFERENCE, Role.OUTPUT
    assert [read(path, role) for role in roles] == [SOURCES, ENGLISH, OUTPUTS]


@pytest.mark.parametrize(
    "names", ["src ref", "src ref gpt claude", "src mt hyp", "text reference", "source target_en"]
)
def test_no_other_field_is_taken_for_the_output(saved, names):
    path = saved(json_lines([dict.fromkeys(names.split(), "Go.") | {"src": "Vai."}]))
    with pytest.raises(NsmtError, match=rf"fields {names.replace(' ', ', ')}.*--field hyp=NAME"):
        read(path, Role.OUTPUT)
    assert read(path, Role.OUTPUT, "SRC") == ["Vai."]
    with pytest.raises(NsmtError, match="unknown field 'scr'"):
        read(path, Role.OUTPUT, "scr")


def test_a_record_s_gaps_and_line_breaks_keep_the_lines_in_step(saved):
    text = '{"mt": null}\n{"mt": NaN}\n\n{"mt": "We\\nleave \\ud83d"}\n{"mt": "Go", "n": [1]}\n'
    assert read(saved(text), Role.OUTPUT) == ["", "", "We leave \ufffd", "Go"]
    with pytest.raises(NsmtError, match="line 6: the field 'mt' is missing"):
        read(saved(text + '{"error": "timeout"}'), Role.OUTPUT)
    with pytest.raises(NsmtError, match="line 6: not valid JSON"):
        read(saved(text + '{"mt": "cut sho'), Role.OUTPUT)


@pytest.mark.parametrize(
    "first",
    [
        '"Ho vinto."',
        "{user} ha vinto.",
        "{\\an8}Ho vinto.",
        "[Musica] Ho vinto.",
        "1",
        "{}",
        "PAR1",
    ],
)
def test_plain_lines_that_begin_like_a_format_stay_plain(saved, first):
    assert read(saved(f"{first}\n{first}\n")) == [first, first]


def test_a_table_with_a_header_gives_its_column(saved):
    table = 'id,source,mt\n1,Vado.,"I go, now."\n'
    assert read(saved(table, "OUT.CSV"), Role.OUTPUT) == ["I go, now."]
    assert read(saved(f"Results,,\n{table}", "out.csv"), Role.OUTPUT) == ["I go, now."]
    assert read(saved("Yes, I go.\nNo, stay.\n", "out.csv"), Role.OUTPUT) == [
        "Yes, I go.",
        "No, stay.",
    ]


@given(st.lists(st.text(st.characters(codec="utf-8")), min_size=1, max_size=5), st.booleans())
def test_any_text_comes_back_on_one_line(tmp_path_factory, texts, as_parquet):
    rows, path = [{"mt": text} for text in texts], tmp_path_factory.getbasetemp() / "any"
    path.write_bytes(parquet(rows) if as_parquet else json_lines(rows).encode())
    found = read(path, Role.OUTPUT)
    assert [line.split() for line in found] == [text.split() for text in texts]
    assert not any("\n" in line for line in found)


@pytest.mark.parametrize("write", [json_lines, parquet, json.dumps])
def test_a_data_set_s_export_gives_its_pairs(saved, write):
    nested = [{"id": "a", "translation": {"en": en, "it": it}} for it, en in PAIRS]
    assert pairs(saved(write(nested))) == pairs(saved(write(RECORDS))) == PAIRS
    assert (
        read_aligned(saved(SRT, "it"), saved(write(nested))).select("foreign", "english").rows()
        == PAIRS
    )
    unusual = saved(write([{"said": it, "meant": en} for it, en in PAIRS]))
    with pytest.raises(NsmtError, match=r"\['said', 'meant'\].*columns:"):
        pairs(unusual)
    assert pairs(unusual, columns=["said", "meant"]) == PAIRS


def test_sound_in_parquet_is_left_alone(saved):
    rows = [{"audio": {"bytes": b"\xff" * 200_000}, "it": it, "en": en} for it, en in PAIRS]
    assert pairs(saved(parquet(rows))) == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "it\ten\nVado.\tI go.\nVengo. I come.\nSto.\tI stay.\n",
            r"line 3: the English column \('en'\)",
        ),
        ("Vado.\tI go.\nSto.\tI stay.\nVengo. I come.\n", r"line 3: the English column \(2\)"),
        ("en,it\nI go.,Vado.\nI come.\nI stay.,Sto.\n", r"line 3: the source column \('it'\)"),
        (
            '{"it": "Vado.", "en": "I go."}\n{"it": "Sto."}\n',
            r"line 2: the English column \('en'\)",
        ),
    ],
)
def test_a_row_that_lacks_a_column_is_named(saved, text, message):
    with pytest.raises(NsmtError, match=f"FILE, {message} is missing"):
        pairs(saved(text))


@pytest.mark.parametrize(
    ("header", "forward", "backward", "other"),
    [
        ("source_language\ttarget_language", "it\ten", "en\tit", "de\ten"),
        ("SrcLang", "Italian", "English", "German"),
        ("lp", "it-en", "en-it", "it-de"),
        ("direction", "ita_Latn-eng_Latn", "en_US->it_IT", "de2en"),
    ],
)
def test_each_row_s_own_direction_is_obeyed(saved, header, forward, backward, other):
    rows = [f"{forward}\tVado.\tI go.", f"{backward}\tI stay.\tSto.", f"{other}\tJa.\tYes."]
    path, warnings = saved("\n".join([f"{header}\tsource\treference", *rows]), "c.tsv"), []
    assert pairs(path) == [("Vado.", "I go."), ("Sto.", "I stay.")]
    assert read_table(path, "it", warnings.append, both_directions=False)["line"].to_list() == [2]
    assert [warning.endswith("left out: 1.") for warning in warnings] == [True, True]
    with pytest.raises(NsmtError, match="line 3: this row's source is in en"):
        read(path)


def test_columns_named_for_languages_are_not_turned_round(saved):
    table = "source_language\tit\ten\nit\tVado.\tI go.\nen\tSto.\tI stay.\n"
    assert pairs(saved(table)) == [("Vado.", "I go."), ("Sto.", "I stay.")]


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ('<?xml version="1.0"?>\n<xliff version="1.2"><file/></xliff>', "XLIFF"),
        ('<XLIFF version="2.0">'.encode("utf-16"), "XLIFF"),
        ('<?xml version="1.0"?><tt xmlns="http://www.w3.org/ns/ttml"/>', "TTML"),
        ('<?xml version="1.0"?>\n<resources/>', "XML of an unknown kind"),
        ('# Italian\n#: a.c:1\nmsgid "Go"\nmsgstr "Vai"\n', "gettext PO"),
        ("<!DOCTYPE html>\n<p>Vado.</p>", "HTML"),
        (b"%PDF-1.7\n\xe2\xe3", "PDF"),
        (zipped("word/document.xml"), "a Word document"),
        (pl.DataFrame(RECORDS).write_ipc(None).getvalue(), "Arrow"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_a_format_that_is_not_read_is_refused_by_its_name(saved, data, name):
    for reader in (read, pairs):
        with pytest.raises(NsmtError, match=f"FILE is {name}, which is not read"):
            reader(saved(data))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (SRT.replace("00:00:03,000", "00:03"), "the times after cue 1 cannot be read"),
        (VTT.replace("00:03.000", "00:03"), "not well-formed WebVTT"),
        (parquet(RECORDS)[:-20], "damaged Parquet"),
        (json.dumps({"data": RECORDS}, indent=1), "no list of records"),
    ],
    ids=["SRT", "WebVTT", "Parquet", "JSON"],
)
def test_a_broken_file_loses_no_line_silently(saved, data, message):
    with pytest.raises(NsmtError, match=message):
        read(saved(data))


def nested(depth):
    return '{"src": "Vado.", "a": ' + "[" * (depth - 1) + "1" + "]" * (depth - 1) + "}"


def wide(count):
    return {"src": "Vado."} | {f"score_{n}": n for n in range(count - 1)}


def padded(text, size):
    return text + "\n" * (size - len(text.encode()))


@pytest.mark.parametrize(
    ("lowered", "make", "limit", "message"),
    [
        (None, nested, records.MAX_DEPTH, "nested over 20 deep"),
        (None, lambda n: json_lines([wide(n)]), records.MAX_FIELDS, "over 1,024 fields"),
        (None, lambda n: parquet([wide(n)]), records.MAX_FIELDS, "over 1,024 fields"),
        (None, lambda n: parquet([{"src": "a" * n}]), 100_000, "line 1: over 100,000 bytes"),
        (None, lambda n: json.dumps({"src": "a" * (n - 11)}), 100_000, "over 100,000 bytes"),
        ((unpacking, "MAX_LINES"), lambda n: parquet([{"src": "a"}] * n), 5000, "over 5,000 rows"),
        (
            (unpacking, "MAX_UNPACKED_BYTES"),
            lambda n: parquet([{"src": "a" * (n - 1)}]),
            5000,
            "unpacks to over 5,000",
        ),
        ((records, "MAX_JSON_BYTES"), lambda n: padded(FORMATS["JSON"], n), 5000, "over 5,000"),
        ((subtitles, "MAX_BYTES"), lambda n: padded(SRT, n), 5000, "over 5,000 bytes"),
    ],
)
def test_each_limit_on_both_sides(saved, monkeypatch, lowered, make, limit, message):
    if lowered:
        monkeypatch.setattr(*lowered, limit)
    assert read(saved(make(limit)))
    with pytest.raises(NsmtError, match=message):
        read(saved(make(limit + 1)))


def test_absurd_nesting_and_packing_are_refused(saved):
    with pytest.raises(NsmtError, match="nested over 20 deep"):
        read(saved(nested(40_000)))
    pl.select(src=pl.repeat("Vado a casa. " * 100, 100_000)).write_parquet(bomb := saved(""))
    with pytest.raises(NsmtError, match="over 200 times its size"):
        read(bomb)
