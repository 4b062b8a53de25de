"""Nothing that was built is lost, or trusted once it is damaged."""

import json
import os

import openpyxl
import pytest
import sqlalchemy

from nsmt_assets_tests.studies import nsmt
from nsmt_assets_tests.watching import MODEL, PAIR, TINY


def test_weights_that_were_cut_short_are_noticed_and_trained_again(tiny):
    weights = tiny.path("baseline/checkpoint/@it.lstm", "model.safetensors")
    whole = weights.read_bytes()
    os.truncate(weights, 100)
    assert tiny.states()[MODEL] == "missing"
    refusal = tiny.nsmt("translate", stdin="Leggo.\n")
    assert (refusal.exit_code, "model.safetensors was cut short" in refusal.stderr) == (1, True)
    tiny.ok("run", "--asset", "checkpoint")
    assert tiny.path("baseline/checkpoint/@it.lstm", "model.safetensors").read_bytes() == whole
    assert tiny.states()[MODEL] == "fresh"


def test_a_second_study_of_the_same_name_is_refused_and_a_moved_one_is_not(tiny):
    tiny.ok("run")
    other, before = tiny.folder / "other.yaml", tiny.generations()
    other.write_text(json.dumps(TINY | {"cleaning": {"max_tokens": 9}}))
    for command in ("run", "status"):
        refusal = nsmt(command, other, env=tiny.env)
        assert refusal.exit_code == 1
        assert f"holds the results of {tiny.file}" in refusal.stderr
    assert not tiny.rebuilt_since(before)
    moved = tiny.file.rename(tiny.folder / "renamed.yaml")
    assert "Everything is up to date" in nsmt("run", moved, env=tiny.env).stdout
    assert nsmt("run", other, env=tiny.env).exit_code == 1


def test_a_failed_run_gives_the_cause_though_an_input_changed_meanwhile(tiny):
    (tiny.folder / "mt.sh").write_text("echo out of credit >&2; echo >> mt.sh; exit 1\n")
    tiny.edit(systems={"paid": {"command": "sh mt.sh"}})
    result = tiny.nsmt("run", "--asset", "paid/translations")
    assert "out of credit" in result.stderr.rpartition("Error: paid/translations [it] failed")[2]


@pytest.mark.parametrize("after", [0, 60])
def test_a_disk_that_is_full_for_dagster_s_database_ends_in_a_short_message(tiny, after):
    """SQLite says of a database that may not grow just what it says of a full disk."""
    opened = []

    def cap(connection, record):
        opened.append(record)
        if len(opened) > after:
            connection.execute("PRAGMA max_page_count = 1")

    tiny.append("it.tsv", PAIR)
    sqlalchemy.event.listen(sqlalchemy.pool.Pool, "connect", cap)
    try:
        result = tiny.nsmt("run", "--asset", "clean_corpus")
    finally:
        sqlalchemy.event.remove(sqlalchemy.pool.Pool, "connect", cap)
    assert result.exit_code == 1
    assert "Error: The disk is full" in result.stderr
    assert len(result.stderr.splitlines()) < 8, result.stderr
    tiny.ok("run", "--asset", "clean_corpus")
    with tiny.in_dagster() as dagster:
        assert all(run.is_finished for run in dagster.runs())


def test_clean_lists_what_the_study_no_longer_names_and_deletes_it_only_when_told(tiny):
    assert "nothing to clean" in tiny.ok("clean").stdout
    tiny.edit(experiments={"renamed": {}})
    before = tiny.generations()
    assert "baseline/checkpoint/@it.lstm: no longer in the study" in tiny.ok("clean").stdout
    assert tiny.generations() == before
    tiny.ok("clean", "--yes")
    assert not (tiny.home / "assets" / "baseline").exists()
    assert tiny.generations() == {k: g for k, g in before.items() if "baseline/" not in k}
    assert "nothing to clean" in tiny.ok("clean").stdout


def test_of_two_files_of_one_review_the_one_with_decisions_counts(tiny):
    sheets = {form: tiny.home / "reviews" / f"it.null_subject.{form}" for form in ("xlsx", "csv")}
    tiny.ok("review", "--format", "csv")
    header, first, *rest = sheets["csv"].read_text(encoding="utf-8-sig").splitlines()
    sheets["csv"].unlink()
    tiny.ok("review")
    sheets["csv"].write_text("\n".join([header, first.replace(",,", ",drop,", 1), *rest]))
    sheets["xlsx"].touch()
    tiny.ok("run", "--asset", "test_sets")
    with tiny.in_dagster() as dagster:
        pairs = dagster.definitions.resources["store"].table("test_sets", "pairs", "it")
    assert pairs.filter(kept=False)["id"].to_list() == [first.partition(",")[0]]

    book = openpyxl.load_workbook(sheets["xlsx"])
    book.active["B3"] = "drop"
    book.save(sheets["xlsx"])
    assert "hold different decisions" in tiny.nsmt("run").stderr
