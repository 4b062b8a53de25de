"""A study's assets, in order."""

from collections.abc import Iterator

from nsmt_assets.pipeline.assets import (
    attention,
    audit,
    checkpoints,
    contrastive,
    corpus,
    database,
    evaluation_inputs,
    evaluation_sets,
    gate,
    metrics,
    recovery,
    scores,
    shared_set,
    sites,
    splits,
    summaries,
    systems,
    train_split,
    training_sets,
)
from nsmt_assets.pipeline.store.graph import Asset, Graph
from nsmt_assets.pipeline.study.plan import StudyPlan


def study_graph(plan: StudyPlan) -> Graph:
    assets = list(_assets(plan))
    assets += [gate.gate(plan, plan.study.gate)] if plan.study.gate else []
    assets += [summaries.comparisons(plan, assets), audit.scorer_agreement(plan, assets)]
    assets += [database.results_database(plan, assets), database.study_report(plan)]
    return Graph(assets, plan.study.compute.limits)


def _assets(plan: StudyPlan) -> Iterator[Asset]:
    study = plan.study
    if study.corpora:
        yield corpus.raw_corpus(plan)
        yield corpus.clean_corpus(plan)
        yield corpus.corpus_statistics(plan)
        yield corpus.null_subject_census(plan)
        yield corpus.pronoun_counts(plan)
        yield from shared_set.shared_assets(plan)
        yield from splits.split_assets(plan)
    yield evaluation_sets.test_sets(plan)
    if study.corpora:
        yield train_split.train_split(plan)
    yield sites.sites(plan)
    shared = (
        plan.segmentation(e, code) for e in study.experiments for code in plan.languages_of(e)
    )
    if any(shared):
        yield training_sets.segmentation_model(plan)
    if any(experiment.remedies for experiment in study.experiments.values()):
        yield training_sets.gendered_pairs(plan)
    yield from recovery.recovery_assets(plan)
    for name, experiment in study.experiments.items():
        if not experiment.checkpoint_of:
            if training_sets.segmentation_key(plan, name) != "segmentation_model":
                yield training_sets.segmentation_model(plan, name)
            yield training_sets.training_set(plan, name)
        yield evaluation_inputs.test_inputs(plan, name)
    for name in study.systems:
        yield systems.outside_translations(plan, name)
        yield scores.sentence_scores(plan, name, None)
        yield metrics.metrics(plan, name)
    for name, experiment in study.experiments.items():
        for seed in plan.seeds_of(name):
            if not experiment.checkpoint_of:
                yield checkpoints.checkpoint(plan, name, seed)
            yield checkpoints.translations(plan, name, seed)
            yield scores.sentence_scores(plan, name, seed)
        yield metrics.metrics(plan, name)
        # A placeholder is filled in afterwards, so the model cannot be made to write its output.
        if not (experiment.from_english or experiment.placeholder):
            yield attention.attention(plan, name)
            yield contrastive.contrastive_test(plan, name)
