import gzip
import io
import lzma
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.dataset.wmt_xml import WMTXMLDataset

from nsmt_assets import NsmtError
from nsmt_assets.text import wmt, wmt_markup
from nsmt_assets_tests.studies import SHARED, needs_shared

XML = """<?xml version='1.0' encoding='utf-8'?>
<dataset id="t"><collection id="general">
<doc id="a" origlang="it" domain="news">
 <src lang="it"><p><seg id="1">Vado.</seg><seg id="2">R&amp;S</seg>
  <seg id="3">Resto.</seg></p></src>
 <ref lang="en" translator="B"><p><seg id="1">I leave.</seg></p></ref>
 <ref lang="en" translator="A"><p><seg id="1">I go.</seg><seg id="2">R&amp;D</seg></p></ref>
 <hyp lang="en" system="x"><p><seg id="2">R</seg><seg id="1">Go
   now.</seg></p></hyp>
 <hyp lang="en" system="y"><p><seg id="1"/></p></hyp>
</doc>
<doc id="b" origlang="it" testsuite="pronouns">
 <src lang="it"><p><seg id="1">Piove.</seg></p></src>
 <ref lang="en" translator="A"><p><seg id="1">It rains.</seg></p></ref>
</doc>
</collection></dataset>
"""


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_segments_go_by_their_ids_and_only_those_that_wmt_scores_are_kept(tmp_path, pack):
    (tmp_path / "t.xml").write_bytes(pack(XML.encode()))
    found = wmt.read_wmt(tmp_path / "t.xml")
    assert (found.language, found.sources) == ("it", ["Vado.", "R&S"])
    assert list(found.references.items()) == [("A", ["I go.", "R&D"]), ("B", ["I leave.", ""])]
    assert found.outputs == {"x": ["Go now.", "R"], "y": ["", ""]}
    assert (found.documents, found.domains, len(found.all_keys)) == (["a"] * 2, ["news"] * 2, 4)


@needs_shared
def test_a_real_campaign_reads_as_sacrebleu_reads_it():
    path = SHARED / "data/wmt/wmttest2022.ja-en.all.xml.xz"
    ours = wmt.read_wmt(path)
    theirs = WMTXMLDataset._unwrap_wmt21_or_later(io.BytesIO(lzma.decompress(path.read_bytes())))
    assert (ours.sources, ours.references["A"]) == (theirs["src"], theirs["ref:A"])
    assert (ours.documents, len(ours.outputs)) == (theirs["docid"], 14)
    assert ours.outputs == {name: [line or "" for line in theirs[name]] for name in ours.outputs}


@given(st.lists(st.text("a <>&\"'é語/;").map(str.strip), min_size=1, max_size=5))
def test_any_text_comes_back_from_sgml(lines):
    body = "\n".join(f"<SEG id={at}> {escape(line)} </SEG>" for at, line in enumerate(lines))
    found = wmt.segments(f"<tstset trglang=en>\n<DOC docid='d' sysid=\"s\">\n{body}\n</DOC>", "f")
    assert [(s.role, s.author, s.text) for s in found] == [("hyp", "s", line) for line in lines]


def test_sgml_may_hold_bare_signs_and_plain_text_is_left_alone():
    assert wmt.segments('<doc docid="d"><seg id="1">AT&T < 3</seg>', "f")[0].text == "AT&T < 3"
    assert wmt.segments("<b>Ciao</b>\nUsa <seg> qui.", "f") is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Vado.\n", "is not WMT's XML"),
        (XML[:300], "not well-formed XML"),
        (XML.replace('lang="en"', 'lang="de"'), "translations into de"),
        (XML.replace('id="b"', 'id="a"'), "segment 1 of the document 'a' twice"),
        ('<srcset>\n<seg id="1">Vado.\n<seg id="2">Resto.</seg>', "line 2: this <seg> is never"),
        ('<tstset><seg id="1">I go.</seg>', "holds no source"),
    ],
)
def test_a_faulty_file_is_refused_by_its_cause(tmp_path, text, message):
    (tmp_path / "t.xml").write_text(text)
    with pytest.raises(NsmtError, match=message):
        wmt.read_wmt(tmp_path / "t.xml")


def test_the_limits_of_a_file_and_of_a_segment(tmp_path, monkeypatch):
    path = tmp_path / "t.xml"
    path.write_text(XML.replace("Vado.", "a" * 100_001))
    with pytest.raises(NsmtError, match="segment 1 of the document 'a': over 100,000 bytes"):
        wmt.read_wmt(path)
    path.write_text(XML.replace("Vado.", "a" * 100_000))
    monkeypatch.setattr(wmt_markup, "MAX_BYTES", path.stat().st_size)
    assert len(wmt.read_wmt(path).sources) == 2
    monkeypatch.setattr(wmt_markup, "MAX_BYTES", path.stat().st_size - 1)
    with pytest.raises(NsmtError, match="bytes of markup"):
        wmt.read_wmt(path)
