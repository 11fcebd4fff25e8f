"""Evaluates one expression with elementpath, on nodes or on values alone."""

import decimal
import math
import re
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from elementpath import ElementPathError, XPathContext, XPathNode
from elementpath.collations import UNICODE_CODEPOINT_COLLATION
from elementpath.datatypes import AnyAtomicType, UntypedAtomic

from xarframe.columns.decimals import EXACT, number_text
from xarframe.columns.refinement import AS_IT_IS, Refinement
from xarframe.errors import quoted
from xarframe.query.model import Role
from xarframe.query.syntax import Expr, Kind, Op, call, prefixes_in
from xarframe.reading.failures import SEVERAL_VALUES, EvaluationError
from xarframe.reading.functions import IN_ORDER, ValueParser, unwrapped
from xarframe.reading.nodes import UNRESOLVED, node_value

_NO_DOCUMENT = XPathContext(item=0)


class Evaluator:
    """For one thread. Excluded texts count as absent where a number is needed."""

    def __init__(self, expr: Expr, separator: str, role: Role = Role.VALUES, refinement: Refinement = AS_IT_IS) -> None:
        self._expr = expr
        self._separator = separator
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
        except EvaluationError as error:
            raise (error if error.text else _explained(error.problem)) from None
        except (ArithmeticError, ValueError, TypeError, LookupError, RecursionError) as error:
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
        if self._role is Role.KEYS:
            items = [item for item in items if not (isinstance(item, float) and math.isnan(item))]
        return list(map(_text, items))

    @cached_property
    def token(self) -> Any:
        source = _with_ordered_paths(self._expr).xpath()
        prefixes = prefixes_in(source) - {*ValueParser.DEFAULT_NAMESPACES}
        parser = ValueParser(
            namespaces={prefix: UNRESOLVED + prefix for prefix in prefixes},
            default_collation=UNICODE_CODEPOINT_COLLATION,
        )
        parser.decimal_separator, parser.is_excluded = self._separator, self._refinement.excludes
        try:
            return parser.parse(source)
        except ElementPathError as error:
            raise self._expr.error(f"cannot evaluate {quoted(self._expr.text)}: {error.message}") from None


def _atoms(texts: list[str], kind: Kind) -> Any:
    """The items that a cell of a column stands for."""
    if kind is Kind.BOOLEAN:
        return texts == ["true"]
    if kind is Kind.NUMBER:
        return unwrapped(
            [int(text) if text.isdigit() else float(text) if text[-1] in "FN" else Decimal(text) for text in texts]
        )
    return unwrapped(texts if kind is Kind.TEXT else list(map(UntypedAtomic, texts)))


def _with_ordered_paths(expr: Expr) -> Expr:
    expr = expr.with_args(*map(_with_ordered_paths, expr.args))
    if expr.op is not Op.PATH:
        return expr
    *before, last = expr.args
    if last.op is not Op.STEP and len(before) > 1:
        expr = expr.with_args(call(IN_ORDER, Kind.NODE, replace(expr, args=tuple(before))), last)
    return call(IN_ORDER, expr.kind, expr)


def _text(item: Any) -> str:
    if isinstance(item, bool):
        return "true" if item else "false"
    if isinstance(item, float) and not math.isfinite(item):
        return "NaN" if math.isnan(item) else str(item).upper()
    if isinstance(item, int | float | Decimal):
        return number_text(Decimal(float.__repr__(item) if isinstance(item, float) else item))
    if isinstance(item, XPathNode):
        return node_value(item)
    if not isinstance(item, AnyAtomicType):
        raise EvaluationError("a map or a function is not a value")
    return str(item)


def _explained(message: str) -> EvaluationError:
    is_several = "more than one item" in message or "length greater than one" in message
    return EvaluationError(
        SEVERAL_VALUES if is_several else re.sub(r"<class '(?:\w+\.)*(\w+?)(?:10|Proxy)?'>", r"\1", message)
    )
