"""Whoever can launch a run chooses what of the study is built, and nothing else."""

import dagster as dg
import pytest

from nsmt_assets_tests.watching import TINY

OWN_ASSETS = """
import dagster as dg

@dg.asset(partitions_def=dg.StaticPartitionsDefinition(["it"]))
def pickled():
    return 1
"""


def settings(kind, path=""):
    if not hasattr(kind, "fields"):
        yield path, kind.key
    for name, field in getattr(kind, "fields", {}).items():
        yield from settings(field.config_type, f"{path}.{name}".lstrip("."))


def test_no_job_takes_a_path_or_a_variable_of_the_environment(tiny_built):
    with tiny_built.in_dagster() as dagster:
        jobs = dagster.definitions.resolve_all_job_defs()
    found = {own for job in jobs for own in settings(job.run_config_schema.config_type)}
    assert not [path for path, kind in found if "Source" in kind]
    assert {path for path, kind in found if kind != "Bool"} == {
        "execution.config.marker_to_close",
        "loggers.console.config.log_level",
        "loggers.console.config.name",
        # These two take anything, and read none of it.
        "resources.io_manager.config",
        "ops.refresh_what_changed.config",
        *(
            f"ops.build_what_is_not_fresh.config.{name}"
            for name in ("languages", "architectures", "experiments", "assets")
        ),
    }


def test_a_run_s_config_names_no_other_study_or_folder(tiny):
    other, elsewhere = tiny.folder / "other.yaml", tiny.folder / "elsewhere"
    other.write_text(tiny.file.read_text().replace(f"name: {TINY['name']}", "name: other"))
    (tiny.folder / "own.py").write_text(OWN_ASSETS)
    config = {"resources": {"store": {"config": {"study": str(other)}}}}
    with tiny.in_dagster(NSMT_ASSETS=str(tiny.folder / "own.py")) as dagster:
        one = {"partition_key": "it", "asset_selection": [dg.AssetKey("raw_corpus")]}
        for job, options in {"build_study": {}, "refresh": {}, "__ASSET_JOB": one}.items():
            with pytest.raises(dg.DagsterInvalidConfigError):
                dagster.launch(job, run_config=config, **options)
        assert dagster.launch(
            "__ASSET_JOB",
            run_config={"resources": {"io_manager": {"config": {"base_dir": str(elsewhere)}}}},
            partition_key="it",
            asset_selection=[dg.AssetKey("pickled")],
        ).success
    assert (tiny.home / "dagster/storage/pickled/it").exists()
    assert [path.name for path in tiny.home.parent.iterdir()] == ["small"]
    assert not elsewhere.exists()


@pytest.mark.parametrize("asset", ["raw_corpus", "report", "pickled"])
def test_a_partition_s_tag_chooses_no_folder(tiny, asset):
    (tiny.folder / "own.py").write_text(OWN_ASSETS)
    before = set(tiny.folder.rglob("*astray*"))
    with tiny.in_dagster(NSMT_ASSETS=str(tiny.folder / "own.py")) as dagster:
        result = dagster.launch(
            "__ASSET_JOB",
            tags={"dagster/partition": "it/../../../../astray"},
            asset_selection=[dg.AssetKey(asset)],
            raise_on_error=False,
        )
    assert set(tiny.folder.rglob("*astray*")) == before
    assert asset == "report" or not result.success
