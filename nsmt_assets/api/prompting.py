"""`score` with a language model as the judge. No source parser or encoder is loaded."""

from collections.abc import Sequence

from nsmt_assets.errors import NsmtError
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.subjects.analysis import describe_shape
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.subjects.prompted.sites import prompted_sites
from nsmt_assets.text.endpoint import Endpoint, check_address
from nsmt_assets.text.markup import without_markup


def endpoint_of(
    api: str | None, model: str | None, key_env: str | None, cache: bool
) -> Endpoint | None:
    """None unless the user named one."""
    if not (api or model or key_env):
        return None
    if not (api and model):
        raise NsmtError("A language model as the judge needs both --judge-api and --judge-model.")
    try:
        api = check_address(api)
    except ValueError as error:
        raise NsmtError(f"--judge-api: {error}") from None
    return Endpoint(api=api, model=model, key_env=key_env, takes_usual_key=True, cache=cache)


def prompted_analyses(
    endpoint: Endpoint,
    language: str,
    sources: Sequence[str],
    references: Sequence[Sequence[str]],
    documents: Sequence[str | None],
    speakers: Sequence[str | None],
    systems: int,
) -> list[Analysis]:
    endpoint.report(
        f"The judge needs at most {len(sources) * (1 + systems):,} requests: one for the sites of "
        "each line, and one for each output of a line that has any."
    )
    lines = prompted_sites(endpoint, language, sources, references, documents, speakers)
    analyses = [Analysis([], asks=False, prompted=line) for line in lines]
    parsed = [
        Parser("en").parse([without_markup(own, "en") for own in side]) for side in references
    ]
    for row, analysis in enumerate(analyses):
        describe_shape(analysis, [side[row] for side in parsed])
    return analyses
