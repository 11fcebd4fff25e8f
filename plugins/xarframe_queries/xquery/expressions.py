"""Writes the explicit form of an expression as XQuery, with the functions of library.xq for those of the engine."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from xarframe.plugin import Refinement
from xarframe.plugin.exporting import (
    AS_IT_IS,
    CONTEXT,
    DIVIDE,
    INTEGER_DIVIDE,
    MODULO,
    NUMBER_OR_NAN,
    NUMBERS,
    ROUND,
    VALUES,
    Dialect,
    Expr,
    Kind,
    Op,
)
from xarframe_queries.names import split_name
from xarframe_queries.refusals import InexpressibleError, xml_text

_FUNCTIONS = {
    VALUES: "local:values",
    NUMBERS: "local:numbers",
    NUMBER_OR_NAN: "local:number-or-nan",
    DIVIDE: "local:divide",
    ROUND: "round",
    "avg": "local:average",
    "lower-case": "local:lower-case",
}
_OPERATORS = {INTEGER_DIVIDE: "idiv", MODULO: "mod"}
_AXES = {"child": "", "attribute": "@"}
# A query's line ends are normalized before it is read, and & starts a reference.
_NEEDS_REFERENCE = re.compile("[&\t\n\r\x85\u2028]")


def literal(text: str) -> str:
    return '"' + _with_references(text).replace('"', '""') + '"'


def sequence(members: Iterable[str]) -> str:
    return f"({', '.join(members)})"


def literals(texts: Iterable[str]) -> str:
    return sequence(map(literal, texts))


@dataclass(frozen=True)
class Translator:
    """`root` is XQuery for the document that a leading / stands for."""

    dialect: Dialect
    root: str
    refinement: Refinement = AS_IT_IS

    def text(self, expr: Expr) -> str:
        _refuse_raw_text(expr)
        match expr.op:
            case Op.LITERAL if expr.kind is Kind.TEXT:
                return literal(expr.literal_text())
            case Op.ROOT:
                return self.root
            case Op.STEP:
                tests = [self._node_test(expr.axis, test) for test in expr.tests()]
                predicates = "".join(f"[{self.text(predicate)}]" for predicate in expr.args)
                return (tests[0] if len(tests) == 1 else f"({' | '.join(tests)})") + predicates
            case Op.PATH:
                is_relative = expr.args[0] == CONTEXT and expr.args[1].op is Op.STEP
                return "/".join(map(self.operand, expr.args[is_relative:]))
            case Op.FILTER:
                return f"({self.text(expr.args[0])})[{self.text(expr.args[1])}]"
            case Op.CALL:
                return self._call(expr)
            case Op.FORM:
                # A path may stand beside any operator but the brackets of a call and the ? of a lookup.
                binds_tightly = expr.is_form("(", "?")
                operands = [f"({self.text(arg)})" if binds_tightly else self.operand(arg) for arg in expr.args]
                parts = (part for pair in zip(expr.glue, [*operands, ""], strict=True) for part in pair)
                return " ".join(filter(None, parts))
        return expr.name

    def operand(self, expr: Expr) -> str:
        return f"({self.text(expr)})" if expr.op is Op.FORM else self.text(expr)

    def _call(self, expr: Expr) -> str:
        if expr.function:
            raise InexpressibleError(expr, f"{expr.name}() comes from a plugin, so only xarframe can evaluate it.")
        args = [self.operand(arg) if arg.is_form(",") else self.text(arg) for arg in expr.args]
        if expr.name in _OPERATORS:
            return f"(({args[0]}) {_OPERATORS[expr.name]} ({args[1]}))"
        if expr.is_call(NUMBERS, NUMBER_OR_NAN) and self.refinement.exclude:
            excluded, fold = literals(self.refinement.excluded_texts()), str(self.refinement.fold_case).lower()
            args = [f"local:unless-excluded({args[0]}, {excluded}, {fold}())"]
        return _FUNCTIONS.get(expr.name, expr.name) + sequence(args)

    def _node_test(self, axis: str, test: str) -> str:
        if axis == "namespace":
            raise InexpressibleError(f"namespace::{test}", "XQuery has no such axis. Use namespace-uri-for-prefix().")
        start = _AXES.get(axis, f"{axis}::")
        if test.endswith(")") and not test.startswith("Q{"):
            if re.search(r"(element|attribute)\([^*)]", test):
                raise InexpressibleError(test, "Write the name as a step of the path.")
            return f"{axis}::{_with_references(test)}"
        prefix, uri, local = split_name(test, self.dialect)
        if uri is not None:
            return f"{start}Q{{{_with_references(uri).replace('{', '&#123;').replace('}', '&#125;')}}}{local}"
        if prefix == "*" or (not prefix and (local == "*" or axis == "attribute")):
            return start + test
        fits = f"local:prefixed(., {literal(prefix)})" if prefix else "local:unprefixed(.)"
        return f"{start}{'*' if local == '*' else f'*:{local}'}[{fits}]"


def _refuse_raw_text(expr: Expr) -> None:
    """These would read a node's text as it stands, and not its value."""
    reads_nodes = expr.is_call("deep-equal", "serialize") or (expr.is_call("sort") and len(expr.args) < 3)
    subjects = expr.args[::2] if expr.is_form("map") else expr.args if reads_nodes else ()
    if any(subject.kind is Kind.NODE for subject in subjects):
        raise InexpressibleError(expr, "Give it values rather than subtrees: write data(...) around the path.")


def _with_references(text: str) -> str:
    return _NEEDS_REFERENCE.sub(lambda found: "&amp;" if found[0] == "&" else f"&#{ord(found[0])};", xml_text(text))
