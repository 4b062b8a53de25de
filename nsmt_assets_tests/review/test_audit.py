"""An audit of made-up verdicts. Lines 1 to 40 have a mark, and lines 41 to 60 have none."""

import openpyxl
import pytest

from nsmt_assets.errors import NsmtError
from nsmt_assets.review import audit_sheet
from nsmt_assets.review.audit import audit
from nsmt_assets.review.audit_answers import read_answers
from nsmt_assets.review.audited_set import AuditedSet, Line, Output
from nsmt_assets.review.reviews import row_id

LINES = [Line(number=n, source=f"Vedo {n}", reference=f"I see {n}") for n in range(1, 61)]


def system(subject, faults):
    """The scorer calls its first so many lines wrong."""
    return [
        {
            n: Output(
                text=f"{subject} see {n}",
                verdicts={(0, 4): "wrong" if n <= faults else "correct"} if n <= 40 else {},
            )
            for n in range(1, 61)
        }
    ]


SET = AuditedSet(LINES, {"a": system("We", 10), "b": system("=They", 20)})


def number(row):
    return int(row["source"].split()[-1])


def filled(size=60):
    """Line 1 is no site, line 40 is a's one further error, and line 41 has a site with no mark."""
    rows = audit_sheet.sheet_rows(SET, size)
    for row in rows:
        n, is_a = number(row), row["output"].startswith("We")
        is_wrong = n <= (10 if is_a else 20) or (n == 40 and is_a)
        if n == 41:
            row |= {"missed_verb": "Vedo", "missed_verdict": "missing"}
        elif n == 1 or n > 40:
            row["verdict"] = "Ｎot a site." * is_a
        else:
            row["verdict"] = "wrong" if is_wrong else "correct"
    return rows


@pytest.fixture
def audited(tmp_path):
    def run(*sheets, of=SET, suffix=".csv"):
        for at, rows in enumerate(sheets):
            audit_sheet.write(tmp_path / f"{at}{suffix}", rows)
        return audit(of, [read_answers(tmp_path / f"{at}{suffix}") for at in range(len(sheets))])

    return run


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_a_whole_sheet_gives_the_counts_made_by_hand(audited, suffix):
    found = audited(filled()[::-1], suffix=suffix)
    assert {name: own.value for name, own in found.scores.items()} == pytest.approx(
        {"a": 1 - 11 / 40, "b": 1 - 20 / 40}
    )
    assert {own.measure: own.value for own in found.accuracy} == pytest.approx(
        {
            "error_precision": 28 / 30,
            "error_recall": 28 / 31,
            "site_precision": 78 / 80,
            "site_recall": 78 / 80,
        }
    )
    assert found.confusion["not a site", "missing"] == found.confusion["wrong", "not a site"] == 2
    assert sorted(own.line for own in found.disagreements) == [1, 1, 40, 41, 41]
    assert found.warnings == []


def test_the_sheet_is_blind_seeded_and_the_same_for_other_systems(tmp_path):
    rows = audit_sheet.sheet_rows(SET, 18)
    assert rows == audit_sheet.sheet_rows(SET, 30)[:36]
    other = AuditedSet(LINES, {"c": system("You", 0)})
    assert list(map(number, audit_sheet.sheet_rows(other, 18))) == list(map(number, rows[::2]))
    assert {row["output"][:2] for row in rows[::2]} == {"We", "=T"}
    assert sum(number(row) > 40 for row in rows[::2]) == 3
    audit_sheet.write(tmp_path / "a.xlsx", rows)
    sheet, definitions = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert not {"a", "b", "wrong", "correct"} & {cell for row in sheet.values for cell in row}
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    choices = sheet.data_validations.dataValidation[0]
    assert str(choices.sqref) == "B2:B37" and "not a site" in choices.formula1
    assert {"site", "wrong", "not a site"} <= {term for term, _ in definitions.values}


def test_a_partly_filled_sheet_counts_as_a_smaller_one(audited):
    begun = filled(25) + audit_sheet.sheet_rows(SET, 60)[50:]
    assert audited(begun).scores == audited(filled(25)).scores != {}
    few = audited(filled(6))
    assert few.scores == {} and "needs 10 lines" in few.warnings[0] and few.answers


def test_two_judges_count_alike_and_are_compared(audited):
    second = filled()
    for row in second:
        if number(row) == 30 and row["output"].startswith("We"):
            row["verdict"] = "missing"
    found = audited(filled(), second)
    assert found.scores["a"].value == pytest.approx(1 - 11.5 / 40)
    assert (found.accuracy[-1].measure, found.accuracy[-1].value) == ("judges_agreement", 79 / 80)


def test_a_new_system_has_no_score_until_its_own_rows_are_judged(audited, tmp_path):
    # It writes what `a` does wherever that is right, so its known lines would show no error.
    ((new,), (old,)) = system("You", 10), SET.systems["a"]
    more = AuditedSet(LINES, {**SET.systems, "new": [old | {n: new[n] for n in range(2, 11)}]})
    found = audited(filled(), of=more)
    assert set(found.scores) == {"a", "b"} and "new, whose outputs" in found.warnings[0]
    rows = audit_sheet.with_answers(audit_sheet.sheet_rows(more, 60), tmp_path / "0.csv")
    assert sorted(number(row) for row in rows if row["verdict"] == "?") == list(range(2, 11))
    assert set(audited(rows, of=more).scores) == {"a", "b"}
    done = [row | {"verdict": row["verdict"].replace("?", "wrong")} for row in rows]
    assert audited(done, of=more).scores["new"].value == pytest.approx(1 - 11 / 40)


def test_a_later_scorer_with_other_sites_gives_the_same_corrected_score(audited):
    (run,) = SET.systems["a"]
    later = run | {
        2: Output(text="We see 2"),
        50: Output(text="We see 50", verdicts={(0, 4): "wrong"}),
    }
    found = audited(filled(), of=AuditedSet(LINES, {"a": [later]}))
    assert found.scores["a"].value == pytest.approx(1 - 11 / 40)


def test_another_test_set_is_not_corrected(audited):
    found = audited(filled(), of=AuditedSet(LINES[:50], SET.systems))
    assert found.scores == {} and "drawn from 60 lines" in found.warnings[-1]


def test_a_sheet_of_an_earlier_release_is_still_read(tmp_path):
    ids = [row_id(f"Vedo {n}", f"I see {n}", f"We see {n}", 0) for n in (1, 2, 30, 31)]
    rows = zip(ids, ["wrong", "correct", "correct", ""], strict=True)
    text = "".join(f"{key},{verdict},s,r,o\n" for key, verdict in rows)
    (tmp_path / "old.csv").write_text(f"id,verdict,source,reference,output\n{text}")
    found = audit(SET, [read_answers(tmp_path / "old.csv")])
    assert found.confusion == {
        ("wrong", "wrong"): 1,
        ("wrong", "correct"): 1,
        ("correct", "correct"): 1,
    }
    assert [(own.measure, own.value) for own in found.accuracy] == [("error_precision", 0.5)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"verdict": "worng"}, "line 2: .*wrong"),
        ({"id": ""}, "line 2: the id is gone"),
        ({"stratum": "2026-01-02"}, "line 2: the stratum"),
        ({"missed_verb": "x", "missed_verdict": "wrong"}, "each of its outputs needs"),
    ],
)
def test_a_mistake_in_the_sheet_is_named(audited, change, message):
    rows = filled()
    rows[0], rows[2] = rows[0] | change, rows[2] | change
    with pytest.raises(NsmtError, match=message):
        audited(rows)
