"""The subtree metric (Liu and Gildea 2005), over fine tags on the dependency tree."""

from collections import Counter
from collections.abc import Mapping, Sequence

from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.parsing.subtrees import subtrees


def stm(output: Sentence, reference: Sequence[Mapping[str, int]]) -> float:
    """The mean clipped precision, over the depths that the output or the reference reaches."""
    precisions = [
        (own & Counter(allowed)).total() / max(own.total(), 1)
        for own, allowed in zip(subtrees(output), reference, strict=True)
        if own or allowed
    ]
    return sum(precisions) / len(precisions) if precisions else 1.0
