"""The shapes of a dependency tree's subtrees."""

from collections import Counter

from nsmt_assets.parsing.sentence import Sentence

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
