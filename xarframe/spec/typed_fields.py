"""Reads a typed model, such as that of a miner's options."""

from collections.abc import Iterator
from enum import Enum
from fractions import Fraction
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo


def is_model(annotation: Any) -> bool:
    return get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, BaseModel)


def fields_of(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """The fields, by the names that users write."""
    return {field.alias or name: field for name, field in model.model_fields.items()}


def members_of(annotation: Any) -> Iterator[Any]:
    """A type and those that it is made of, without looking into models."""
    yield annotation
    for argument in () if get_origin(annotation) is Literal else get_args(annotation):
        yield from members_of(argument)


def models_in(annotation: Any) -> list[type[BaseModel]]:
    return [member for member in members_of(annotation) if is_model(member)]


def nested_fields(
    model: type[BaseModel], above: tuple[type[BaseModel], ...] = ()
) -> Iterator[tuple[tuple[str, ...], FieldInfo]]:
    """Each field with the names that lead to it, followed by the fields of the models in it."""
    for name, field in fields_of(model).items():
        yield (name,), field
        for inner in models_in(field.annotation):
            if inner not in (*above, model):
                yield from (((name, *keys), nested) for keys, nested in nested_fields(inner, (*above, model)))


def parts_of(model: type[BaseModel]) -> Iterator[Any]:
    """Every type and constraint that the model uses, at any depth."""
    for _, field in nested_fields(model):
        yield from (*members_of(field.annotation), *field.metadata)


def choices_of(annotation: Any) -> dict[str, Any]:
    """The values of the literals and enums in a type, by their spelling in YAML."""
    values: list[Any] = []
    for member in members_of(annotation):
        if get_origin(member) is Literal:
            values += get_args(member)
        elif get_origin(member) is None and isinstance(member, type) and issubclass(member, Enum):
            values += member
    return {as_yaml(value): value for value in values if value is not None}


def as_yaml(value: Any) -> str:
    """A value as a user writes it in YAML."""
    if isinstance(value, Enum):
        return as_yaml(value.value)
    if isinstance(value, Fraction):
        return f"{float(value):g}"
    if isinstance(value, BaseModel):
        return as_yaml(value.model_dump(mode="json", by_alias=True, exclude_none=True))
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {as_yaml(member)}' for key, member in value.items())}}}"
    if isinstance(value, list | tuple | set | frozenset):
        members = map(as_yaml, value)
        return f"[{', '.join(members if isinstance(value, list | tuple) else sorted(members))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)
