"""Training time to BLEU 30: our `quick` Transformer, against fairseq on a tuned recipe."""

from collections.abc import Iterator

from benchmarks.models import CPU, apart, built, fairseq_study, job_of, preset
from benchmarks.timing import Measurement, row

_BLEU = 30


def measure() -> Iterator[Measurement]:
    numbered = built("baseline/training_set").folder / "input"
    test = built("general_test").table("pairs").select("foreign", "english").rows()
    rivals = {"ours": ("torch", preset("quick")), "peer": ("fairseq", fairseq_study())}
    found = {
        side: apart(
            "in_process:time_to_bleu",
            engine,
            job_of(plan, "transformer", numbered),
            CPU,
            test,
            _BLEU,
        )
        for side, (engine, plan) in rivals.items()
    }
    yield row("time_to_quality", found, "s")
