"""Evaluates one expression with elementpath, on nodes or on values alone."""

import decimal
import math
import re
from collections.abc import Mapping, Sequence
from copy import copy
from decimal import Decimal
from functools import cached_property
from typing import Any

from elementpath import ElementPathError, XPathContext
from elementpath.collations import UNICODE_CODEPOINT_COLLATION
from elementpath.datatypes import UntypedAtomic

from xarframe.columns.decimals import EXACT
from xarframe.columns.refinement import AS_IT_IS, Refinement
from xarframe.errors import quoted
from xarframe.expressions.failures import SEVERAL_VALUES, EvaluationError
from xarframe.expressions.library import ValueParser, source_of
from xarframe.expressions.library.atoms import atomized, cast, shortest_decimal, text_of, type_of, unwrapped
from xarframe.expressions.nodes import UNRESOLVED
from xarframe.query.model import Dialect, Role
from xarframe.query.xpath.syntax import Expr, Kind, prefixes_in

_NO_DOCUMENT = XPathContext(item=0)
_PYTHON_ERRORS = (ArithmeticError, ValueError, TypeError, LookupError, RecursionError)


class Evaluator:
    """For one thread. Excluded texts count as absent where a number is needed."""

    def __init__(
        self, expr: Expr, dialect: Dialect, role: Role = Role.VALUES, refinement: Refinement = AS_IT_IS
    ) -> None:
        self._expr = expr
        self._dialect = dialect
        self._role = role
        self._refinement = refinement

    def items(self, variables: Mapping[str, Any], context: XPathContext = _NO_DOCUMENT) -> list[Any]:
        """The expression's items. Variables are named without their $."""
        context = copy(context)
        context.variables = dict(variables)
        try:
            with decimal.localcontext(EXACT):
                items = list(self.token.select_flatten(context))
                return [self.token.boolean_value(items)] if self._role is Role.TRUTH else items
        except ElementPathError as error:
            raise _explained(error.message) from None
        except _PYTHON_ERRORS as error:
            raise EvaluationError(str(error)) from None

    def texts(self, variables: Mapping[str, Any], context: XPathContext = _NO_DOCUMENT) -> list[str] | None:
        """The cell that the expression gives in a column, or None if it fails."""
        try:
            return self.texts_or_error(variables, context)
        except EvaluationError:
            return None

    def on_cells(self, kinds: Sequence[Kind], cells: Sequence[Sequence[str]]) -> list[str]:
        """`texts_or_error` where $_0, $_1 and so on are cells of columns."""
        return self.texts_or_error({f"_{n}": _atoms(list(cell), kinds[n]) for n, cell in enumerate(cells)})

    def texts_or_error(self, variables: Mapping[str, Any], context: XPathContext = _NO_DOCUMENT) -> list[str]:
        items = self.items(variables, context)
        if self._role is Role.TRUTH:
            return ["true"] if items[0] else []
        if self._role is Role.ITEMS:
            return list(map(str if self._expr.kind in (Kind.UNTYPED, Kind.TEXT) else _with_type, atomized(items)))
        if self._role is Role.KEYS:
            items = [item for item in items if not (isinstance(item, float) and math.isnan(item))]
        return list(map(_text, atomized(items)))

    @cached_property
    def token(self) -> Any:
        source = source_of(self._expr)
        prefixes = prefixes_in(source) - {*ValueParser.DEFAULT_NAMESPACES}
        parser = ValueParser(
            namespaces={prefix: UNRESOLVED + prefix for prefix in prefixes},
            default_collation=UNICODE_CODEPOINT_COLLATION,
        )
        parser.dialect, parser.is_excluded = self._dialect, self._refinement.excludes
        parser.functions = {
            **parser.functions,
            **{part.name: part.function for part in self._expr.walk() if part.function},
        }
        try:
            return parser.parse(source)
        except (ElementPathError, EvaluationError, *_PYTHON_ERRORS) as error:  # in a part that needs no document
            problem = error.message if isinstance(error, ElementPathError) else error
            raise self._expr.error(f"cannot evaluate {quoted(self._expr.text)}: {problem}") from None


def _atoms(texts: list[str], kind: Kind) -> Any:
    """The items that a cell of a column stands for."""
    if kind is Kind.BOOLEAN:
        return texts == ["true"]
    if kind in (Kind.TEXT, Kind.UNTYPED):
        return unwrapped(texts if kind is Kind.TEXT else list(map(UntypedAtomic, texts)))
    return unwrapped(list(map(_typed, texts)))


def _with_type(atom: Any) -> str:
    type_ = type_of(atom)
    return text_of(atom) if type_ in ("integer", "decimal") else f"{type_}:{text_of(atom)}"


def _typed(text: str) -> Any:
    type_, colon, value = text.partition(":")
    return cast(value, type_) if colon else Decimal(text) if "." in text else int(Decimal(text))


def _text(atom: Any) -> str:
    """As an item, a double has no exponent, so that equal numbers are equal items."""
    return text_of(shortest_decimal(atom) if isinstance(atom, float) and math.isfinite(atom) else atom)


def _explained(message: str) -> EvaluationError:
    is_several = "more than one item" in message or "length greater than one" in message
    return EvaluationError(
        SEVERAL_VALUES if is_several else re.sub(r"<class '(?:\w+\.)*(\w+?)(?:10|Proxy)?'>", r"\1", message)
    )
