"""Faults in how experiments use labels, context, reconstructors and each other's checkpoints."""

from collections.abc import Iterator

from nsmt_assets.errors import unknown
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.recovery.empties import DROPPED, PRONOUNS
from nsmt_assets.recovery.methods import BEST, JUDGE, needs_models
from nsmt_assets.subjects.judge.scene import LEARNED


def method_faults(plan: StudyPlan, name: str) -> Iterator[tuple[str, str]]:
    """Each is the key at fault, and the fix."""
    experiments = plan.study.experiments
    own = experiments[name]
    if own.oracle and "oracle" not in name.lower():
        yield (
            "oracle",
            f"put 'oracle' in the name, as in {name}_oracle, so that every table shows it.",
        )
    for key in ("oracle", "recover", "training_labels"):
        if key in own.model_fields_set and getattr(own, key) and not own.labels:
            yield key, "this needs an experiment with labels. Add `annotate`."
    if own.oracle and own.labels and not own.reads_labels:
        yield (
            "oracle",
            "this model reads no labels at test time, so an oracle would change nothing.",
        )
    for method in set(own.recover.values()) - {BEST, JUDGE, *plan.recovery.methods}:
        yield "recover", f"'{method}' is not among recovery.methods. Add it there."
    if JUDGE in own.recover.values():
        for code in sorted(set(plan.languages_of(name)) - set(LEARNED)):
            yield "recover", f"the judge does not know '{code}'. Leave it out of the `languages`."
        if not needs_models(own.recover) and {DROPPED, PRONOUNS}.isdisjoint(own.labels):
            yield "recover", "the judge finds only dropped subjects. Set `annotate: pronouns`."
    if own.context and not plan.study.splits.documents:
        yield "context", "test sets must then be whole documents. Set `splits: {documents: true}`."
    if own.reread:
        yield from (("reread", fault) for fault in _rereading_faults(plan, name))
    if own.start_from and not own.checkpoint_of:
        yield from (("start_from", fault) for fault in _start_faults(plan, name, own.start_from))


def _rereading_faults(plan: StudyPlan, name: str) -> Iterator[str]:
    own = plan.study.experiments[name]
    if own.placeholder:
        yield "a placeholder model's subjects are filled in later, so they cannot be read."
    if own.tunes_reranking:
        yield "the reconstructor already chooses among the translations. Add `rerank: false`."
    for engine in sorted({b.engine for b in plan.backends_of(name) if not b.gives_candidates}):
        yield f"{engine} gives only one translation. Leave it out of the `architectures`."


def _start_faults(plan: StudyPlan, name: str, start: str) -> Iterator[str]:
    experiments = plan.study.experiments
    earlier = [
        other
        for other in list(experiments)[: list(experiments).index(name)]
        if not experiments[other].checkpoint_of
    ]
    if start not in earlier:
        yield unknown("earlier experiment", start, earlier)
        return
    taken_up = (
        b for b in plan.backends_of(start) if b.request.architecture in plan.architectures_of(name)
    )
    for reason in {backend.why_no_start() for backend in taken_up} - {None}:
        yield f"{start} {reason}"
    for what, of in (
        ("language", plan.languages_of),
        ("architecture", plan.architectures_of),
        ("seed", plan.seeds_of),
    ):
        for missing in set(of(name)) - set(of(start)):
            yield f"{start} has no model for the {what} {missing}."
