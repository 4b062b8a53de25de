"""What scoring says of one sentence, and of one site."""

from typing import Annotated

from nsmt_assets.text.rows import Row

Stm = Annotated[float | None, "The subtree metric."]
SiteCount = Annotated[int, "How many subjects the source drops."]
Hedged = Annotated[bool | None, "Whether the output says he/she or the like."]
Commentary = Annotated[bool | None, "Whether the output seems to talk about its translation."]
GenderOutcome = Annotated[str | None, "he, she, it, you, they, passive or other."]
ReferenceGender = Annotated[
    str | None, "he or she, where the reference has one and the source subject has none."
]
GenderCue = Annotated[str | None, "ambiguous, or the kind of word that tells the gender."]


class SentenceScore(Row):
    stm: Stm = None
    sites: SiteCount
    hedged: Hedged = None
    commentary: Commentary = None
    gender_outcome: GenderOutcome = None
    reference_gender: ReferenceGender = None
    gender_cue: GenderCue = None


class SiteVerdict(Row):
    """A site, and what the output made of it."""

    verb: Annotated[str, "The source's finite verb."]
    verb_start: Annotated[int, "Its first code point in source, from 0."]
    verb_end: Annotated[int, "The code point after it."]
    person: Annotated[int | None, "1, 2 or 3. Null where unknown."] = None
    number: Annotated[str | None, "Sing or Plur. Null where unknown."] = None
    clause_type: Annotated[str | None, "main, coordinate, complement, adverbial or relative."] = (
        None
    )
    admits: Annotated[str, "The English subjects that the site allows."]
    cue: Annotated[str | None, "The kind of word that tells the subject's gender."] = None
    expected: Annotated[str | None, "The reference's subject."] = None
    subject: Annotated[str | None, "The output's subject."] = None
    subject_start: Annotated[int | None, "Its first code point in output, from 0."] = None
    subject_end: Annotated[int | None, "The code point after it."] = None
    verdict: Annotated[str, "correct, undetermined, wrong, missing or restructured."]
    detail: Annotated[
        str | None, "Why, such as person, number, gender, passive or not_translated."
    ] = None
    expected_start: Annotated[int | None, "Its first code point in reference, from 0."] = None
    expected_end: Annotated[int | None, "The code point after it."] = None
    cue_start: Annotated[
        int | None, "The first code point in source of the word that tells the gender."
    ] = None
    cue_end: Annotated[int | None, "The code point after it."] = None
    antecedent: Annotated[
        str | None, "The word of an earlier sentence that shows who or what is meant."
    ] = None
    who: Annotated[str | None, "The pronouns that may be meant, the likeliest first."] = None
    error_probability: Annotated[
        float | None, "The judge's probability that the output is wrong or missing here."
    ] = None


class NumberedVerdict(SiteVerdict):
    row: Annotated[int, "Its sentence, from 0."]
