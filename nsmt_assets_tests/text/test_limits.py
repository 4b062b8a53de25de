"""Each limit of the readers, just within it and just past it. docs/limits.md gives the values."""

import gzip
import io
import random
import tracemalloc
import zipfile

import openpyxl
import pytest

from nsmt_assets import NsmtError
from nsmt_assets.corpus.read import read_table
from nsmt_assets.pipeline.study.yaml_file import read_yaml
from nsmt_assets.text import textfile, unpacking, wmt, wmt_markup


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "file").write_bytes(data.encode() if isinstance(data, str) else data)
        return tmp_path / "file"

    return save


def pairs(path):
    return read_table(path, "it", print).select("foreign", "english").rows()


def both_sides(read, make, limit, message):
    """`make(n)` is an input of size n. Gives what the largest allowed one is read as."""
    found = read(make(limit))
    with pytest.raises(NsmtError, match=message) as refusal:
        read(make(limit + 1))
    assert len(str(refusal.value)) < 400
    return found


def xlsx(cells):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["it", "en"])
    for (row, column), text in cells.items():
        book.active.cell(row, column, text)
    book.save(data)
    return data.getvalue()


def edited(workbook, old, new):
    """For what openpyxl would not write."""
    data = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as given,
        zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as made,
    ):
        for name in given.namelist():
            made.writestr(name, given.read(name).replace(old, new))
    return data.getvalue()


def tmx(segment, others=""):
    unit = f'<tuv lang="it"><seg>{segment}</seg></tuv><tuv lang="en"><seg>Go</seg></tuv>{others}'
    return f"<tmx><body><tu>{unit}</tu></body></tmx>"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_bytes_in_a_file(saved, monkeypatch, pack):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 5000)
    found = both_sides(textfile.read_lines, lambda n: saved(pack(b"a" * n)), 5000, "over 5,000")
    assert found == ["a" * 5000]


def test_bytes_from_a_pipe(monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 5000)

    def read(stream):
        with unpacking.from_stream(stream, "in") as source:
            return list(textfile.lines_of(source, None))

    both_sides(read, lambda n: io.BytesIO(b"a" * n), 5000, "over")


def test_how_far_a_file_may_unpack(saved):
    line = b"a" * 1023 + b"\n"
    make = lambda n: saved(gzip.compress((line * (2**15 + 1))[:n]))  # noqa: E731
    assert len(both_sides(textfile.read_bytes, make, 2**25, "over 200 times")) == 2**25
    noise = random.Random(0).randbytes(200_000).hex().encode()
    assert len(textfile.read_bytes(saved(gzip.compress(noise + line * 2**15)))) > 2**25


def test_how_far_a_workbook_may_unpack(saved):
    plain = xlsx({(2, 1): "Vado", (2, 2): "I go"})
    assert pairs(saved(edited(plain, b"<sheetData>", b" " * 2**24 + b"<sheetData>")))
    with pytest.raises(NsmtError, match="over 200 times"):
        pairs(saved(edited(plain, b"<sheetData>", b" " * 2**25 + b"<sheetData>")))


