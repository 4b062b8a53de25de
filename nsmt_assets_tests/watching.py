"""The smallest study that has every stage, and Dagster's view of it with no daemon running."""

import os
import time
from contextlib import contextmanager
from unittest import mock

import dagster as dg
import yaml

from nsmt_assets.definitions import defs
from nsmt_assets.starter import generate
from nsmt_assets_tests.studies import Workspace

TINY = {
    "name": "small",
    "corpora": {"it": {"path": "it.tsv"}},
    "vocabulary_size": 60,
    "splits": {"valid": 8, "general": 8, "null_subject": 8, "gender": 0},
    "census_size": 10,
    "compute": {"threads": 1, "device": "cpu"},
    "automation": {"settle_seconds": 1},
    "model": {"width": 16, "feed_forward": 16},
    "training": {"batch_size": 300, "max_updates": 4, "warmup_updates": 2},
    "decoding": {"beam": 1},
    "architectures": ["lstm"],
    "test_sets": {"mine": {"it": {"path": "mine.tsv"}}},
}
PAIR = "Il gatto nero dorme sul tetto.\tThe black cat sleeps on the roof.\n"
MODEL, SCORES = ("baseline/checkpoint", "it", "lstm"), ("baseline/metrics", "it", "lstm")


class TinyWorkspace(Workspace):
    def create(self):
        self.folder.mkdir()
        pairs = generate.corpus("it", 260).select(it="foreign", en="english")
        pairs.write_csv(self.folder / "it.tsv", separator="\t")
        (self.folder / "mine.tsv").write_text("it\ten\nHa aperto la porta.\tShe opened the door.\n")
        self.edit()

    def edit(self, **changes):
        self.file.write_text(yaml.safe_dump(TINY | changes, sort_keys=False))

    @contextmanager
    def changed(self, name, text):
        """With the text appended to a file, and then with that undone."""
        before = (self.folder / name).read_bytes()
        self.append(name, text)
        yield
        (self.folder / name).write_bytes(before)

    @contextmanager
    def in_dagster(self, **environment):
        with (
            mock.patch.dict(os.environ, self.env | {"NSMT_STUDY": str(self.file)} | environment),
            dg.DagsterInstance.from_config(str(self.home / "dagster")) as instance,
        ):
            yield Dagster(defs(), instance)


class Dagster:
    """Does what the daemon would, a step at a time, and reads what the UI's pages read."""

    def __init__(self, definitions, instance):
        self.definitions, self.instance, self._cursor = definitions, instance, None
        self._graph = definitions.resolve_asset_graph()

    def tick(self, rest=True):
        """The sensor's request, or its reason for making none."""
        time.sleep(1.1 * rest)
        context = dg.build_sensor_context(self.instance, self._cursor)
        result = self.definitions.resolve_sensor_def("data_changed").evaluate_tick(context)
        self._cursor = result.cursor
        return result.run_requests[0] if result.run_requests else result.skip_message

    def on_schedule(self):
        schedule = self.definitions.resolve_schedule_def("scheduled_check")
        result = schedule.evaluate_tick(dg.build_schedule_context(self.instance))
        return result.run_requests[0] if result.run_requests else result.skip_message

    def launch(self, job, **options):
        """Like a run's own process, it loads the definitions anew."""
        return defs().resolve_job_def(job).execute_in_process(instance=self.instance, **options)

    def materialise(self, asset, partition=None, **config):
        key = dg.AssetKey.from_user_string(asset)
        ops = {key.to_python_identifier(): {"config": config}} if config else {}
        return (
            defs()
            .resolve_implicit_global_asset_job_def()
            .execute_in_process(
                {"ops": ops}, self.instance, partition, raise_on_error=False, asset_selection=[key]
            )
        )

    def refresh(self):
        request = self.tick()
        assert isinstance(request, dg.RunRequest), request
        tags = request.tags | {"dagster/sensor_name": "data_changed"}
        return self.launch("refresh", tags=tags, raise_on_error=False)

    def _partitions(self):
        for key in self._graph.materializable_asset_keys:
            yield key, self._graph.get(key).partitions_def

    @staticmethod
    def _name(key, partition):
        return (key.to_user_string(), *reversed(partition.split("|") if partition else ()))

    def checks(self):
        """How each partition's check up_to_date is coloured: SUCCEEDED, FAILED and so on."""
        keys = [(dg.AssetCheckKey(key, "up_to_date"), own) for key, own in self._partitions()]
        found = {}
        for key, state in self.instance.event_log_storage.get_asset_check_state(keys).items():
            for status, subset in state.subsets.items():
                value = subset.value
                for partition in (
                    [None] * value if isinstance(value, bool) else value.get_partition_keys()
                ):
                    found[self._name(key.asset_key, partition)] = status.value
        return found

    def not_green(self):
        return {key for key, status in self.checks().items() if status != "SUCCEEDED"}

    def latest(self, asset, check="up_to_date"):
        """The evaluation from which the lineage takes the asset's colour."""
        key = dg.AssetCheckKey(dg.AssetKey.from_user_string(asset), check)
        return self.instance.get_latest_asset_check_evaluation_record(key).evaluation

    def reason(self, asset):
        return self.latest(asset).description

    def not_materialised(self):
        found = {}
        for key, own in self._partitions():
            if own:
                keys = own.get_partition_keys()
                states = self.instance.get_status_by_partition(key, keys, own) or {}
                found |= {self._name(key, p): states.get(p) and states[p].value for p in keys}
        return {key: state for key, state in found.items() if state != "MATERIALIZED"}

    def runs(self):
        return [record.dagster_run for record in self.instance.get_run_records()]


def assert_agreement(study, dagster):
    """Of `nsmt status`, Dagster's checks and the database."""
    states, checks = study.states(), dagster.checks()
    assert {key: state == "fresh" for key, state in states.items()} == {
        key: status == "SUCCEEDED" for key, status in checks.items()
    }
    if states["results_database",] == "fresh":
        rows = study.sql("SELECT asset, language, architecture, state FROM partitions")
        stored = {tuple(filter(None, row[:3])): row[3] for row in rows}
        assert stored == {key: states[key] for key in states if len(key) > 1}
        if states[SCORES] != "missing":
            assert study.sql("SELECT DISTINCT stale FROM scores") == [(states[SCORES] != "fresh",)]
    elif states["results_database",] == "stale":
        assert "database is older" in study.ok("sql", "SELECT 1").stderr
