"""The course of a phrase-based training. Each finished stage and round survives a kill."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from sacrebleu.metrics import BLEU

from nsmt_assets.backends import interruption
from nsmt_assets.backends.lines import copy_reading, read_lines
from nsmt_assets.backends.phrase import casing, tables
from nsmt_assets.backends.phrase.decoder import LANGUAGE_MODEL, PHRASES, Decoder
from nsmt_assets.backends.phrase.tuned import LONGEST_JUMP, Tuned
from nsmt_assets.backends.phrase.tuning import FIRST_WEIGHTS, better_weights, bleu_of
from nsmt_assets.backends.trainable import Point, Trained, Training
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import read_json, write_json
from nsmt_assets.phrases import counted
from nsmt_assets.progress import Report

_MOST_WORDS = {"train": 100, "valid": 40}
_ROUNDS, _CANDIDATES, _TUNING_PAIRS = 8, 50, 500


@dataclass
class _Progress:
    seconds: float = 0.0
    stages: int = 0
    weights: list[list[float]] = field(default_factory=lambda: [list(FIRST_WEIGHTS)])
    """Those of each point of the curve, and then the next to try."""
    curve: list[Point] = field(default_factory=list)
    candidates: list[dict[str, tuple[Sequence[float], Sequence[float]]]] = field(
        default_factory=list
    )


def _pairs(data: Path, split: str) -> list[tuple[list[str], list[str]]]:
    sides = (read_lines(data, f"{split}.{role}.tokens") for role in ("source", "target"))
    pairs = (
        (casing.folded(a.split()), casing.folded(b.split())) for a, b in zip(*sides, strict=True)
    )
    if not (kept := [p for p in pairs if all(0 < len(side) <= _MOST_WORDS[split] for side in p)]):
        raise NsmtError(
            f"`phrase` needs pairs of at most {_MOST_WORDS[split]} words, and the {split} split "
            "has none. Give the corpus as single sentences."
        )
    return kept


def _stages(training: Training, folder: Path) -> dict[str, Callable[[], None]]:
    sources, targets = map(list, zip(*_pairs(training.data, "train"), strict=True))
    prefix, links = str(folder / PHRASES), training.scratch / "links.giza"
    return {
        "aligning forward": lambda: tables.align_words(sources, targets, f"{prefix}_invswm"),
        "aligning backward": lambda: tables.align_words(targets, sources, f"{prefix}_swm"),
        "extracting phrases": lambda: tables.extract_phrases(sources, targets, prefix, links),
        "counting trigrams": lambda: tables.count_ngrams(targets, folder / LANGUAGE_MODEL),
    }


def _try_weights(decoder: Decoder, pairs: Sequence[Sequence[str]], at: _Progress) -> float:
    """Gives their BLEU, and adds what the search finds with them to the candidates."""
    bleu, best = BLEU(tokenize="none", effective_order=True), []
    at.candidates = at.candidates or [{} for _ in pairs]
    lists = decoder.n_best([source for source, _ in pairs], at.weights[-1], _CANDIDATES)
    for (_, reference), own, found in zip(pairs, at.candidates, lists, strict=True):
        # Other phrases can give the same text, and other weights may prefer them.
        keys = [f"{text} {np.round(features, 3)}" for text, features in found]
        for key, (text, features) in zip(keys, found, strict=True):
            if key not in own:
                s = bleu.sentence_score(text, [reference])
                own[key] = features, [s.sys_len, s.ref_len, *s.counts, *s.totals]
        best.append(own[keys[0]][1])
    return bleu_of(np.sum(best, axis=0))


def train(training: Training, max_minutes: float | None, report: Report) -> Trained:
    folder, state = training.output / "model", training.scratch / "progress.v2.json"
    folder.mkdir(exist_ok=True)
    at = _Progress(**read_json(state)) if state.exists() else _Progress()
    began = time.monotonic() - at.seconds
    if at.stages:
        report(
            f"resuming after {counted(at.stages, 'stage')} and "
            f"{counted(len(at.curve), 'round')} of tuning"
        )

    def save() -> None:
        at.seconds = time.monotonic() - began
        write_json(state, asdict(at))
        interruption.stop_if_asked()

    for name, stage in list(_stages(training, folder).items())[at.stages :]:
        report(name)
        stage()
        at.stages += 1
        save()
    pairs = [[" ".join(side) for side in pair] for pair in _pairs(training.data, "valid")]
    pairs = random.Random(training.seed).sample(pairs, min(len(pairs), _TUNING_PAIRS))
    decoder = Decoder(folder, LONGEST_JUMP)
    while not (stopped_by := _reason_to_stop(at, max_minutes)):
        bleu, rounds = _try_weights(decoder, pairs, at), len(at.curve)
        at.curve.append(
            Point(epoch=1, updates=rounds, seconds=time.monotonic() - began, valid_bleu=bleu)
        )
        at.weights.append(better_weights(at.weights[-1], at.candidates, training.seed))
        save()
        report(f"tuning, round {rounds}, {at.seconds:.0f} s: validation BLEU {bleu:.1f}")
    best = at.weights[int(np.argmax([point["valid_bleu"] for point in at.curve]))]
    forms = casing.usual_forms(s.split() for s in read_lines(training.data, "train.target.tokens"))
    Tuned(weights=best, longest_jump=LONGEST_JUMP, forms=forms).save(folder)
    copy_reading(training.data, training.output)
    with (folder / f"{PHRASES}.ttable").open("rb") as table:
        return Trained(sum(1 for _ in table), stopped_by, at.curve)


def _reason_to_stop(at: _Progress, max_minutes: float | None) -> str | None:
    if at.weights[-1] in at.weights[:-1]:
        return "converged"
    if at.curve and max_minutes and at.seconds >= 60 * max_minutes:
        return "max_minutes"
    return "rounds" if len(at.curve) >= _ROUNDS else None
