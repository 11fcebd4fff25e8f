"""The keys of a contract, and their JSON Schema. `contract.py` reads the entries, since its errors say more."""

from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from xarframe.plugin import SpecModel

_TEXT = {"type": "string", "minLength": 1}
_TEXTS = {"anyOf": [_TEXT, {"type": "array", "items": _TEXT, "minItems": 1}]}
_SCALAR = {"type": ["string", "number", "boolean"]}

KEYS: dict[str, tuple[str, dict[str, Any]]] = {
    "assert": ("XPath that must hold for each node.", _TEXT),
    "then": ("XPath that must hold where `if` does.", _TEXT),
    "if present": ("XPath that must hold where each field in it has one value.", _TEXT),
    "has": ("The attributes and children, as in `@id total note? line+`. With `...` there may be others.", _TEXT),
    "key": ("One or several fields whose values no two nodes share.", _TEXTS),
    "reference": ("A field whose values must all be found on the path `to`.", _TEXT),
    "field": ("One or several fields. Nodes that agree in them must agree in what they determine.", _TEXTS),
    "to": ("The path that a reference leads to.", _TEXT),
    "determines": ("The fields that follow from `field`.", _TEXTS),
    "as": ("The value that each value determines.", {"type": "object", "additionalProperties": _SCALAR}),
    "within": ("Where values are compared, if not across all documents.", {"enum": ["parent", "document"]}),
    "if": ("XPath for the nodes that the entry applies to.", _TEXT),
    "tolerate": ("The share of exceptions that it may have, such as 2%.", {"type": ["string", "number"]}),
    "message": ("What to say about a violation, before the figures.", _TEXT),
}
# The key that gives an entry its kind, those that it needs, and those that it may have.
KINDS = {
    "assert": ((), ()),
    "then": (("if",), ()),
    "if present": ((), ()),
    "has": ((), ()),
    "key": ((), ("within",)),
    "reference": (("to",), ("within",)),
    "field": (("determines",), ("within", "as")),
}
COMMON_KEYS = ("if", "tolerate", "message")


def _entry(kind: str) -> dict[str, Any]:
    needed, allowed = KINDS[kind]
    keys = {key: {"description": KEYS[key][0], **KEYS[key][1]} for key in (kind, *needed, *allowed, *COMMON_KEYS)}
    return {"type": "object", "properties": keys, "required": [kind, *needed], "additionalProperties": False}


def _one_or_more(*forms: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [*forms, {"type": "array", "items": {"anyOf": list(forms)}, "minItems": 1}]}


_ENTRIES = (_TEXT, *map(_entry, KINDS))
_BELOW = {"type": "object", "patternProperties": {r"^\./": _one_or_more(*_ENTRIES)}, "additionalProperties": False}
_EXPECT = {
    "type": "object",
    "patternProperties": {"^/": _one_or_more(*_ENTRIES, _BELOW)},
    "additionalProperties": False,
}


class ContractModel(SpecModel):
    expect: Annotated[dict[str, Any], WithJsonSchema(_EXPECT)] = Field(
        description="A contract: for each path, what must hold for its nodes."
    )
    closed: bool = Field(False, description="An element that a `has` names, and that has none itself, holds only text.")
