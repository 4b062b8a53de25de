"""The study itself: its outside systems, its partitions, and the figures that it is set beside."""

from typing import Annotated

from nsmt_assets.results.tables import shared
from nsmt_assets.text.rows import Row, Timestamp


class System(Row):
    """One row per outside system, with the user's notes."""

    system: Annotated[str, "Its name; the experiment in other tables."]
    kind: Annotated[str, "file, command, huggingface or api."]
    origin: Annotated[
        str | None, "The command, the model and its address, or its name in a WMT file or a glob."
    ] = None
    version: Annotated[str | None, "As the user noted it."] = None
    date: Annotated[str | None, "As the user noted it."] = None
    prompt: Annotated[str | None, "As the user noted it."] = None
    warning: Annotated[str, "What to keep in mind."]


class Partition(Row):
    """One row per partition of each asset, built or not."""

    asset: Annotated[str, "The asset's key."]
    language: Annotated[str | None, "The language that is not English."] = None
    architecture: shared.Architecture = None
    state: Annotated[str, "fresh, stale, missing or failed."]
    reason: Annotated[str, "Why."]
    version: Annotated[str | None, "The fingerprint of its content."] = None
    built_at: Annotated[Timestamp | None, "When its build began, in UTC."] = None
    run_id: Annotated[str | None, "The Dagster run that did the work."] = None
    seconds: Annotated[float | None, "The time taken."] = None
    warnings: Annotated[str | None, "What the build warned of."] = None


class Published(Row):
    """One row per figure from the literature, as printed. None was measured here."""

    credit: Annotated[str, "Who measured it."]
    source_table: Annotated[
        str,
        "Its table in Ferlito's thesis; or CG or W and the table in Chung and Gildea or in Wang"
        " et al.",
    ]
    language: Annotated[str | None, "The language that is not English."] = None
    direction: Annotated[str | None, "The direction of translation, such as it-en."] = None
    system: Annotated[str, "The system or training set."]
    metric: Annotated[str, "What it is."]
    value: Annotated[float, "As printed; percentages as shares."]


class About(Row):
    """One row."""

    study: Annotated[str, "The study's name."]
    format: Annotated[int, "The version of this file's format."]
    built_at: Annotated[Timestamp, "When the file was built, in UTC."]
    version: Annotated[str | None, "Of nsmt-assets, which built the file."] = None
