"""What happens before and around a run: estimates, fetching, the cache, and fairseq in a study."""

import re

import dagster as dg
import pytest

from nsmt_assets.backends.fairseq.backend import FairseqBackend
from nsmt_assets.backends.native import cost
from nsmt_assets.backends.native.config import ModelConfig
from nsmt_assets.pipeline.launch import estimate
from nsmt_assets_tests.studies import nsmt


def test_the_arithmetic_of_the_thesis_s_transformer():
    d, f, symbols = 512, 1024, 24_000
    by_hand = 6 * (6 * (4 * d * d + 2 * d * f) + 6 * (8 * d * d + 2 * d * f) + symbols * d)
    config = ModelConfig("transformer", 32_000, symbols, 6, d, 0.3, False, f, 4, False)
    assert cost.flops_a_symbol(config) == pytest.approx(by_hand, rel=0.005)


def test_a_dry_run_of_the_thesis_gives_hours_and_warns_of_the_cpu(tmp_path, monkeypatch):
    monkeypatch.setattr(cost, "peak_flops", lambda device, engine: 1e11)
    monkeypatch.setattr(estimate.devices, "cards", lambda compute: [])
    only = ("--lang", "it", "--experiment", "baseline", "--architecture", "transformer")
    result = nsmt("run", "thesis", "--dry-run", *only, env={"NSMT_HOME": str(tmp_path)})
    hours = int(re.search(r"at least ([\d,]+) hours", result.stdout)[1].replace(",", ""))
    # 26 epochs of about 59 million symbols, at about 255 MFLOP each.
    assert hours == pytest.approx(
        26 * 59e6 * 255e6 / (1e11 * FairseqBackend.share_of_peak) / 3600, rel=0.05
    )
    assert "1 model of size `thesis` would train on a CPU" in result.stderr


def test_fairseq_s_log_and_curve_reach_dagster_and_its_model_is_scored_like_any(copy):
    own = {"engine": "fairseq", "languages": ["es"], "architectures": ["lstm_attention"]}
    copy.edit(
        experiments={
            "theirs": own,
            "converted": {"checkpoint_of": "theirs", "decoding": {"engine": "torch"}},
        }
    )
    copy.ok("run", "--lang", "es")
    with dg.DagsterInstance.from_config(str(copy.home / "dagster")) as instance:
        key = dg.AssetKey(["theirs", "checkpoint"])
        logs = instance.all_logs(instance.get_latest_materialization_event(key).run_id)
        points = [
            r.asset_observation.metadata["valid_loss"].value
            for r in instance.fetch_observations(key, 99, ascending=True).records
        ]
    assert any("--arch=lstm" in entry.user_message for entry in logs)
    assert [(point,) for point in points] == copy.sql(
        "SELECT valid_loss FROM learning_curves ORDER BY updates"
    )
    outputs = copy.sql(
        "SELECT list(output ORDER BY test_set, line) FROM sentences WHERE language = 'es' GROUP "
        "BY experiment"
    )
    assert outputs[0] == outputs[1]
    assert copy.sql("SELECT DISTINCT engine FROM checkpoints") == [("fairseq",)]
