"""Further examples that cost no encoding: a line without its context, and an output cut short."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nsmt_assets.subjects.judge.facts import names_nobody
from nsmt_assets.subjects.judge.scene import PERSONS, English
from nsmt_assets.subjects.judge.vectors import Vectors, key_of
from nsmt_assets.subjects.judge.windows import cropped
from nsmt_assets.subjects.languages.registry import rules_for
from training.judge.examples import Example, Target, Translation
from training.labels.lines import Letter

_GENDERS = frozenset({"he", "she"})
_JOINTS = (",", ";", "and", "but", "because", "so", "when", "if", "while")
_SHARE_CUT = 0.5


def _alone(example: Example) -> Example | None:
    """Where only earlier lines show that "she" is meant, "he" is a fair guess without them."""
    scene, who = example.scene, dict(example.who)
    third = [at for at, own in who.items() if _GENDERS & {*own}]
    has_no_cue = all(own.admits[3] == own.admits[4] for own in scene.candidates)
    if not (third and has_no_cue and names_nobody(scene.source, scene.language)):
        return None
    for at in third:
        admits = zip(PERSONS, scene.candidates[at].admits, strict=True)
        by_ending = {p for p, fits in admits if fits and rules_for(scene.language).verbs_agree}
        who[at] = tuple(sorted({*who[at], *_GENDERS, *by_ending & {"I", "you"}}))

    def relabelled(at: int, target: Target, text: English) -> Target:
        mention = text.mentions[target.subject] if target.subject is not None else len(PERSONS)
        is_meant = mention < len(PERSONS) and PERSONS[mention] in who[at]
        is_fair = is_meant and target.letters == {Letter.WRONG}
        return replace(target, letters=frozenset({Letter.RESTORED})) if is_fair else target

    translations = tuple(
        replace(own, targets={at: relabelled(at, t, own.text) for at, t in own.targets.items()})
        for own in example.translations
    )
    return replace(example, scene=replace(scene, earlier=()), who=who, translations=translations)


def _cut_short(whole: Translation, vectors: Vectors) -> Translation | None:
    """Without the clause of its last site. The words before it keep their vectors."""
    text, places = whole.text, [own.predicate for own in whole.targets.values()]
    if None in places or any(own.letters != {Letter.RESTORED} for own in whole.targets.values()):
        return None
    last = max(filter(None, places), default=0)
    words = [text.spelling[start:end] for start, end in text.spans]
    joints = [at for at in range(3, last) if words[at] in _JOINTS and words[at - 1] not in _JOINTS]
    if not joints or words[-1] != "." or text.clauses[joints[-1] - 1] == text.clauses[last]:
        return None
    cut = joints[-1]
    head = cropped(text, 0, cut)
    short = replace(
        head,
        spelling=f"{head.spelling}.",
        spans=(*head.spans, (len(head.spelling), len(head.spelling) + 1)),
        facts=(*head.facts, text.facts[-1]),
        weights=(*head.weights, 0.0),
        mentions=(*text.mentions[:cut], text.mentions[-1]),
        clauses=(*text.clauses[:cut], text.clauses[cut - 1]),
        subjects=tuple(
            at if at < cut else -1 for at in (*text.subjects[:cut], text.subjects[cut - 1])
        ),
    )
    own = vectors[key_of(text)]
    vectors.setdefault(key_of(short), np.concatenate([own[:cut], own[-1:]]))
    lost = Target(letters=frozenset({Letter.OMITTED}), predicate=None, subject=None)
    targets = {
        at: target if max(target.predicate or 0, target.subject or 0) < cut else lost
        for at, target in whole.targets.items()
    }
    return Translation(text=short, targets=targets, is_planted=True)


def with_variants(examples: Sequence[Example], vectors: Vectors) -> Iterator[Example]:
    """The examples and their variants. The vectors of new texts are added to `vectors`."""
    draw = random.Random(1)
    for example in examples:
        if alone := _alone(example):
            yield alone
        if example.who and draw.random() < _SHARE_CUT:
            short = _cut_short(draw.choice(example.translations), vectors)
            example = replace(example, translations=(*example.translations, *filter(None, [short])))
        yield example
