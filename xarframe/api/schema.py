"""The JSON Schema of a spec, with the options of the installed miners."""

from typing import Any

from pydantic.json_schema import models_json_schema

from xarframe.registry import registry
from xarframe.spec.model import Model, SpecModel


def spec_schema() -> dict[str, Any]:
    miners = registry().miners
    models: list[type[Model]] = [SpecModel, *(miner.options for miner in miners.values())]
    references, shared = models_json_schema([(model, "validation") for model in models])
    schema: dict[str, Any] = shared["$defs"].pop(SpecModel.__name__)
    schema["properties"]["mine"] |= {
        "properties": {
            name: {
                "description": miner.summary,
                "anyOf": [references[miner.options, "validation"], {"type": "null"}],
            }
            for name, miner in miners.items()
        },
        "additionalProperties": False,
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, **shared}
