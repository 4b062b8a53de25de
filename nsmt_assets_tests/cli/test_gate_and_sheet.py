"""`nsmt score` on one table, with an error sheet and a threshold."""

import csv
import json
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pytest

from nsmt_assets import score
from nsmt_assets_tests.studies import nsmt

VERBS = {
    "firmato il contratto": "signed the contract",
    "letto il libro": "read the book",
    "venduto la casa": "sold the house",
    "aperto la porta": "opened the door",
    "comprato il pane": "bought the bread",
    "chiuso la finestra": "closed the window",
    "pagato il conto": "paid the bill",
    "scritto la lettera": "written the letter",
    "trovato la chiave": "found the key",
    "perso il treno": "missed the train",
}
TABLE = {
    "id": [f"00{number}" for number in range(10)],
    "doc": [f"d{number // 2}" for number in range(10)],
    "speaker": ["Anna", "=Marco"] * 5,
    "source": [f"Abbiamo {words}." for words in VERBS],
    "reference": [f"We have {words}." for words in VERBS.values()],
    "good": [f"We've {words}." for words in VERBS.values()],
    "bad": [f"They have {words}." for words in VERBS.values()],
}
TABLE["bad"][0] = TABLE["good"][0]


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(TABLE).write_csv("chat.csv")
    return tmp_path / "chat.csv"


def scored(*arguments):
    return nsmt("score", "--lang", "it", *arguments)


def restored(result):
    assert result.exit_code == 0, result.output
    return {own["name"]: own["restored"] for own in json.loads(result.stdout)}


