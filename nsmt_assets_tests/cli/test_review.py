import csv
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from nsmt_assets.review import audit_sheet
from nsmt_assets.text.sheets import read_sheet
from nsmt_assets_tests.studies import STUDY


def test_a_reviewer_drops_and_corrects_rows_and_the_decisions_survive_a_rebuild(copy):
    path = Path(copy.ok("review", "--lang", "es", "--test-set", "null_subject").stdout.strip())
    assert "may hold your decisions" in copy.nsmt("review", "--lang", "es").stderr
    book = openpyxl.load_workbook(path)
    sheet = book.active
    assert "[" in sheet["F2"].value
    dropped = sheet["C2"].value
    sheet["B2"], sheet["D3"], sheet["E4"] = "Drop ", "We were corrected.", "none"
    book.save(path)
    for name in ("train.es", "train.en"):
        (copy.folder / name).write_text(
            "Ciao.\n" * (name == "train.es")
            + "Hi.\n" * (name == "train.en")
            + (copy.folder / name).read_text()
        )
    copy.ok("run", "--asset", "sites", "--asset", "results_database")
    rows = copy.sql(
        "SELECT line, source, reference, sites, gold FROM test_sentences WHERE (language, "
        "test_set) = ('es', 'null_subject') ORDER BY line"
    )
    assert len(rows) == 29
    assert dropped not in [row[1] for row in rows]
    assert (rows[0][0], rows[0][2], rows[0][4]) == (2, "We were corrected.", False)
    assert rows[1][3:] == ("none", True)

    sheet["B5"] = "dorp"
    book.save(path)
    assert (
        "line 5: unknown decision 'dorp'. Did you mean 'drop'"
        in copy.nsmt("run", "--asset", "sites").stderr
    )


def test_blind_judgements_give_kappa(copy):
    path = Path(
        copy.ok("review", "--lang", "it", "--verdicts", "40", "--format", "csv").stdout.strip()
    )
    header, *rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
    assert header[:5] == ["id", "verdict", "source", "reference", "output"]
    assert [row[1] for row in rows] == [""] * 40
    known = {
        (s[:a] + f"[{v}]" + s[a + len(v) :], o): verdict
        for s, a, v, o, verdict in copy.sql(
            "SELECT source, verb_start, verb, output, verdict FROM verdicts WHERE test_set = "
            "'null_subject'"
        )
    }
    for row in rows[:30]:
        row[1] = known[row[2], row[4]]
    rows[0][1] = "restructured" if rows[0][1] != "restructured" else "wrong"
    with path.open("w", newline="", encoding="utf-16") as file:
        csv.writer(file, delimiter=";").writerows([header, *rows])
    copy.ok("run", "--asset", "scorer_agreement", "--asset", "results_database")
    ((sites, agreement, kappa),) = copy.sql("SELECT sites, agreement, kappa FROM scorer_agreement")
    assert (sites, agreement) == (30, pytest.approx(29 / 30))
    assert 0.8 < kappa < agreement


def test_an_audit_corrects_a_study_s_scores_and_a_second_judge_counts(copy):
    path = Path(copy.ok("review", "--lang", "it", "--audit").stdout.strip())
    rows = [row for _, row in read_sheet(path, audit_sheet.COLUMNS)]
    # The first judge accepts what the reference says, and the second nothing.
    for row in rows:
        verdict = "correct" if row["output"] == row["reference"] else "wrong"
        row["verdict"] = verdict if "[" in row["source"] else "not a site"
    audit_sheet.write(path, rows)
    corrected = "SELECT value FROM audit_scores WHERE system_id IN ('perfect', 'they') ORDER BY 1"
    copy.ok("run")
    assert copy.sql(corrected) == [(0,), (1,)]
    assert copy.sql("SELECT DISTINCT test_set FROM audit_scores") == [("null_subject",)]
    assert "Corrected, perfect is best." in (copy.home / "report.html").read_text()
    assert "corrected (" in (copy.home / "figures/ranking.tex").read_text()
    harsh = [row | {"verdict": row["verdict"].replace("correct", "missing")} for row in rows]
    audit_sheet.write(path.with_name("it.verdicts.2.csv"), harsh)
    copy.ok("run", "--asset", "scorer_agreement", "--asset", "results_database")
    assert copy.sql(corrected) == [(0,), (pytest.approx(0.5),)]


def test_a_test_sentence_that_was_trained_on_is_flagged(copy):
    seen = pl.read_parquet(copy.path("train_split/@es", "pairs.parquet"), glob=False)["foreign"][0]
    (copy.folder / "leaky.tsv").write_text(
        f"es\ten\n{seen.lower()}\tSomething.\nNado mucho.\tI swim a lot.\n"
    )
    copy.edit(test_sets=STUDY["test_sets"] | {"leaky": {"es": {"path": "leaky.tsv"}}})
    result = copy.ok(
        "run", "--asset", "metrics", "--asset", "results_database", "--architecture", "lstm"
    )
    assert "1 sentences of leaky are in this checkpoint's training data" in result.stderr
    assert copy.sql("SELECT in_training FROM sentences WHERE test_set = 'leaky' ORDER BY line") == [
        (True,),
        (False,),
    ]


def test_outputs_made_for_an_earlier_draw_are_refused(copy):
    copy.edit(splits=STUDY["splits"] | {"seed": 2})
    assert "have changed since" in copy.nsmt("run", "--asset", "perfect/translations").stderr
