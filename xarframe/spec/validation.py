"""Turns pydantic's findings into errors that point at the spec's text."""

from collections.abc import Mapping
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from xarframe.errors import Place, SpecError, did_you_mean, quoted
from xarframe.spec.typed_fields import fields_of, models_in
from xarframe.spec.yaml_reader import QUOTING_HINT

Validated = TypeVar("Validated", bound=BaseModel)

_EXPECTED = {
    "dict_type": "lines of the form `name: value`",
    "model_type": "lines of the form `name: value`",
    "list_type": "a list",
    "string_type": "text",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "float_parsing": "a number",
    "bool_parsing": "true or false",
}


class PlaceFinder(Protocol):
    def __call__(self, *keys: str | int, key: bool = False) -> Place: ...


def validate(model: type[Validated], data: Any, locate: PlaceFinder, noun: str) -> Validated:
    """The data as a model. `noun` is what the user calls its keys."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key also makes the right one go missing, and is the more useful finding.
        first = min(error.errors(), key=lambda finding: finding["type"] != "extra_forbidden")
        raise _explained(first, _keys_of(first, data), model, locate, noun) from None


def _keys_of(finding: ErrorDetails, data: Any) -> list[str | int]:
    """The keys that lead to a finding, without what pydantic puts among them, such as the member of a union."""
    keys: list[str | int] = []
    for key in finding["loc"]:
        if isinstance(data, Mapping) and key in data:
            data = data[key]
        elif isinstance(key, int):  # one value may stand for a list of it
            data = data[key] if isinstance(data, list | tuple) else data
        else:
            continue
        keys.append(key)
    return [*keys, finding["loc"][-1]] if finding["type"] == "missing" else keys


def _explained(
    finding: ErrorDetails, keys: list[str | int], model: type[BaseModel], locate: PlaceFinder, noun: str
) -> SpecError:
    kind, given = finding["type"], finding["input"]
    name = next((key for key in reversed(keys) if isinstance(key, str)), "")
    if kind == "extra_forbidden":
        known = _known_keys(model, keys[:-1])
        is_cut = given is None and any(sign in name for sign in '$()"')
        hint = QUOTING_HINT if is_cut else did_you_mean(name, known)
        return SpecError(f"unknown {noun} {quoted(name)}", locate(*keys, key=True), hint)
    if kind == "missing":
        return SpecError(f"the {noun} {quoted(name)} is missing", locate(*keys[:-1], key=True))
    place = locate(*keys, key="[key]" in finding["loc"] or given is None)
    problem = finding["msg"].removeprefix("Value error, ").replace("Input should be", "this must be")
    if kind in _EXPECTED:
        problem = f"this must be {_EXPECTED[kind]}"
    if isinstance(given, str | int | float) and kind != "value_error":
        problem += f", not {quoted(str(given))}"
    hint = QUOTING_HINT if kind == "string_type" and isinstance(given, dict | list) else ""
    return SpecError(f"{name}: {problem}" if name not in ("", str(place)) else problem, place, hint)


def _known_keys(model: type[BaseModel], keys: list[str | int]) -> list[str]:
    for key in keys:
        if field := fields_of(model).get(str(key)):
            model = next(iter(models_in(field.annotation)), model)
    return list(fields_of(model))
