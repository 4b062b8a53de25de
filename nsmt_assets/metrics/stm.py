"""The subtree metric (Liu and Gildea 2005), over fine tags on the dependency tree."""

from collections import Counter
from collections.abc import Mapping, Sequence

from nsmt_assets.subjects.sentence import Sentence

_DEPTHS = 3


def subtrees(sentence: Sentence) -> list[Counter[str]]:
    """For depths 1 to 3, the subtrees of exactly that depth, in brackets."""
    shapes = {word: word.tag for word in sentence.words}
    deep_enough = set(sentence.words)
    found = [Counter(shapes.values())]
    for _ in range(1, _DEPTHS):
        shapes = {
            word: f"{word.tag}({' '.join(shapes[c] for c in word.children)})"
            if word.children
            else word.tag
            for word in sentence.words
        }
        deep_enough = {word.head for word in deep_enough if word.head}
        found.append(Counter(shapes[word] for word in sentence.words if word in deep_enough))
    return found


def stm(output: Sentence, reference: Sequence[Mapping[str, int]]) -> float:
    """The mean clipped precision, over the depths that the output or the reference reaches."""
    precisions = [
        (own & Counter(allowed)).total() / max(own.total(), 1)
        for own, allowed in zip(subtrees(output), reference, strict=True)
        if own or allowed
    ]
    return sum(precisions) / len(precisions) if precisions else 1.0
