"""What is counted in one corpus."""

from typing import Annotated

from nsmt_assets.text.rows import Row


class ClauseCounts(Row):
    """The clauses of one agreement."""

    agreement: Annotated[str, "Person and number, such as 1sg; unknown; or all."]
    overt_clauses: Annotated[int, "Clauses with a subject of their own."]
    shared_clauses: Annotated[int, "Clauses that share another's."]
    null_clauses: Annotated[int, "Clauses that drop theirs."]
    impersonal_clauses: Annotated[int, "Clauses that can have none."]
    imperative_clauses: Annotated[int, "Commands."]
    null_share: Annotated[float | None, "null / (null + overt + shared)."] = None
    ci_low: Annotated[float | None, "The lower end of the 95% interval."] = None
    ci_high: Annotated[float | None, "The upper end of the 95% interval."] = None
    sentences: Annotated[int, "The sample's size."]


class PronounSentences(Row):
    """The sentences that have one pronoun as a subject."""

    pronoun: Annotated[str, "he, she, it, they or you."]
    sentences: Annotated[
        int, "Sentences that have it as a subject; estimated where parsed is a sample."
    ]
    ci_low: Annotated[float | None, "The lower end of the 95% interval."] = None
    ci_high: Annotated[float | None, "The upper end of the 95% interval."] = None
    candidates: Annotated[int, "Sentences that hold the word."]
    parsed: Annotated[int, "How many of them were parsed."]


class GenderCounts(Row):
    """He and she in one context."""

    context: Annotated[str, "all, overt, cued or ambiguous."]
    he: Annotated[int, "Sentences with he and no she."]
    she: Annotated[int, "Sentences with she and no he."]
    she_share: Annotated[float | None, "she / (he + she)."] = None
