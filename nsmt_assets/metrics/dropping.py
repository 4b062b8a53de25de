"""Translations from English: whether they drop subjects as often as the human ones do."""

from collections import Counter
from collections.abc import Sequence

from nsmt_assets.metrics.rows import SentenceScore
from nsmt_assets.metrics.sentences import Scored, scored_from
from nsmt_assets.metrics.slices import Facet, column
from nsmt_assets.metrics.surface import surface_statistics
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.clause import SubjectKind
from nsmt_assets.subjects.english.words import PERSONAL
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.subjects.sites import AGREEMENT_OF

_TOKENISERS = {"zh": "zh", "ja": "char"}


def _tally(analysis: Analysis, prefix: str) -> Counter[str]:
    """Counts the English personal pronouns whose clause was found in the translation."""
    tally = Counter[str]()
    for clause in analysis.clauses:
        english = None if clause.reference is None else analysis.reference[clause.reference]
        if not (english and english.subject and english.own_subject):
            continue
        if english.subject.label in PERSONAL and clause.kind in (
            SubjectKind.NULL,
            SubjectKind.OVERT,
            SubjectKind.SHARED,
        ):
            person, number = AGREEMENT_OF[english.subject.label]
            agreement = f"{person}{ {'Sing': 'sg', 'Plur': 'pl'}.get(number or '', '') }"
            for part in (
                None,
                Facet.PERSON.at(person),
                Facet.NUMBER.at(number),
                Facet.AGREEMENT.at(agreement),
            ):
                tally[column(f"{prefix}pronoun_subjects", part)] += 1
                tally[column(f"{prefix}dropped", part)] += clause.kind == SubjectKind.NULL
    return tally


def score_dropping(
    human: Sequence[Analysis],
    english: Sequence[str],
    references: Sequence[str],
    outputs: Sequence[str],
    parsers: Parsers,
    lowercase: bool,
) -> Scored:
    """The outputs go through the same detector, beside the same English, as the references did."""
    tallies = [
        {**_tally(own, ""), **_tally(theirs, "human_"), "sentences": 1}
        for own, theirs in zip(parsers.analyse(outputs, english), human, strict=True)
    ]
    tokeniser = _TOKENISERS.get(parsers.source.language, "13a")
    surface = surface_statistics(
        outputs, [references], lowercase, parsers.source.language, tokeniser
    )
    return scored_from(
        tallies,
        [SentenceScore(sites=0, hedged=False, commentary=False)] * len(outputs),
        [],
        *surface,
    )
