"""A dependency tree read as phrases: each word heads a node, whose children are its dependents."""

from nsmt_assets.parsing.sentence import Sentence, Word


def _is_clause(word: Word) -> bool:
    return word.pos == "VERB" or not word.head or bool(word.dependents("cop", "aux"))


def nodes(sentence: Sentence) -> list[Word | None]:
    """For each gap, the node that an empty category there would be a child of.

    Of the nodes that have the gap before or after one of their children, it is the lowest clause
    that the gap is in or opens; failing that, the highest node.
    """
    words = sentence.words
    starts = {word: word.subtree()[0].index for word in words}
    found: list[Word | None] = []
    for word in words:
        chain = [word]
        while starts[chain[-1]] == word.index and (head := chain[-1].head):
            chain.append(head)
        found.append(next(filter(_is_clause, chain), chain[-1]))
    return [*found, next((word for word in words if not word.head), None)]


def children(node: Word, gap: int) -> list[str]:
    """The node's children by relation, with "_" at the gap. A repeated relation stands once."""
    parts = [(child.index, child.role) for child in node.children if not child.is_punctuation]
    ordered = [name for _, name in sorted([*parts, (node.index, node.pos), (gap - 0.5, "_")])]
    return [name for at, name in enumerate(ordered) if not at or name != ordered[at - 1]]


def siblings(node: Word) -> list[str]:
    """The node's parent and relation, between the siblings on its left and its right."""
    if not node.head:
        return ["root"]
    around = sorted([node.head, *node.head.children], key=lambda word: word.index)
    names = ["", *(word.pos if word is node.head else word.role for word in around), ""]
    at = around.index(node) + 1
    return [node.head.pos, *names[at - 1 : at + 2]]
