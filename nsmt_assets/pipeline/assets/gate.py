"""The study's thresholds, as asset checks. A run fails if a system misses one."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from nsmt_assets.errors import NsmtError
from nsmt_assets.metrics.accuracy import why_withheld
from nsmt_assets.pipeline.assets.checkpoints import prefix
from nsmt_assets.pipeline.assets.scores import seeds_of, sites_version, statistics_by_test_set
from nsmt_assets.pipeline.assets.seen import seen_by_any
from nsmt_assets.pipeline.assets.summaries import SystemKey, named, paired_tests
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Built, CheckFailedError, Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.pipeline.study.schema import Gate
from nsmt_assets.results import gate as rules
from nsmt_assets.results.board import Gap
from nsmt_assets.results.wording import system_name

GATE = "gate"
_CHECKS = {
    "fail_under": "Each system's `restored` is at least the study's gate.fail_under.",
    "fail_if_worse": "No system's `restored` is significantly under that of gate.baseline.",
}


def _systems(plan: StudyPlan, names: list[str], language: str) -> list[SystemKey]:
    return [
        (name, architecture)
        for name in names
        if language in plan.languages_of(name)
        for architecture in ([None] if name in plan.study.systems else plan.architectures_of(name))
    ]


def _runs(plan: StudyPlan, system: SystemKey, language: str) -> list[Ref]:
    name, architecture = system
    keys = (f"{prefix(name, seed)}/sentence_scores" for seed in seeds_of(plan, name))
    return [Ref(key, language, architecture) for key in keys]


class _Checker:
    """Of one language."""

    def __init__(self, plan: StudyPlan, gate: Gate, job: Job) -> None:
        self.gate, self.job = gate, job
        self.checked = _systems(plan, gate.systems or plan.into_english, job.language)
        self.baselines = _systems(plan, [*filter(None, [gate.baseline])], job.language)
        self.runs: dict[SystemKey, list[Built]] = {
            system: [job.inputs[str(ref)] for ref in _runs(plan, system, job.language)]
            for system in (*self.checked, *self.baselines)
        }
        if len({sites_version(run) for own in self.runs.values() for run in own}) > 1:
            raise NsmtError("The systems were scored on different test sets. Use `nsmt run`.")

    def _restored(self, system: SystemKey) -> dict[str, float]:
        """By test set. It is an error if a set that is to be checked has sites and no score."""
        metrics = self.job.inputs[str(Ref(f"{system[0]}/metrics", self.job.language, system[1]))]
        scores = metrics.table("scores")
        if self.gate.test_sets:
            scores = scores.filter(pl.col("test_set").is_in(self.gate.test_sets))
        found = dict(scores.filter(metric="restored").select("test_set", "value").rows())
        for name in set(scores.filter(metric="wrong")["test_set"]) - found.keys():
            why = why_withheld(self.job.language, has_reference=False)
            raise NsmtError(f"No threshold can be checked on {name}. {why}")
        return found

    def _verdicts(self, system: SystemKey, test_set: str) -> list[dict[str, Any]]:
        """Those of its first seed."""
        ids = self.job.inputs["sites"].table("test_sentences").filter(test_set=test_set)
        rows = self.runs[system][0].table("verdicts").filter(test_set=test_set)
        rows = rows.join(ids.select("line", id="row_id"), on="line", how="left")
        empty = {"system": system_name(*system), "speaker": None, "earlier_lines": None}
        return [row | empty for row in rows.to_dicts()]

    def fail_under(self) -> Iterator[rules.Finding]:
        for system in self.checked:
            for test_set, restored in self._restored(system).items():
                name, verdicts = _on(system, test_set), self._verdicts(system, test_set)
                yield rules.at_least(name, restored, self.gate.fail_under or 0, verdicts)

    def fail_if_worse(self) -> Iterator[rules.Finding]:
        """A model is compared with the baseline's of its own architecture, if there is one."""
        pairs: dict[str, list[tuple[SystemKey, SystemKey]]] = {}
        for system in (own for own in self.checked if own not in self.baselines):
            for other in [b for b in self.baselines if b[1] == system[1]] or self.baselines:
                for test_set in self._restored(system):
                    if test_set in self._restored(other):
                        pairs.setdefault(test_set, []).append((system, other))
        for test_set, own in pairs.items():
            runs = {system: self.runs[system] for pair in own for system in pair}
            statistics = {
                system: [statistics_by_test_set(run)[test_set] for run in runs[system]]
                for system in runs
            }
            seen = {system: seen_by_any(runs[system])[test_set] for system in runs}
            for test, _ in paired_tests(statistics, seen, own):
                if test.metric == "restored":
                    yield rules.no_worse(
                        _on(test.first, test_set),
                        system_name(*test.second),
                        Gap(test.difference, test.ci_low, test.ci_high, test.p_holm),
                        *(self._verdicts(side, test_set) for side in (test.first, test.second)),
                    )


def _on(system: SystemKey, test_set: str) -> str:
    return f"On {test_set}, {system_name(*system)}"


def _conclude(job: Job, findings: Mapping[str, list[rules.Finding]]) -> None:
    if not any(findings.values()):
        raise NsmtError(
            "No threshold can be checked: the gate's test sets drop no subject, or its systems "
            "have no output for them."
        )
    failed = {name: [own for own in found if not own.passed] for name, found in findings.items()}
    for own in (own for found in failed.values() for own in found):
        job.report("\n".join([own.text, *own.lines]))
    for name, found in findings.items():
        if not failed[name]:
            job.check(name, True, " ".join(own.text for own in found) or "Nothing to compare.")
    if texts := {name: " ".join(f.text for f in found) for name, found in failed.items() if found}:
        raise CheckFailedError(texts, job.manifest.checks)
    rows = [(name, own.text) for name, found in findings.items() for own in found]
    job.write("checks", pl.DataFrame(rows, schema=["check", "finding"], orient="row"))


def gate(plan: StudyPlan, settings: Gate) -> Asset:
    wanted = {
        "fail_under": settings.fail_under is not None,
        "fail_if_worse": settings.fail_if_worse,
    }
    checks = {name: meaning for name, meaning in _CHECKS.items() if wanted[name]}
    names = settings.systems or plan.into_english

    def build(job: Job) -> None:
        checker = _Checker(plan, settings, job)
        methods = {"fail_under": checker.fail_under, "fail_if_worse": checker.fail_if_worse}
        _conclude(job, {name: list(methods[name]()) for name in checks})

    def recipe(ref: Ref) -> Recipe:
        language = str(ref.language)
        systems = _systems(plan, [*names, *filter(None, [settings.baseline])], language)
        refs = [Ref(f"{name}/metrics", language, architecture) for name, architecture in systems]
        refs += [run for system in systems for run in _runs(plan, system, language)]
        return Recipe(
            build, {"sites": Ref("sites", language), **named(refs)}, settings.model_dump()
        )

    def is_checked(language: str) -> bool:
        has_a_set = set(plan.test_sets(language)) & set(
            settings.test_sets or plan.test_sets(language)
        )
        return bool(has_a_set and _systems(plan, names, language))

    return Asset(
        GATE,
        "One row per threshold, system and test set. It fails where one is missed.",
        "results",
        "polars",
        recipe,
        tuple(filter(is_checked, plan.languages)),
        checks=checks,
        evaluates=True,
    )
