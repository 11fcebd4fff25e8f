"""How an expression fails on a document's values, by whichever route it is evaluated."""

from dataclasses import dataclass

from xarframe.errors import quoted
from xarframe.parsing.parser import Element
from xarframe.query.xpath.syntax import Expr, Kind

SEVERAL_VALUES = "there are several values where one is needed"


class NotFastError(Exception):
    """A shortcut is not sure of these pieces or values, so the next slower way must take over."""


class EvaluationError(Exception):
    """An expression failed. `text` is the value at fault, if that is known."""

    def __init__(self, problem: str, text: str = "") -> None:
        super().__init__(problem)
        self.problem = problem
        self.text = text


@dataclass
class Fault(Exception):
    """An expression failed, on the value of this element or of one of its attributes."""

    error: EvaluationError
    expr: Expr
    element: Element | None


def not_a_number(text: str) -> EvaluationError:
    return EvaluationError(f"{quoted(text)} is not a number", text)


class PastLimitError(EvaluationError):
    """A value holds XML that passes a limit on documents."""


class UndefinedError(EvaluationError):
    """An expression has computed NaN or INF, which no document holds."""


def unusable(text: str, needed: str, source: Expr) -> EvaluationError:
    """For a value of the expression `source` that is not what is `needed`."""
    if text in ("NaN", "INF", "-INF") and source.kind in (Kind.NUMBER, Kind.UNKNOWN):
        return UndefinedError(f"{source.text} gives {text} here, where {needed} is needed", text)
    return EvaluationError(f"{quoted(text)} is not {needed}", text)