def test_lines_in_a_file(saved, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_LINES", 50)
    assert len(both_sides(textfile.read_lines, lambda n: saved("a\n" * n), 50, "over 50 l")) == 50


@pytest.mark.parametrize("start", ["", "a\n"])
def test_blank_lines_in_a_row(saved, start):
    both_sides(textfile.read_bytes, lambda n: saved(start + "\n" * n + "b"), 2_000_000, "blank")


@pytest.mark.parametrize("line", [b"\n", b"a\tb\n"])
def test_a_small_file_of_endless_lines_is_refused_in_little_memory(saved, line):
    path = saved(gzip.compress(line * (10**7 // len(line))) * 40)
    tracemalloc.start()
    try:
        with pytest.raises(NsmtError, match=r"blank lines|times its size"):
            pairs(path)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "holding",
    [
        lambda n: "it\ten\n" + "a" * (n - 3) + "\tGo",
        lambda n: tmx("a" * n),
        lambda n: edited(xlsx({(2, 1): "TEXT", (2, 2): "Go"}), b"TEXT", b"a" * n),
    ],
    ids=["text", "tmx", "xlsx"],
)
def test_bytes_in_a_line(saved, holding):
    assert both_sides(pairs, lambda n: saved(holding(n)), 100_000, "over 100,000")[0][1] == "Go"


def test_lines_in_a_quoted_cell(saved):
    def make(n):
        return saved('it\ten\nVado\t"' + "\n".join(["go"] * n) + '"\n' + "Sì\tYes\n" * 5)

    assert len(both_sides(pairs, make, 1000, "line 2: .*over 1,000 lines")) == 6


def test_rows_in_a_sheet(saved):
    plain = xlsx({(54321, 1): "Vado", (54321, 2): "I go"})

    def make(n):
        return saved(edited(plain, b'row r="54321"', b'row r="%d"' % n))

    assert both_sides(pairs, make, 1_048_576, "over 1,048,576 rows") == [("Vado", "I go")]


def test_columns_in_a_sheet(saved):
    def make(n):
        return saved(xlsx({(1, 2): "notes", (1, n): "en", (2, 1): "Vado", (2, n): "I go"}))

    assert both_sides(pairs, make, 1024, "column") == [("Vado", "I go")]


def test_nesting_in_tmx(saved):
    make = lambda n: saved(tmx("<g>" * (n - 5) + "Va" + "</g>" * (n - 5)))  # noqa: E731
    assert both_sides(pairs, make, 100, "over 100 deep") == [("Va", "Go")]


def test_languages_in_tmx(saved):
    def make(n):
        return saved(tmx("Va", "".join(f'<tuv lang="x-{i}"><seg/></tuv>' for i in range(n - 2))))

    assert both_sides(pairs, make, 1000, "over 1,000 languages") == [("Va", "Go")]


def test_entities_in_tmx_are_refused(saved):
    with pytest.raises(NsmtError, match="not well-formed"):
        pairs(saved('<!DOCTYPE tmx [<!ENTITY a "aaaa">]>' + tmx("&a;")))


def campaign(more):
    return f'<dataset><doc><src lang="it"><seg>Va</seg></src>{more}</doc></dataset>'


def test_tags_in_a_campaign(saved, monkeypatch):
    monkeypatch.setattr(wmt_markup, "MAX_TAGS", 50)
    found = both_sides(wmt.read_wmt, lambda n: saved(campaign("<p/>" * (n - 8))), 50, "50 tags")
    assert found.sources == ["Va"]


def test_systems_in_a_campaign(saved):
    def make(n):
        return saved(campaign("".join(f'<hyp system="{i}"><seg>Go</seg></hyp>' for i in range(n))))

    assert len(both_sides(wmt.read_wmt, make, 200, "over 200 translations").outputs) == 200


def test_entities_in_a_campaign_are_refused(saved):
    with pytest.raises(NsmtError, match="not well-formed"):
        wmt.read_wmt(saved('<!DOCTYPE dataset [<!ENTITY a "aaaa">]>' + campaign("&a;")))


def aliased(values):
    """A list of so many values in all, most of them through aliases."""
    repeats, rest = divmod(values - 1, 100)
    return f"[&a [{'x,' * 99}], {'*a,' * (repeats - 1)} {'x,' * rest}]"


def chained(depth):
    return "- &a1 x\n" + "".join(f"- &a{n} [*a{n - 1}]\n" for n in range(2, depth))


@pytest.mark.parametrize(
    ("text", "limit", "message"),
    [
        (lambda n: "a: b #".ljust(n, "#"), 1_000_000, "over 1,000,000 bytes"),
        (lambda n: "[" * n + "]" * n, 20, "line 1: the values nest over 20 deep"),
        (chained, 20, "line 20: the values nest over 20 deep"),
        (aliased, 20_000, "over 20,000 values"),
        (lambda n: "- 1\n" * n, 1000, "over 1,000 items"),
    ],
    ids=["bytes", "nesting", "nesting by aliases", "values", "items"],
)
def test_a_study_file(saved, text, limit, message):
    assert both_sides(read_yaml, lambda n: saved(text(n)), limit, message)[1]
