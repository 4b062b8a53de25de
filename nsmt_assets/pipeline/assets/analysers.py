"""What a step that parses and detects holds in its fingerprint.

A better detector makes whatever judges a system stale. It never costs a checkpoint: what a
training depends on keeps its labels, and only records which detector made them.
"""

from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.manifest import Manifest
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.subjects.prompted.sites import identity
from nsmt_assets.text.endpoint import Endpoint

KEPT = ("detector", "rules", "parser_files")
"""The settings of `labelling` whose change leaves a build fresh."""


def parsing(plan: StudyPlan, ref: Ref) -> dict[str, object]:
    """For a step that no training depends on."""
    parsers = plan.parsers(str(ref.language))
    return {"parsers": parsers.identity, "detector": parsers.analyser}


def judging(plan: StudyPlan, ref: Ref) -> dict[str, object]:
    """For a step that asks the study's language model, if it names one as the judge."""
    judge = plan.study.judge
    return parsing(plan, ref) | ({"judge": [identity(judge.model), judge.api]} if judge else {})


def judge_endpoint(plan: StudyPlan, job: Job) -> Endpoint | None:
    judge = plan.study.judge
    return Endpoint(**judge.model_dump(), report=job.report) if judge else None


def labelling(plan: StudyPlan, ref: Ref) -> dict[str, object]:
    """For a step that a training depends on. Only naming another parser makes it stale."""
    parsers = plan.parsers(str(ref.language))
    editions = [parsers.source.edition, parsers.english.edition]
    contents = {} if editions == parsers.identity else {"parser_files": parsers.identity}
    return {"parsers": editions, "detector": parsers.analyser, **contents}


def detector_of(manifest: Manifest) -> str | None:
    """The detector that a build used, if it used one."""
    found = manifest.fingerprint["settings"].get("detector")
    return f"rules-{found}" if isinstance(found, int) else found


def require_current(plan: StudyPlan, job: Job, name: str) -> None:
    """Refuse an input whose stored analyses are another detector's."""
    settings = job.inputs[name].manifest.fingerprint["settings"]
    if settings.get("detector") != plan.parsers(job.language).analyser:
        raise NsmtError(
            "The sites were found by another version of the detector, and cannot be scored with "
            "this one. Materialise `sites` first, then any `test_inputs`, or use `nsmt run`."
        )