def sheet(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_one_table_of_any_kind_holds_everything(table):
    frame = pl.DataFrame(TABLE)
    frame.write_ndjson("chat.jsonl")
    frame.write_parquet("chat.parquet")
    frame.write_csv("excel.csv", separator=";", include_bom=True, line_terminator="\r\n")
    texts = ["id", "doc", "source", "reference"]
    long = frame.unpivot(["good", "bad"], index=texts, variable_name="system", value_name="output")
    long.write_csv("long.csv")
    for name in ("chat.csv", "chat.jsonl", "chat.parquet", "excel.csv", "long.csv"):
        assert restored(scored(name, "--json")) == {"good": 1.0, "bad": 0.1}, name


def test_columns_can_be_chosen_and_the_choice_is_told(table):
    result = scored(table, "--json", "--field", "hyp=bad")
    assert restored(result) == {"bad": 0.1}
    assert "Not read: good" in result.stderr


def test_systems_whose_rows_are_out_of_step_are_refused(table):
    rows = {"source": ["Canto.", "Ballo.", "Ballo."], "system": [*"aab"], "output": ["I do."] * 3}
    pl.DataFrame(rows).write_csv("long.csv")
    assert "the rows of 'b' do not have the sources of 'a'" in scored("long.csv").stderr


def test_the_sheet_has_a_row_for_each_error_with_all_that_a_reader_needs(table):
    assert scored(table, "--errors", "errors.csv", "--sites", "sites.jsonl").exit_code == 0
    rows = sheet("errors.csv")
    assert sorted(row["id"] for row in rows) == TABLE["id"][1:]
    probabilities = [float(row["probability"]) for row in rows]
    assert probabilities == sorted(probabilities, reverse=True)
    row = next(row for row in rows if row["id"] == "001")
    assert "person" in row["reason"]
    assert (
        row.items()
        >= {
            "system": "bad",
            "earlier_lines": "Anna: Abbiamo firmato il contratto.",
            "speaker": "'=Marco",
            "source": "Abbiamo letto il libro.",
            "output": "They have read the book.",
            "reference": "We have read the book.",
            "meant": "we",
            "written": "They",
            "verdict": "wrong",
        }.items()
    )
    sites = pl.read_ndjson("sites.jsonl").filter(line=2, verdict="wrong")
    texts = ("source", "reference", "output")
    assert sites.select(texts).rows() == [tuple(row[name] for name in texts)]


def test_a_workbook_keeps_japanese_and_leading_zeros_and_has_no_formula(table):
    lines = {"id": ["007"], "source": ["返金いたします。"], "reference": ["We will refund you."]}
    pl.DataFrame(lines | {"mt": ["=You will refund us."]}).write_csv("ja.csv")
    assert nsmt("score", "--lang", "ja", "ja.csv", "--errors", "errors.xlsx").exit_code == 0
    header, row = openpyxl.load_workbook("errors.xlsx").active.iter_rows()
    cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
    assert [cells[name].value for name in ("id", "source", "output")] == [
        "007",
        "返金いたします。",
        "=You will refund us.",
    ]
    assert "f" not in {cell.data_type for cell in row}


@pytest.mark.parametrize("name", ["errors.csv", "errors.xlsx"])
def test_a_second_run_replaces_its_sheet_but_not_one_with_a_user_s_notes(table, name):
    assert [scored(table, "--errors", name).exit_code for _ in range(2)] == [0, 0]
    path = table.with_name(name)
    if path.suffix == ".csv":
        path.write_bytes(path.read_bytes().rstrip() + b",my note\r\n")
    else:
        book = openpyxl.load_workbook(path)
        book.active["Z2"] = "my note"
        book.save(path)
    before = path.read_bytes()
    assert "would overwrite" in scored(table, "--errors", name).stderr
    assert scored(table, "--errors", table).exit_code == 1
    assert path.read_bytes() == before


def test_a_system_under_the_threshold_exits_3_after_everything_is_written(table):
    result = scored(table, "--fail-under", "0.11", "--errors", "errors.csv", "--json")
    assert result.exit_code == 3
    assert len(json.loads(result.stdout)) == 2
    assert len(sheet("errors.csv")) == 9
    assert "Failed: bad restores 10.0% of the dropped subjects, which is under 11%" in result.stderr
    assert "line 2 (001): Abbiamo letto il libro." in result.stderr
    assert scored(table, "--fail-under", "0.1").exit_code == 0


def test_only_a_significant_fall_from_the_baseline_exits_3(table):
    worse = scored(table, "--baseline", "good", "--fail-if-worse")
    assert worse.exit_code == 3
    assert "It broke 9 subjects" in worse.stderr
    assert "baseline: We've read the book.\n    output:   They have read" in worse.stderr
    assert scored(table, "--baseline", "bad", "--fail-if-worse").exit_code == 0
    pl.DataFrame(TABLE).head(3).write_csv("few.csv")
    few = scored("few.csv", "--baseline", "good", "--fail-if-worse")
    assert (few.exit_code, "not significant" in few.stderr) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--fail-under", "80"], "such as 0.8"),
        (["--fail-under", "nan"], "such as 0.8"),
        (["--fail-if-worse"], "needs --baseline"),
        (["--errors", "errors.txt"], "end the name in .xlsx"),
    ],
)
def test_a_gate_or_sheet_that_could_not_work_is_refused(table, arguments, message):
    result = scored(table, *arguments)
    assert result.exit_code in (1, 2)
    assert message in result.stderr


def test_a_gate_never_passes_for_want_of_anything_to_judge(table):
    pl.DataFrame({"source": ["Il gatto dorme."], "mt": ["The cat sleeps."]}).write_csv("none.csv")
    result = scored("none.csv", "--fail-under", "0.5")
    assert (result.exit_code, "drops no subject" in result.stderr) == (1, True)


@pytest.mark.filterwarnings("ignore:bad is empty in line 1")
@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
def test_score_takes_a_table_s_columns_and_gives_a_table_of_the_same_kind(kind):
    table = kind(TABLE | {"bad": [None, *TABLE["bad"][1:]]})
    results = score(
        table["source"],
        table["reference"],
        table[["good", "bad"]],
        "it",
        documents=table["doc"],
        speakers=table["speaker"],
        ids=table["id"],
    )
    verdicts = results.verdicts
    assert isinstance(verdicts, kind)
    rows = list(zip(verdicts["system"], verdicts["id"], verdicts["verdict"], strict=True))
    expected = [("good", own, "correct") for own in TABLE["id"]]
    expected += [("bad", "000", "missing"), *(("bad", own, "wrong") for own in TABLE["id"][1:])]
    assert sorted(rows) == sorted(expected)
