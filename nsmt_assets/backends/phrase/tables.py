"""Counting a phrase-based model (Koehn et al. 2003), in the files that Thot's decoder loads."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from thot import alignment, translation

from nsmt_assets.backends import interruption
from nsmt_assets.errors import NsmtError

Sentences = Sequence[Sequence[str]]

_ROUNDS, _ORDER, _PAIRS_AT_ONCE = 5, 3, 5000
_LONGEST_PHRASE, _TRANSLATIONS_KEPT = 10, 20


def _require(worked: bool, path: object) -> None:
    if not worked:
        raise NsmtError(f"Thot could not read or write {path}. Check that the disk has room.")


def align_words(sources: Sentences, targets: Sentences, prefix: str) -> None:
    """IBM model 1, and from it the HMM of Vogel et al. (1996)."""

    def fit(model: Any) -> None:
        model.start_training()
        for _ in range(_ROUNDS):
            interruption.stop_if_asked()
            model.train()
        model.end_training()

    first = alignment.Ibm1AlignmentModel()
    for source, target in zip(sources, targets, strict=True):
        first.add_sentence_pair(source, target)
    fit(first)
    hmm = alignment.HmmAlignmentModel(first)
    hmm.hmm_p0, hmm.lexical_smoothing_factor, hmm.hmm_alignment_smoothing_factor = 0.1, 0.1, 0.3
    fit(hmm)
    _require(hmm.print(prefix), prefix)


def _as_giza(source: Sequence[str], target: Sequence[str], links: np.ndarray) -> str:
    """The source, then each target word with the places of the source words that it links to."""
    rows = zip(["NULL", *target], [~links.any(axis=0), *links], strict=True)
    places = (
        " ".join([word, "({", *map(str, np.flatnonzero(row) + 1), "})"]) for word, row in rows
    )
    return f"# 1\n{' '.join(source)}\n{' '.join(places)}\n"


def extract_phrases(sources: Sentences, targets: Sentences, prefix: str, links: Path) -> None:
    """From both directions' alignments, joined by grow-diag-final-and."""
    forward, backward = alignment.HmmAlignmentModel(), alignment.HmmAlignmentModel()
    _require(forward.load(f"{prefix}_invswm") and backward.load(f"{prefix}_swm"), prefix)
    with links.open("w", encoding="utf-8") as file:
        for at in range(0, len(sources), _PAIRS_AT_ONCE):
            interruption.stop_if_asked()
            read, written = (side[at : at + _PAIRS_AT_ONCE] for side in (sources, targets))
            for source, target, (_, there), (_, back) in zip(
                read,
                written,
                forward.get_best_alignments(read, written),
                backward.get_best_alignments(written, read),
                strict=True,
            ):
                there.transpose()
                file.write(_as_giza(source, target, back.grow_diag_final_and(there).to_numpy()))
    model, limits = translation.PhraseModel(), translation.PhraseExtractParameters()
    limits.max_target_phrase_length = _LONGEST_PHRASE
    _require(model.build(str(links), limits, pseudo_ml=False), links)
    _require(model.print_phrase_table(f"{prefix}.ttable", _TRANSLATIONS_KEPT), prefix)
    # The share of a phrase's probability that its counts give, and the models of its length.
    for suffix, setting in {
        "lambda": "0.7 0.7",
        "srcsegmlentable": "Uniform",
        "trgcutstable": "0.999",
        "trgsegmlentable": "Geometric",
    }.items():
        Path(f"{prefix}.{suffix}").write_text(setting)


def count_ngrams(sentences: Sentences, path: Path) -> None:
    """For an interpolated trigram model. Each word's first sighting counts as an unknown one."""
    counts, known = Counter[tuple[str, ...]](), set[str]()
    for sentence in sentences:
        words = ["<s>", *(word if word in known else "<unk>" for word in sentence), "</s>"]
        known.update(sentence)
        for size in range(1, _ORDER + 1):
            counts.update(zip(*(words[start:] for start in range(size)), strict=False))
    counts[()] = sum(count for ngram, count in counts.items() if len(ngram) == 1)
    with path.open("w", encoding="utf-8") as file:
        for ngram in sorted(filter(None, counts), key=lambda ngram: (len(ngram), ngram)):
            file.write(f"{' '.join(ngram)} {counts[ngram[:-1]]} {counts[ngram]}\n")
    # Three buckets of ten sightings for each order, all with an even interpolation.
    Path(f"{path}.weights").write_text(f"{_ORDER} 3 10{' 0.5' * 3 * _ORDER}\n")
    Path(f"{path}.wp").touch()
