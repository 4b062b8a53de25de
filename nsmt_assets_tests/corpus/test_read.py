import bz2
import csv
import gzip
import io
import lzma
import os
import unicodedata
import zipfile
from pathlib import Path
from unittest import mock
from xml.sax.saxutils import escape

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from nsmt_assets import NsmtError
from nsmt_assets.corpus.read import read_aligned, read_table
from nsmt_assets.text import unpacking
from nsmt_assets.text.cells import tidy

PAIRS = [
    ('"Perché no?" chiese.', '"Why not?" she asked of the man.'),
    ("È così; sì, è vero.", "It is so; yes, that is true."),
    ('Apro una citazione: "e', 'I open the quote: "and'),
    ("Non è qui & là.", "You are not here & there."),
]
TSV = "it\ten\n" + "".join(f"{a}\t{b}\n" for a, b in PAIRS)


def spreadsheet(delimiter, rows=(("it", "en"), *PAIRS), **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(rows)
    return text.getvalue().encode()


def workbook():
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in [("My corpus",), (), ("Italian", "English"), *PAIRS]:
        book.active.append(row)
    book.save(data)
    return data.getvalue()


def zipped():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("corpus.tsv", TSV)
    return data.getvalue()


def zstd(data):
    packed = io.BytesIO()
    with xopen(packed, "wb", format="zst", threads=0) as file:
        file.write(data)
    return packed.getvalue()


def tmx(encoding):
    units = "".join(
        f'<tu><tuv xml:lang="EN-GB"><seg><ph>{{b}}</ph>{escape(b)}</seg></tuv><tuv '
        f'xml:lang="it-IT"><seg>{escape(a)}</seg></tuv></tu>'
        for a, b in PAIRS
    )
    return f'<?xml version="1.0" encoding="{encoding}"?><tmx><body>{units}</body></tmx>'.encode(
        encoding
    )


SAVINGS = {
    "clean": TSV.encode(),
    "bom": TSV.encode("utf-8-sig"),
    "crlf": TSV.replace("\n", "\r\n").encode(),
    "cr": TSV.replace("\n", "\r").encode(),
    "utf-16": TSV.encode("utf-16"),
    "decomposed": unicodedata.normalize("NFD", TSV).encode(),
    "no last newline": TSV.rstrip().encode(),
    "blank lines": TSV.replace("\n", "\n\n").encode(),
    "no header": TSV.partition("\n")[2].encode(),
    "title": f"My corpus\n{TSV}".encode(),
    "upper-case codes": TSV.replace("it\ten", "IT\t EN ").encode(),
    "swapped": "".join(f"{b}\t{a}\n" for a, b in [("it", "en"), *PAIRS]).encode(),
    "swapped, no header": "".join(f"{b}\t{a}\n" for a, b in PAIRS).encode(),
    "numbered, no header": "".join(f"{n}\t{a}\t{b}\n" for n, (a, b) in enumerate(PAIRS)).encode(),
    "commas": spreadsheet(","),
    "semicolons": spreadsheet(";"),
    "quoted tabs": spreadsheet("\t"),
    "all quoted": spreadsheet("\t", quoting=csv.QUOTE_ALL),
    "gzip": gzip.compress(TSV.encode()),
    "bzip2": bz2.compress(TSV.encode()),
    "xz": lzma.compress(TSV.encode()),
    "zstd": zstd(TSV.encode()),
    "zip": zipped(),
    "xlsx": workbook(),
    "tmx": tmx("utf-8"),
    "tmx in cp1252": tmx("windows-1252"),
    "gzipped tmx": gzip.compress(tmx("utf-8")),
    "tmx in utf-16": tmx("utf-16"),
    "tmx that declares cp1252": tmx("cp1252"),
    "tmx saved again as utf-8": b"\n " + tmx("utf-16").decode("utf-16").encode(),
    "joined with cat": b"".join(line.encode("utf-8-sig") for line in TSV.splitlines(True)),
}


def read(folder, data, **options):
    path = folder / "còrpus 1"
    path.write_bytes(data)
    return read_table(path, "it", print, **options)


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_saving_gives_the_clean_pairs(tmp_path, saving):
    assert read(tmp_path, SAVINGS[saving]).select("foreign", "english").rows() == PAIRS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (TSV.encode("cp1252"), "line 2: not utf-8 text"),
        (TSV.encode("ascii", "ignore").decode().encode("utf-16-le"), "UTF-16 without"),
        (gzip.compress(TSV.encode())[:-20], "cut short"),
        (b"", "no sentence pairs"),
        (b"es\ten\nHola\tHello\n", "needs one column named 'it'"),
        (f"{TSV}uno\tdue\tthree\n".encode(), "line 6: 3 cells"),
        (b"Solo una lingua\nSenza colonne\n", "no columns"),
        (b'it,en\nCiao,Hello\n"Apro,I open\nDue,Two\nTre,Three\n', "line 3: a quoted cell"),
        (b"it\ten\n" + b"a" * 200_000 + b"\tb\n", "line 2: over 100,000 bytes"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Save it as xlsx"),
        (workbook()[:-30], "damaged"),
        (b"<tmx><body>", "not well-formed TMX"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, data, message):
    with pytest.raises(NsmtError, match=message):
        read(tmp_path, data)


def test_a_named_legacy_encoding_is_read(tmp_path):
    assert read(tmp_path, TSV.encode("cp1252"), encoding="cp1252")["foreign"][1] == PAIRS[1][0]


def test_the_doc_column_is_found_by_name(tmp_path):
    assert read(tmp_path, b"doc\ten\tit\nd1\tHi\tCiao\n\tNo\tNo\n")["doc"].to_list() == ["d1", None]


def test_quotes_on_two_lines_do_not_swallow_those_between(tmp_path):
    assert read(tmp_path, b'it\ten\n"Uno\tOne\nDue\tTwo\nTre\tThree"\n').height == 3


def aligned(folder, foreign, english):
    (folder / "a.it").write_bytes(foreign.encode())
    (folder / "a.en").write_bytes(english.encode())
    return read_aligned(folder / "a.it", folder / "a.en").select("foreign", "english").rows()


def test_unequal_files_are_refused_with_both_counts_and_the_blank_line(tmp_path):
    with pytest.raises(
        NsmtError, match=r"has 2 lines but .* has 3\..*line 2, where .*a\.en has a blank"
    ):
        aligned(tmp_path, "uno\ndue\n", "one\n\ntwo\n")


def test_swapped_files_are_refused(tmp_path):
    with pytest.raises(NsmtError, match="swap them"):
        aligned(tmp_path, *("\n".join(side) for side in reversed(list(zip(*PAIRS, strict=True)))))


sentences = st.text('ab è",;\r\x85\u2028\x0b\x0c', max_size=8).map(lambda inner: f"x{inner}y")


@given(
    st.lists(st.tuples(sentences, sentences), min_size=2, max_size=6),
    st.sampled_from(["\n", "\r\n"]),
)
def test_only_a_newline_ends_a_line(tmp_path_factory, pairs, end):
    folder, wanted = tmp_path_factory.mktemp("lines"), [(tidy(a), tidy(b)) for a, b in pairs]
    assert aligned(folder, *(end.join(side) + end for side in zip(*pairs, strict=True))) == wanted
    table = "it\ten" + end + "".join(f"{a}\t{b}{end}" for a, b in pairs)
    assert read(folder, table.encode()).select("foreign", "english").rows() == wanted


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_table_of_many_buffers_is_read_whole(tmp_path, monkeypatch, encoding):
    rows = [("it", "en"), *[*PAIRS, ("Due\nrighe.", "Two\nlines of it.")] * 500]
    monkeypatch.setattr("nsmt_assets.corpus.read._ROWS_AT_ONCE", 7)
    found = read(tmp_path, gzip.compress(spreadsheet("\t", rows).decode().encode(encoding)))
    assert found.select("foreign", "english").rows() == [(tidy(a), tidy(b)) for a, b in rows[1:]]


def test_a_bad_byte_far_into_a_file_is_given_its_line(tmp_path):
    with pytest.raises(NsmtError, match="line 5,002: not utf-8"):
        read(tmp_path, b"it\ten\n" + "Sì\tYes\n".encode() * 5000 + b"S\xec\tYes\n" * 9)


def test_a_compressed_table_is_unpacked_once(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "xopen", opener := mock.Mock(wraps=unpacking.xopen))
    assert read(tmp_path, gzip.compress(spreadsheet("\t"))).height == len(PAIRS)
    assert opener.call_count == 1


def test_a_name_does_not_say_how_a_file_is_packed(tmp_path):
    (tmp_path / "unpacked.tsv.gz").write_text(TSV)
    assert read_table(tmp_path / "unpacked.tsv.gz", "it", print).height == len(PAIRS)


def test_a_table_is_read_from_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, gzip.compress(spreadsheet("\t")))
    os.close(writing)
    found = read_table(Path(f"/dev/fd/{reading}"), "it", print)
    os.close(reading)
    assert found.select("foreign", "english").rows() == PAIRS


cells = st.text('ab ,;"\n', max_size=6).map(lambda inner: f"x{inner}y z")


@given(
    st.lists(st.tuples(cells, cells), min_size=1, max_size=5),
    st.sampled_from("\t,;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, pairs, delimiter, quoting):
    rows = [("it", "en"), *PAIRS, *pairs]
    found = read(tmp_path_factory.mktemp("csv"), spreadsheet(delimiter, rows, quoting=quoting))
    assert found.select("foreign", "english").rows() == [(tidy(a), tidy(b)) for a, b in rows[1:]]


@pytest.mark.parametrize(
    ("row", "pair"),
    [
        ('"Piove.\nResto qui."\t"It rains.\nI stay."', ("Piove. Resto qui.", "It rains. I stay.")),
        ('"1.\tPiove."\tIt rains.', ("1. Piove.", "It rains.")),
        ('Piove.\t"It\n\nrains."', ("Piove.", "It rains.")),
        ('"Disse\r\n""no""."\tHe said no.', ('Disse "no".', "He said no.")),
    ],
)
@pytest.mark.parametrize("other", ["Sì, certo.", 'Un "vero" amico.'])
def test_a_quoted_line_break_or_tab_stays_in_its_cell(tmp_path, row, pair, other):
    found = read(tmp_path, f"it\ten\n{other}\tYes, sure.\n{row}\nFine.\tThe end.\n".encode())
    assert found.select("foreign", "english").rows() == [
        (other, "Yes, sure."),
        pair,
        ("Fine.", "The end."),
    ]
    assert found["line"].to_list() == [2, 3, 4 + row.count("\n")]


def test_a_quotation_that_runs_over_two_pairs_is_two_pairs(tmp_path):
    found = read(tmp_path, b'it\ten\nVado.\t"I am going.\nTorno."\tI return.\n')
    assert found["english"].to_list() == ['"I am going.', "I return."]
