"""Which subtrees the rows of a variable stand for, and which elements stand above them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xarframe.columns.arrays import Ints, renumbered
from xarframe.dataset.locations import Locator
from xarframe.loading.joins import Rows
from xarframe.loading.locating import addresses_of
from xarframe.query.model import FieldQuery, Variable
from xarframe.query.xpath.paths import DESCENDING_AXES, start_and_steps
from xarframe.query.xpath.syntax import Expr, Kind, Op
from xarframe.reading.addresses import Addresses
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
        if subtrees is None or (np.diff(subtrees) > 0).all():
            return None
        identities, distinct = renumbered(subtrees)
        return identities if len(distinct) < len(subtrees) else None

    def fields_from_above(self) -> list[int]:
        variable = self.rows.node.variable
        requests = (field.request for field in self.fields)
        return [
            n
            for n, request in enumerate(requests)
            if request.variable == variable and _leaves_the_subtree(request.expr)
        ]

    def ancestors(self, run: Run) -> Iterator[Ints]:
        addresses = self._addresses(run)
        elements = addresses.elements[self.rows.subtree_numbers()]
        while ((parents := addresses.parents[elements]) >= 0).any():
            elements = np.where(parents < 0, elements, parents)
            yield renumbered(elements)[0]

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


def _leaves_the_subtree(expr: Expr) -> bool:
    return any(
        part.op is Op.ROOT or (part.op is Op.STEP and part.axis not in DESCENDING_AXES) or part.is_call("root")
        for part in expr.walk()
    )
