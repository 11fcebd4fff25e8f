"""elementpath, with the functions that the explicit form of an expression calls."""

import decimal
import math
import operator
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from elementpath import XPathNode
from elementpath.datatypes import Duration, UntypedAtomic

from xarframe.columns.decimals import parse_number
from xarframe.query.base_parser import BaseParser
from xarframe.query.meaning import DIVIDE, INTEGER_DIVIDE, MODULO, NUMBER_OR_NAN, NUMBERS, ROUND, VALUES
from xarframe.reading.failures import EvaluationError, not_a_number
from xarframe.reading.nodes import node_value

IN_ORDER = "xarframe-in-order"
_QUOTIENT_PLACES = 18


class ValueParser(BaseParser):
    """`trace`, if it is a list, collects the nodes whose values are read."""

    decimal_separator = "."
    is_excluded: Callable[[str], bool]
    trace: list[tuple[str, XPathNode]] | None = None


def unwrapped(items: list[Any]) -> Any:
    """Some of elementpath's functions do not take a list of one item for that item."""
    return items[0] if len(items) == 1 else items


def _function(name: str, arguments: int) -> Callable[[Callable[..., Iterator[Any]]], None]:
    def register(select: Callable[..., Iterator[Any]]) -> None:
        def call(token: Any, context: Any = None) -> Iterator[Any]:
            return select(token.parser, *(argument.select(context and context.__copy__()) for argument in token))

        token_class: Any = ValueParser.function(name, nargs=arguments)
        token_class.select = call
        token_class.evaluate = lambda token, context=None: unwrapped(list(call(token, context)))

    return register


@_function(VALUES, 1)
def _values(parser: ValueParser, items: Iterator[Any]) -> Iterator[Any]:
    for item in items:
        if not isinstance(item, XPathNode):
            yield item
        elif text := node_value(item):
            if parser.trace is not None:
                parser.trace.append((text, item))
            yield UntypedAtomic(text)


@_function(NUMBERS, 1)
def _numbers(parser: ValueParser, items: Iterator[Any]) -> Iterator[Any]:
    for item in items:
        if not isinstance(item, UntypedAtomic):
            yield item
        elif (number := parse_number(item.value, parser.decimal_separator)) is not None:
            yield int(number) if item.value.lstrip("+-").isdigit() else number
        elif not parser.is_excluded(item.value):
            raise not_a_number(item.value)


@_function(NUMBER_OR_NAN, 1)
def _number_or_nan(parser: ValueParser, items: Iterator[Any]) -> Iterator[Any]:
    for item in _at_most_one(items):
        if isinstance(item, UntypedAtomic | str):
            text = str(item).strip()
            # A computed string may have a point, as XPath says, or still the documents' separator.
            separator = "." if isinstance(item, str) and "." in text else parser.decimal_separator
            if (number := parse_number(text, separator)) is not None:
                yield number
            elif text and not parser.is_excluded(text):
                yield {"INF": math.inf, "-INF": -math.inf}.get(text, math.nan)
        else:
            yield (
                int(item) if isinstance(item, bool) else item if isinstance(item, int | float | Decimal) else math.nan
            )


@_function(DIVIDE, 2)
def _divide(_parser: ValueParser, dividends: Iterator[Any], divisors: Iterator[Any]) -> Iterator[Any]:
    for dividend, divisor in zip(_at_most_one(dividends), _at_most_one(divisors), strict=False):
        if isinstance(dividend, Duration) and type(dividend) is type(divisor):
            dividend, divisor = (own.months or own.seconds for own in (dividend, divisor))
        if isinstance(dividend, str) or isinstance(divisor, str):
            raise EvaluationError("text cannot be divided; convert it with number()")
        if isinstance(dividend, Duration):
            yield operator.truediv(dividend, divisor)
        elif not divisor:
            yield float(dividend) * math.inf
        elif isinstance(dividend, float) or isinstance(divisor, float):
            yield float(dividend) / float(divisor)
        else:
            whole_digits = max(0, Decimal(dividend).adjusted() - Decimal(divisor).adjusted() + 1)
            yield decimal.Context(prec=whole_digits + _QUOTIENT_PLACES).divide(dividend, divisor)


@_function(INTEGER_DIVIDE, 2)
def _integer_divide(_parser: ValueParser, dividends: Iterator[Any], divisors: Iterator[Any]) -> Iterator[Any]:
    for dividend, divisor in zip(_at_most_one(dividends), _at_most_one(divisors), strict=False):
        yield int(_whole_and_rest(dividend, divisor)[0])


@_function(MODULO, 2)
def _modulo(_parser: ValueParser, dividends: Iterator[Any], divisors: Iterator[Any]) -> Iterator[Any]:
    for dividend, divisor in zip(_at_most_one(dividends), _at_most_one(divisors), strict=False):
        rest = _whole_and_rest(dividend, divisor)[1] if math.isfinite(dividend) else math.nan
        yield int(rest) if isinstance(dividend, int) and isinstance(divisor, int) else rest


def _whole_and_rest(dividend: Any, divisor: Any) -> tuple[Decimal, Decimal]:
    """Decimals divide towards zero, as XPath does."""
    if not divisor:
        raise EvaluationError("division by zero")
    return divmod(Decimal(dividend), Decimal(divisor))


@_function(ROUND, 2)
def _round(_parser: ValueParser, numbers: Iterator[Any], precisions: Iterator[Any]) -> Iterator[Any]:
    """Halves go towards positive infinity."""
    for number, places in zip(_at_most_one(numbers), _at_most_one(precisions), strict=False):
        if not math.isfinite(number):
            yield number
        else:
            whole = math.floor(Decimal(number).scaleb(places) + Decimal("0.5"))
            yield Decimal(whole).scaleb(-places) if places else whole


@_function(IN_ORDER, 1)
def _in_order(_parser: ValueParser, items: Iterator[Any]) -> Iterator[Any]:
    """elementpath leaves the nodes of a path in the order in which it met them."""
    yield from sorted(items, key=lambda item: item.position if isinstance(item, XPathNode) else 0)


def _at_most_one(items: Iterator[Any]) -> list[Any]:
    found = list(items)
    if len(found) > 1:
        raise EvaluationError("a sequence of more than one item is not allowed as argument")
    return found
