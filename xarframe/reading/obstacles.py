"""What in a query rules out a faster way of reading it. What only the documents can show is a `NotFastError`."""

from enum import Enum
from typing import NamedTuple

from xarframe.query.xpath.syntax import Expr, Kind, Op


class Reason(Enum):
    """Each has why, which reads on from the part of the expression at fault, and what to do about it."""

    # These rule out the fast route.
    LOOP = (
        "loops over values, and selects nodes for each",
        "Loop over the nodes themselves, or bind a variable to them under `for`.",
    )
    COMBINED_PATHS = (
        "combines the nodes of different paths",
        "Name alternatives in the last step, as in $a/(b | c), or read each path on its own, as in ($a/b, $a/c/d).",
    )
    COMPUTED_STEP = (
        "has a step that computes which nodes to go on from",
        "Use a predicate, as in $a/b[@c]/d. A last step may compute values.",
    )
    NODES_AS_ARGUMENT = (
        "works on nodes, not on their values",
        "Nodes are fast in paths, count(), exists(), empty(), name() and local-name(). Elsewhere, pass data(...).",
    )
    POSITION = (
        "needs a position in a variable's own path, or among nodes from several parents",
        "There, only a number or last() is fast. Elsewhere, so is any position among children or siblings.",
    )
    NODE_TEST = (
        "selects by another test than a name, *, text() or node()",
        "Write * for element(), and @* for attribute(). Comments and instructions have no faster way.",
    )
    NODE_ORDER = (
        "may reach nodes twice or out of order",
        "Go up or sideways from one node only, and name the steps that // skips.",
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
        "That is slow only if the values mostly differ. Comparisons, arithmetic, substring() and contains() have one.",
    )

    # This rules out a join.
    EVERY_PAIR = (
        "compares a node with another by something else than =",
        "That is slow only if each has many others. Narrow them first with =, or with a position such as [1].",
    )

    # This rules out holding one record at a time.
    BEYOND_THE_RECORD = (
        "looks beyond one record",
        "In a field or under `where`, paths from the root, to a parent's children and to siblings need no such memory.",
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
    if any(part.binds or (part.is_form("!") and part.args[0].kind is not Kind.NODE) for part in (expr, *expr.args[:1])):
        return Reason.LOOP
    if any(part.is_form("|", "union", "intersect", "except", ",") for part in (expr, *expr.args[:1])):
        return Reason.COMBINED_PATHS
    if not expr.shares_focus(1):
        return Reason.POSITION if expr.op is Op.FILTER else Reason.COMPUTED_STEP
    return Reason.NODES_AS_ARGUMENT
