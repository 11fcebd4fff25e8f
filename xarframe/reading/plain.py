"""Selects plain paths in plain pieces with xml2arrow, which builds no tree and is several times faster than lxml.

Each element on a path that has wanted children is a table, with a row for each of these children. A row does not
say which child it is: that shows only in its values, and in the rows below it. Where that leaves a doubt, or the
screen does not pass a piece, there is no scan and lxml takes over.

An element whose wanted children are only texts needs no table: they can stand in its row, like attributes. That
is much faster, and xml2arrow says so if one of them turns out to repeat.
"""

import json
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from xarframe.columns.arrays import Ints, Mask, offsets_of, to_numpy
from xarframe.query.model import Dialect
from xarframe.reading.parsing import PieceParser
from xarframe.reading.pieces import Piece
from xarframe.reading.scan import Content, Scan, Slot, starts_among
from xarframe.reading.screen import Screen
from xarframe.reading.selections import NotFastError

WORTHWHILE_BYTES = range(200_000, 200_000_000)

_TEXT = ""
# A table grows with the square of the children that have values in it. With the most, lxml is as fast.
_FEW_CHILDREN, _MOST_CHILDREN = 10, 80
_REPEATED = re.compile(r"Duplicate value for field '([^']*)/")
_NAME = re.compile(r"(?!xmlns)[\w.-]+(:[\w.-]+)?")


@dataclass(eq=False)
class _Step:
    """An element on a path. `values` has _TEXT for its text, `/@name` for an attribute, `/name` for a folded child."""

    path: str
    parent: "_Step | None" = None
    children: dict[str, "_Step"] = field(default_factory=dict)
    values: set[str] = field(default_factory=set)
    is_counted: bool = False

    def child(self, name: str) -> "_Step":
        return self.children.setdefault(name, _Step(f"{self.path}/{name}", self))

    def all(self) -> list["_Step"]:
        return [self, *(step for child in self.children.values() for step in child.all())]

    def is_text(self) -> bool:
        return self.values == {_TEXT} and not self.is_counted

    def fields(self) -> list[str]:
        """xml2arrow gives an element's attributes to the first row of its own table, if it has one."""
        holders = [self, *(child for child in self.children.values() if not child.children)]
        # It also passes over tables and children that have no field, so these get one that is never there.
        absent = [f"{holder.path}/-" for holder in holders[1:] or holders if not holder.values]
        return [holder.path + value for holder in holders for value in sorted(holder.values)] + absent


class PlainSelector:
    """For one thread. Raises `NotFastError` unless all slots are paths of names, to children and attributes."""

    def __init__(self, document: Slot, parser: PieceParser, dialect: Dialect) -> None:
        self._layout = _Layout(document, frozenset(), {})
        self._screen = Screen(self._layout.leaves, parser, dialect)
        self._failures = self._pause = 0

    def scan(self, pieces: Sequence[Piece]) -> Scan | None:
        bounds = offsets_of(np.array([len(piece.data) for piece in pieces])) + len(b"<_>")
        self._pause -= 1
        if self._pause >= 0 or int(bounds[-1]) not in WORTHWHILE_BYTES:
            return None
        data = b"".join([b"<_>", *[piece.data for piece in pieces], b"</_>"])
        try:
            if not self._screen.passes(pieces, data, bounds):
                raise NotFastError
            scan = self._scan(data, len(pieces))
        except (NotFastError, OSError):
            # Documents that keep failing are tried ever more rarely.
            self._failures, self._pause = self._failures + 1, 2**self._failures // 2
            return None
        self._failures = 0
        return scan

    def _scan(self, data: bytes, pieces: int) -> Scan:
        from xml2arrow import Xml2ArrowError

        document, spellings = self._layout.document, self._screen.spellings
        if spellings != self._layout.spellings:
            self._layout = _Layout(document, self._layout.with_repeats, spellings)
        while True:
            try:
                return self._layout.scan(data, pieces)
            except Xml2ArrowError as error:
                if not (repeated := _REPEATED.match(str(error))) or repeated[1] in self._layout.with_repeats:
                    raise NotFastError from None
                self._layout = _Layout(document, self._layout.with_repeats | {repeated[1]}, spellings)


