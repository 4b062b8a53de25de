"""What a user must hear of though nothing is stale: work that goes unused, and outdated models."""

from collections.abc import Iterator
from pathlib import Path

from nsmt_assets.pipeline.store import ownership
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results import kept, replaced
from nsmt_assets.review import reviews
from nsmt_assets.review.unused import decided_ids, unused_sheets


def notices(plan: StudyPlan, planner: Planner) -> list[str]:
    """What a run and `nsmt status` warn of, each as a sentence or two."""
    replaced.settle(plan.folder)
    return [
        *_sheets_of_no_set(plan),
        *_sheets_of_another_set(plan, planner),
        *kept.notices(plan.folder),
        *_outdated_checkpoints(plan, planner),
    ]


def _outdated_checkpoints(plan: StudyPlan, planner: Planner) -> Iterator[str]:
    """An upgrade retrains nothing, so the user decides."""
    for ref in planner.graph.recipes:
        asset = planner.graph.asset(ref)
        if not (asset.trains and (built := planner.built(ref))):
            continue
        backend = plan.backend(str(asset.experiment), str(ref.language), str(ref.architecture))
        if why := backend.why_outdated(built.folder):
            yield (
                f"{ref} {why}. Before you compare it with another model, train it again with "
                f"`--force --asset checkpoint --architecture {ref.architecture}`."
            )


def _earlier_folders(plan: StudyPlan) -> list[Path]:
    """Where sheets lay before the study set `reviews`, or before it had its `name`."""
    file = plan.path.resolve()
    others = (own for own in plan.folder.parent.glob("*") if file in ownership.owners(own))
    folders = {(folder / "reviews").resolve() for folder in (plan.folder, *others)}
    return sorted(folders - {plan.reviews.resolve()})


def _sheets_of_no_set(plan: StudyPlan) -> Iterator[str]:
    audits = reviews.AUDIT_SHEETS
    read = [f"{c}.{name}" for c in plan.languages for name in (*plan.test_sets(c), *audits)]
    for path, holds in unused_sheets(plan.reviews, read):
        yield (
            f"{path} {holds}, but belongs to no test set of the study, and counts for nothing. "
            f"Move it away, or save it as xlsx, CSV or TSV under one of these names: "
            f"{', '.join(read)}."
        )
    for folder in _earlier_folders(plan):
        for path, holds in unused_sheets(folder, ()):
            if not (plan.reviews / path.name).exists():
                yield (
                    f"{path} {holds}, but counts for nothing, since the study now reads its "
                    f"reviews from {plan.reviews}. Move it there."
                )


def _sheets_of_another_set(plan: StudyPlan, planner: Planner) -> Iterator[str]:
    """Its name may have passed to other sentences, as when two sets swap names."""
    for language in plan.languages:
        ref = Ref("test_sets", language)
        if not (built := planner.built(ref)) or planner.changes(ref):
            continue
        for name in plan.test_sets(language):
            if not (path := reviews.find_sheet(plan.reviews, language, name)):
                continue
            ids = set(built.table("pairs").filter(test_set=name)["id"])
            if (decided := decided_ids(path)) and ids.isdisjoint(decided):
                yield (
                    f"{path} holds decisions, but none is on a sentence of {name} as it is now. "
                    "Give it the name of the set that it is for, or move it away."
                )
