"""Dagster shows what `nsmt status` says."""

import dagster as dg

from nsmt_assets_tests.watching import MODEL, PAIR, SCORES, TINY, TinyWorkspace, assert_agreement


def test_an_edit_and_its_undo_turn_the_checks_down_to_the_scores_any_number_of_times(tiny):
    with tiny.in_dagster() as dagster:
        assert dagster.tick() == "Nothing has changed."
        count = len(dagster.runs())
        for _ in range(2):
            with tiny.changed("it.tsv", PAIR):
                dagster.tick(rest=False)
                assert {MODEL, SCORES, ("report",)} <= dagster.not_green()
                assert dagster.reason("raw_corpus").endswith("it.tsv changed")
                assert_agreement(tiny, dagster)
            assert dagster.tick(rest=False) == "Nothing has changed."
            assert not dagster.not_green()
        assert len(dagster.runs()) == count


def test_a_file_shows_as_changed_for_as_long_as_an_old_model_rests_on_it(tiny):
    def changed():
        names = ("it.tsv", "mine.tsv")
        return [n for n in names if not dagster.latest(f"input_files/{n}", "unchanged").passed]

    with tiny.in_dagster() as dagster:
        graph, corpus = dagster.definitions.resolve_asset_graph(), ["input_files", "it.tsv"]
        assert graph.get(dg.AssetKey("raw_corpus")).parent_keys == {dg.AssetKey(corpus)}
        dagster.tick()
        assert changed() == []
        with tiny.changed("it.tsv", PAIR):
            request = dagster.tick()
            assert changed() == ["it.tsv"]
            assert dagster.launch("refresh", tags=request.tags).success
            assert (tiny.states()["raw_corpus", "it"], changed()) == ("fresh", ["it.tsv"])
            assert "baseline/checkpoint [it, lstm] is stale" in dagster.tick(rest=False)
            tiny.ok("run")
            assert changed() == []
        dagster.tick(rest=False)
        assert changed() == ["it.tsv"]
        assert len(dagster.instance.fetch_observations(dg.AssetKey(corpus), 9).records) == 3

        (tiny.folder / "mine.tsv").rename(tiny.folder / "my set.tsv")
        tiny.edit(test_sets={"mine": {"it": {"path": "my set.tsv"}}})
        dagster.tick(rest=False)
        files = dagster.instance.get_asset_keys(prefix=["input_files"])
        assert {key.path[-1] for key in files} == {"it.tsv", "my_set.tsv"}


def test_an_asset_stays_red_when_only_its_other_partition_is_rebuilt(copy):
    with TinyWorkspace(copy.folder).in_dagster() as dagster:
        copy.append("train.es", "Hola amigos.\n")
        copy.append("train.en", "Hello friends.\n")
        copy.ok("run", "--force", "--asset", "raw_corpus", "--lang", "it")
        for _ in range(2):
            latest = dagster.latest("raw_corpus")
            assert (latest.partition, latest.passed) == ("es", False)
            assert latest.severity == dg.AssetCheckSeverity.ERROR
            copy.ok("run", "--force", "--asset", "raw_corpus", "--lang", "it")


def test_a_model_that_was_retrained_goes_stale_again_with_no_sensor(tiny):
    with tiny.in_dagster() as dagster:
        for updates in (5, 6):
            tiny.edit(training=TINY["training"] | {"max_updates": updates})
            tiny.ok("run", "--asset", "raw_corpus")
            change = f"max_updates changed from {updates - 1} to {updates}"
            assert dagster.reason(MODEL[0]) == f"stale: {change}"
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
        assert dagster.refresh().success
        assert dagster.tick(rest=False).startswith("raw_corpus [it] failed: ")

        (tiny.folder / "it.tsv").write_bytes(corpus)
        dagster.instance.wipe_assets([dg.AssetKey(["baseline", "checkpoint"])])
        before = tiny.generations()
        assert dagster.refresh().success
        assert dagster.not_materialised() == {}
        assert not [key for key in tiny.rebuilt_since(before) if "@it.lstm" in key or "raw" in key]
        assert_agreement(tiny, dagster)
        assert dagster.tick(rest=False) == "Nothing has changed."

        parts = [run for run in dagster.runs() if "nsmt/part_of" in run.tags]
        assert {run.job_name for run in parts} == {"compare_systems", "write_database_and_report"}
        assert {run.tags["dagster/sensor_name"] for run in parts} == {"data_changed"}


def test_a_fault_in_the_study_file_shows_on_every_asset_until_it_is_fixed(tiny):
    with tiny.in_dagster() as dagster:
        everything = tiny.states().keys()
        with tiny.changed("study.yaml", "seeds: [1\n"):
            for _ in range(2):
                assert "not valid YAML" in dagster.tick(rest=False)
            assert dagster.not_green() == everything
            assert "study.yaml, line" in dagster.reason("report")
            assert r"'\<stream end>'" in dagster.reason("report")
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