class _Layout:
    """The tables for some slots. The elements on the paths `with_repeats` have a text child more than once."""

    def __init__(self, document: Slot, with_repeats: frozenset[str], spellings: dict[str, str]) -> None:
        self.document, self.with_repeats, self.spellings = document, with_repeats, spellings
        self._top = _Step("/_")
        self._targets = {document: (self._top, _TEXT)}
        for slot in document.descendants():
            self._targets[slot] = self._add(slot)
        leaves = [step for step in self._top.all() if _TEXT in step.values]
        if len(self._top.children) != 1 or self._top.values or any(step.children for step in leaves):
            raise NotFastError
        self.leaves = {step.path.rpartition("/")[2] for step in leaves}
        for siblings in [step.children.values() for step in self._top.all() if len(step.children) <= _FEW_CHILDREN]:
            for step in siblings:
                if step.path not in with_repeats and all(child.is_text() for child in step.children.values()):
                    self._fold(step)

    def scan(self, data: bytes, pieces: int) -> Scan:
        rows = _Rows(self._parser.parse(data), self._top)
        if len(rows.parents[self._top]) != pieces:  # a root has another name than the paths
            raise NotFastError
        starts, texts, nodes = {self.document: np.array([0, pieces])}, {}, {self.document: np.arange(pieces)}
        for slot in self.document.descendants():
            assert slot.parent is not None
            (step, value), outer = self._targets[slot], self._targets[slot.parent][0]
            if slot.content is Content.VALUE:
                nodes[slot], texts[slot] = rows.values(step, value)
            else:
                nodes[slot] = np.flatnonzero(rows.are[step])
            starts[slot] = starts_among(rows.around(nodes[slot], step, outer), nodes[slot.parent])
        return Scan(starts, texts)

    def _add(self, slot: Slot) -> tuple[_Step, str]:
        assert slot.parent is not None
        step, value = self._targets[slot.parent]
        for part in slot.steps:
            if value or part.args or part.axis not in ("child", "attribute") or not _NAME.fullmatch(part.name):
                raise NotFastError
            element = self.spellings.get(part.name, part.name)
            step, value = (step.child(element), _TEXT) if part.axis == "child" else (step, f"/@{part.name}")
        if slot.content is Content.VALUE:
            step.values.add(value)
        elif slot.content is Content.NOTHING and not value:
            step.is_counted = True
        else:
            raise NotFastError
        return step, value

    def _fold(self, step: _Step) -> None:
        children = {child: f"/{name}" for name, child in step.children.items()}
        self._targets |= {slot: (step, children[own]) for slot, (own, _) in self._targets.items() if own in children}
        step.values.update(children.values())
        step.children = {}

    @cached_property
    def _parser(self) -> Any:
        from xml2arrow import XmlToArrowParser

        if any(sum(not own.children for own in step.children.values()) > _MOST_CHILDREN for step in self._top.all()):
            raise NotFastError
        tables = [
            {
                "name": step.path,
                "xml_path": step.path,
                "levels": [str(level) for level in range(step.path.count("/") - 1)],
                "fields": [
                    {"name": path, "xml_path": path, "data_type": "Utf8", "nullable": True} for path in step.fields()
                ],
            }
            for step in self._top.all()
            if step.children
        ]
        with tempfile.TemporaryDirectory() as folder:
            # The screen lets no repeated attribute through.
            config = {"parser_options": {"strip_namespaces": False, "validate_attributes": False}, "tables": tables}
            Path(folder, "config.yaml").write_text(json.dumps(config, ensure_ascii=False), "utf-8")
            return XmlToArrowParser(Path(folder, "config.yaml"))


class _Rows:
    """An element is known by its row in its parent's table, and `are[step]` tells the rows of that name there.

    `parents[step]` has, for each row of the step's own table, the element that it is in.
    """

    def __init__(self, tables: dict[str, pa.RecordBatch], top: _Step) -> None:
        self._tables = tables
        self.parents: dict[_Step, Ints] = {}
        self.are: dict[_Step, Mask] = {}
        self._link(top, [])

    def values(self, step: _Step, value: str) -> tuple[Ints, pa.LargeStringArray]:
        """The elements that have a value, and their values."""
        holder = step if step.children else step.parent
        assert holder is not None
        column = self._tables[holder.path][step.path + value]
        rows = np.flatnonzero(to_numpy(column.is_valid()))
        return self.parents[step][rows] if step.children else rows, column.drop_null().cast(pa.large_string())

    def around(self, elements: Ints, step: _Step, outer: _Step) -> Ints:
        """Their ancestors on the outer step. A piece is known by its root."""
        while step is not outer and step.parent and step.parent.parent:
            elements, step = self.parents[step.parent][elements], step.parent
        return elements

    def _link(self, step: _Step, firsts: list[Ints]) -> None:
        """Positions start again in each element. `firsts` has, for each table above, each element's first row."""
        table = self._tables[step.path]
        elements = np.zeros(len(table), np.int64)
        for level, own in enumerate(firsts):
            elements = own[elements] + to_numpy(table[level])
        self.parents[step] = elements
        own = offsets_of(np.bincount(elements, minlength=1))
        for child in step.children.values():
            self.are[child] = np.zeros(len(table), bool)
            if child.children:
                self._link(child, [*firsts, own])
                self.are[child][self.parents[child]] = True
            for value in child.values if not child.children else ():
                self.are[child] |= to_numpy(table[child.path + value].is_valid())
        children = list(step.children.values())
        if not np.logical_or.reduce([self.are[child] for child in children]).all():
            # The attributes of an element with no rows would go to the next one that has some.
            if any((own.children and own.values) or (own.is_counted and len(children) > 1) for own in children):
                raise NotFastError
            if len(children) == 1:
                self.are[children[0]][:] = True
