"""The Keyaki Treebank's Japanese trees, in which people wrote each dropped subject."""

import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

from nltk import Tree

from training.detector.examples import Example, Mark, Span, one_of

_DROPPED: dict[str, tuple[int | None, str | None]] = {
    "*pro*": (None, None),
    "*speaker*": (1, None),
    "*hearer*": (2, None),
    "*speaker+pro*": (1, "Plur"),
    "*speaker+hearer*": (1, "Plur"),
    "*hearer+pro*": (2, "Plur"),
}
_NOBODY = ("*arb*", "*exp*")
_PREDICATES = ("VB", "ADJI", "ADJN", "NP-PRD")
_NOMINALISERS = ("こと", "事", "の", "ため", "よう", "必要", "方法")
_CONJUNCTIONS = re.compile(
    "(?:から|ので|ため|のに|が|けど|けれど|けれども|し|たら|なら|ば|と|ても|でも)ー?"
)
_MOST_OF_A_BOOK = 350
"""Older literature and scripture would otherwise be half of the sentences."""


def read_keyaki(path: Path) -> Iterator[Example]:
    with tarfile.open(path) as archive:
        files = {m.name: file.read() for m in archive if (file := archive.extractfile(m))}
    for name, content in sorted(files.items()):
        trees = list(Tree.fromstring(f"(FILE {content.decode()})"))
        for tree in trees[: _MOST_OF_A_BOOK if re.search("aozora|bible|law", name) else None]:
            text = _place_words(tree[0], "")
            yield Example(text, list(_marks(tree[0], None, "")))


def _place_words(node: Tree, text: str) -> str:
    """Give each node its `span`, and return the text up to its end."""
    start = len(text)
    for child in node:
        if isinstance(child, Tree):
            text = _place_words(child, text)
        elif not child.startswith("*"):
            text += child
    node.span = (start, len(text))
    return text


def _label(node: Tree) -> str:
    return re.sub(r";.*|-\d+$", "", node.label())


def _children(node: Tree) -> list[Tree]:
    return [child for child in node if isinstance(child, Tree)]


def _head(phrase: Tree) -> Span:
    """A phrase's last noun, brackets and particles aside."""
    inner = [
        child
        for child in _children(phrase)
        if child.span[0] < child.span[1] and _label(child) not in ("P", "PU", "PRN", "-RRB-")
    ]
    return _head(inner[-1]) if inner else phrase.span


def _own_subject(clause: Tree) -> Mark | None:
    """As a mark that still lacks its verb."""
    children = _children(clause)
    for at, child in enumerate(children):
        if not _label(child).endswith("-SBJ"):
            continue
        word = child.leaves()[0]
        if _label(clause) == "IP-IMP" and word in _DROPPED:
            return Mark((0, 0), one_of("imperative"), *_DROPPED[word])
        if word in _DROPPED:
            return Mark((0, 0), one_of("null"), *_DROPPED[word])
        if word in _NOBODY:
            return Mark((0, 0), one_of("impersonal"))
        # An empty subject such as *が* points at the phrase before it; *T* is a relative's gap.
        phrase = children[at - 1] if child.span[0] == child.span[1] else child
        return Mark((0, 0), one_of("overt"), subject=None if word == "*T*" else _head(phrase))
    return None


def _marks(node: Tree, above: Mark | None, following: str) -> Iterator[Mark]:
    """`above` is the subject of the clause around the node, and `following` the next word."""
    children, label = _children(node), _label(node)
    if label.startswith("IP") and label != "IP-SMC":
        own = _own_subject(node)
        above = own or above
        if verb := next((child for child in children if _label(child) in _PREDICATES), None):
            labels = _labels(node, verb, own, above, following)
            known = above or Mark((0, 0), labels)
            yield Mark(_head(verb), labels, known.person, known.number, known.subject)
    for child, after in zip(children, [*children[1:], None], strict=False):
        yield from _marks(child, above, after.leaves()[0] if after else following)


def _labels(
    clause: Tree, verb: Tree, own: Mark | None, above: Mark | None, following: str
) -> frozenset[str]:
    label, last = _label(clause), _children(clause)[-1]
    words = [child for child in _children(clause) if child.span[0] < child.span[1]]
    is_modifier = label in ("IP-REL", "IP-ADV") and _label(verb).startswith("ADJ")
    if is_modifier and not (own and own.subject) and all(w.height() == 2 for w in words):
        return one_of("none") if label == "IP-REL" else one_of("none", "shared", "null")
    is_infinitive = (
        label == "IP-EMB" and _label(last).startswith("VB") and following in _NOMINALISERS
    )
    if own:
        is_anyone = is_infinitive and own.labels == {"null"} and not own.person
        return one_of("impersonal") if is_anyone else own.labels
    if not above:
        return one_of("null", "impersonal", "shared")
    if above.labels != {"null"}:
        return above.labels if above.labels == {"impersonal"} else one_of("shared")
    # Under a dropped subject, a clause that English would also make finite drops it again.
    is_finite = any(map(_CONJUNCTIONS.fullmatch, (following, last.leaves()[-1])))
    return one_of("null" if is_finite or label in ("IP-SUB", "IP-MAT") else "shared")
