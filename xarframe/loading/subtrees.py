"""Which subtrees the rows of a variable stand for, and which other elements they share."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xarframe.columns.arrays import Ints, renumbered
from xarframe.columns.ragged import Ragged
from xarframe.dataset.locations import Locator
from xarframe.loading.joins import Rows
from xarframe.loading.locating import addresses_of
from xarframe.query.model import ColumnRequest, FieldQuery, Variable
from xarframe.query.xpath.paths import DESCENDING_AXES, start_and_steps
from xarframe.query.xpath.syntax import ROOT, Expr, Kind, Op
from xarframe.reading.addresses import Addresses
from xarframe.reading.execution import read_again
from xarframe.reading.plan import Plan
from xarframe.runtime.run import Run

_ONE_LEVEL = ("child", "attribute", "self")


@dataclass(frozen=True, eq=False)
class RowSubtrees:
    """`fields` are all of the dataset's."""

    rows: Rows
    fields: tuple[FieldQuery, ...]

    def locator(self, rows: Ints | None = None) -> Locator:
        subtrees = self.rows.subtrees if rows is None else self.rows.subtree_numbers()[rows]
        return self.rows.corpus.locator(self.rows.node.variable, subtrees)

    def identities(self, run: Run) -> Ints | None:
        subtrees = self.rows.subtrees
        if _may_repeat(self.rows.node.variable):
            subtrees = self._addresses(run).elements[self.rows.subtree_numbers()]
        if subtrees is None or (not self.rows.empties and (np.diff(subtrees) > 0).all()):
            return None
        identities, distinct = renumbered(subtrees[: len(subtrees) - self.rows.empties])
        return np.pad(identities, (0, self.rows.empties), constant_values=-1) if len(distinct) < len(subtrees) else None

    def shared_elements(self, run: Run) -> Iterator[tuple[Ints, list[int]]]:
        readers: dict[Expr, list[int]] = {}
        for number, field in enumerate(self.fields):
            if field.request.variable == self.rows.node.variable:
                for anchor in dict.fromkeys(_anchors(field.request)):
                    readers.setdefault(anchor, []).append(number)
        for anchor, fields in readers.items():
            yield renumbered(self._elements(anchor, run)[self.rows.subtree_numbers()])[0], fields

    def _elements(self, anchor: Expr, run: Run) -> Ints:
        """For each subtree, a number for the first element on a path, or else one of its own."""
        variable, (start, steps) = self.rows.node.variable, start_and_steps(anchor)
        reading = self.rows.corpus.readings[variable.origin]
        if anchor == ROOT:
            sizes = np.diff(reading.rows_before_roots(variable))
            return np.repeat(np.arange(len(sizes)), sizes)
        if start.name == variable.name and all(step.axis == "parent" for step in steps):
            addresses = self._addresses(run)  # as a variable, a parent would have to be held whole
            elements = addresses.elements
            for _ in steps:
                elements = np.where(addresses.parents[elements] < 0, elements, addresses.parents[elements])
            return elements
        nodes = Variable("$xarframe-shared", anchor, variable, variable.origin)
        again = read_again(reading, variable, Plan(tuple(nodes.lineage()), (), reading.plan.dialect, (nodes,)), run)
        firsts = Ragged.from_lengths(again.selected[nodes].counts, again.addresses[nodes].elements, 0).firsts()
        return np.where(firsts < 0, -1 - np.arange(len(firsts)), firsts)

    def _addresses(self, run: Run) -> Addresses:
        variable = self.rows.node.variable
        return addresses_of(self.rows.corpus.readings[variable.origin], variable, run)


def _may_repeat(variable: Variable) -> bool:
    """Whether two subtrees of the outer variable may lead to one element, as with `$line/..`."""
    start, steps = start_and_steps(variable.path)
    if not variable.outer or variable.path.kind is not Kind.NODE:
        return False
    if any(part.axis == "attribute" or part.name.endswith(")") for part in steps[-1:] if part.axis in DESCENDING_AXES):
        return False  # only elements have addresses, and one element may hold several such nodes
    if start.op is not Op.VARIABLE or not all(step.axis in DESCENDING_AXES for step in steps):
        return True
    is_one_way = all(step.axis in _ONE_LEVEL for step in steps) or _has_one_depth(variable.outer)
    return not is_one_way or _may_repeat(variable.outer)


def _has_one_depth(variable: Variable) -> bool:
    paths = (start_and_steps(outer.path) for outer in variable.lineage())
    return all(
        start.op in (Op.ROOT, Op.VARIABLE) and all(step.axis in _ONE_LEVEL for step in steps) for start, steps in paths
    )


def _anchors(request: ColumnRequest) -> Iterator[Expr]:
    """The paths to the elements outside the subtree from which an expression reads. ROOT stands for the document."""
    names = {variable.name for variable in request.variable.lineage()}
    for part in request.expr.in_focus():
        start, steps = start_and_steps(part)
        if not steps or not (start.op is Op.ROOT or start.name in names) or not part.variables() <= names:
            continue
        is_outside = [step.op is Op.STEP and step.axis not in DESCENDING_AXES for step in steps]
        if start.op is Op.ROOT or any(is_outside):
            # Past the last step that depends on the subtree, all subtrees that came so far read the same.
            depends = [number for number, step in enumerate(steps, 1) if is_outside[number - 1] or step.variables()]
            yield part.with_args(start, *steps[: depends[-1]]) if depends else ROOT
