"""Building from Dagster: the whole study, by force, and with assets of one's own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import dagster as dg
import pytest

from nsmt_assets_tests.studies import ROOT
from nsmt_assets_tests.watching import assert_agreement


def test_one_job_builds_across_partition_definitions_and_one_s_own_asset_follows(tiny):
    manual = (ROOT / "docs" / "running.md").read_text()
    (tiny.folder / "my_assets.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    for name in ("sites", "baseline/checkpoint"):
        shutil.rmtree(tiny.home / "assets" / name)
    with tiny.in_dagster(NSMT_ASSETS=str(tiny.folder / "my_assets.py")) as dagster:
        first = dg.evaluate_automation_conditions(dagster.definitions, dagster.instance)
        assert dagster.launch("build_study").success
        assert not tiny.not_fresh()
        then = dg.evaluate_automation_conditions(
            dagster.definitions, dagster.instance, cursor=first.cursor
        )
        assert (first.total_requested, then.get_num_requested(dg.AssetKey("best_systems"))) == (
            0,
            1,
        )
        (event,) = dagster.materialise("best_systems").asset_materializations_for_node(
            "best_systems"
        )
        assert "baseline" in event.metadata["best"].value
    with tiny.in_dagster() as dagster:
        assert_agreement(tiny, dagster)


def test_force_rebuilds_what_is_named_and_nothing_else(tiny):
    assert "--force needs --asset" in tiny.nsmt("run", "--force").stderr
    before = tiny.generations()
    tiny.ok("run", "--force", "--asset", "clean_corpus")
    assert tiny.rebuilt_since(before) == {"clean_corpus/@it"}
    with tiny.in_dagster() as dagster:
        before = tiny.generations()
        assert dagster.materialise("raw_corpus", "it").success
        assert not tiny.rebuilt_since(before)
        assert dagster.materialise("raw_corpus", "it", force=True).success
        config = {"config": {"assets": ["general_test"], "force": True}}
        dagster.launch("build_study", run_config={"ops": {"build_what_is_not_fresh": config}})
        assert tiny.rebuilt_since(before) == {"raw_corpus/@it", "general_test/@it"}
    assert tiny.not_fresh() == {("results_database",), ("report",)}


def test_a_run_of_the_ui_prints_its_progress_and_only_stores_its_events(tiny, capfd):
    with tiny.in_dagster() as dagster:
        config = {"config": {"assets": ["general_test"], "force": True}}
        run = dagster.launch("build_study", run_config={"ops": {"build_what_is_not_fresh": config}})
        events = [event.dagster_event_type for event in dagster.instance.all_logs(run.run_id)]
    printed = capfd.readouterr().err
    assert "general_test" in printed and "STEP_START" not in printed
    assert dg.DagsterEventType.STEP_START in events


def test_the_typed_resource_reads_tables_and_names_a_mistake(tiny):
    with tiny.in_dagster() as dagster:
        store = dagster.definitions.resources["store"]
        assert isinstance(store, dg.ConfigurableResource)
        assert store.table("raw_corpus", "pairs", "it").height == 260
        assert (store.folder("baseline/checkpoint", "it", "lstm") / "model.safetensors").exists()
        with pytest.raises(Exception, match="Did you mean 'pairs'"):
            store.table("raw_corpus", "pair", "it")
        with pytest.raises(Exception, match=r"It has raw_corpus \[it\]"):
            store.table("raw_corpus", "pairs", "fi")


def test_dg_accepts_the_project(tiny):
    done = subprocess.run(
        [Path(sys.executable).with_name("dg"), "check", "defs", "--use-active-venv"],
        cwd=ROOT,
        env=os.environ
        | tiny.env
        | {"NSMT_STUDY": str(tiny.file), "DAGSTER_HOME": str(tiny.home / "dagster")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "All definitions loaded successfully" in done.stdout
