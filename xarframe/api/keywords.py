"""Checks the keywords of the API's functions."""

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from xarframe.errors import Place, SpecError, did_you_mean
from xarframe.mining.options import Options
from xarframe.runtime.run import RunOptions
from xarframe.spec.validation import validate

Checked = TypeVar("Checked", bound=Options)


def checked(model: type[Checked], given: Mapping[str, Any]) -> Checked:
    def locate(*keys: str | int, key: bool = False) -> Place:
        return Place(str(keys[0]) if keys else "options")

    return validate(model, dict(given), locate, "option")


def require_run_options(function: str, how: RunOptions) -> None:
    known = RunOptions.__annotations__
    for unknown in sorted({*how} - {*known}):
        raise SpecError(f"{function}() has no keyword {unknown}", hint=did_you_mean(unknown, known))


def take_run_options(options: dict[str, Any]) -> RunOptions:
    return cast(RunOptions, {name: options.pop(name) for name in RunOptions.__annotations__ if name in options})
