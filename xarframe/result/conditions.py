"""The kinds of condition that a label can stand for: the descriptor that plugins fill in, and the built-in ones."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict

from xarframe.columns.arrays import Ints, Mask
from xarframe.columns.typed import ValueType
from xarframe.mining.findings import Label
from xarframe.result.blame import ContractError, blaming
from xarframe.result.ranges import IN_RANGE, NOT_IN_RANGE, Range

InputType = Literal[ValueType, "items", "steps"]


class Condition(BaseModel):
    """The base of a kind's model. An instance is one condition, which a result saves as JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, ser_json_inf_nan="strings")


ConditionModel = TypeVar("ConditionModel", bound=Condition)


class Input(NamedTuple):
    """A column that a condition reads: a `field` of the spec, or else an `expression` on the spec's variables.

    With the type `steps` it reads the subtrees of `variable` in their order, and judges whole records.
    """

    field: str | None = None
    type: InputType = "text"
    expression: str | None = None
    variable: str | None = None


class Faults(NamedTuple):
    """For each record, the step `at` which it breaks a condition, and one that was `found` instead; or -1."""

    at: Ints
    found: Ints


@dataclass(frozen=True)
class ConditionKind(Generic[ConditionModel]):
    """`evaluate` gets a condition and a column for each of its `inputs`, and says which subtrees hold it.

    `to_xpath` gets it and the expression of each input, and says the same as an expression of a spec.
    If it `is_negated`, a record holds the label where none of its subtrees holds the condition.
    If it `is_suggested`, `predict` offers the label to the records that lack it.
    For a condition on steps, `find_faults` gets what `evaluate` gets, and tells `check` which step to point at.
    """

    name: str
    summary: str
    model: type[ConditionModel]
    inputs: Callable[[ConditionModel], Sequence[Input]]
    evaluate: Callable[..., Mask | Ints]
    describe: Callable[[ConditionModel], str]
    to_xpath: Callable[..., str] | None = None
    is_negated: bool = False
    is_suggested: bool = True
    find_faults: Callable[..., Faults] | None = None

    def label(self, condition: ConditionModel) -> Label:
        """The entry of `Findings.labels` for a condition."""
        with blaming(f"describe of the condition {self.name}"):
            if not isinstance(condition, self.model):
                raise ContractError(f"it takes a {self.model.__name__}, not {type(condition).__name__}")
            if not isinstance(text := self.describe(condition), str) or not text:
                raise ContractError(f"it must give a text, not {text!r}")
            return Label(text, self.name, parameters=json.loads(condition.model_dump_json(by_alias=True)))


class _Cells(Condition):
    """A built-in condition is made of its row in the table of labels, and of the first variable as `record`."""

    model_config = ConfigDict(extra="ignore")

    label: str = ""


class FieldValue(_Cells):
    """No `value` stands for any."""

    field: str
    value: str | None = None


class _Item(FieldValue):
    value: str


class FieldRange(_Cells):
    field: str
    value: str

    def parsed(self) -> Range:
        return Range.parse(self.field, self.value)


class _Predicate(_Cells):
    expression: str
    record: str = ""

    def test(self) -> str:
        return f"exists({self.record}[{self.expression}])"


def _built_in(name: str, summary: str, model: type[_Cells], **parts: Any) -> ConditionKind[Any]:
    return ConditionKind(name, summary, model, describe=lambda cells: cells.label, **parts)


_OF_A_FIELD = {
    "inputs": lambda item: [Input(item.field, "items")],
    "evaluate": lambda item, rows_with: rows_with(item.value),
}
ITEM = _built_in("item", "A field has a value.", _Item, **_OF_A_FIELD)
ABSENT = _built_in(
    "absent", "A record lacks a value of a field.", FieldValue, **_OF_A_FIELD, is_negated=True, is_suggested=False
)
_OF_A_RANGE = {  # with no limits, any item of the field will do
    "inputs": lambda cells: [Input(cells.field, span.scale.type if (span := cells.parsed()).edges else "items")],
    "evaluate": lambda cells, column: span.rows(column) if (span := cells.parsed()).edges else column(None),
}
RANGE = _built_in(IN_RANGE, "A field has a value in a range.", FieldRange, **_OF_A_RANGE)
ABSENT_RANGE = _built_in(
    NOT_IN_RANGE, "A record has no value in a range.", FieldRange, **_OF_A_RANGE, is_negated=True, is_suggested=False
)
EXPRESSION = _built_in(
    "expression",
    "An XPath predicate holds for a record.",
    _Predicate,
    inputs=lambda predicate: [Input(type="items", expression=predicate.test())],
    evaluate=lambda _, rows_with: rows_with("true"),
    to_xpath=lambda _, test: test,
)
# Patterns share variables, so they hold only together: the evaluator asks the dataset for a whole side of them.
PATTERN = _built_in(
    "pattern",
    "A pattern of the spec holds.",
    _Cells,
    inputs=lambda _: [],
    evaluate=lambda _: NotImplemented,
    is_suggested=False,
)
BUILT_IN_KINDS = {kind.name: kind for kind in (ITEM, ABSENT, RANGE, ABSENT_RANGE, EXPRESSION, PATTERN)}


def needed_cells(kind: ConditionKind[Any]) -> list[str]:
    """The columns in the table of labels that a label of a built-in kind must fill."""
    return [name for name, field in kind.model.model_fields.items() if field.is_required()]
