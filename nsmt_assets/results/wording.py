"""Names and numbers as a reader sees them."""

from nsmt_assets.metrics.correction import CORRECTED
from nsmt_assets.metrics.registry import METRICS
from nsmt_assets.metrics.slices import Facet, facet_and_value
from nsmt_assets.text.languages import by_code

PERSONS = {
    "1sg": "I",
    "2sg": "you (one)",
    "3sg": "he, she, it",
    "1pl": "we",
    "2pl": "you (several)",
    "3pl": "they",
    "2": "you",
    "unknown": "unknown",
}
_METRICS = {
    "bleu": "BLEU",
    "chrf": "chrF",
    "stm": "STM",
    "pronoun_f1": "pronoun F1",
    "restored_shuffled": "shuffled",
    CORRECTED: "corrected",
    "object_correct": "objects restored",
    "she_of_gendered": "“she” among the guesses",
    "gendered": "guesses a gender",
    "cued_accuracy": "follows the cue",
    "prefers_she": "prefers “she”",
    "thesis_missing": "verbs without a subject",
    "thesis_wrong": "subjects unlike the reference’s",
}
_ARCHITECTURES = {
    "lstm": "LSTM",
    "lstm_attention": "LSTM with attention",
    "transformer": "Transformer",
    "phrase": "phrase-based model",
    "pretrained": "fine-tuned model",
}
_TEST_SETS = {
    "null_subject": "sentences that drop a subject",
    "shared_null_subject": "sentences shared by all languages",
    "general": "general sentences",
    "gender": "sentences about a he or a she",
}


def language_name(code: str) -> str:
    return found.display_name() if (found := by_code(code)) else code


def metric_name(metric: str) -> str:
    return _METRICS.get(metric, metric)


def architecture_name(architecture: str) -> str:
    return _ARCHITECTURES.get(architecture, architecture)


def system_name(experiment: str, architecture: str | None) -> str:
    return f"{architecture_name(architecture)} ({experiment})" if architecture else experiment


def set_name(test_set: str) -> str:
    return _TEST_SETS.get(test_set, f"the test set “{test_set}”")


def slice_name(part: str) -> str:
    facet, name = facet_and_value(part)
    return PERSONS.get(name, name) if facet == Facet.AGREEMENT else name


def is_share(metric: str) -> bool:
    return metric in ("share", "gap", "drop_gap", CORRECTED) or (
        metric in METRICS and METRICS[metric].is_share
    )


def number(metric: str, value: float, signed: bool = False) -> str:
    """Shares in per cent, without the sign %; a metric that runs to 1 needs more places."""
    places = 1 if is_share(metric) or metric.startswith(("bleu", "chrf")) else 2 + (metric != "f1")
    rounded = round(value * (100 if is_share(metric) else 1), places) + 0.0
    return f"{rounded:{'+' if signed and rounded else ''}.{places}f}"


def figure(metric: str, value: float) -> str:
    return number(metric, value) + ("%" if is_share(metric) else "")


def p_value(p: float) -> str:
    if p < 0.001:
        return "p < 0.001"
    # Rounding must not carry a p over the line that decides.
    return f"p = {min(p, 0.049):.3f}" if p < 0.05 else f"p = {p:.{2 + (p < 0.1)}f}"


def rank(places: tuple[int, int] | None) -> str:
    """The best and the worst place that the tests allow. Empty for a system that has no rank."""
    if places is None:
        return ""
    best, worst = places
    return f"{best}" if best == worst else f"{best}–{worst}"
