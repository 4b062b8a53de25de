"""CoNLL-U, from a treebank or from a parser's command."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import conllu
from conllu.exceptions import ParseException

from nsmt_assets.errors import NsmtError
from nsmt_assets.parsing.sentence import Sentence, Word


def read_conllu(text: str, name: object, gold: bool = True) -> list[Sentence]:
    sentences = []
    for line, block in _blocks(text):
        try:
            sentences += [_sentence(tokens, gold) for tokens in conllu.parse(block) if tokens]
        except (ParseException, KeyError, ValueError) as error:
            raise NsmtError(
                f"{name}, the sentence at line {line:,}: not CoNLL-U ({error}). Each word needs "
                "ten columns separated by tabs, and a head in its own sentence."
            ) from None
    return sentences


def conllu_sentences(text: str, name: object) -> Iterator[Any]:
    """As the `conllu` library reads them, empty nodes too, once they are known to be sound."""
    read_conllu(text, name)
    return (tokens for _, block in _blocks(text) for tokens in conllu.parse(block) if tokens)


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    block: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], start=1):
        if line.strip():
            block.append(line)
        elif block:
            yield number - len(block), "\n".join(block)
            block = []


def _sentence(tokens: Any, gold: bool) -> Sentence:
    text, span, covered_to = "", (0, 0), 0
    words: list[Word] = []
    heads = []
    for token in tokens:
        first, joint, last = token["id"] if isinstance(token["id"], tuple) else (token["id"], "", 0)
        if joint == ".":
            continue
        if first > covered_to:
            span, covered_to = (len(text), len(text) + len(token["form"])), last or first
            text += token["form"] + ("" if (token["misc"] or {}).get("SpaceAfter") == "No" else " ")
        if not joint:
            described = token["lemma"].lower(), token["upos"], token["xpos"] or ""
            features = dict(token["feats"] or {})
            words.append(
                Word(len(words), token["form"], *described, features, token["deprel"], *span)
            )
            heads.append(token["head"])
    if not all(head is not None and 0 <= head <= len(words) for head in heads):
        raise ValueError("a head is missing or out of range")
    sentence = Sentence(text.rstrip(), words, gold).link([h - 1 if h else None for h in heads])
    if sum(len(word.subtree()) for word in words if not word.head) != len(words):
        raise ValueError("its heads form a cycle")
    return sentence


def fit_to_lines(sentences: list[Sentence], lines: list[str], name: object) -> list[Sentence]:
    """One sentence a line, with offsets in that line. A line may span several trees."""
    trees, fitted = iter(sentences), []
    for number, line in enumerate(lines, start=1):
        places = [at for at, character in enumerate(line) if not character.isspace()]
        wanted, used = "".join(line.split()), 0
        merged = Sentence(line, [], all(sentence.gold for sentence in sentences[:1]))
        while used < len(wanted):
            tree = next(trees, None)
            letters = "".join(tree.text.split()) if tree else ""
            if not tree or not wanted.startswith(letters, used):
                raise NsmtError(
                    f"{name} does not match line {number:,} of the text, {line!r}: it has "
                    f"{repr(tree.text) if tree else 'no more sentences'}. It must hold the "
                    "same sentences, in order, with none running over a line's end."
                )
            before = list(accumulate((not c.isspace() for c in tree.text), initial=used))
            for word in tree.words:
                start, end = before[word.start], before[word.end]
                word.index, word.start, word.end = (
                    len(merged.words),
                    places[start],
                    places[end - 1] + 1,
                )
                merged.words.append(word)
            used += len(letters)
        fitted.append(merged)
    if next(trees, None):
        raise NsmtError(f"{name} holds more sentences than the text's {len(lines):,} lines.")
    return fitted
