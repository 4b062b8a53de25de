"""A study file's YAML as a tree of nodes and as values, within limits."""

from pathlib import Path
from typing import Any

import yaml

from nsmt_assets.errors import NsmtError
from nsmt_assets.text import textfile, unpacking

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 20_000
"""With every alias written out."""
MAX_LIST = 1000

_TAG = "tag:yaml.org,2002:"
_AS_WRITTEN = {
    *("version", "date", "revision", "sha256", "sheet", "columns"),
    *("partition", "account", "qos", "options"),
}
"""Under these keys 4.10 is not the number 4.1, nor 0123 the octal for 83."""


class _Loader(yaml.SafeLoader):
    def __init__(self, text: str, path: Path) -> None:
        super().__init__(text)
        self.path = path
        self._depth = self._values = 0
        self._extents: dict[yaml.Node, tuple[int, int]] = {}
        """Of each finished node: how many values it holds, and how deep they go."""

    def _refuse(self, line: int, message: str) -> NsmtError:
        return NsmtError(f"{self.path}, line {line + 1}: {message}")

    def compose_node(self, parent: Any, index: Any) -> Any:
        line, before = self.peek_event().start_mark.line, self._values
        too_deep = f"the values nest over {MAX_DEPTH} deep. Check the brackets and the aliases."
        if self._depth == MAX_DEPTH:
            raise self._refuse(line, too_deep)
        is_alias = self.check_event(yaml.AliasEvent)
        self._depth += 1
        node: Any = super().compose_node(parent, index)
        self._depth -= 1
        if not is_alias:
            self._values += 1
            depth = max((self._extents[child][1] for child in _children(node)), default=0)
            self._extents[node] = (self._values - before, depth + 1)
        elif node in self._extents and self._depth + self._extents[node][1] <= MAX_DEPTH:
            self._values += self._extents[node][0]
        else:
            raise self._refuse(line, too_deep)
        if self._values > MAX_VALUES:
            raise self._refuse(
                line,
                f"the study holds over {MAX_VALUES:,} values, with its aliases written out. Use "
                "fewer aliases, or split the study.",
            )
        if isinstance(node, yaml.SequenceNode) and len(node.value) > MAX_LIST:
            raise self._refuse(line, f"this list has over {MAX_LIST:,} items. Shorten it.")
        return node

    def compose_mapping_node(self, anchor: Any) -> Any:
        node, seen = super().compose_mapping_node(anchor), set()
        for index, (key, value) in enumerate(node.value):
            if not isinstance(key, yaml.ScalarNode):
                raise self._refuse(key.start_mark.line, "a key must be a word. Check the brackets.")
            if key.value in seen:
                message = f"the key '{key.value}' is given twice. Keep one."
                raise self._refuse(key.start_mark.line, message)
            seen.add(key.value)
            # `no` is Norwegian.
            key = self._as_text(key, ("bool", "int", "float", "timestamp"))
            if key.value in _AS_WRITTEN:
                value = self._as_text(value, ("int", "float", "timestamp"), within=key.value)
            node.value[index] = (key, value)
        return node

    def _as_text(self, node: Any, kinds: tuple[str, ...], within: str = "") -> Any:
        """A copy, since an alias may use the same node as a number."""
        if isinstance(node, yaml.ScalarNode) and node.tag.removeprefix(_TAG) in kinds:
            tag, value = f"{_TAG}str", node.value
        elif isinstance(node, yaml.SequenceNode) and within == "columns":
            tag, value = node.tag, [self._as_text(item, kinds) for item in node.value]
        elif isinstance(node, yaml.MappingNode) and within == "options":
            tag, value = node.tag, [(key, self._as_text(item, kinds)) for key, item in node.value]
        else:
            return node
        copy = type(node)(tag, value, node.start_mark, node.end_mark)
        self._extents[copy] = self._extents[node]
        return copy

    def construct_yaml_int(self, node: yaml.ScalarNode) -> object:  # type: ignore[override]
        """YAML 1.1 reads 12:00:00 as a number in base 60. Here it is a time limit."""
        return node.value if ":" in node.value else super().construct_yaml_int(node)


_Loader.add_constructor(f"{_TAG}int", _Loader.construct_yaml_int)


def _children(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [child for pair in node.value for child in pair]
    return node.value if isinstance(node, yaml.SequenceNode) else []


def read_yaml(path: Path) -> tuple[yaml.Node | None, Any]:
    """The nodes, which know their lines, and the values."""
    with unpacking.opened(path) as source:
        if source.size > MAX_BYTES or source.unpacked_size() > MAX_BYTES:
            raise NsmtError(f"{path} has over {MAX_BYTES:,} bytes. Is it the study's YAML file?")
        text = textfile.text_of(source)
    try:
        loader = _Loader(text, path)
        tree = loader.get_single_node()
        return tree, tree and loader.construct_document(tree)
    except (yaml.YAMLError, ValueError, KeyError, AttributeError) as error:
        # PyYAML raises the last three for a value that does not fit its tag, such as 2026-13-01.
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = str(getattr(error, "problem", error))[:200]
        fix = "Check indents and quotes"
        if "\xa0" in text:
            line = text.count("\n", 0, text.index("\xa0")) + 1
            fix += f", and replace the no-break space in line {line}"
        raise NsmtError(f"{place}: not valid YAML ({problem}). {fix}.") from None
