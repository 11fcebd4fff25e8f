"""What in a query rules out a faster way of reading it. What only the documents can show is a `NotFastError`."""

from enum import Enum
from typing import NamedTuple

from xarframe.query.xpath.syntax import Expr, Op


class Reason(Enum):
    """Each has why, which reads on from the part of the expression at fault, and what to do about it."""

    # These rule out the fast route.
    LOOP = (
        "loops over nodes",
        "Use a predicate, a variable under `for`, or a whole field such as $order/line/(@qty * @price).",
    )
    COMBINED_PATHS = (
        "combines the nodes of different paths",
        "Name alternatives in the last step, as in $a/(b | c), or read each path on its own, as in ($a/b, $a/c/d).",
    )
    COMPUTED_STEP = (
        "computes for each node, inside a larger expression",
        "That is fast as a whole field, or on a variable that `for` binds to the nodes. A sum of it has no faster way.",
    )
    NODES_AS_ARGUMENT = (
        "works on nodes, not on their values",
        "Nodes are fast in paths, count(), exists(), empty(), name() and local-name(). Elsewhere, pass data(...).",
    )
    POSITION = (
        "needs a position that is computed, or counted along another axis than child",
        "Write a number or last() as a step's first predicate, as in line[2] or line[last()].",
    )
    NODE_TEST = (
        "selects by another test than a name, *, text() or node()",
        "Write * for element(), and @* for attribute(). Comments and instructions have no faster way.",
    )
    NODE_ORDER = (
        "may reach nodes twice or out of order",
        "Put steps that go up or sideways before any predicate on values, and end in a name, * or text().",
    )
    OTHER_START = (
        "does not go on from the variable that it is nested in",
        "Start the path at the innermost variable that it mentions.",
    )
    TOO_MANY_PATHS = ("is read with thousands of other paths", "Read fewer fields.")
    NOT_ALLOWED = ("is kept from the faster way by the strategy in force", "")

    # These rule out xml2arrow.
    NOT_DOWN_BY_NAME = (
        "has a step that does not go down by name",
        "Bind a variable to the ancestor first, and go down from it. Before a position, name the steps that // skips.",
    )
    WHOLE_SUBTREES = ("is listed with every node in it, for the miner", "")
    COMMENTS = ("needs comments or instructions, which xml2arrow drops", "")

    # This rules out whole columns.
    NO_COLUMN_FORM = (
        "has no form on whole columns",
        "That is slow only if the values mostly differ. Comparisons, + - *, substring() and contains() have one.",
    )

    # This rules out holding one record at a time.
    BEYOND_THE_RECORD = (
        "looks beyond one record",
        "Stay inside the record, or read only attributes above it. Reach other elements by a join under `where`.",
    )

    def __init__(self, why: str, advice: str) -> None:
        self.why, self.advice = why, advice


class Obstacle(NamedTuple):
    reason: Reason
    part: Expr


class UnsupportedError(Exception):
    """The compiler of the fast route has met an obstacle. Only planning sees this."""

    def __init__(self, reason: Reason, part: Expr) -> None:
        super().__init__(reason, part)
        self.obstacle = Obstacle(reason, part)


def reason_against_nodes(expr: Expr) -> Reason:
    """Why an expression that is no plain path cannot take or give nodes on the fast route."""
    if expr.binds:
        return Reason.LOOP
    if expr.is_form("|", "union", "intersect", "except", ","):
        return Reason.COMBINED_PATHS
    if not expr.shares_focus(1):
        return Reason.POSITION if expr.op is Op.FILTER else Reason.COMPUTED_STEP
    return Reason.NODES_AS_ARGUMENT
