"""Keeps the keys true() and 1 apart, and false() and 0. elementpath holds a map in a dict, for which they are equal."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from xarframe.expressions.failures import EvaluationError
from xarframe.expressions.library.atoms import text_of

_NUMBERS = (int, float, Decimal)


def has_twin(keys: Iterable[Any], key: Any) -> bool:
    """Whether a dict would take one of the keys for this one, though only one of the two is a boolean."""
    if not isinstance(key, _NUMBERS) or key not in (0, 1):
        return False
    return any(
        isinstance(one, _NUMBERS) and one == key and isinstance(one, bool) != isinstance(key, bool) for one in keys
    )


def refuse_twin(keys: Iterable[Any], key: Any) -> None:
    if has_twin(keys, key):
        raise EvaluationError(f"a map cannot have both {text_of(bool(key))}() and {int(key)} as keys")


def value_at(mapping: Any, key: Any) -> Any:
    return [] if has_twin(mapping.keys(), key) else mapping(key)
