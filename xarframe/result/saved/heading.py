"""The keys that stand before the tables of a saved result, and what each must hold."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, TypeAdapter, ValidationError

from xarframe.errors import SpecError, quoted
from xarframe.query.upgrades import upgraded_spec
from xarframe.result.column_types import stored_type
from xarframe.result.faults import Fault
from xarframe.result.presentation import Presentation
from xarframe.result.saved.layout import RESTORE, SavedFile
from xarframe.spec import load_spec

_NOT_IN_FORMAT_1 = {"unit_sizes": {}, "candidate_items": 0, "label_parameters": {}, "presentation": {}}
_UPGRADE = "A newer release may have written it: upgrade xarframe. Or else restore the file, or mine again."
_Count = Annotated[int, Field(ge=0, lt=1 << 63)]


def _having(*keys: str) -> AfterValidator:
    def check(values: dict[str, str]) -> dict[str, str]:
        if missing := [key for key in keys if key not in values]:
            raise ValueError(f"it lacks `{missing[0]}`")
        return values

    return AfterValidator(check)


def _resolved_spec(data: dict[str, Any]) -> dict[str, Any]:
    try:
        spec = load_spec(data)
    except SpecError as error:
        raise ValueError(error.message) from None
    for name, field in spec.model.return_.items():
        if isinstance(field.bins, int | str):
            raise ValueError(f"the bins of {name} must be a list of edges")
    return spec.as_dict()


def _presentation(data: object) -> Presentation:
    return TypeAdapter(Presentation).validate_python(data)


class Heading(BaseModel):
    """Keys that it does not know are ignored, so that a later release can add some within a format."""

    model_config = ConfigDict(strict=True, defer_build=True)

    miner: str
    options: dict[str, Any]
    records: _Count | None
    main_table: str
    scope: str
    required_field: str | None
    provenance: Annotated[dict[str, str], _having("working_folder", "spec_folder", "checksum")] | None
    is_ranked: bool
    variables: list[Annotated[dict[str, str], _having("name", "path", "join")]]
    spec: Annotated[dict[str, Any], AfterValidator(_resolved_spec)] | None
    notes: list[str]
    unit_sizes: dict[str, _Count]
    candidate_items: _Count
    label_parameters: dict[str, Annotated[dict[str, Any], _having("plugin", "parameters")]]
    presentation: Annotated[Presentation, PlainValidator(_presentation)] = Presentation()
    columns: dict[str, dict[str, str]]


def checked_heading(file: SavedFile) -> Heading:
    values = file.values
    try:
        heading = Heading.model_validate(values | (_NOT_IN_FORMAT_1 if values["format"] == 1 else {}))
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        problem = first["msg"].replace("Value error,", "is wrong:").replace("Input should be", "must be")
        hint = _UPGRADE if problem.startswith("is wrong: unknown key") else RESTORE
        problem = f"`{name}` {'is missing' if first['type'] == 'missing' else problem}"
        raise file.damaged(Fault(str(first["loc"][0]), None, problem), hint) from None
    # Only the miner knows what its options must be, but the file has them twice.
    if (heading.spec or {}).get("mine", {}).get(heading.miner, heading.options) != heading.options:
        raise file.damaged(Fault("options", None, "`options` are not those of the `spec`"))
    if heading.spec and [*values] == sorted(values) and _has_order(heading.spec):
        problem = "its keys have been sorted, but the order of the spec's variables matters"
        raise file.damaged(Fault("spec", None, problem))
    for table, types in heading.columns.items():
        for column, name in types.items():
            if stored_type(name) is None or not (table + column).isprintable():
                problem = f"the column `{column}` of `{table}` cannot have the type {quoted(name)}"
                raise file.damaged(Fault("columns", None, problem))
    if heading.spec and values["format"] == 1:
        heading.spec = upgraded_spec(heading.spec)
    return heading


def _has_order(spec: dict[str, Any]) -> bool:
    bindings = [spec.get("let", ()), *(part.get("for", ()) for part in (spec, *spec.get("patterns", {}).values()))]
    return any(len(variables) > 1 for variables in bindings)
