"""The real fairseq, as independent truth for our models and search."""

import pytest

from nsmt_assets.backends import subprocesses
from nsmt_assets.backends.fairseq import overlay
from nsmt_assets.backends.native.engine import load_engine
from nsmt_assets.errors import Cancelled, NsmtError
from nsmt_assets_tests.backends.copying import CPU, job_for, sentences, train

VARIANTS = [
    ("lstm", {}),
    ("lstm_attention", {"share_embeddings": False, "vocabulary_size": 12}),
    ("transformer", {"share_embeddings": False, "vocabulary_size": 12}),
    ("transformer", {"pre_norm": True, "vocabulary_size": 12}),
]


def train_and_compare(data, folder, report):
    """Runs in one fairseq process, since starting one takes longer than these trainings."""
    from benchmarks.fairseq_peer import agreement
    from nsmt_assets.backends.fairseq import worker

    found, pairs = [], (sentences("test", 500), sentences("other", 500))
    for index, (architecture, options) in enumerate(VARIANTS):
        job = job_for(
            data, folder / str(index), architecture, 0, {"layers": 2, **options}, max_updates=250
        )
        worker.train(job, CPU, lambda message: None)
        found.append(agreement(job.output, *pairs, CPU, report))
        found[-1]["scores"] = worker.score(job.output, pairs[0][:5], pairs[0][:5], CPU, report)
    return found


@pytest.fixture(scope="module")
def compared(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fairseq")
    return folder, subprocesses.call(
        f"{__name__}:train_and_compare", (data, folder), print, [overlay.environment(print)]
    )


@pytest.mark.parametrize("index", range(len(VARIANTS)), ids=list(map(str, VARIANTS)))
def test_a_converted_checkpoint_computes_what_fairseq_does(compared, index):
    folder, found = compared[0] / str(index), compared[1][index]
    assert found["largest_logit_difference"] < 1e-4
    assert found["same_translations"] >= 0.99
    assert found["distinct_translations"] > 5
    ours = load_engine("torch").score(folder, *[sentences("test", 5)] * 2, CPU)
    # fairseq's softmax also covers its unused start symbol, which label smoothing feeds a little.
    assert ours == pytest.approx(found["scores"], abs=0.15)


def test_a_stopped_training_resumes_to_the_same_weights(data, tmp_path):
    settings = {"engine": "fairseq", "max_updates": 100}
    whole = train(data, tmp_path / "whole", **settings)

    def cancel(message):
        raise Cancelled("stop")

    with pytest.raises(Cancelled):
        train(data, tmp_path / "broken", report=cancel, **settings)
    messages = []
    resumed = train(data, tmp_path / "broken", report=messages.append, **settings)
    assert messages[0].startswith("resuming at update") and "update 100" not in messages[0]
    assert [p | {"seconds": 0} for p in resumed.curve] == [p | {"seconds": 0} for p in whole.curve]
    weights = [(tmp_path / n / "fairseq.safetensors").read_bytes() for n in ("whole", "broken")]
    assert weights[0] == weights[1]


def test_a_missing_compiler_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("NSMT_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(NsmtError, match=r"Install g\+\+"):
        overlay.locate(print)
