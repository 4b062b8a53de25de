"""Telling a language model's reasoning from its answer, by the tags that chat models write."""

import re
from typing import NamedTuple


class _Tags(NamedTuple):
    opening: str
    closing: str


def _element(name: str) -> _Tags:
    return _Tags(f"(?i:<{name}>)", f"(?i:</{name}>)")


_REASONING = (
    _element(r"(?:[a-z]{2,8}[:_])?think(?:ing)?"),
    _element("thoughts?"),
    _element("reasoning"),
    _Tags(r"\[THINK\]", r"\[/THINK\]"),
    _Tags("◁think▷", "◁/think▷"),
    _Tags(r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    _Tags(r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    _Tags(r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
    _Tags(r"<\|channel>thought", r"<channel\|>"),
    # gpt-oss reasons in any channel before the final one. Once its special tokens are left out,
    # the channels' names run into the text: "analysisWe need to ... assistantfinalWe missed it."
    _Tags(
        r"(?:<\|start\|>assistant)?<\|channel\|> ?(?:analysis|commentary)|(?m:^)analysis(?=[A-Z])",
        r"<\|channel\|> ?final ?<\|message\|>|assistantfinal",
    ),
)
_AROUND_AN_ANSWER = (
    _element("answer"),
    _element("response"),
    _Tags(r"<\|begin_of_solution\|>", r"<\|end_of_solution\|>"),
    _Tags(r"<\|START_RESPONSE\|>", r"<\|END_RESPONSE\|>"),
)

_TAG = re.compile(
    "|".join(
        f"(?P<opening_{kind}>{tags.opening})|(?P<closing_{kind}>{tags.closing})"
        for kind, tags in enumerate(_REASONING)
    )
)
_ANSWER_OPENS = re.compile(rf"\s*(?:{'|'.join(tags.opening for tags in _AROUND_AN_ANSWER)})")
_ANSWER_CLOSES = re.compile("|".join(tags.closing for tags in _AROUND_AN_ANSWER))


def reasoning_spans(text: str) -> list[tuple[int, int]]:
    """Give the sorted, disjoint spans of one reply that are reasoning, with their tags.

    Reasoning that never closes runs to the end. A closing tag with no opening one ends reasoning
    that the chat template opened, so all before it is reasoning, back to the previous span. Tags
    such as <answer> around the text that follows reasoning are included, but that text is not.
    """
    blocks = _blocks(text)
    spans: list[tuple[int, int]] = []
    for index, (start, end) in enumerate(blocks):
        limit = blocks[index + 1][0] if index + 1 < len(blocks) else len(text)
        opening = _ANSWER_OPENS.match(text, end, limit)
        spans.append((start, opening.end() if opening else end))
        if opening and (closing := _ANSWER_CLOSES.search(text, opening.end(), limit)):
            spans.append(closing.span())
    return spans


def _blocks(text: str) -> list[tuple[int, int]]:
    blocks: list[tuple[int, int]] = []
    open_kind, start = None, 0
    for tag in _TAG.finditer(text):
        role, _, kind = str(tag.lastgroup).partition("_")
        if role == "opening" and open_kind is None:
            open_kind, start = kind, tag.start()
        elif role == "closing" and open_kind in (kind, None):
            blocks.append((start, tag.end()))
            open_kind, start = None, tag.end()
    if open_kind is not None:
        blocks.append((start, len(text)))
    return blocks


def without_reasoning(text: str) -> str:
    """Give the answer in one reply. It is empty if the model never stopped reasoning."""
    spans = reasoning_spans(text)
    if not spans:
        return text
    starts = [0, *(end for _, end in spans)]
    ends = [*(start for start, _ in spans), len(text)]
    return "".join(text[start:end] for start, end in zip(starts, ends, strict=True)).strip()
