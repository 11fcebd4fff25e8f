"""Hands expressions to elementpath, with calls to the library in place of its own operators and functions."""

import re
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from elementpath import XPathNode
from elementpath.namespaces import XSD_NAMESPACE
from elementpath.xpath_tokens import XPathFunction

from xarframe.expressions.library.atoms import listed, unwrapped
from xarframe.expressions.library.axes import select_attributes, select_self, select_sideways
from xarframe.expressions.library.calls import FUNCTIONS, Parameter, called
from xarframe.expressions.library.containers import LOOKUP
from xarframe.expressions.library.dates import OWN_DATE_TIME
from xarframe.expressions.library.escaped_xml import OWN_ROOT
from xarframe.expressions.library.values import IN_ORDER, WHOLE, is_known_type
from xarframe.query.model import Dialect
from xarframe.query.xpath.base_parser import BaseParser
from xarframe.query.xpath.functions import Function
from xarframe.query.xpath.syntax import CONTEXT, Expr, Kind, Op, call

_CALL = "xarframe-call"  # its first argument names the function


class ValueParser(BaseParser):
    dialect: Dialect
    is_excluded: Callable[[str], bool]
    functions: Mapping[str, Function] = FUNCTIONS
    trace: list[tuple[str, XPathNode]] | None = None


def source_of(expr: Expr) -> str:
    """The text that `ValueParser` reads."""
    return _with_library(expr).xpath()


def _with_library(expr: Expr) -> Expr:
    expr = expr.with_args(*map(_with_library, expr.args))
    name, args = expr.name, expr.args
    if expr.op is Op.ROOT:
        return _call(OWN_ROOT, CONTEXT, expr)
    if expr.op is Op.PATH:
        *before, last = args
        if last.op is not Op.STEP and len(before) > 1:
            expr = expr.with_args(_call(IN_ORDER, replace(expr, args=tuple(before))), last)
        return _call(IN_ORDER, expr)
    if expr.is_form("!"):
        return _call(WHOLE, expr)
    if expr.is_form("cast", "castable", "instance", "treat"):
        type_ = "".join(re.sub(r"\(:.*?:\)", " ", expr.glue[-1]).split()[2:]).replace(f"Q{{{XSD_NAMESPACE}}}", "xs:")
        if is_known_type(type_):
            return _call(name, args[0], _literal(type_))
        if name != "instance" or not re.fullmatch(r"empty-sequence\(\)|element\([^,]+\)", type_):
            raise expr.error(f"the type {type_} is not available here")
        return expr
    if name in ("parse-ietf-date", "current-dateTime") and expr.op in (Op.CALL, Op.FORM):
        return _call(OWN_DATE_TIME, expr)
    if expr.op is Op.CALL and name.startswith("xs:") and is_known_type(name):
        return _call("cast", args[0], _literal(f"{name}?"))
    if expr.is_form("?") and (operands := _lookup_operands(expr)):
        return _call(LOOKUP, *operands)
    if expr.is_form("(") and args:
        return _call("dynamic-call", *args)
    return _call(name, *args) if expr.function or (expr.op in (Op.CALL, Op.FORM) and name in FUNCTIONS) else expr


def _lookup_operands(lookup: Expr) -> list[Expr]:
    """The subject and the keys, unless the key is a name or *."""
    operands = [*lookup.args] if not lookup.glue[0] else [CONTEXT, *lookup.args]
    if number := re.fullmatch(r"\?\s*(\d+)", lookup.glue[-1]):
        operands.append(Expr(Op.LITERAL, number[1], kind=Kind.NUMBER))
    return operands if len(operands) == 2 else []


def _literal(text: str) -> Expr:
    return Expr(Op.LITERAL, f'"{text}"', kind=Kind.TEXT)


def _call(name: str, *args: Expr) -> Expr:
    return call(_CALL, Kind.UNKNOWN, _literal(name), *args)


def _result(token: Any, context: Any) -> list[Any]:
    name, *arguments = token._items
    given = [
        [argument.value] if argument.label == "literal" else list(argument.select(copy(context)))
        for argument in arguments
    ]
    return listed(called(token.parser.functions[name.value], token.parser, given))


_token_class: Any = ValueParser.function(_CALL, nargs=(1, None))
_token_class.select = lambda token, context=None: iter(_result(token, context))
_token_class.evaluate = lambda token, context=None: unwrapped(_result(token, context))


def _with_variables(context: Any, variables: dict[str, Any]) -> Any:
    context = copy(context)
    context.variables = context.variables | variables
    return context


class _Closure(XPathFunction):
    """An inline function with the variables around it. In elementpath, its parameters overwrite those."""

    symbol = lookup_name = "function"
    label = "inline function"

    def __init__(self, definition: Any, context: Any) -> None:
        super().__init__(definition.parser, len(definition.varnames))
        self._definition, self._context = definition, copy(context)
        self.sequence_types = definition.sequence_types

    def __call__(self, *arguments: Any, context: Any = None) -> Any:
        self.check_arguments_number(len(arguments))
        given = map(self._converted, map(listed, arguments), self.sequence_types)
        inner = _with_variables(self._context, dict(zip(self._definition.varnames, given, strict=True)))
        return self._converted(list(self._definition.body.select(inner)), self.sequence_types[-1])

    def _converted(self, items: list[Any], type_: str) -> Any:
        if not type_.startswith("xs:"):
            type_ = "item" + re.sub(r".*?([?*+]?)$", r"\1", type_, count=1)
        parser: Any = self.parser
        return unwrapped(listed(Parameter.of(type_.removeprefix("xs:")).converted(items, parser)))


def _evaluate_function(token: Any, context: Any = None) -> Any:
    if context is None:
        raise token.missing_context()
    return _Closure(token, context)


def _bindings(token: Any, context: Any, index: int = 0) -> Iterator[Any]:
    """A context for each choice of a loop's variables. elementpath lets one range move the focus of the next."""
    if context is None:
        raise token.missing_context()
    if index == len(token) - 1:
        yield context
        return
    for item in list(token[index + 1].select(copy(context))):
        yield from _bindings(token, _with_variables(context, {token[index].value: item}), index + 2)


def _select_for(token: Any, context: Any = None) -> Iterator[Any]:
    """It runs to its end, so that whether it fails does not depend on what is done with its items."""
    return iter([item for inner in _bindings(token, context) for item in token[-1].select(inner)])


def _evaluate_quantifier(token: Any, context: Any = None) -> bool:
    outcomes = (token.boolean_value(token[-1].select(inner)) for inner in _bindings(token, context))
    return any(outcomes) if token.symbol == "some" else all(outcomes)


ValueParser.override("function", evaluate=_evaluate_function)
for _axis in ("following", "following-sibling", "preceding", "preceding-sibling"):
    ValueParser.override(_axis, select=select_sideways)
ValueParser.override("self", select=select_self)
ValueParser.override("attribute", select=select_attributes)
ValueParser.override("for", select=_select_for)
ValueParser.override("some", evaluate=_evaluate_quantifier)
ValueParser.override("every", evaluate=_evaluate_quantifier)
