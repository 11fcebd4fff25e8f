"""Reads YAML as plain texts with their places. The model gives them types, so `NO` and `010` stay as typed."""

import re
from pathlib import Path
from typing import Any

import yaml

from xarframe.errors import Place, SpecError, nearest, quoted
from xarframe.spec.places import Keys, Places

_MOST_NODES = 200_000
_MOST_BYTES = 10_000_000
_DEEPEST = 50
_NULLS = ("null", "Null", "NULL", "~")
_SLIPS = (
    (r"(?m)^\ufeff? *```", "Remove the ``` lines around the spec."),
    (r"(?m)^ *\t|[:-]\t", "Indent with spaces, not tabs."),
    (r"\xa0", "The spec has no-break spaces, as text from a web page does. Replace them with plain ones."),
)
QUOTING_HINT = (
    "Put an expression in single quotes if it starts with @, * or a quote, holds ': ' or ' #',\n"
    "or stands inside [...] or {...} and holds a comma or a bracket."
)


def read_yaml_file(path: Path) -> tuple[dict[str, Any], Places]:
    try:
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except OSError as error:
        similar = [] if path.exists() else nearest(path.name, (file.name for file in path.parent.glob("*")), most=1)
        hint = f"Did you mean {quoted(str(path.with_name(similar[0])))}?" if similar else ""
        raise SpecError(f"cannot read the spec: {error.strerror}", Place(str(path)), hint) from None
    if len(content) > _MOST_BYTES:
        raise SpecError("this is too large for a spec", Place(str(path)))
    data, places = read_yaml(content, str(path))
    if not isinstance(data, dict):
        hint = "A spec is a YAML mapping with the keys source, for, return and mine."
        raise SpecError("this is not a spec", places.at(), hint)
    return data, places


def read_yaml(content: bytes | str, file: str, keys: Keys = ()) -> tuple[Any, Places]:
    """The data and places of a YAML text that stands at `keys` of a spec."""
    reader = _Reader(file)
    try:
        root = yaml.compose(content, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        hint = next((hint for slip, hint in _SLIPS if mark and re.search(slip, mark.buffer or "")), QUOTING_HINT)
        raise SpecError(f"this is not valid YAML: {error.problem}", reader.place(mark, mark), hint) from None
    except yaml.reader.ReaderError as error:
        line = content[: error.position].count(b"\n") + 1 if isinstance(content, bytes) else 0
        raise SpecError(f"cannot read this text: {error.reason}", Place(file, line), "Save it as UTF-8.") from None
    except RecursionError:
        raise SpecError("this is nested too deeply", Place(file)) from None
    return (reader.convert(root, keys) if root else None), reader.places


class _Reader:
    def __init__(self, file: str) -> None:
        self.places = Places(file)
        self.nodes = 0

    def convert(self, node: yaml.Node, keys: Keys) -> Any:
        self.nodes += 1
        if self.nodes > _MOST_NODES or len(keys) > _DEEPEST:
            raise SpecError("the spec, with its aliases expanded, is too large", self.node_place(node))
        if keys not in self.places.keys or isinstance(node, yaml.ScalarNode) or node.flow_style:  # type: ignore[attr-defined]
            self.places.values[keys] = self.node_place(node)
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(child, (*keys, index)) for index, child in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self.mapping(node, keys)
        assert isinstance(node, yaml.ScalarNode)
        # In a list, `null` is a value like any other, as in `exclude: [null]`.
        is_null = not node.value or (
            node.value in _NULLS and not (keys and (isinstance(keys[-1], int) or keys[-1] in ("exclude", "split")))
        )
        return None if is_null and not node.style else node.value

    def mapping(self, node: yaml.MappingNode, keys: Keys) -> dict[str, Any]:
        mapping = {}
        for key, value in node.value:
            place = self.node_place(key)
            if not isinstance(key, yaml.ScalarNode):
                raise SpecError("a key must be a plain name", place, QUOTING_HINT)
            if key.value in mapping:
                first = self.places.keys[(*keys, key.value)]
                raise SpecError(f"the key {quoted(key.value)} is repeated", place, f"It is also on line {first.line}.")
            self.places.keys[(*keys, key.value)] = place
            mapping[key.value] = self.convert(value, (*keys, key.value))
        return mapping

    def node_place(self, node: yaml.Node) -> Place:
        place = self.place(node.start_mark, node.end_mark)
        is_quoted = getattr(node, "style", None) in ("'", '"')
        return place.narrowed(1, place.width - 2) if is_quoted else place

    def place(self, start: Any, end: Any) -> Place:
        line_start = start.pointer - start.column
        line = start.buffer[line_start : start.pointer + 500].rstrip("\0").splitlines() or [""]
        width = (end.column if end.line == start.line else len(line[0])) - start.column
        return Place(self.places.file, start.line + 1, start.column + 1, line[0], max(width, 1))
