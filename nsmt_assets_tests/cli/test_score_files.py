"""What `nsmt score` and `score()` read, and what they may write."""

import json
from importlib.metadata import requires

import pandas as pd
import polars as pl
import pytest
import sacrebleu
from packaging.requirements import Requirement

from nsmt_assets import NsmtError, score
from nsmt_assets_tests.studies import nsmt

SOURCES = ["Abbiamo venduto la barca.", "Hai spento il forno?"]
REFERENCE = ["We sold the boat.", "Did you turn off the oven?"]
OUTPUT = ["We sold the boat.", "Did she turn off the oven?"]
TABLE = {"src": SOURCES, "ref": REFERENCE, "mt": OUTPUT, "other": REFERENCE}
PLAIN = ["score", "--lang", "it", "--src", "src", "--ref", "ref"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in TABLE.items():
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    return tmp_path


def scored(*arguments):
    (result,) = json.loads(nsmt("score", "--lang", "it", "--json", *arguments).stdout)
    return result["sentences"], result["restored"], result["bleu"]


@pytest.mark.parametrize("option", ["--html", "--sites"])
@pytest.mark.parametrize(
    "content", ["We sold it.\nDid you?\n", '{"line": 1, "mt": "Go."}\n', "<!doctype html><p>Mine"]
)
def test_a_forgotten_name_costs_no_file(folder, option, content):
    (folder / "first").write_text(content)
    done = nsmt(*PLAIN, option, "first", "mt", "other")
    assert done.exit_code == 1 and f"no earlier result of {option}" in done.stderr
    assert (folder / "first").read_text() == content


def test_an_earlier_result_is_replaced_only_by_its_own_kind(folder):
    for output in ("mt", "other"):
        assert nsmt(*PLAIN, "--html", "a", "--sites", "b", output).exit_code == 0
    assert "wrong" not in (folder / "b").read_text()
    assert (
        nsmt(*PLAIN, "--html", "b", "mt").exit_code
        == nsmt(*PLAIN, "--sites", "a", "mt").exit_code
        == 1
    )


def test_a_target_is_checked_before_anything_is_read():
    done = nsmt("score", "--lang", "it", "--src", "absent", "--html", "mt/report.html", "other")
    assert "mt/report.html cannot be written" in done.stderr


@pytest.mark.parametrize("write", ["write_ndjson", "write_parquet", "write_csv"])
def test_one_file_gives_each_role_its_own_field(write):
    getattr(pl.DataFrame(TABLE), write)(name := f"all.{write.rpartition('_')[2]}")
    bleu = pytest.approx(sacrebleu.corpus_bleu(OUTPUT, [REFERENCE]).score)
    assert scored("--src", name, "--ref", name, name) == (2, 0.5, bleu)
    assert scored("--src", "src", "--ref", "ref", name, "--field", "other")[1] == 1
    assert scored("--src", "src", "--ref", name, "mt", "--field", "ref=mt")[2] == pytest.approx(100)
    assert "2 null subjects" in nsmt("detect", "--lang", "it", name).stdout


def test_only_the_cues_of_subtitles_are_scored(folder):
    for name, lines in TABLE.items():
        cues = (f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{s}\n\n" for n, s in enumerate(lines, 1))
        (folder / f"{name}.srt").write_text("".join(cues))
    plain = scored("--src", "src", "--ref", "ref", "mt")
    assert scored("--src", "src.srt", "--ref", "ref.srt", "mt.srt") == plain


def test_a_slice_of_a_table_is_read_in_its_order():
    plain = score(SOURCES, REFERENCE, {"mt": OUTPUT}, "it", documents=["7", "7"])
    table = pd.DataFrame(TABLE | {"doc": [7, 7], "domain": [None, pd.NA]}, index=[9, 4])
    for own in (table, pl.DataFrame(TABLE | {"doc": [7, 7], "domain": [None, None]})):
        labels = {"documents": own["doc"], "domains": own["domain"]}
        assert score(own["src"], own["ref"], {"mt": own["mt"]}, "it", **labels) == plain
        assert score(own["src"], own[["ref"]], own[["mt"]], "it", **labels) == plain
    with pytest.warns(UserWarning, match="empty in line 2"):
        (gapped,) = score(SOURCES, None, pd.Series(["We sold it.", None]), "it")
    assert gapped["missing"] == 0.5
    with pytest.raises(NsmtError, match="number 2 is nan"):
        score(SOURCES, None, ["We sold it.", float("nan")], "it")


def test_two_lines_do_not_make_a_certainty():
    (result,) = score([" ".join(SOURCES)] * 2, None, [" ".join(OUTPUT)] * 2, "it")
    assert result["intervals"]["restored"] == pytest.approx([0.15, 0.85], abs=0.001)


def test_each_dependency_of_users_stops_before_a_breaking_release():
    for required in map(Requirement, requires("nsmt-assets")):
        if "dev" not in str(required.marker):
            assert "<" in {bound.operator for bound in required.specifier}, required.name
