"""What a result's labels ask of a subtree. Only here is a label's kind looked up."""

import json
from collections.abc import Container, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias, get_args

from pydantic import ValidationError

from xarframe.errors import InputError, Place, PluginError, quoted
from xarframe.result.blame import ContractError, blaming
from xarframe.result.conditions import (
    BUILT_IN_KINDS,
    Condition,
    ConditionKind,
    FieldRange,
    FieldValue,
    Input,
    InputType,
)
from xarframe.result.ranges import Range
from xarframe.result.result import ResultData

Kinds: TypeAlias = Mapping[str, ConditionKind[Any]]


class Meaning(NamedTuple):
    """`fields` has the name of the field that holds each of the `inputs`, once `added_fields` are in the spec."""

    label: str
    kind: ConditionKind[Any]
    condition: Condition
    inputs: tuple[Input, ...]
    fields: tuple[str, ...]

    @property
    def is_pattern(self) -> bool:
        return not self.inputs

    @property
    def item(self) -> FieldValue | None:
        """The `field` and `value` that it tests, if it is an item or the absence of one."""
        return self.condition if isinstance(self.condition, FieldValue) else None

    @property
    def range(self) -> Range | None:
        """The range that it tests, if it is of one of the built-in kinds for that."""
        return self.condition.parsed() if isinstance(self.condition, FieldRange) else None

    @property
    def is_on_steps(self) -> bool:
        return any(column.type == "steps" for column in self.inputs)

    @property
    def own_fields(self) -> list[str]:
        """Those that the spec itself selects, and whose values may therefore be shown."""
        return [column.field for column in self.inputs if column.field]

    def xpath(self, spec: Mapping[str, Any]) -> str | None:
        """None if the kind has no such form, or if the spec changes a field's values after its expression."""
        expressions = [column.expression or _plain_expression(spec, column) for column in self.inputs]
        if self.kind.to_xpath is None or None in expressions:
            return None
        with blaming(f"to_xpath of the condition {self.kind.name}"):
            if not isinstance(text := self.kind.to_xpath(self.condition, *map("({})".format, expressions)), str):
                raise ContractError(f"it must give a text, not {text!r}")
            return text


Meanings: TypeAlias = Mapping[str, Meaning]


def meanings_of(result: ResultData, labels: Container[str], kinds: Kinds) -> Meanings:
    """Only these labels are looked up, so a kind that is missing or broken stops no rule without it."""
    record = next(iter((result.spec or {}).get("for", ())), "")
    meanings, added = {}, dict[str | None, str]()
    for row in result.labels.to_pylist():
        if (label := row["label"]) not in labels:
            continue
        if label in result.label_parameters:
            kind, condition = _from_plugin(result, label, row["kind"], kinds)
            inputs = inputs_of(kind, condition, (result.spec or {}).get("return", ()))
        else:
            kind = BUILT_IN_KINDS[row["kind"]]
            inputs = tuple(kind.inputs(condition := kind.model(**row, record=record)))
        fields = (column.field or added.setdefault(column.expression, f"expression {len(added)}") for column in inputs)
        meanings[label] = Meaning(label, kind, condition, inputs, tuple(fields))
    return meanings


def added_fields(meanings: Iterable[Meaning]) -> dict[str, str]:
    """The fields to add to the result's spec, so that these labels can be evaluated."""
    return {
        name: column.expression
        for meaning in meanings
        for name, column in zip(meaning.fields, meaning.inputs, strict=True)
        if column.expression
    }


def inputs_of(kind: ConditionKind[Any], condition: Condition, fields: Container[str]) -> tuple[Input, ...]:
    with blaming(f"inputs of the condition {kind.name}"):
        inputs = tuple(kind.inputs(condition))
        if not inputs or not all(isinstance(column, Input) for column in inputs):
            raise ContractError("it must give a list of at least one Input")
        for column in inputs:
            if bool(column.field) == bool(column.expression) or column.type not in get_args(InputType):
                types = ", ".join(get_args(InputType))
                raise ContractError(f"{column} needs either a field or an expression, and a type of {types}")
            if column.field and column.field not in fields:
                raise ContractError(f"the spec has no field {quoted(column.field)}")
        return inputs


def parsed_condition(kind: ConditionKind[Any], parameters: object) -> Condition:
    """Always from JSON, so that a condition means the same before and after saving. Raises `ValueError`."""
    try:
        condition: Condition = kind.model.model_validate_json(json.dumps(parameters))
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc'])) or 'parameters'}: {first['msg']}") from None
    return condition


def _from_plugin(result: ResultData, label: str, name: str, kinds: Kinds) -> tuple[ConditionKind[Any], Condition]:
    saved = result.label_parameters[label]
    what = f"the condition {quoted(name)} of the plugin {quoted(str(saved['plugin']))}"
    if name not in kinds:
        hint = "Install that plugin or pass it to xarframe.register; `xarframe plugins` says if it is broken."
        raise PluginError(f"the label {quoted(label)} needs {what}", hint=hint)
    with blaming(f"the model of the condition {name}"):
        try:
            return kinds[name], parsed_condition(kinds[name], saved["parameters"])
        except ValueError as error:
            place = Place(result.file) if result.file else None
            hint = "Use the version of the plugin that mined it, or mine again."
            raise InputError(f"the label {quoted(label)} does not fit {what}: {error}", place, hint) from None


def _plain_expression(spec: Mapping[str, Any], column: Input) -> str | None:
    field = spec["return"][column.field]
    if isinstance(field, str):
        return field
    changes = {"split", "fold_case", "exclude", *(["bins"] if column.type == "items" else [])}
    return None if changes & field.keys() else str(field["value"])
