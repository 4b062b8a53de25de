"""Gold empty categories, from Penn-style bracketed trees or CoNLL-U's empty nodes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nsmt_assets.errors import NsmtError
from nsmt_assets.parsing.treebank import conllu_sentences
from nsmt_assets.recovery.empties import CONTROLLED, DROPPED, Empty
from nsmt_assets.text import folders, scripts
from nsmt_assets.text.cells import tidy
from nsmt_assets.text.textfile import read_lines, split_lines

Labelled = tuple[str, list[Empty]]
_Item = tuple[str, bool] | Empty
"""A word with whether a space follows it, or an empty category."""

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_FILES = r"\.(psd|mrg|fid|parse|conllu)$"


def files_of(path: Path) -> dict[str, Path]:
    return folders.files_in(path, _FILES) if path.is_dir() else {"treebank": path}


def _trees(path: Path, lines: list[str]) -> Iterator[list[_Item]]:
    is_conllu = any(re.match(r"\d+\t", line) for line in lines[:200])
    return _conllu(path, lines) if is_conllu else _bracketed(path, lines)


def read_treebank(path: Path, language: str) -> list[Labelled]:
    """Each sentence's text, and its empty categories."""
    if folders.holds_many(path):
        texts = sorted(folders.texts_in(path, _FILES))
        files = [(path / name, split_lines(text, path / name)) for name, text in texts]
    else:
        files = [(path, read_lines(path))]
    trees = (items for file in files for items in _trees(*file))
    found = [labelled for items in trees if (labelled := _written(items, language))[0]]
    if not any(empties for _, empties in found):
        raise NsmtError(
            f"{path} marks no empty category. Give bracketed trees with -NONE- leaves, or CoNLL-U "
            "with empty nodes such as 3.1."
        )
    return found


def _written(items: list[_Item], language: str) -> Labelled:
    text, empties, waiting, space = "", list[Empty](), list[Empty](), ""
    for item in items:
        if isinstance(item, Empty):
            waiting.append(item)
            continue
        word = tidy(item[0])
        if (
            language in scripts.UNSPACED
            and text
            and " " not in scripts.joined([text[-1], word[:1]])
        ):
            space = ""
        empties += [empty._replace(offset=len(text + space)) for empty in waiting]
        text, waiting = text + space + word, []
        space = " " if item[1] else ""
    return text, empties + [empty._replace(offset=len(text)) for empty in waiting]


def _category(leaf: str) -> str:
    """Without its index, and between stars, so that no word of a text can look like it."""
    name = re.sub(r"[-=]\d+$", "", leaf)
    return name if re.fullmatch(r"\*.+\*", name) else f"*{name}*"


def _bracketed(path: Path, lines: list[str]) -> Iterator[list[_Item]]:
    from nltk import Tree

    block, depth, first = list[str](), 0, 0
    for number, line in enumerate(lines, start=1):
        # The Chinese and Korean treebanks have markup and comments between the trees.
        if not block and not line.lstrip().startswith("("):
            continue
        first, depth = first if block else number, depth + line.count("(") - line.count(")")
        block.append(line)
        if depth > 0 and number < len(lines):
            continue
        try:
            trees = Tree.fromstring(f"(ALL {' '.join(block)})")
        except ValueError:
            raise NsmtError(
                f"{path}, the tree at line {first:,}: its brackets do not balance. A bracket that "
                "is a word is written -LRB- or -RRB-."
            ) from None
        yield from (list(_leaves(tree, "")) for tree in trees if isinstance(tree, Tree))
        block, depth = [], 0


def _role(label: str) -> str:
    return "object" if re.search(r"-(OBJ|OB1|OB2|IO)\b", label) else "subject"


def _keyaki_empty(leaf: str, label: str) -> Iterator[Empty]:
    """A lone star, or a particle between stars, only gives the role of the phrase before it."""
    if leaf.startswith(("*speaker", "*hearer")):
        yield Empty(0, DROPPED, _role(label))
    elif re.fullmatch(r"\*[A-Za-z?]+\*([-=]\d+)?", leaf):
        yield Empty(0, _category(leaf), _role(label))


def _leaves(tree: Any, above: str) -> Iterator[_Item]:
    for child in tree:
        if not isinstance(child, str):
            yield from _leaves(child, tree.label())
        elif tree.label() == "-NONE-":
            yield Empty(0, _category(child), _role(above))
        elif tree.label() == "ID":
            continue
        elif child.startswith("*") and not tree.label().startswith(("PU", "SYM")):
            yield from _keyaki_empty(child, tree.label())
        else:
            # The Korean Treebank writes a word as its morphemes, each with a tag.
            parts = re.fullmatch(r"(?:[^/+]+/[A-Z]+\+?)+", child) and re.findall(
                r"([^/+]+)/", child
            )
            yield _BRACKETS.get(child, "".join(parts or [child])), True


def _conllu(path: Path, lines: list[str]) -> Iterator[list[_Item]]:
    for tokens in conllu_sentences("\n".join(lines), path):
        items, covered_to = list[_Item](), 0
        for token in tokens:
            first, joint, last = (
                token["id"] if isinstance(token["id"], tuple) else (token["id"], "", 0)
            )
            if joint == ".":
                items += _empty_node(token)
            elif first > covered_to:
                covered_to = last or first
                items.append((token["form"], (token["misc"] or {}).get("SpaceAfter") != "No"))
        yield items


def _empty_node(token: Any) -> list[Empty]:
    """Named by its form, or else by its relation. An elided verb is no empty category here."""
    deps = token["deps"] if isinstance(token["deps"], list) else []
    relations = [relation for relation, _ in deps]
    is_object = any(relation.startswith(("obj", "iobj")) for relation in relations)
    role = "object" if is_object else "subject"
    if re.fullmatch(r"\*.*", token["form"]):
        return [Empty(0, _category(token["form"]), role)]
    if any(relation.endswith(":xsubj") for relation in relations[:1]):
        return [Empty(0, CONTROLLED)]
    is_argument = is_object or any(relation.startswith("nsubj") for relation in relations)
    return [Empty(0, DROPPED, role)] if is_argument or token["upos"] == "PRON" else []
