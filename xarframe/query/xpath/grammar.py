"""Parses XPath with elementpath, and keeps the shape and the place of every part."""

import re
from dataclasses import dataclass, replace
from typing import Any

from elementpath import ElementPathError
from elementpath.tdop import Parser
from elementpath.xpath31 import XPath31Parser
from elementpath.xpath_tokens import XPathFunction

from xarframe.errors import Place, SpecError, counted, nearest, quoted
from xarframe.query.xpath.base_parser import BaseParser
from xarframe.query.xpath.functions import plugin_function
from xarframe.query.xpath.syntax import ANY_DEPTH, CONTEXT, ROOT, Expr, Kind, Op, prefixes_in
from xarframe.spec.yaml_reader import QUOTING_HINT

_LITERALS = {
    "(string)": Kind.TEXT,
    "(integer)": Kind.NUMBER,
    "(decimal)": Kind.NUMBER,
    "(float)": Kind.NUMBER,
}
_PREFIXES = {XPath31Parser.DEFAULT_NAMESPACES[prefix]: f"{prefix}:" for prefix in ("xs", "math", "map", "array")}
_NAME_TESTS = ("(name)", ":", "Q{")


@dataclass(frozen=True)
class _Parsed:
    token: Any
    start: int
    end: int
    parts: list["_Parsed"]


class _PluginCall(XPathFunction):
    symbol = lookup_name = "plugin-function"
    label = "function"
    nargs = (0, None)
    lbp = rbp = 90


class _RecordingParser(BaseParser):
    """Records the stretch of text, and the inner expressions, of each expression that it reads."""

    def record(self, source: str) -> _Parsed:
        self._end = 0
        self._parts: list[_Parsed] = []
        Parser.parse(self, source)  # without the trial evaluation that the XPath parser adds
        return self._parts[0]

    def advance(self, *symbols: str, message: str | None = None) -> Any:
        end = self.next_match.end() if self.next_match else 0
        token = super().advance(*symbols, message=message)
        self._end = end
        if self.next_token.symbol == "(name)" and ":" in (name := str(self.next_token.value)):
            self.next_token = _PluginCall(self)
            self.next_token.value = name
        return token

    def expression(self, rbp: int = 0) -> Any:
        start = self.next_match.start() if self.next_match else 0
        outer, self._parts = self._parts, []
        parsed = _Parsed(self.advance().nud(), start, self._end, self._parts)
        while rbp < self.next_token.lbp:
            self._parts = [parsed]
            parsed = _Parsed(self.advance().led(parsed.token), start, self._end, self._parts)
        self._parts = [*outer, parsed]
        return parsed.token


def parse_xpath(source: str, place: Place | None = None) -> Expr:
    unknown = prefixes_in(source) - {*XPath31Parser.DEFAULT_NAMESPACES}
    try:
        parsed = _RecordingParser(namespaces={prefix: prefix for prefix in unknown}).record(source)
        return _Converter(source, place).convert(parsed)
    except ElementPathError as error:
        raise _syntax_error(error, source, place) from None
    except RecursionError:
        raise SpecError("this expression is nested too deeply", place) from None
    except ValueError as error:  # a number with thousands of digits
        raise SpecError(f"cannot read the expression {quoted(source)}: {error}", place) from None


def _syntax_error(error: ElementPathError, source: str, place: Place | None) -> SpecError:
    start, end = (0, len(source)) if error.token is None else error.token.span
    hint = ""
    if unknown := re.search(r"unknown function:? '?([\w.\-]+)|'([\w.\-]+)' is not a", error.message):
        name = unknown[1] or unknown[2]
        hint = "".join(f"Did you mean {known}()?" for known in nearest(name, XPath31Parser.symbol_table, 1))
    elif (
        source.count("(") != source.count(")")
        or source.count("[") != source.count("]")
        or source.count('"') % 2
        or source.count("'") % 2
    ):
        hint = f"A bracket or a quote is not closed; YAML may have cut the expression short.\n{QUOTING_HINT}"
    elif slip := next((slip for slip in ("==", "&&", "<>", "“", "”") if slip in source), None):
        hint = f"""XPath has no {slip}. It has =, !=, and, or, and the quotes " and '."""
    message = f"cannot read the expression {quoted(source)}: {error.message}"
    return SpecError(message, place and place.narrowed(start, end - start), hint)


