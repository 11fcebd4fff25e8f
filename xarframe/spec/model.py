"""The typed model of a spec. It validates specs and gives the JSON Schema for editors."""

import os
import re
from datetime import date, timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from xarframe.columns.scales import NUMBERS, SCALES, parse_edges
from xarframe.spec.encodings import codec_for

# Python's \w lacks vowel marks and joiners. Beyond Latin, XML allows all but spaces and some signs in a name.
_BEYOND_LATIN = r"[^\x00-\u02ff\u2000-\u200b\u200e-\u206f\u2190-\u2bff\u3000]"
_NAME = rf"(?:[^\W\d]|{_BEYOND_LATIN})(?:[\w.\-\xb7]|{_BEYOND_LATIN})*+"


class Model(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        use_attribute_docstrings=False,
        defer_build=True,
    )


def _as_list(value: Any) -> Any:
    values = [] if value is None else value if isinstance(value, list | tuple | set) else [value]
    return list(map(_path, values))


def _path(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _written(value: Any) -> Any:
    """Refuses an empty value, which is what YAML makes of an unquoted # or |."""
    if value is None or value == "":
        raise ValueError('this is empty. Put signs such as , | and # in quotes, as in "," or "#N/A"')
    return value


def _variable_name(name: str) -> str:
    if not re.fullmatch(rf"\${_NAME}", name):
        raise ValueError(f"a variable is a $ and a name, such as ${'_'.join(re.findall(_NAME, name)) or 'x'}")
    return name


def _field_name(name: str) -> str:
    if not name or "=" in name:
        raise ValueError("a field needs a name, without = in it")
    return name


def _plain_name(name: str) -> str:
    if not re.fullmatch(_NAME, name):
        raise ValueError("this must be a name made of letters, digits, _ and -")
    return name


def _bins(value: Any) -> int | list[str] | str | None:
    if isinstance(value, list | tuple):
        edges = list(map(_edge, value))
        if any(low >= high for low, high in pairwise(parse_edges(tuple(edges))[1])):
            raise ValueError("the edges must rise from left to right")
        return edges
    if value is None or (isinstance(value, str) and value == "auto"):
        return value
    if str(value).isdecimal() and int(value) >= 2:
        return int(value)
    raise ValueError("give a list of edges, such as [20, 100], a number of bins of at least 2, or auto")


def _edge(value: Any) -> str:
    """A spec from Python may hold its dates and durations as objects."""
    if isinstance(value, timedelta):
        return SCALES["duration"].text(Decimal(value // timedelta(microseconds=1)).scaleb(-6))
    return value.isoformat() if isinstance(value, date) else str(value)


def _encoding(name: str) -> str:
    try:
        codec_for(name)
    except LookupError:
        raise ValueError("this is not a known encoding, such as utf-8, windows-1252 or gb18030") from None
    return name


def _bare_value(value: Any) -> Any:
    return {"value": value} if isinstance(value, str) else value


Texts = Annotated[list[str], BeforeValidator(_as_list, json_schema_input_type=str | list[str])]
Values = Annotated[list[str], BeforeValidator(_as_list, json_schema_input_type=str | float | list[str | float])]
Bindings = dict[Annotated[str, AfterValidator(_variable_name)], str]
Bins = Annotated[
    int | list[str] | Literal["auto"] | None,
    PlainValidator(_bins, json_schema_input_type=int | list[float | str] | Literal["auto"]),
]
PlainName = Annotated[str, AfterValidator(_plain_name)]


class FieldModel(Model):
    model_config = ConfigDict(title="Field")

    value: str = Field(description='The expression. Each value becomes the item "field=value".')
    split: Annotated[Texts, BeforeValidator(_written)] = Field(
        [], description="Literal separators that cut a packed value into several."
    )
    bins: Bins = Field(None, description="A list of edges, a number of equal-frequency bins, or auto.")
    learn_cuts: bool = Field(False, description="A miner that learns cuts ignores the bins, as under `bins: auto`.")
    within: str | None = Field(None, description="The field that this one refines, as a city does a country.")
    fold_case: bool = Field(False, description="Treat Milk and milk as one value, in lower case.")
    exclude: Annotated[Values, BeforeValidator(_written)] = Field([], description="Values to leave out.")
    # The validator changes nothing. It only lets the schema accept a bare number.
    utility: Annotated[str | None, BeforeValidator(lambda value: value, json_schema_input_type=str | float)] = Field(
        None, description="A number per row, in exact decimal arithmetic."
    )

    @model_validator(mode="after")
    def _cuts_need_bins(self) -> Self:
        if self.learn_cuts and self.bins is None:
            raise ValueError("`learn_cuts` needs `bins` for the miners that learn none. `bins: auto` gives both")
        return self

    def learns_cuts(self) -> bool:
        return self.learn_cuts or self.bins == "auto"

    def may_bin_numbers(self) -> bool:
        return parse_edges(tuple(self.bins))[0] is NUMBERS if isinstance(self.bins, list) else self.bins is not None


class PatternModel(Model):
    model_config = ConfigDict(title="Pattern")

    for_: Bindings = Field(alias="for", min_length=1, description="The subtrees that the pattern speaks of.")
    where: Texts = Field([], description="Conditions. A variable that no `for` binds stands for one value.")


class SpecModel(Model):
    model_config = ConfigDict(title="xarframe spec")

    source: Texts = Field([], description="Files, folders or globs, relative to the spec.")
    encoding: Annotated[str, AfterValidator(_encoding)] | None = Field(
        None, description="The documents' true encoding, where their label is wrong."
    )
    dtd: Annotated[str | None, BeforeValidator(_path)] = Field(
        None, description="A DTD for the documents' entities and default attributes, relative to the spec."
    )
    decimal: Literal[".", ","] = Field(".", description="The decimal separator in the documents.")
    namespaces: dict[PlainName, str] = Field({}, description="Prefixes that override the documents' own.")
    for_: Bindings = Field({}, alias="for", description="Variables and paths. The first gives the records.")
    let: Bindings = Field({}, description="Named expressions.")
    where: Texts = Field([], description="Joins (= between two variables) and conditions.")
    latest_by: str | None = Field(None, alias="latest by", description="Keeps the last subtree with each value.")
    group_by: str | None = Field(None, alias="group by", description="Merges subtrees with one value.")
    order_by: Texts = Field([], alias="order by", description="Times or numbers that put a record's steps in order.")
    return_: dict[
        Annotated[str, AfterValidator(_field_name)],
        Annotated[FieldModel, BeforeValidator(_bare_value, json_schema_input_type=str | FieldModel)],
    ] = Field({}, alias="return", description="The fields, whose values become items.")
    patterns: dict[PlainName, PatternModel] = Field({}, description="Written query patterns, by name.")
    rules: Texts = Field([], description="Written rules between patterns: `a => b`.")
    mine: dict[str, dict[str, Any] | None] = Field({}, description="Options by miner. The first miner runs.")

    def coarser_fields(self, name: str) -> list[str]:
        """The fields that this one lies `within`, the nearest first. A circle is followed once."""
        found: list[str] = []
        while name in self.return_ and (above := self.return_[name].within) and above not in found:
            found.append(name := above)
        return found
