"""Which row of Wang et al.'s tables an experiment answers to."""

from nsmt_assets.pipeline.study.experiment import Experiment
from nsmt_assets.recovery.empties import PRONOUNS

_STATES = {"encoder": "enc-rec", "decoder": "dec-rec", "both": "enc-rec + dec-rec"}


def published_name(experiment: Experiment) -> str | None:
    """As in the `system` column of `published`."""
    model, own = experiment.model, experiment.reconstruct
    if experiment.oracle or experiment.remedies or experiment.context or experiment.from_english:
        return None
    if experiment.labels not in ([], [PRONOUNS]) or experiment.reread:
        return None
    if own and own.rebuild == "source":
        return f"{_STATES[own.states]}, unlabelled"
    if own:
        return _STATES[own.states] + ("" if experiment.rerank else ", training only")
    if experiment.second_encoder:
        return "multi-source"
    if not experiment.labels:
        return None if model.model_fields_set else "baseline"
    return "multi-layer" if model.layers else "enlarged" if model.width else "+DPs"
