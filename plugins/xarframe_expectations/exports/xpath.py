"""Writes an expression in standard XPath, with the reading of values and numbers spelt out."""

from collections.abc import Iterator
from dataclasses import dataclass

from xarframe.plugin.exporting import (
    AGGREGATES,
    CONTEXT,
    DIVIDE,
    INTEGER_DIVIDE,
    MODULO,
    NUMBER_OR_NAN,
    NUMBERS,
    ROUND,
    VALUES,
    Expr,
    Kind,
    Op,
    SpecError,
)
from xarframe.plugin.nodes import Place, Spec

_OPERATORS = {DIVIDE: "div", INTEGER_DIVIDE: "idiv", MODULO: "mod"}
_FUNCTIONS = {ROUND: "round", NUMBERS: "", NUMBER_OR_NAN: ""}
_AXES = {"child": "", "attribute": "@"}
_UNPREFIXED = "name() = local-name() or namespace-uri() = namespace-uri(/*)"
_TIMES = ("xs:date", "xs:dateTime", "xs:time")


@dataclass(frozen=True)
class Translator:
    spec: Spec
    language: str

    def refusal(self, what: str, place: Place | None, reason: str) -> SpecError:
        return SpecError(f"{self.language} cannot express {what}", place, f"{reason} `xarframe check` applies it.")

    def test(self, expr: Expr) -> str:
        """False where several values stand for one. Other processors would stop there."""
        guards = dict.fromkeys(f"count({self.text(single)}) <= 1" for single in _singles(expr))
        return f"if ({' and '.join(guards)}) then {self.text(expr)} else false()" if guards else self.text(expr)

    def text(self, expr: Expr) -> str:
        match expr.op:
            case Op.STEP:
                tests = [self.name(expr.axis, test) for test in expr.tests()]
                predicates = "".join(f"[{self.text(predicate)}]" for predicate in expr.args)
                return (tests[0] if len(tests) == 1 else f"({' | '.join(tests)})") + predicates
            case Op.PATH:
                start, *steps = expr.args
                texts = [self._operand(step) for step in steps]
                return "/".join(
                    texts if start == CONTEXT else ["" if start.op is Op.ROOT else self._operand(start), *texts]
                )
            case Op.FILTER:
                return f"({self.text(expr.args[0])})[{self.text(expr.args[1])}]"
            case Op.CALL:
                return self._call(expr)
            case Op.FORM:
                parts = zip(expr.glue, [*map(self._operand, expr.args), ""], strict=True)
                return " ".join(part for pair in parts for part in pair if part)
        return expr.name

    def name(self, axis: str, test: str) -> str:
        """A name without a prefix also fits the namespace of the root, and a prefix may be the document's own."""
        start, (prefix, _, local) = _AXES.get(axis, f"{axis}::"), test.rpartition(":")
        if test.endswith(")"):
            return f"{axis}::{test}"
        if test.startswith("Q{") or test == "*" or prefix in ("*", "xml", *self.spec.model.namespaces):
            return start + test
        if prefix:
            return f"{start}*[starts-with(name(), '{prefix}:')]" if local == "*" else f"{start}*[name() = '{test}']"
        return start + test if axis == "attribute" else f"{start}*:{test}[{_UNPREFIXED}]"

    def _operand(self, expr: Expr) -> str:
        return f"({self.text(expr)})" if expr.op in (Op.FORM, Op.ROOT) else self.text(expr)

    def _call(self, expr: Expr) -> str:
        if expr.function:
            raise self.refusal(f"{expr.name}()", expr.place, "It comes from a plugin.")
        args = list(map(self._operand, expr.args))
        if expr.is_call(VALUES):
            value = "xs:untypedAtomic(normalize-unicode(normalize-space($v)))[string()]"
            value = value if expr.args[0].kind is Kind.NODE else f"if ($v instance of node()) then {value} else $v"
            return f"(for $v in {args[0]} return {value})"
        if expr.is_call(NUMBERS, NUMBER_OR_NAN) and expr.args[0].kind is not Kind.NUMBER:
            if expr.args[0].kind is Kind.UNKNOWN:
                raise self.refusal(
                    expr.text, expr.place, "It is not known to be a number. Write xs:decimal() around it."
                )
            own = "$v" if self.spec.model.decimal == "." else 'translate($v, ",.", ".x")'
            number = f"if ({own} castable as xs:decimal) then xs:decimal({own}) else number({own})"
            return f"(for $v in {args[0]} return {number})"
        if expr.is_call(*_TIMES):
            return f"{expr.name}(({args[0]})[. castable as {expr.name}])"
        if expr.name in _OPERATORS:
            return f"({args[0]} {_OPERATORS[expr.name]} {args[1]})"
        return f"{_FUNCTIONS.get(expr.name, expr.name)}({', '.join(args)})"


def _singles(expr: Expr) -> Iterator[Expr]:
    """The values from paths that stand where only one may."""
    takes_one = expr.is_form("+", "-", "*", "eq", "ne", "lt", "le", "gt", "ge", "||", "castable") or (
        expr.op is Op.CALL
        and not expr.is_call(VALUES, NUMBERS, *AGGREGATES)
        and not any(type_.endswith(("*", "+")) for type_ in expr.signature[:-1])
    )
    for index, arg in enumerate(expr.args):
        if expr.shares_focus(index) and not expr.bound_in(index) and not (index and expr.is_form("if", "and", "or")):
            values = arg.args[0] if arg.is_call(NUMBERS) else arg
            if takes_one and values.is_call(VALUES) and values.args[0].op is Op.PATH:
                yield values
            yield from _singles(arg)
