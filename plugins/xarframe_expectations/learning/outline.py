"""Arranges the chosen candidates as the entries of a contract, grouped by path."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from xarframe.plugin.exporting import load_spec
from xarframe.plugin.nodes import Spec
from xarframe_expectations.contract import read_rules
from xarframe_expectations.learning.candidates import STRUCTURE, Candidate, Kind
from xarframe_expectations.learning.sample import Path
from xarframe_expectations.model import ContractModel
from xarframe_expectations.rules.base import Rule
from xarframe_expectations.rules.structure import OTHERS, TEXT, Child

_MOST_OPEN, _UNITS_TO_CLOSE = 3, 100


@dataclass(eq=False)
class Line:
    """An entry for the nodes on a path. It makes one rule, or one for each of its dependencies."""

    path: Path
    entry: Any
    candidates: list[Candidate]
    rules: Sequence[Rule] = ()


class Outline:
    """`groups` has the lines under each path. `unsampled` has the names of children that only the full pass saw."""

    def __init__(
        self, top: Path, chosen: Sequence[Candidate], settings: Mapping[str, Any], unsampled: Mapping[Path, set[str]]
    ) -> None:
        self.chosen, self._unsampled = chosen, unsampled
        self._of = defaultdict[Path, list[Candidate]](list)
        for one in chosen:
            self._of[one.path].append(one)
        self._required = {(one.path, one.entry) for one in chosen if one.kind is Kind.REQUIRED}
        self._required |= {(top, root.name) for root in top.children if len(root) == len(top) and root.is_filled.all()}
        self._used = {
            step
            for one in chosen
            if one.kind not in STRUCTURE
            for path in one.uses
            for step in path.lineage()
            if not step.counts.all()
        }
        lines = {path: [*self._content(path), *self._lines(path)] for path in top.walk()}
        self.settings = {**settings, "closed": settings.get("closed", True) and self._close(lines)}
        self.groups: dict[Path, list[Line]] = {}
        for own in lines.values():
            for line in own:
                self.groups.setdefault(self._group(line.path), []).append(line)
        self.lines = [line for own in self.groups.values() for line in own]
        self.rules = read_rules(self.spec())
        rules = iter(self.rules)
        for line in self.lines:
            line.rules = [next(rules) for _ in (line.candidates if "field" in _keys(line.entry) else [line])]

    def spec(self) -> Spec:
        expect = {
            self.heading(group): [self.placed(group, line) for line in lines] for group, lines in self.groups.items()
        }
        return load_spec({**self.settings, "expect": expect}, lambda _: ContractModel)

    def heading(self, group: Path) -> str:
        return group.text + "?" * (not self._is_sure(group, None))

    def placed(self, group: Path, line: Line) -> Any:
        """The entry as it stands in its group."""
        if line.path is group:
            return line.entry
        steps = line.path.steps_from(group)
        if "reference" in _keys(line.entry):
            return line.entry | {"reference": line.entry["reference"].replace(".", steps)}
        return {f"./{steps}" + "?" * (not self._is_sure(line.path, group)): line.entry}

    def _is_sure(self, path: Path, group: Path | None) -> bool:
        """Whether the contract requires every step from the group to the path."""
        return all(
            (step.parent, step.name) in self._required
            for step in path.lineage()[len(group.lineage()) if group else 0 :]
        )

    def _group(self, path: Path) -> Path:
        """Values, and elements that only have attributes besides, stand in the group of their parent."""
        is_own = path.has_elements.any() or (path.repeats and bool(path.children)) or len(path.lineage()) <= 1
        is_own |= any(one.uses and one.kind not in (Kind.CLOSED, Kind.REFERENCE) for one in self._of[path])
        return path if is_own or not path.parent else self._group(path.parent)

    def _content(self, path: Path) -> Iterator[Line]:
        own = [one for one in self._of[path] if one.kind in STRUCTURE]
        closed = [one for one in own if one.kind is Kind.CLOSED]
        least, most = ({one.entry: one.times for one in own if one.kind is kind} for kind in STRUCTURE[:2])
        known, children = closed[0].uses if closed else path.children, []
        for child in known:
            limit = 1 if child.is_attribute or not path.parent else most.get(child.name, math.inf)
            children.append(Child(child.name, least.get(child.name, int((path, child.name) in self._required)), limit))
        if not closed and path.parent:
            used = {child.name for child in known if child in self._used}
            children = [one for one in children if one.least or one.name in most.keys() | used]
        children += [
            Child(name, 0, 1 if name[0] == "@" else math.inf) for name in sorted(self._unsampled.get(path, ()))
        ]
        children += [Child(TEXT)] * ((path, TEXT) in self._required)
        if children and path.is_listed:
            names = [*map(str, children), *[OTHERS] * (not closed and path.parent is not None)]
            yield Line(path, {"has": " ".join(names)}, own)

    def _lines(self, path: Path) -> Iterator[Line]:
        merged: dict[tuple[str, str], Line] = {}
        for one in (one for one in self._of[path] if one.kind not in STRUCTURE):
            entry, keys = one.entry, _keys(one.entry)
            if "if present" in keys and all(self._is_sure(used, path) and used in [*path.walk()] for used in one.uses):
                entry = entry["if present"]
            elif "field" in keys and "as" not in keys:
                if line := merged.get(key := (entry["field"], entry.get("within", ""))):
                    line.candidates.append(one)
                    line.entry = entry | {"determines": [own.entry["determines"] for own in line.candidates]}
                else:
                    yield merged.setdefault(key, Line(path, entry, [one]))
                continue
            yield Line(path, entry, [one])

    def _close(self, lines: dict[Path, list[Line]]) -> bool:
        """Whether plain elements must stay so. The others then need a `has`, so there must be few without one."""
        closed = [one for one in self.chosen if one.kind is Kind.CLOSED]
        described = {path for path, own in lines.items() if own and "has" in _keys(own[0].entry)}
        inner = (child for path in described for child in path.children)
        bare = [path for path in inner if (path.children or not path.is_listed) and path not in described]
        is_safe = max((one.units for one in closed), default=0) >= _UNITS_TO_CLOSE and not self._unsampled
        if not is_safe or len(bare) > _MOST_OPEN or len(closed) < 0.7 * (len(described) - 1):
            return False
        for path in bare:
            lines[path].insert(0, Line(path, {"has": OTHERS}, []))
        return True


def _keys(entry: Any) -> Sequence[str]:
    return [*entry] if isinstance(entry, dict) else ()
