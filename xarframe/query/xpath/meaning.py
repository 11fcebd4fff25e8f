"""Gives every expression one meaning, by making explicit where it reads values and where numbers.

Wherever XPath would take a node's text, the node goes through `VALUES`, which gives its cleaned
value or nothing. Wherever XPath would make a double of such text, it goes through `NUMBERS`, which
gives an exact decimal or fails. Both ways of evaluating start from this form.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from xarframe.query.xpath.bindings import as_inline_function
from xarframe.query.xpath.parser import fill, parse
from xarframe.query.xpath.paths import plain_filter, plain_path, plain_union
from xarframe.query.xpath.syntax import CONTEXT, Expr, Kind, Op, call
from xarframe.query.xpath.text_order import TextOrderError

VALUES = "xarframe-values"
NUMBERS = "xarframe-numbers"
NUMBER_OR_NAN = "xarframe-number-or-nan"
DIVIDE = "xarframe-divide"
INTEGER_DIVIDE, MODULO, ROUND = "xarframe-idiv", "xarframe-mod", "xarframe-round"

ARITHMETIC = ("+", "-", "*", "div", "idiv", "mod", "to")
ORDERINGS = ("<", "<=", ">", ">=", "lt", "le", "gt", "ge")
SIGNS = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
COMPARISONS = ("=", "!=", "eq", "ne", *ORDERINGS)
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
MAKE_NODES = ("parse-xml", "json-to-xml", "analyze-string")  # of values, so that they are in no document
AGGREGATES = ("sum", "avg", "min", "max")

_NUMERIC_TYPES = ("xs:numeric", "xs:double", "xs:float", "xs:decimal", "xs:integer", "xs:int", "xs:long")
_TIME_TYPES = ("xs:date", "xs:dateTime", "xs:time", "xs:duration", "xs:dayTimeDuration")
_PASS_THROUGH = (
    *("head", "tail", "reverse", "subsequence", "remove", "unordered", "sort", "filter", "distinct-values"),
    *("one-or-more", "zero-or-one", "exactly-one", "data", *AGGREGATES),
)
# These take the context item as their last argument when they have this many.
_IMPLICIT_CONTEXT = {"lang": 1} | dict.fromkeys(
    (
        *("string", "string-length", "normalize-space", "number", "data", "name", "local-name", "node-name"),
        *("namespace-uri", "root", "path", "base-uri", "document-uri", "has-children", "nilled", "generate-id"),
    ),
    0,
)
# Functions that elementpath gets wrong, rewritten with ones that it gets right.
_REWRITTEN = {
    "lang": "starts-with(lower-case(($_1/ancestor-or-self::*/@xml:lang)[last()]) || '-', lower-case($_0) || '-')",
    "node-name": "$_0[name()] ! QName(string(namespace-uri()), name())",
}
# The implicit time zone is UTC, so that no answer depends on where the machine stands.
_UTC = "xs:dayTimeDuration('PT0S')"
_NOW = f"adjust-dateTime-to-timezone(current-dateTime(), {_UTC})"
_IN_UTC = {
    "implicit-timezone": _UTC,
    "current-dateTime": _NOW,
    "current-date": f"xs:date({_NOW})",
    "current-time": f"xs:time({_NOW})",
}
_OUTSIDE_WORLD = (
    *("doc-available", "uri-collection", "unparsed-text", "unparsed-text-lines", "unparsed-text-available"),
    *("json-doc", "environment-variable", "available-environment-variables", "function-lookup"),
    *("transform", "load-xquery-module"),
)


def interpret(expr: Expr, variables: Mapping[str, Kind]) -> Expr:
    """The expression in explicit form, with the kind of each part."""
    return _Scope(variables, Kind.NODE).interpret(expr)


def values(expr: Expr) -> Expr:
    """The expression with each node replaced by its value."""
    if expr.kind not in (Kind.NODE, Kind.UNKNOWN) or expr.op is Op.LITERAL or expr.is_call(VALUES):
        return expr
    if _ends_in_default(expr):  # in ($a, "default")[1], an empty $a is as good as an absent one
        args, place = list(expr.args), 0 if expr.op is Op.FILTER else -1
        args[place] = values(args[place])
        return replace(expr, args=tuple(args), kind=args[place].kind)
    if expr.is_form("if", ","):
        fixed = int(expr.name == "if")
        args = [*expr.args[:fixed], *map(values, expr.args[fixed:])]
        return replace(expr, args=tuple(args), kind=_common_kind(args[fixed:]))
    return call(VALUES, Kind.UNTYPED if expr.kind is Kind.NODE else Kind.UNKNOWN, expr)


def _ends_in_default(expr: Expr) -> bool:
    if expr.is_form("for", "let", "!") or expr.op is Op.PATH:
        return (expr.op is not Op.PATH or expr.kind is not Kind.NODE) and _ends_in_default(expr.args[-1])
    return expr.op is Op.FILTER and expr.args[0].is_form(",") and expr.args[1].op is Op.LITERAL


def numbers(expr: Expr) -> Expr:
    """The expression with each value from the documents read as a number."""
    expr = values(expr)
    if expr.kind not in (Kind.UNTYPED, Kind.UNKNOWN) or expr.op is Op.LITERAL:
        return expr
    return call(NUMBERS, Kind.NUMBER if expr.kind is Kind.UNTYPED else Kind.UNKNOWN, expr)


def truth(expr: Expr) -> Expr:
    """The expression as a condition: nodes count by being there, whatever their value."""
    return call("exists", Kind.BOOLEAN, expr) if expr.kind is Kind.NODE else expr


@dataclass(frozen=True)
class _Scope:
    variables: Mapping[str, Kind]
    context: Kind

    def interpret(self, expr: Expr) -> Expr:
        expr = as_inline_function(expr)
        if expr.op is Op.CALL and _IMPLICIT_CONTEXT.get(expr.name) == len(expr.args):
            item = replace(CONTEXT, place=expr.place)
            is_converted = expr.is_call("string-length", "normalize-space") and self.context is not Kind.NODE
            expr = expr.with_args(*expr.args, fill("string($_0)", item) if is_converted else item)
        if expr.op is Op.CALL and expr.name in _REWRITTEN:
            expr = fill(_REWRITTEN[expr.name], *expr.args).written_as(expr)
        if expr.is_call("format-date", "format-dateTime") and len(expr.args) == 2:  # whatever the machine's language
            expr = fill(f"{expr.name}($_0, $_1, 'en', (), ())", *expr.args).written_as(expr)
        expr = expr.with_args(*self._arguments(expr))
        match expr.op:
            case Op.VARIABLE:
                return replace(expr, kind=self.variables.get(expr.name, Kind.UNKNOWN))
            case Op.CONTEXT:
                return replace(expr, kind=self.context)
            case Op.STEP:
                return expr.with_args(*map(truth, expr.args))
            case Op.PATH:
                if expr.place and expr.args[-1].op in (Op.LITERAL, Op.VARIABLE) and expr.args[-1].kind is not Kind.TEXT:
                    raise expr.error("/ is a step of a path, not a division", "To divide, write div.")
                return plain_path(replace(expr, kind=expr.args[-1].kind))
            case Op.FILTER:
                subject, predicate = expr.args
                return plain_filter(replace(expr, args=(subject, truth(predicate)), kind=subject.kind))
            case Op.CALL:
                return _call(expr)
            case Op.FORM:
                return _form(expr)
        return expr

    def _arguments(self, expr: Expr) -> list[Expr]:
        args: list[Expr] = []
        for index, arg in enumerate(expr.args):
            declared = dict.fromkeys(expr.bound_in(index), Kind.UNKNOWN)
            declared.update(zip(expr.binds, (earlier.kind for earlier in args), strict=False))
            context = self.context if expr.shares_focus(index) else args[-1].kind if args else Kind.NODE
            if expr.op is Op.STEP:
                context = Kind.NODE
            args.append(_Scope({**self.variables, **declared}, context).interpret(arg))
        return args


def _call(expr: Expr) -> Expr:
    name = expr.name
    if name in ("doc", "collection"):
        hint = f"Bind a variable to {expr.text}/... under `for`, and join it under `where`."
        raise expr.error(f"{name}() can only start the path of a variable, with a name in quotes", hint)
    if name in ("id", "idref", "element-with-id"):
        hint = "Bind a variable to the elements meant, and join it under `where`: $city/@id = $country/@capital"
        raise expr.error(f"{name}() is not available", hint)
    if name in _OUTSIDE_WORLD:
        raise expr.error(f"{name}() is not available: a spec can read nothing but its documents")
    if name == "parse-xml-fragment":
        hint = f"Give it a root, and write: parse-xml('<r>' || {expr.args[0].text} || '</r>')/r"
        raise expr.error(f"{name}() is not available", hint)
    if name in ("function-name", "xml-to-json"):
        raise expr.error(f"{name}() is not available")
    if name in ("serialize", "parse-json", "json-to-xml") and len(expr.args) > 1:
        raise expr.error(f"{name}() is not available with options")
    if name in _IN_UTC:
        return replace(parse(_IN_UTC[name]), kind=Kind.OTHER_ATOM).written_as(expr)
    if name == "number":
        return replace(expr, name=NUMBER_OR_NAN, args=(values(expr.args[0]),), kind=Kind.NUMBER)
    *parameters, result = expr.signature or ("item()*",)
    parameters += parameters[-1:] * len(expr.args)
    args = [_argument(name, arg, type_) for arg, type_ in zip(expr.args, parameters, strict=False)]
    kind = args[0].kind if name in _PASS_THROUGH else _kind_of_type(name if name.startswith("xs:") else result)
    expr = replace(expr, args=tuple(args) or expr.args, kind=kind)
    if name == "round":
        return replace(expr, name=ROUND, args=(*args, Expr(Op.LITERAL, "0", kind=Kind.NUMBER))[:2])
    return expr


def _argument(function: str, arg: Expr, type_: str) -> Expr:
    if function in ("not", "boolean"):
        return truth(arg)
    if function in AGGREGATES or function in _NUMERIC_TYPES or type_.rstrip("?*+") in _NUMERIC_TYPES:
        return numbers(arg)
    is_text = values(arg).kind in (Kind.UNTYPED, Kind.TEXT)
    if type_.rstrip("?") in _TIME_TYPES and is_text and not function.startswith("xs:"):
        return call(type_.rstrip("?"), Kind.OTHER_ATOM, values(arg))
    return (
        values(arg) if type_.startswith("xs:") or function.startswith("xs:") or function in ("string", "data") else arg
    )


def _form(expr: Expr) -> Expr:
    name, args = expr.name, list(expr.args)
    kind = Kind.UNKNOWN
    if name in ARITHMETIC:
        args = list(map(numbers, args))
        kind = Kind.NUMBER if _common_kind(args) is Kind.NUMBER else Kind.UNKNOWN
        if name == "div":
            return call(DIVIDE, kind, *args).written_as(expr)
        if name in ("idiv", "mod"):
            own = call(INTEGER_DIVIDE if name == "idiv" else MODULO, Kind.NUMBER, *args)
            return own.written_as(expr)
    elif name in COMPARISONS:
        args, kind = _compared(expr), Kind.BOOLEAN
        # A value from the documents goes on the left, so that later stages have one case to know.
        if name in MIRRORED and args[0].kind is not Kind.UNTYPED and args[1].kind is Kind.UNTYPED:
            return replace(expr, name=MIRRORED[name], glue=("", MIRRORED[name], ""), args=(args[1], args[0]), kind=kind)
    elif name in ("and", "or"):
        args, kind = list(map(truth, args)), Kind.BOOLEAN
    elif name in ("some", "every"):
        args[-1], kind = truth(args[-1]), Kind.BOOLEAN
    elif name == "if":
        args[0], kind = truth(args[0]), _common_kind(args[1:])
    elif name == "||":
        args, kind = list(map(values, args)), Kind.TEXT
    elif name == "cast":
        kind = _kind_of_type(expr.glue[-1].split()[-1])
        args = list(map(numbers if kind is Kind.NUMBER else values, args))
    elif name == "castable":
        args, kind = list(map(values, args)), Kind.BOOLEAN
    elif name in ("is", "<<", ">>", "instance"):
        kind = Kind.BOOLEAN
    elif name in ("for", "let", "!", "treat"):
        kind = args[-1].kind
    elif name == ",":
        kind = _common_kind(args)
    elif name in ("(", "?") and args and args[0].is_form("map", "array", "["):
        args[1:] = map(values if args[0].name == "map" else numbers, args[1:])
    elif name in ("|", "union", "intersect", "except"):
        kind = Kind.NODE
    expr = replace(expr, args=tuple(args), kind=kind)
    return plain_union(expr) if name in ("|", "union") else expr


def _compared(comparison: Expr) -> list[Expr]:
    left, right = map(values, comparison.args)
    if comparison.name in ORDERINGS and left.kind is right.kind is Kind.UNTYPED:
        raise TextOrderError.of(comparison)
    return [numbers(left), numbers(right)] if Kind.NUMBER in (left.kind, right.kind) else [left, right]


def _common_kind(exprs: list[Expr]) -> Kind:
    kinds = {expr.kind for expr in exprs if not (expr.is_form("(") and not expr.args)}
    if kinds == {Kind.UNTYPED, Kind.TEXT}:
        return Kind.UNTYPED
    return kinds.pop() if len(kinds) == 1 else Kind.UNKNOWN


def _kind_of_type(type_: str) -> Kind:
    type_ = type_.rstrip("?*+")
    if type_ in _NUMERIC_TYPES:
        return Kind.NUMBER
    if type_ in ("node()", "element()") or type_.startswith("document-node("):
        return Kind.NODE
    known = {"xs:string": Kind.TEXT, "xs:boolean": Kind.BOOLEAN, "xs:anyAtomicType": Kind.UNKNOWN}
    return known.get(type_, Kind.OTHER_ATOM if type_.startswith("xs:") else Kind.UNKNOWN)
