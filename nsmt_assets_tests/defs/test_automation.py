"""When the sensor launches a refresh, and when it does not."""

import time

import dagster as dg
import pytest
import sacrebleu
import yaml
from dagster._core.execution.backfill import BulkActionStatus, PartitionBackfill

from nsmt_assets.defs import instance as instances
from nsmt_assets.pipeline.study.load import load_study
from nsmt_assets_tests.watching import TINY, TinyWorkspace

ROW = "Vendiamo la casa.\tWe sell the house.\n"


def starting(dagster, request):
    """A refresh that the daemon has handed to a process, which has not yet reported."""
    job = dagster.definitions.resolve_job_def("refresh")
    status = dg.DagsterRunStatus.STARTING
    return dagster.instance.create_run_for_job(job, tags=request.tags, status=status)


def test_the_sensor_and_the_schedule_launch_one_refresh_between_them(tiny):
    tiny.append("mine.tsv", ROW)
    with tiny.in_dagster() as dagster:
        request = dagster.tick()
        assert isinstance(request, dg.RunRequest)
        assert "already launched" in dagster.on_schedule()
        starting(dagster, request)
        assert dagster.on_schedule() == dagster.tick(rest=False) == "A refresh is running."


def test_a_backfill_is_left_to_do_its_own_steps(tiny):
    tiny.append("mine.tsv", ROW)
    backfill = PartitionBackfill(
        "backfill",
        BulkActionStatus.REQUESTED,
        False,
        {},
        time.time(),
        serialized_asset_backfill_data="{}",
    )
    with tiny.in_dagster() as dagster:
        dagster.instance.add_backfill(backfill)
        assert dagster.tick() == "A backfill is running."
        assert ("test_sets", "it") in dagster.not_green()
        dagster.instance.update_backfill(backfill.with_status(BulkActionStatus.COMPLETED_SUCCESS))
        assert isinstance(dagster.tick(rest=False), dg.RunRequest)


def test_a_refresh_killed_while_starting_is_launched_again_but_not_for_ever(tiny):
    tiny.append("mine.tsv", ROW)
    with tiny.in_dagster() as dagster:
        request = dagster.tick()
        for _ in range(3):
            run = starting(dagster, request)
            with instances.open_instance(load_study(str(tiny.file)), has_daemon=False):
                request = dagster.tick(rest=False)
            assert dagster.instance.get_run_by_id(run.run_id).is_failure
        assert "3 refreshes have left this undone" in request
        (tiny.folder / "mine.tsv").touch()
        assert isinstance(dagster.tick(), dg.RunRequest)


SETTINGS_OF_0_1_0 = """\
telemetry: {enabled: false}
nux: {enabled: false}
compute_logs: {module: dagster._core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}
concurrency:
  runs:
    max_concurrent_runs: 4
    tag_concurrency_limits: [{key: dagster/backfill, limit: 2}]
"""


@pytest.mark.parametrize("is_edited", [False, True])
def test_released_settings_gain_the_pool_and_run_monitoring_unless_edited(tiny, is_edited):
    settings = SETTINGS_OF_0_1_0.replace("runs: 4", "runs: 9") if is_edited else SETTINGS_OF_0_1_0
    (tiny.home / "dagster" / "dagster.yaml").write_text(settings)
    with tiny.in_dagster(), instances.open_instance(load_study(str(tiny.file))) as instance:
        limits = instance.get_concurrency_config()
        assert limits.run_queue_config.max_concurrent_runs == (9 if is_edited else 4)
        assert limits.pool_config.default_pool_limit == (None if is_edited else 2)
        assert instance.run_monitoring_enabled != is_edited


def test_a_new_output_file_is_scored_in_a_study_of_outside_systems_alone(tmp_path):
    study, reference = TinyWorkspace(tmp_path), "We sell the old house today."
    (tmp_path / "mine.tsv").write_text(f"it\ten\nVendiamo la vecchia casa oggi.\t{reference}\n")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "first.txt").write_text(f"{reference}\n")
    keys = {key: TINY[key] for key in ("name", "automation", "test_sets")}
    systems = {"all": {"outputs": {"it": {"mine": "out/*.txt"}}}}
    study.file.write_text(yaml.safe_dump(keys | {"systems": systems}))
    study.ok("run")
    with study.in_dagster() as dagster:
        before, output = study.generations(), "They sell the old house today."
        (tmp_path / "out" / "late.txt").write_text(f"{output}\n")
        assert dagster.refresh().success
        assert dagster.tick(rest=False) == "Nothing has changed."
    assert not study.not_fresh()
    assert not [key for key in study.rebuilt_since(before) if key.startswith(("first", "sites"))]
    assert dict(study.sql("SELECT experiment, value FROM scores WHERE metric = 'bleu'")) == {
        "first": pytest.approx(100),
        "late": pytest.approx(sacrebleu.corpus_bleu([output], [[reference]]).score),
    }
