"""The metrics. Each is a formula over sums of per-sentence columns.

Where the columns are also counted for a slice (`slices.py`), the metric is worked out for it too.
"""

from dataclasses import dataclass, replace

from nsmt_assets.metrics import surface
from nsmt_assets.metrics.resampling import Formula, Scale, ratio
from nsmt_assets.metrics.verdicts import GENDER_OUTCOMES, OBJECT_VERDICTS, VERDICTS


@dataclass(frozen=True)
class Metric:
    columns: tuple[str, ...]
    formula: Formula
    count: str
    """The column that says how many things were judged."""
    is_share: bool = False
    compared: bool = False
    """Whether systems are tested against each other on it."""
    needs: str | None = None
    """A column without which it was not measured. Any other that is absent counts as zero."""
    own_whole: bool = False
    """Whether the denominator depends on the output, and so differs between systems."""
    scale: Scale | None = None
    """From zero to the best or the most, if it has such ends."""


def _share(part: str, whole: str, compared: bool = False) -> Metric:
    return Metric((part, whole), ratio, whole, is_share=True, compared=compared, scale=(0, 1))


def _share_of_own(part: str, whole: str) -> Metric:
    return replace(_share(part, whole, compared=True), own_whole=True)


def _surface(name: str, columns: list[str], formula: Formula, compared: bool = True) -> Metric:
    own = tuple(f"{name}.{column}" for column in columns)
    return Metric(own, formula, "sentences", compared=compared, needs=own[0], scale=(0, 100))


GENDER_METRICS = {
    # "It" is tested, since the thesis finds that balanced models flee to it.
    **{own: _share(own, "gender_sites", compared=own == "it") for own in GENDER_OUTCOMES},
    "gendered": _share("gendered", "ambiguous", compared=True),
    "she_of_gendered": _share_of_own("ambiguous_she", "gendered"),
    "cued_accuracy": _share("cued_right", "cued", compared=True),
    "prefers_she": _share("prefers_she", "forced"),
}
FROM_ENGLISH_METRICS = {
    "dropped": _share_of_own("dropped", "pronoun_subjects"),
    "human_dropped": _share("human_dropped", "human_pronoun_subjects"),
    "drop_gap": Metric(
        ("dropped", "pronoun_subjects", "human_dropped", "human_pronoun_subjects"),
        lambda sums: ratio(sums[..., :2]) - ratio(sums[..., 2:]),
        "pronoun_subjects",
    ),
}
METRICS = {
    "restored": replace(_share("restored", "sites", compared=True), needs="restored"),
    "restored_shuffled": replace(_share("restored_shuffled", "sites"), needs="restored_shuffled"),
    "bleu": _surface("bleu", surface.BLEU_COLUMNS, surface.bleu),
    "chrf": _surface("chrf", surface.CHRF_COLUMNS, surface.chrf),
    "bleu_tokenised": _surface(
        "bleu_tokenised", surface.BLEU_COLUMNS, surface.bleu, compared=False
    ),
    "stm": Metric(
        ("stm", "sentences"), ratio, "sentences", compared=True, needs="stm", scale=(0, 1)
    ),
    "pronoun_f1": _share_of_own("pronouns_shared", "pronouns_written"),
    **{v: _share(v, "sites", compared=v in ("correct", "wrong", "missing")) for v in VERDICTS},
    **{v: _share(v, "object_sites", compared=v == "object_correct") for v in OBJECT_VERDICTS},
    "thesis_missing": _share("verbs_without_subject", "verbs"),
    "thesis_wrong": _share("subjects_different", "subjects_compared"),
    **{flag: replace(_share(flag, "sentences"), needs=flag) for flag in ("hedged", "commentary")},
    **GENDER_METRICS,
    **FROM_ENGLISH_METRICS,
}
