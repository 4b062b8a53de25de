"""The shortest real use of fairseq. scripts/test-fairseq-on runs it on other Pythons."""

from nsmt_assets.backends import subprocesses
from nsmt_assets.backends.fairseq import overlay
from nsmt_assets.backends.native.engine import load_engine
from nsmt_assets_tests.backends.copying import CPU, job_for, sentences

SOURCES = sentences("test", 10)


def train_and_search(data, folder, report):
    from nsmt_assets.backends.fairseq import worker

    trained = worker.train(job_for(data, folder), CPU, lambda message: None)
    return trained.curve, worker.search(folder, SOURCES, 2, 1.0, CPU, report)


def test_fairseq_learns_and_translates_as_our_engine_does(data, tmp_path):
    curve, found = subprocesses.call(
        f"{__name__}:train_and_search", (data, tmp_path), print, [overlay.environment(print)]
    )
    assert curve[-1]["valid_loss"] < curve[0]["valid_loss"]
    assert found == load_engine("torch").search(tmp_path, SOURCES, 2, 1.0, CPU)
