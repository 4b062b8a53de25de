"""Dagster shows what `nsmt status` says."""

import dagster as dg

from nsmt_assets_tests.watching import MODEL, PAIR, SCORES, TINY, TinyWorkspace, assert_agreement


def test_an_edit_and_its_undo_turn_the_checks_down_to_the_scores_any_number_of_times(tiny):
    with tiny.in_dagster() as dagster:
        assert dagster.tick() == "Nothing has changed."
        for _ in range(2):
            with tiny.changed("it.tsv", PAIR):
                dagster.tick(rest=False)
                assert {MODEL, SCORES, ("report",)} <= dagster.not_green()
                assert dagster.reason("raw_corpus").endswith("it.tsv changed")
                assert_agreement(tiny, dagster)
            assert dagster.tick(rest=False) == "Nothing has changed."
            assert not dagster.not_green()
        count = len(dagster.runs())
        dagster.tick(rest=False)
        assert len(dagster.runs()) == count
    assert not list(tiny.home.rglob(".marked-stale"))


def test_a_model_that_was_retrained_goes_stale_again_with_no_sensor(tiny):
    with tiny.in_dagster() as dagster:
        for updates in (5, 6):
            tiny.edit(training=TINY["training"] | {"max_updates": updates})
            tiny.ok("run", "--asset", "raw_corpus")
            assert (
                dagster.reason(MODEL[0]) == f"max_updates changed from {updates - 1} to {updates}"
            )
            assert dagster.checks()[MODEL] == "FAILED"
            tiny.ok("run", "--asset", "checkpoint")
            assert dagster.checks()[MODEL] == "SUCCEEDED"
            assert_agreement(tiny, dagster)


def test_once_a_bad_row_is_removed_nothing_stays_failed_and_a_wiped_asset_returns(tiny):
    with tiny.in_dagster() as dagster:
        corpus = (tiny.folder / "it.tsv").read_bytes()
        (tiny.folder / "it.tsv").write_bytes(corpus + b"Citt\xe0.\tCity.\n")
        assert tiny.nsmt("run", "--asset", "train_split").exit_code == 1
        assert dagster.not_materialised() == {("raw_corpus", "it"): "FAILED"}
        assert_agreement(tiny, dagster)

        (tiny.folder / "it.tsv").write_bytes(corpus)
        dagster.instance.wipe_assets([dg.AssetKey(["baseline", "checkpoint"])])
        before = tiny.generations()
        assert dagster.refresh().success
        assert (dagster.not_materialised(), tiny.rebuilt_since(before)) == ({}, set())
        assert_agreement(tiny, dagster)
        assert dagster.tick(rest=False) == "Nothing has changed."

        parts = [run for run in dagster.runs() if "nsmt/part_of" in run.tags]
        assert "record_raw_corpus" in [run.job_name for run in parts]
        assert {run.tags["dagster/sensor_name"] for run in parts} == {"data_changed"}
        assert not [run for run in dagster.runs() if "ephemeral" in run.job_name]


def test_a_fault_in_the_study_file_shows_on_every_asset_until_it_is_fixed(tiny):
    with tiny.in_dagster() as dagster:
        everything = tiny.states().keys()
        with tiny.changed("study.yaml", "seeds: [1\n"):
            for _ in range(2):
                assert "not valid YAML" in dagster.tick(rest=False)
            assert dagster.not_green() == everything
            assert "study.yaml, line" in dagster.reason("report")
            assert r"'\<stream end>'" in dagster.reason("report")
            assert [run.is_failure for run in dagster.runs()[:2]] == [True, False]
        dagster.tick(rest=False)
        assert not dagster.not_green()


def test_a_fault_in_the_study_file_shows_before_the_first_run_too(tmp_path):
    study = TinyWorkspace(tmp_path / "study")
    study.create()
    (study.home / "dagster").mkdir(parents=True)
    with study.in_dagster() as dagster:
        study.append("study.yaml", "seeds: [1\n")
        dagster.tick(rest=False)
        assert "not valid YAML" in dagster.reason("report")
        assert [run.is_failure for run in dagster.runs()] == [True]
