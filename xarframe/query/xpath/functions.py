"""How an XPath function is described, be it built in or a plugin's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from xarframe.errors import Place, SpecError, nearest
from xarframe.runtime.plugged import Owned, missing_hint, offers

# With a prefix of its own, a plugin's function can never clash with one of XPath's.
_ASCII_NAME = r"[A-Za-z_][A-Za-z0-9_.\-]*"
PLUGIN_FUNCTION = rf"(?!(?:fn|xs|xsi|xml|xlink|err|math|map|array):){_ASCII_NAME}:{_ASCII_NAME}"
PLUGIN_TYPE = r"xs:(string|integer|decimal|boolean)[?*]?"


@dataclass(frozen=True)
class Function(Owned):
    """`parameters` and `result` are types, such as `xs:string?`. `scalar` takes and gives Python's values.

    `on_columns` gives the same answers for Arrow arrays, or None to leave these to `scalar`.
    """

    name: str
    summary: str
    parameters: tuple[str, ...]
    result: str
    scalar: Callable[..., Any]
    on_columns: Callable[..., Any] | None = None


class MissingFunctionError(SpecError):
    """The spec may be right, but no plugin here has its function."""


def plugin_function(name: str, place: Place | None) -> Function:
    functions = offers().functions
    if name not in functions:
        advice = "".join(f"Did you mean {known}()?" for known in nearest(name, functions, 1))
        raise MissingFunctionError(f"unknown function {name}()", place, missing_hint(advice))
    function: Function = functions[name]
    return function
