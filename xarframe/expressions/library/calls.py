"""How a function joins the library, and how its arguments are converted to the types that it declares."""

from collections.abc import Callable
from decimal import Decimal
from functools import cache, partial
from typing import Any, NamedTuple, Protocol, TypeVar

from elementpath import XPathNode
from elementpath.datatypes import UntypedAtomic
from elementpath.xpath_tokens import XPathArray, XPathFunction, XPathMap

from xarframe.columns.decimals import parse_number
from xarframe.expressions.failures import SEVERAL_VALUES, EvaluationError, not_a_number
from xarframe.expressions.library.atoms import NUMERIC, atomized, cast, described, is_of_type, text_of, type_of
from xarframe.expressions.library.map_keys import value_at
from xarframe.expressions.plugin_calls import on_values
from xarframe.expressions.text_functions import TEXT_FUNCTIONS
from xarframe.query.model import Dialect
from xarframe.query.xpath.functions import Function

_Body = TypeVar("_Body", bound=Callable[..., Any])
_NUMBERS = (*NUMERIC, "numeric")
_OTHER_TYPES = {"node": XPathNode, "function": XPathFunction, "array": XPathArray, "map": XPathMap}


class Reader(Protocol):
    """How the documents' values are read. `trace`, if it is a list, collects their nodes."""

    dialect: Dialect
    is_excluded: Callable[[str], bool]
    trace: list[tuple[str, XPathNode]] | None


class Parameter(NamedTuple):
    type: str
    occurs: str

    @staticmethod
    def of(written: str) -> "Parameter":
        type_ = written.rstrip("?*+!")
        return Parameter(type_, written[len(type_) :])

    def converted(self, items: list[Any], reader: Reader) -> Any:
        """A list if there may be several items, or else the item or None."""
        if self.type in _OTHER_TYPES:
            if not all(isinstance(item, _OTHER_TYPES[self.type]) for item in items):
                raise EvaluationError(f"this needs a value of the type {self.type}()")
            if self.type == "function":
                items = [partial(value_at, item) if isinstance(item, XPathMap) else item for item in items]
        elif self.type == "anyAtomicType":
            items = list(atomized(items))
        elif self.type == "text":  # any value, as text
            items = list(map(text_of, atomized(items)))
        elif self.type != "item":
            atoms = atomized(items)
            items = [self._atom(atom) for atom in (numbers(reader, atoms) if self.type in _NUMBERS else atoms)]
        if len(items) > 1 and self.occurs not in ("*", "+"):
            raise EvaluationError(SEVERAL_VALUES)
        if not items and self.occurs in ("", "+"):
            raise EvaluationError("there is no value where one is needed")
        return items if self.occurs in ("*", "+") else items[0] if items else None

    def _atom(self, atom: Any) -> Any:
        own = type_of(atom)
        if own == self.type or is_of_type(atom, self.type):
            return atom
        is_promoted = own in NUMERIC and self.type in NUMERIC[NUMERIC.index(own) :]
        is_whole = self.type == "integer" and own == "decimal" and atom == int(atom)  # as 2.0 in a document
        if own == "untypedAtomic" or is_promoted or is_whole or (own, self.type) == ("anyURI", "string"):
            return cast(atom, self.type)
        raise EvaluationError(f"{described(atom)} is not an xs:{self.type}")


FUNCTIONS: dict[str, Function] = {**TEXT_FUNCTIONS}
_READER = "reader"  # a first parameter that the caller does not write


def function(name: str, *types: str, reader: bool = False) -> Callable[[_Body], _Body]:
    """Types are XPath's without xs:, and the last may repeat. After `!`, an absent argument gives no result.

    The body returns a list of items, one item, or None. The grammar knows the type of the result.
    """

    def add(body: _Body) -> _Body:
        FUNCTIONS[name] = Function(name, "", (_READER,) * reader + types, "item()*", body)
        return body

    return add


def called(function: Function, reader: Reader, arguments: list[list[Any]]) -> Any:
    given, parameters = (
        [reader] if function.parameters[:1] == (_READER,) else [],
        _parameters(function.parameters, len(arguments), bool(function.owner)),
    )
    for parameter, items in zip(parameters, arguments, strict=False):
        given.append(parameter.converted(items, reader))
        if given[-1] is None and parameter.occurs == "!":
            return None
    return on_values(function, given) if function.owner else function.scalar(*given)


@cache
def _parameters(types: tuple[str, ...], count: int, allows_absent: bool) -> list[Parameter]:
    parameters = [Parameter.of(type_.removeprefix("xs:")) for type_ in types if type_ != _READER]
    if allows_absent:
        parameters = [parameter._replace(occurs=parameter.occurs or "!") for parameter in parameters]
    return parameters + parameters[-1:] * (count - len(parameters))


def numbers(reader: Reader, items: Any) -> list[Any]:
    """With each value from the documents as an exact number."""
    found: list[int | Decimal] = []
    for item in items:
        if type(item) is not UntypedAtomic:
            found.append(item)
        elif (number := parse_number(item.value, reader.dialect.decimal)) is not None:
            found.append(int(number) if item.value.lstrip("+-").isdigit() else number)
        elif not reader.is_excluded(item.value):
            raise not_a_number(item.value)
    return found