@dataclass(frozen=True)
class _Converter:
    source: str
    place: Place | None

    def convert(self, parsed: _Parsed) -> Expr:
        text = self.text(parsed)
        return replace(self.shape(parsed), text=text, place=self.place and self.place.narrowed(parsed.start, len(text)))

    def text(self, parsed: _Parsed) -> str:
        return self.source[parsed.start : parsed.end]

    def shape(self, parsed: _Parsed) -> Expr:
        token, parts = parsed.token, parsed.parts
        symbol, is_infix = token.symbol, bool(parts) and parts[0].start == parsed.start
        if symbol in _LITERALS or (symbol == "?" and not parts):
            return Expr(Op.LITERAL, self.text(parsed), kind=_LITERALS.get(symbol, Kind.UNKNOWN))
        if symbol == "$":
            return Expr(Op.VARIABLE, f"${token.value}")
        if symbol == ".":
            return CONTEXT
        if symbol in ("/", "//"):
            return self.path(parsed, is_infix)
        if symbol == "(" and len(parts) == 1 and not is_infix:
            return self.convert(parts[0])
        if symbol == "[" and is_infix:
            return self.filter(*parts)
        if symbol == "=>":
            return self.arrow(parsed)
        if self.is_call(parsed):
            return self.call(parsed)
        step = self.step(parsed)
        return Expr(Op.PATH, args=(CONTEXT, step)) if step else self.form(parsed, is_infix)

    def is_call(self, parsed: _Parsed) -> bool:
        if parsed.token.symbol in (":", "Q{"):
            return self.is_call(parsed.parts[-1])
        return str(parsed.token.label).endswith("function") and parsed.token.symbol != "function"

    def call(self, parsed: _Parsed) -> Expr:
        while parsed.token.symbol in (":", "Q{"):
            parsed = parsed.parts[-1]
        if isinstance(parsed.token, _PluginCall):
            return self.plugin_call(parsed)
        name = _PREFIXES.get(parsed.token.namespace, "") + parsed.token.symbol
        return Expr(Op.CALL, name, tuple(map(self.convert, parsed.parts)), signature=parsed.token.sequence_types)

    def plugin_call(self, parsed: _Parsed) -> Expr:
        name = str(parsed.token.value)
        place = self.place and self.place.narrowed(parsed.start, len(name))
        function = plugin_function(name, place)
        if len(parsed.parts) != len(function.parameters):
            raise SpecError(f"{name}() takes {counted(len(function.parameters), 'argument')}", place)
        args, signature = tuple(map(self.convert, parsed.parts)), (*function.parameters, function.result)
        return Expr(Op.CALL, name, args, signature=signature, function=function)

    def arrow(self, parsed: _Parsed) -> Expr:
        subject, arguments = parsed.parts[0], parsed.parts[-1]
        function = self.source[subject.end : arguments.start].partition("=>")[2]
        args = [subject, *(part for inner in arguments.parts for part in _listed(inner))]
        template = parse_xpath(f"{function}({', '.join(f'$_{index}' for index in range(len(args)))})")
        return template.filled(*map(self.convert, args))

    def step(self, parsed: _Parsed) -> Expr | None:
        token = parsed.token
        if token.symbol == "..":
            axis, test = "parent", "node()"
        elif token.symbol == "@" or token.label == "axis":
            axis, test = token.symbol.replace("@", "attribute"), self.text(parsed.parts[0])
        elif token.symbol in _NAME_TESTS or token.label in ("kind test", "wildcard symbol"):
            axis, test = "attribute" if token.symbol == "attribute" else "child", self.text(parsed)
        else:
            return None
        return Expr(Op.STEP, test if "Q{" in test else "".join(test.split()), axis=axis, kind=Kind.NODE)

    def path(self, parsed: _Parsed, is_infix: bool) -> Expr:
        if not parsed.parts:
            return ROOT
        start = self.convert(parsed.parts[0]) if is_infix else ROOT
        between = [ANY_DEPTH] if parsed.token.symbol == "//" else []
        return Expr(Op.PATH, args=(start, *between, self.convert(parsed.parts[-1])))

    def filter(self, subject: _Parsed, predicate: _Parsed) -> Expr:
        base, condition = self.convert(subject), self.convert(predicate)
        while subject.token.symbol == "[" and subject.parts and subject.parts[0].start == subject.start:
            subject = subject.parts[0]
        if base.op is Op.PATH and subject.token.symbol != "(":
            step = base.args[-1]
            return base.with_args(*base.args[:-1], step.with_args(*step.args, condition))
        return Expr(Op.FILTER, args=(base, condition))

    def form(self, parsed: _Parsed, is_infix: bool) -> Expr:
        """Any other syntax: its inner expressions, and the text between them."""
        symbol, parts, declared = parsed.token.symbol, parsed.parts, []
        if symbol in ("for", "let", "some", "every"):
            parts, declared = [*parts[1:-1:2], parts[-1]], parts[:-1:2]
        elif symbol == "function":
            parts, declared = parts[-1:], [part for part in parts[:-1] if part.token.symbol == "$"]
        elif symbol in ("cast", "castable", "instance", "treat"):
            parts = parts[:1]
        elif symbol in ("?", "#"):
            parts = [
                part for part in parts if part.token.symbol == "(" or (symbol == "?" and part.start == parsed.start)
            ]
        elif symbol == ",":
            parts = _listed(parsed)
        elif symbol == "(" and is_infix:
            parts = [parts[0], *(argument for inner in parts[1:] for argument in _listed(inner))]
        edges = [parsed.start, *(edge for part in parts for edge in (part.start, part.end)), parsed.end]
        glue = tuple(self.source[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
        binds = tuple(f"${part.token.value}" for part in declared)
        return Expr(Op.FORM, symbol, tuple(map(self.convert, parts)), glue=glue, binds=binds)


def _listed(parsed: _Parsed) -> list[_Parsed]:
    """The members of a comma-separated list."""
    members = []
    while parsed.token.symbol == ",":
        parsed, last = parsed.parts
        members.append(last)
    return [parsed, *reversed(members)]
