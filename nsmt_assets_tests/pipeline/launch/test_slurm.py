"""The demo on a real Slurm, which scripts/local-slurm starts on loopback."""

import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import dagster as dg
import pytest
import yaml

from nsmt_assets.locations import BUNDLED
from nsmt_assets_tests.pipeline.building import Bench
from nsmt_assets_tests.studies import ROOT, Workspace, wait_for

pytestmark = pytest.mark.slurm
SLURM = {
    "partition": "main",
    "gpus": 0,
    "cpus": 1,
    "memory": "2G",
    "time": "0:30:00",
    "max_jobs": 2,
}
ENDLESS = {"max_updates": None, "max_epochs": 10_000, "patience": 10_000}


def slurm(*command):
    return subprocess.check_output(command, text=True)


def jobs(states="pending,running"):
    return slurm("squeue", "--noheader", f"--states={states}", "--format=%i").split()


def hear_ctrl_c():
    """A shell starts what it runs in the background with SIGINT ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class Demo(Workspace):
    def edit(self, slurm=None, **experiment):
        study = yaml.safe_load((BUNDLED / "studies/demo.yaml").read_text())
        study |= {
            "name": "small",
            "corpora": {"it": study["corpora"]["it"]},
            "test_sets": {},
            "census_size": 20,
            "splits": {"valid": 50, "general": 50, "null_subject": 50, "gender": 0},
            "slurm": SLURM | (slurm or {}),
            "experiments": {
                "baseline": {"architectures": ["lstm", "transformer"]},
                "other": {"architectures": ["transformer"], **experiment},
            },
        }
        self.file.write_text(yaml.safe_dump(study))

    def begin(self, until):
        """Start training `other`, and give the process once its log matches."""
        self.log = self.folder / "log.txt"
        with self.log.open("w") as log:
            process = self.start(
                "run", "--asset", "other/checkpoint", stderr=log, preexec_fn=hear_ctrl_c
            )
        self.says(f"{until}|Traceback")
        assert process.poll() is None, self.log.read_text()
        return process

    def says(self, pattern):
        return wait_for(lambda: re.search(pattern, self.log.read_text(), re.DOTALL))


@pytest.fixture(scope="module")
def cluster():
    if not shutil.which("sbatch"):
        pytest.skip("Slurm is not installed")
    # A short path, since a socket lies in it.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
        try:
            subprocess.run([ROOT / "scripts/local-slurm", "start", folder], check=True)
            yield Demo(Path(folder))
        finally:
            subprocess.run([ROOT / "scripts/local-slurm", "stop", folder], check=False)


def test_the_demo_trains_and_translates_in_jobs_side_by_side(cluster):
    cluster.edit()
    output = cluster.ok("run", "--experiment", "baseline").output
    submitted = re.findall(r"submitted Slurm job (\d+)", output)
    assert len(submitted) == 4
    listed = slurm("squeue", "-h", "-t", "all", "-o", "%S %e %P %m %l").splitlines()
    assert {tuple(line.split()[2:]) for line in listed} == {("main", "2G", "30:00")}
    spans = [line.split()[:2] for line in listed]
    assert max(sum(a <= start < b for a, b in spans) for start, _ in spans) >= 2
    at_once = most = 0
    for event in re.findall(r"submitted Slurm|(?:checkpoint|translations) \[.*\]: built", output):
        at_once += 1 if event.startswith("submitted") else -1
        most = max(most, at_once)
    assert most == 2
    query = "SELECT value FROM scores WHERE (architecture, test_set, metric) = "
    assert cluster.sql(query + "('transformer', 'null_subject', 'correct')")[0][0] > 0.7
    with dg.DagsterInstance.from_config(str(cluster.home / "dagster")) as instance:
        event = instance.get_latest_materialization_event(dg.AssetKey(["baseline", "checkpoint"]))
        job = event.asset_materialization.metadata["slurm_job"].value
        logs = [entry.user_message for entry in instance.all_logs(event.run_id)]
    assert job in submitted
    assert any(re.match(f"job {job}: epoch .* validation loss", line) for line in logs)


def test_an_outside_model_decodes_in_a_job(cluster, tmp_path, monkeypatch):
    from nsmt_assets_tests.backends.families import save_model

    save_model(tmp_path / "model", "Marian")
    bench, systems = Bench(tmp_path, monkeypatch), {"hf": {"huggingface": "model"}}
    bench.study(test_sets={"t": {"it": {"starter": 2}}}, systems=systems, slurm=SLURM)
    bench.build("translations")
    built = bench.built("hf/translations", "it")
    assert built.manifest.facts["slurm_job"] in jobs("all")
    assert (
        built.table("translations").height == bench.built("test_sets", "it").table("sources").height
    )


def test_a_refusal_shows_slurm_s_reason(cluster):
    cluster.edit({"partition": "nowhere"})
    result = cluster.nsmt("run", "--asset", "other/checkpoint")
    assert result.exit_code == 1
    assert "Invalid partition name specified" in result.output


def test_a_failure_on_the_node_keeps_its_message(cluster):
    cluster.edit(training={"learning_rate": 1e30, "clip_norm": 0})
    result = cluster.nsmt("run", "--asset", "other/checkpoint")
    assert result.exit_code == 1
    assert re.search(r"Training diverged .*\(Slurm job \d+\)", result.output)


def test_a_fairseq_job_outlives_its_launcher_a_time_limit_and_pre_emption_until_cancelled(cluster):
    cluster.edit(engine="fairseq", training=ENDLESS)
    first = cluster.begin("validation loss")
    (job,), before = jobs(), jobs("all")
    first.kill()
    first.wait()

    second = cluster.begin(f"picked up Slurm job {job}")
    assert (jobs(), set(jobs("all")) <= set(before)) == ([job], True)

    # What Slurm sends before a time limit.
    slurm("scancel", "--signal=USR2", job)
    found = cluster.says(r"stopped at update ([\d,]+).*restart 1.*?resuming at update ([\d,]+)")
    assert found[1] == found[2]

    slurm("sbatch", "-p", "urgent", "-c", "4", "-o", "/dev/null", "--wrap", "sleep 1")
    found = cluster.says(
        r"restart 1.*stopped at update ([\d,]+).*restart 2.*?resuming at update ([\d,]+)"
    )
    assert found[1] == found[2]

    with dg.DagsterInstance.from_config(str(cluster.home / "dagster")) as instance:
        instance.report_run_canceling(instance.get_runs(limit=1)[0])
    assert second.wait(120) == 1
    wait_for(lambda: job in jobs("cancelled"))
    assert cluster.states()["other/checkpoint", "it", "transformer"] == "missing"


def test_ctrl_c_cancels_the_job(cluster):
    cluster.edit(training=ENDLESS)
    process = cluster.begin("started on")
    (job,) = jobs()
    process.send_signal(signal.SIGINT)
    assert process.wait(120) == 1
    wait_for(lambda: job in jobs("cancelled"))
