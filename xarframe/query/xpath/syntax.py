"""XPath expressions as immutable trees that can be analysed, rewritten and written out again."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from xarframe.errors import Place, SpecError
from xarframe.query.xpath.functions import Function

# XML's names without a colon. The classes list what is left out, which is less, and so compiles faster.
_IN_NO_NAME = (
    r"\x00-,/:-@\[-^`{-\xb6\xb8-\xbf\xd7\xf7\u037e\u2000-\u200b\u200e-\u203e\u2041-\u206f\u2190-\u2bff\u2ff0-\u3000"
    r"\ud800-\uf8ff\ufdd0-\ufdef\ufffe\uffff\U000f0000-\U0010ffff"
)
NAME_CHARACTER = f"[^{_IN_NO_NAME}]"
_NOT_FIRST = r"(?![\-.0-9\xb7\u0300-\u036f\u203f\u2040])"
NAME = f"{_NOT_FIRST}{NAME_CHARACTER}+"


class Op(Enum):
    LITERAL = auto()  # `name` is its text
    VARIABLE = auto()  # `name` includes the $
    CONTEXT = auto()
    ROOT = auto()
    STEP = auto()  # `axis`, the node test in `name` (alternatives joined by |), predicates in `args`
    PATH = auto()  # where it starts, then its steps
    FILTER = auto()  # a sequence and one predicate
    CALL = auto()
    FORM = auto()  # any other syntax: the operator or keyword in `name`, the text around `args` in `glue`


class Kind(Enum):
    """What an expression gives, as far as that is known before reading."""

    NODE = auto()
    UNTYPED = auto()
    NUMBER = auto()
    TEXT = auto()
    BOOLEAN = auto()
    OTHER_ATOM = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Expr:
    op: Op
    name: str = ""
    args: tuple["Expr", ...] = ()
    axis: str = ""
    glue: tuple[str, ...] = ()
    binds: tuple[str, ...] = ()  # the variables that a `for`, `let`, `some`, `every` or function declares
    kind: Kind = field(default=Kind.UNKNOWN, compare=False)
    signature: tuple[str, ...] = field(default=(), compare=False)  # a call's parameter types, then its own
    text: str = field(default="", compare=False)  # as the user wrote it
    place: Place | None = field(default=None, compare=False)
    let: str = field(default="", compare=False)  # the name under the spec's `let` whose value this is part of
    function: Function | None = field(default=None, compare=False, repr=False)  # if a plugin's is called

    def with_args(self, *args: "Expr") -> "Expr":
        return replace(self, args=args)

    def written_as(self, other: "Expr") -> "Expr":
        """This expression with the other's text and place, so that errors show what the user wrote."""
        return replace(self, text=other.text, place=other.place)

    def is_call(self, *names: str) -> bool:
        return self.op is Op.CALL and self.name in names

    def is_form(self, *names: str) -> bool:
        return self.op is Op.FORM and self.name in names

    def walk(self) -> Iterator["Expr"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def bound_in(self, index: int) -> tuple[str, ...]:
        """The variables that this expression declares for its argument at `index`."""
        return self.binds if index == len(self.args) - 1 else self.binds[:index]

    def shares_focus(self, index: int) -> bool:
        """Whether `.` means the same in the argument at `index` as it does here."""
        changes_focus = self.op in (Op.PATH, Op.FILTER) or self.is_form("!")
        return self.op is not Op.STEP and not (changes_focus and index > 0)

    def in_focus(self) -> Iterator["Expr"]:
        """The parts that are evaluated with the same `.` as this expression."""
        yield self
        for index, arg in enumerate(self.args):
            if self.shares_focus(index):
                yield from arg.in_focus()

    def references(self) -> Iterator["Expr"]:
        """The uses of variables that the expression does not declare itself."""
        if self.op is Op.VARIABLE:
            yield self
        for index, arg in enumerate(self.args):
            yield from (use for use in arg.references() if use.name not in self.bound_in(index))

    def variables(self) -> set[str]:
        return {use.name for use in self.references()}

    def substituted(self, values: Mapping[str, "Expr"]) -> "Expr":
        """`with_local_names` sees to it that no variable in a value is captured."""
        if self.op is Op.VARIABLE and self.name in values:
            value = values[self.name]
            return value.written_as(self) if self.place else value
        args = []
        for index, arg in enumerate(self.args):
            hidden = self.bound_in(index)
            visible = {name: value for name, value in values.items() if name not in hidden}
            args.append(arg.substituted(visible))
        return self.with_args(*args)

    def filled(self, *parts: "Expr") -> "Expr":
        """With $_0, $_1 and so on replaced by the parts. Errors point at the first part."""
        return self.substituted({f"$_{index}": part for index, part in enumerate(parts)}).written_as(parts[0])

    def error(self, message: str, hint: str = "") -> SpecError:
        return SpecError(message, self.place, hint)

    def xpath(self) -> str:
        """XPath 3.1 text with the same meaning."""
        args = [arg.xpath() if arg.op is Op.LITERAL else f"({arg.xpath()})" for arg in self.args]
        match self.op:
            case Op.STEP:
                tests = [f"{self.axis}::{test}" for test in self.tests()]
                return (tests[0] if len(tests) == 1 else f"({' | '.join(tests)})") + "".join(f"[{a}]" for a in args)
            case Op.PATH:
                steps = [arg.xpath() if arg.op is Op.STEP else text for arg, text in zip(self.args, args, strict=True)]
                return "/".join(steps)
            case Op.FILTER:
                return f"{args[0]}[{args[1]}]"
            case Op.CALL:
                return f"{self.name}({', '.join(args)})"
            case Op.FORM:
                return " ".join(part for pair in zip(self.glue, [*args, ""], strict=True) for part in pair)
        return self.name

    def literal_text(self) -> str:
        """What a literal in quotes stands for."""
        quote = self.name[0]
        return self.name[1:-1].replace(quote * 2, quote)

    def tests(self) -> list[str]:
        return [self.name] if self.name.startswith("Q{") else self.name.split("|")


CONTEXT = Expr(Op.CONTEXT, ".", text=".")
ROOT = Expr(Op.ROOT, "/", kind=Kind.NODE, text="/")
ANY_DEPTH = Expr(Op.STEP, "node()", axis="descendant-or-self", kind=Kind.NODE)


def prefixes_in(source: str) -> set[str]:
    """Whatever in the text looks like a namespace prefix."""
    return set(re.findall(rf"({NAME}):(?={_NOT_FIRST}[^\s:=]|\*)", source)) if ":" in source else set()


def with_text_replaced(source: str, old: str, new: str) -> str:
    """But not where `old` is the start of a longer name."""
    return re.sub(rf"{re.escape(old)}(?!(?<={NAME_CHARACTER}){NAME_CHARACTER})", lambda _: new, source)


def placeholder(number: int, kind: Kind) -> Expr:
    """The variable $_0, $_1 and so on, which stands for a part that is evaluated apart."""
    return Expr(Op.VARIABLE, f"$_{number}", kind=kind)


def call(name: str, kind: Kind, *args: Expr) -> Expr:
    """A call that the user did not write; errors point at its first argument."""
    return Expr(Op.CALL, name, args, kind=kind, text=args[0].text, place=args[0].place)
