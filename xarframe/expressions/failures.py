"""How an expression fails on a document's values, by whichever route it is evaluated."""

from dataclasses import dataclass

from xarframe.errors import quoted
from xarframe.parsing.parser import Element
from xarframe.query.xpath.syntax import Expr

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
