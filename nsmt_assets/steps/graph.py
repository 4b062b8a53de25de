"""A study's assets, in order."""

from collections.abc import Iterator

from nsmt_assets.steps import corpus, models, splits, training_sets
from nsmt_assets.store.graph import Asset, Graph
from nsmt_assets.study.plan import StudyPlan


def study_graph(plan: StudyPlan) -> Graph:
    return Graph(_assets(plan))


def _assets(plan: StudyPlan) -> Iterator[Asset]:
    study = plan.study
    yield corpus.raw_corpus(plan)
    yield corpus.clean_corpus(plan)
    yield from splits.split_assets(plan)
    yield training_sets.segmentation_model(plan)
    if any(experiment.remedies for experiment in study.experiments.values()):
        yield training_sets.gendered_pairs(plan)
    for name in study.experiments:
        if training_sets.segmentation_key(plan, name) != "segmentation_model":
            yield training_sets.segmentation_model(plan, name)
        yield training_sets.training_set(plan, name)
        for seed in plan.seeds_of(name):
            yield models.checkpoint(plan, name, seed)
