"""The JSON Schema of a spec, with the options of the installed miners."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from xarframe.errors import PluginError
from xarframe.hookspecs import Miner
from xarframe.mining.measure_options import with_measure_options
from xarframe.registry import registry
from xarframe.result.blame import blaming
from xarframe.spec.model import Model, SpecModel


class _Generator(GenerateJsonSchema):
    def encode_default(self, dft: Any) -> Any:
        """An editor offers the default, and a share cannot be written as 1/2."""
        return float(dft) if isinstance(dft, Fraction) else super().encode_default(dft)


def spec_schema() -> tuple[dict[str, Any], list[str]]:
    """The schema, and the problems of the plugins that it leaves out."""
    miners, problems = miners_with_schema()
    miners = [replace(miner, options=with_measure_options(miner.options)) for miner in miners]
    models: list[type[Model]] = [SpecModel, *(miner.options for miner in miners)]
    references, shared = models_json_schema([(model, "validation") for model in models], schema_generator=_Generator)
    schema: dict[str, Any] = shared["$defs"].pop(references[SpecModel, "validation"]["$ref"].rpartition("/")[2])
    schema["properties"]["mine"] |= {
        "properties": {miner.name: _section(miner, references[miner.options, "validation"]) for miner in miners},
        "additionalProperties": False,
    }
    for checker in registry().checkers.values():
        schema["properties"] = checker.model.model_json_schema()["properties"] | schema["properties"]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, **shared}, problems


def miners_with_schema() -> tuple[list[Miner[Any]], list[str]]:
    """Models are built on first use, so that a command starts fast; only then does a bad type show."""
    miners, problems = [], [*registry().problems]
    for miner in registry().miners.values():
        try:
            with blaming(f"the options of the miner {miner.name}"):
                miner.options.model_json_schema()
            miners.append(miner)
        except PluginError as error:
            problems.append(error.message)
    return miners, problems


def _section(miner: Miner[Any], reference: dict[str, Any]) -> dict[str, Any]:
    may_be_empty = not any(field.is_required() for field in miner.options.model_fields.values())
    return {"description": miner.summary, "anyOf": [reference, *[{"type": "null"}] * may_be_empty]}
