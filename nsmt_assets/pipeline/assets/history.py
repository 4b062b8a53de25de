"""What an evaluation keeps of each line, so that a later one can be compared with it."""

from collections.abc import Iterator

import polars as pl

from nsmt_assets.files import read_json
from nsmt_assets.metrics.explanations import why
from nsmt_assets.metrics.verdicts import RESTORED
from nsmt_assets.pipeline.store.job import Built, Job
from nsmt_assets.results.tables.sentences import LineHistory
from nsmt_assets.text.rows import Timestamp


def line_history(job: Job, experiment: str, seed: int | None, run: Built) -> Iterator[LineHistory]:
    """Of one seed's sentence scores, the lines that drop a subject."""
    signatures = read_json(run.folder / "origin.json")["signatures"]
    for (test_set, line), sites in run.table("verdicts").group_by(
        "test_set", "line", maintain_order=True
    ):
        errors = sites.filter(~pl.col("verdict").is_in(RESTORED))
        reasons = (
            f"{verb}: {why(verdict, detail)}"
            for verb, verdict, detail in errors.select("verb", "verdict", "detail").rows()
        )
        yield LineHistory(
            language=job.language,
            experiment=experiment,
            architecture=job.ref.architecture,
            seed=seed,
            test_set=test_set,
            line=line,
            evaluated_at=Timestamp(job.manifest.built_at),
            source=sites["source"][0],
            reference=sites["reference"][0],
            output=sites["output"][0],
            sites=sites.height,
            errors=errors.height,
            reasons=" ".join(reasons) or None,
            signature=signatures[test_set].get("restored"),
        )
