"""Without a spec: a table for the documents, and for each element that repeats and has parts."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from xarframe.plugin import Column, Ragged, Run, quoted, to_arrow, to_texts
from xarframe_subgroups.compare.columns import Values, stacked, values_of
from xarframe_subgroups.compare.differences import MANY_CLUSTERS
from xarframe_subgroups.compare.paths import Path
from xarframe_subgroups.compare.tables import Clusters, Field, Table

_MOST_KEYS, _MOST_KEYS_OF_NUMBERS = 300, 30
_FEWEST_ABOVE = 8  # on a side; the fields of fewer ancestors would only name them
_MOST_LEVELS_ABOVE = 3
_BYTES_PER_CELL = 30


def tables_of(documents: Path, run: Run) -> list[Table]:
    """Inner levels come first."""
    for path in list(documents.descendants()):
        _split_by_key(path)
    members = {documents: list[Path]()}
    level_of, above = {documents: documents}, {documents: list[Path]()}
    for path in documents.descendants():
        assert path.parent is not None
        members[level := level_of[path.parent]].append(path)
        is_in_a_list = level is documents and len(documents) < MANY_CLUSTERS
        level_of[path] = path if path.repeats and (path.children or is_in_a_list) else level
        if level_of[path] is path:
            members[path], above[path] = [], [level, *above[level]]
    cells = sum(
        len(level) * sum(len(members[outer]) for outer in (level, *above[level][:_MOST_LEVELS_ABOVE]))
        for level in members
    )
    run.check_memory(cells * _BYTES_PER_CELL, "comparing all paths", "Compare a part of the documents.")
    own = {level: list(_own_fields(level, members[level], level_of)) for level in members}
    tables = []
    for level in reversed(members):
        if not level.is_new.any() or level.is_new.all() or not own[level]:
            continue
        fields, owners = [*own[level]], [level.owners(outer) for outer in above[level]]
        for outer, rows in zip(above[level][:_MOST_LEVELS_ABOVE], owners, strict=False):
            if np.bincount(outer.is_new, minlength=2).min() >= _FEWEST_ABOVE:
                way = "../" * (level.steps_from(outer).count("/") + 1)
                fields += [Field(way + f.name, f.title, f.values.take(rows), "above") for f in own[outer]]
        for inner in (path for path in members[level] if path in members and len(level) >= _FEWEST_ABOVE):
            way, rows = f"{inner.steps_from(level)}/", inner.owners(level)
            unordered = (field for field in own[inner] if not field.values.ranked)
            fields += [Field(way + f.name, f.title, f.values.gathered(rows, len(level)), "below") for f in unordered]
        clusters = [Clusters.of(rows, outer is documents) for outer, rows in zip(above[level], owners, strict=True)]
        tables.append(Table("documents" if level is documents else level.text, fields, level.is_new, clusters))
    return tables


def _own_fields(level: Path, paths: list[Path], level_of: dict[Path, Path]) -> Iterator[Field]:
    if level.values and len(level.values.texts):
        yield Field("text()", f"{level.text}/text()", _values(level))
    for path in paths:
        name, owners = path.steps_from(level), path.owners(level)
        inside = None if path.parent is level or path.parent is None else path.parent.steps_from(level)
        values = _values(replace(path, values=None) if level_of[path] is path else path)
        yield Field(name, path.text, values.gathered(owners, len(level)), inside=inside)
        if path.repeats:
            counts = np.bincount(owners, minlength=len(level))
            distinct, codes = np.unique(counts, return_inverse=True)
            cells = Ragged.from_singles(np.where(counts > 0, codes, -1), len(distinct))
            column = Column(cells, to_texts(list(map(str, distinct))))
            yield Field(f"count({name})", f"count({path.text})", values_of(column, level.is_new, True), inside=name)


def _values(path: Path) -> Values:
    """One item for each node, so that one with no value is there all the same."""
    codes = np.zeros(len(path), np.int32)
    if path.values is None or not len(path.values.texts):
        return Values(Column(Ragged.from_singles(codes, 1), to_texts(["(present)"])))
    items, ranked = values_of(path.values, path.is_new)
    padded = stacked([Column(Ragged.empty(0, 1), to_texts(["(empty)"])), items])
    return Values(Column(Ragged.from_singles(padded.cells.firsts().clip(0), len(padded.texts)), padded.texts), ranked)


def _split_by_key(path: Path) -> None:
    """`<tag k="a" v="b"/>` and `<entry><key>a</key><value>b</value></entry>` give a path for each key."""
    has_text = path.values is not None and len(path.values.texts) > 0
    if path.parent is None or len(path.children) + has_text != 2 or not path.repeats:
        return
    if any(part.children or part.repeats or part.values is None for part in path.children):
        return
    key, value = path.children[0], path if has_text else path.children[1]
    assert key.values is not None and value.values is not None
    if len(key) < len(path) or not key.values.filled().all() or values_of(key.values, key.is_new).ranked:
        return
    codes, counts = key.values.cells.values, key.values.cells.frequencies()
    in_parents = Ragged.from_pairs(path.parents, codes, len(path.parent), len(counts))
    if len(in_parents.values) < 0.95 * len(path) or 2 * len(counts) > len(path):
        return
    # Amounts by product look the same, and are worth comparing as one field too.
    ranked = values_of(value.values, value.is_new).ranked
    if ranked is None or ranked.scale.type == "date":
        path.parent.children.remove(path)
    elif len(counts) > _MOST_KEYS_OF_NUMBERS:
        return
    holders = value.owners(path)
    by_key = Ragged.from_singles(codes[holders], len(counts)).transposed()
    commonest = np.argsort(-counts, kind="stable")[:_MOST_KEYS]
    for code, text in zip(commonest, key.values.texts.take(to_arrow(commonest)).to_pylist(), strict=True):
        if len(rows := by_key.row(code)):
            name = f"{path.name}[{key.name}={quoted(text)}]" + ("" if has_text else f"/{value.name}")
            keyed = Path(name, path.parent, path.parents[holders[rows]], value.is_new[rows], value.values.take(rows))
            path.parent.children.append(keyed)
