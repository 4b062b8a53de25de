import subprocess
import sys

import dagster as dg
import polars as pl
import pytest

from nsmt_assets.corpus import split
from nsmt_assets.definitions import defs
from nsmt_assets.defs import metadata
from nsmt_assets.defs.keys import partition_key
from nsmt_assets.pipeline.assets.graph import study_graph
from nsmt_assets.pipeline.study.load import load_study


@pytest.mark.parametrize("name", ["demo", "tatoeba", "thesis", "pro-drop", "segmentation", None])
def test_dagster_sees_each_partition_s_true_parents(name, built, monkeypatch):
    check_parents(name or str(built.file), monkeypatch)


def test_dagster_sees_the_parents_of_labelled_and_borrowed_models(labelled, monkeypatch):
    check_parents(str(labelled.file), monkeypatch)


def check_parents(study, monkeypatch):
    monkeypatch.setenv("NSMT_STUDY", study)
    definitions, graph = defs(), study_graph(load_study(study))
    dg.Definitions.validate_loadable(definitions)
    seen = definitions.resolve_asset_graph()
    for ref in graph.recipes:
        for parent in graph.parents(ref):
            keys = [dg.AssetKey.from_user_string(r.asset) for r in (ref, parent)]
            assert keys[1] in seen.get_ancestor_asset_keys(keys[0])
            if ref.language and parent.language:
                mapped = seen.get_parent_partition_keys_for_child(
                    partition_key(ref), keys[1], keys[0]
                )
                assert partition_key(parent) in mapped.partitions_subset.get_partition_keys()
                assert not mapped.required_but_nonexistent_subset.get_partition_keys()


def test_loading_the_definitions_imports_neither_torch_nor_spacy():
    code = (
        "import sys; from nsmt_assets.definitions import defs; defs(); print({'torch', 'spacy'} "
        "& set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert (done.stdout.strip(), done.stderr) == ("set()", "")


def instance_of(workspace):
    return dg.DagsterInstance.from_config(str(workspace.home / "dagster"))


def test_assets_show_counts_schemas_previews_and_curves(built):
    with instance_of(built) as instance:
        corpus, model, scores = (
            instance.get_latest_materialization_event(
                dg.AssetKey.from_user_string(key)
            ).asset_materialization.metadata
            for key in ("raw_corpus", "baseline/checkpoint", "baseline/metrics")
        )
    assert corpus["dagster/row_count"].value == 700
    assert [column.name for column in corpus["dagster/column_schema"].schema.columns][:3] == [
        "line",
        "foreign",
        "english",
    ]
    assert corpus["pairs preview"].records[0].data["line"] == 1
    assert "data:image/png;base64," in model["learning_curve"].value
    assert next(iter(scores)) == "scores"
    assert "dagster/column_schema" not in scores
    shown = [row.data for row in scores["scores"].records]
    stored = built.sql(
        "SELECT printf('%.1f [%.1f, %.1f]', value, ci_low, ci_high) FROM scores "
        "WHERE experiment = 'baseline' AND test_set = 'general' AND metric = 'bleu'"
    )
    assert any({"metric": "bleu", "test set": "general", "score": s} in shown for (s,) in stored)


def test_the_longest_curve_is_short_enough_for_the_ui_to_draw():
    updates = range(1000, 900_000, 1000)
    losses = [10 + 1000 / update for update in updates]
    curve = pl.DataFrame({"updates": updates, "train_loss": losses, "valid_loss": losses[::-1]})
    assert len(metadata._curve(curve).value) < 1000


def test_each_run_is_of_a_job_that_the_ui_has_and_is_named_for_its_work(built, monkeypatch):
    monkeypatch.setenv("NSMT_STUDY", str(built.file))
    definitions = defs()
    with instance_of(built) as instance:
        runs = instance.get_runs()
    assert {"prepare_data", "train_baseline", "evaluate_outside_systems"} <= {
        run.job_name for run in runs
    }
    for run in runs:
        job = definitions.resolve_job_def(run.job_name)
        assert run.asset_selection <= job.asset_layer.executable_asset_keys
    assert definitions.resolve_assets_def(["baseline", "checkpoint"]).op.pool == "training"


def test_a_leak_fails_its_check_and_nothing_trains(copy, monkeypatch):
    before = copy.generations()
    copy.append("train.es", "Hola amigos.\n")
    copy.append("train.en", "Hello friends.\n")
    monkeypatch.setattr(split, "_is_taken", lambda held_out: pl.col("foreign").is_null())
    result = copy.nsmt("run", "--lang", "es")
    assert result.exit_code == 1
    assert "train_split [es] failed: The check no_leak failed" in result.stderr
    assert not any(
        "checkpoint" in key or "training_set" in key for key in copy.rebuilt_since(before)
    )
    with instance_of(copy) as instance:
        checks = instance.event_log_storage.get_asset_check_execution_history(
            dg.AssetCheckKey(dg.AssetKey("train_split"), "no_leak"), 1
        )
        assert (checks[0].evaluation.passed, checks[0].evaluation.partition) == (False, "es")
        marks = instance.event_log_storage.get_asset_check_execution_history(
            dg.AssetCheckKey(dg.AssetKey(["baseline", "checkpoint"]), "up_to_date"), 2
        )
        assert {(mark.evaluation.passed, mark.evaluation.partition) for mark in marks} == {
            (False, "lstm|es"),
            (False, "transformer|es"),
        }
    assert copy.sql("SELECT DISTINCT language FROM scores WHERE stale") == [("es",)]
