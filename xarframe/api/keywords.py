"""Checks the keywords of the API's functions."""

from collections.abc import Mapping
from typing import Any, TypeVar

from xarframe.errors import Place
from xarframe.mining.options import Options
from xarframe.spec.validation import validate

Checked = TypeVar("Checked", bound=Options)


def checked(model: type[Checked], given: Mapping[str, Any]) -> Checked:
    def locate(*keys: str | int, key: bool = False) -> Place:
        return Place(str(keys[0]) if keys else "options")

    return validate(model, dict(given), locate, "option")
