"""Faults of a study that show only when its blocks are read together."""

from collections.abc import Iterable, Iterator, Sequence

from nsmt_assets.errors import unknown
from nsmt_assets.pipeline.study.method_faults import method_faults
from nsmt_assets.pipeline.study.plan import DRAWN_TEST_SETS, StudyPlan
from nsmt_assets.pipeline.study.systems import ASSET_NAMES
from nsmt_assets.subjects.judge.scene import LEARNED
from nsmt_assets.text.languages import STARTER_LANGUAGES, STUDY_LANGUAGES

Fault = tuple[Sequence[object], str]


def faults_in(plan: StudyPlan) -> Iterator[Fault]:
    study = plan.study
    for language, corpus in study.corpora.items():
        if corpus.starter and language in STUDY_LANGUAGES.keys() - STARTER_LANGUAGES:
            yield (
                ["corpora", language],
                f"the starter grammar has only {', '.join(STARTER_LANGUAGES)}.",
            )
        if language not in STUDY_LANGUAGES and (language not in study.parsers or corpus.starter):
            hint = "Another language needs text of its own and an entry under `parsers`."
            yield ["corpora", language], f"{unknown('language', language, STUDY_LANGUAGES)} {hint}"
    if study.splits.shared_null_subject and len(study.corpora) < 2:
        yield ["splits", "shared_null_subject"], "a shared set needs at least two corpora."
    if (name := study.splits.validate_on) and name not in study.test_sets:
        yield ["splits", "validate_on"], unknown("test set", name, study.test_sets)
    for language in plan.corpus_languages:
        if not plan.test_sets(language):
            yield ["splits"], f"'{language}' has no test set. Draw one, or add `test_sets`."
    yield from _strangers(plan, ["per_language"], study.per_language)
    for name, by_language in study.test_sets.items():
        for language, text in by_language.items():
            if text.starter and language not in STARTER_LANGUAGES:
                yield ["test_sets", name, language], "the starter grammar lacks this language."
            elif language not in (*STUDY_LANGUAGES, *study.parsers, *study.corpora):
                fault = unknown("language", language, STUDY_LANGUAGES)
                yield ["test_sets", name], f"{fault} Another needs an entry under `parsers`."
        if name in (*DRAWN_TEST_SETS, "verdicts", "verdicts.2"):
            yield ["test_sets", name], "this name is taken. Choose another."
    yield from _strangers(
        plan, ["recovery"], [*(plan.recovery.languages or ()), *plan.recovery.treebanks]
    )
    if study.splits.documents and study.splits.shared_null_subject:
        yield ["splits", "documents"], "a shared set is drawn by sentences. Remove one of the two."
    if not study.corpora:
        for key in ("experiments", "recovery"):
            if getattr(study, key):
                yield [key], "there is nothing to train on. Add `corpora`, or remove this."
    yield from _experiment_faults(plan)
    yield from _gate_faults(plan)
    for block in ("experiments", "systems"):
        names = [name.lower() for name in getattr(study, block)]
        for name in getattr(study, block):
            if name.lower() in ASSET_NAMES:
                yield [block, name], "an asset has this name. Choose another."
            elif names.count(name.lower()) > 1:
                yield (
                    [block, name],
                    "another name differs from this only in case, which some disks ignore.",
                )
    for name, system in study.systems.items():
        if name.lower() in map(str.lower, study.experiments):
            yield ["systems", name], "an experiment has this name too. Choose another."
        named = [*(system.languages or ()), *(system.outputs or ())]
        strangers = [code for code in named if code not in plan.languages]
        for language in strangers:
            yield ["systems", name], unknown("language", language, plan.languages)
        if system.annotate:
            for code in sorted(set(plan.languages_of(name)) - set(LEARNED)):
                yield ["systems", name, "annotate"], f"the judge does not know '{code}'."
        if strangers:
            continue
        for language, files in (system.outputs or {}).items():
            for test_set in files.keys() - set(valid := plan.test_sets(language)):
                yield (
                    ["systems", name, "outputs", language, test_set],
                    unknown("test set", test_set, valid),
                )


def _strangers(plan: StudyPlan, keys: list[str], languages: Iterable[str]) -> Iterator[Fault]:
    for language in languages:
        if language not in plan.corpus_languages:
            yield keys, unknown("corpus language", language, plan.corpus_languages)


def _gate_faults(plan: StudyPlan) -> Iterator[Fault]:
    if not (gate := plan.study.gate):
        return
    valid = plan.into_english
    for name in {*(gate.systems or ()), *filter(None, [gate.baseline])} - set(valid):
        yield ["gate"], unknown("system", name, valid)
    test_sets = dict.fromkeys(name for code in plan.languages for name in plan.test_sets(code))
    for name in set(gate.test_sets or ()) - set(test_sets):
        yield ["gate", "test_sets"], unknown("test set", name, test_sets)
    if not set(gate.systems or valid) - {gate.baseline if gate.fail_if_worse else None}:
        yield ["gate"], "there is no system to check, but for any baseline. Add one."


def _experiment_faults(plan: StudyPlan) -> Iterator[Fault]:
    experiments = plan.study.experiments
    balanced = [name for name, experiment in experiments.items() if experiment.she_share]
    for name, experiment in experiments.items():
        keys = ["experiments", name]
        yield from _strangers(plan, keys, [*(experiment.languages or ()), *experiment.per_language])
        if experiment.control_for and experiment.control_for not in balanced:
            yield (
                [*keys, "control_for"],
                unknown("balanced experiment", experiment.control_for, balanced),
            )
        yield from (([*keys, key], message) for key, message in method_faults(plan, name))
        refusals = (fault for backend in plan.backends_of(name) for fault in backend.faults())
        for key, message in dict.fromkeys(refusals):
            yield [*keys, key] if key else keys, message
