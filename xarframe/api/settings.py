"""A miner's options, from the spec's section and the user's overrides."""

from collections.abc import Mapping
from typing import Any

from xarframe.errors import Place, SpecError, quoted
from xarframe.hookspecs import Miner
from xarframe.mining.measure_options import with_measure_options
from xarframe.mining.options import Options
from xarframe.result.blame import blaming
from xarframe.spec import Spec
from xarframe.spec.typed_fields import choices_of, fields_of, models_in
from xarframe.spec.validation import PlaceFinder, validate


def locator(miner: str, spec: Spec | None, overrides: Mapping[str, Any], places: Mapping[str, Place]) -> PlaceFinder:
    """`places` says where the user typed the overrides."""

    def locate(*keys: str | int, key: bool = False) -> Place:
        path = "".join(f"{key}." for key in keys)
        for name in reversed([*overrides]):
            if keys and (path.startswith(f"{name}.") or name.startswith(path)):
                return places.get(name, Place(miner))
        return spec.places.at("mine", miner, *keys, key=key or not keys) if spec else Place(miner)

    return locate


def settle(miner: Miner[Any], written: Mapping[str, Any], overrides: Mapping[str, Any], locate: PlaceFinder) -> Options:
    """An override such as `window.size` sets one option of a nested model, and leaves its others."""
    with blaming(f"the options of the miner {miner.name}"):
        fields = fields_of(model := with_measure_options(miner.options))
        replaced = {option for group in miner.options.alternatives if {*group} & {*overrides} for option in group}
        merged = {option: value for option, value in written.items() if option not in replaced}
        for name, value in overrides.items():
            merged = _with_value(merged, name.split("."), value)
        given = {option: value for option, value in merged.items() if value is not None or option not in fields}
        if {*given} <= {*fields}:  # or else one is misspelt, which is the more useful finding
            _require(miner, given, locate)
        options: Options = validate(model, _with_choices(given, model), locate, "option")
        return options


def _require(miner: Miner[Any], given: Mapping[str, Any], locate: PlaceFinder) -> None:
    for name, field in fields_of(miner.options).items():
        if field.is_required() and name not in given:
            advice = f"Set it under `{miner.name}` in the spec's `mine`, or with --set {name}=VALUE."
            hint = f"{field.description or ''}\n{advice}".lstrip()
            raise SpecError(f"{miner.name} needs the option {quoted(name)}", locate(), hint)


def _with_value(options: Any, keys: list[str], value: Any) -> Any:
    if not keys:
        return value
    own = options if isinstance(options, Mapping) else {}
    return {**own, keys[0]: _with_value(own.get(keys[0]), keys[1:], value)}


def _with_choices(value: Any, annotation: Any) -> Any:
    """YAML gives only texts, and pydantic does not take "2" for `Literal[1, 2]`."""
    if isinstance(value, str):
        return choices_of(annotation).get(value, value)
    if isinstance(value, list):
        return [_with_choices(member, annotation) for member in value]
    if isinstance(value, dict):
        types = {name: field.annotation for model in models_in(annotation) for name, field in fields_of(model).items()}
        return {key: _with_choices(member, types.get(key, annotation)) for key, member in value.items()}
    return value
