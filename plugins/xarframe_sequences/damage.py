"""What showing and applying a saved result take for granted."""

from collections.abc import Iterator

import pyarrow as pa

from xarframe.plugin import Result

_TEXT, _WHOLE = pa.large_string(), pa.int64()
_COLUMNS = {
    "rules": {"redundant": pa.bool_(), "significant": pa.bool_(), "confidence": pa.float64()},
    "sequences": {"steps": pa.list_(pa.list_(_TEXT)), "count": _WHOLE, "support": pa.float64()},
    "flow": {"source": _TEXT, "target": _TEXT, "count": _WHOLE},
    "next_steps": {"after": pa.list_(_TEXT), "next": _TEXT, "count": _WHOLE},
}


def find_damage(result: Result) -> Iterator[tuple[str, int | None, str]]:
    fields = result.options.get("fields")
    if not isinstance(result.options.get("steps"), str) or not isinstance(fields, list) or not result.variables:
        yield "options", None, "`options` must name the `steps` and their `fields`"
    for name in dict.fromkeys([result.main_table, "flow", *result.tables.keys() & {"next_steps"}]):
        if name not in _COLUMNS or name not in result.tables:
            yield "columns", None, "it needs a `flow`, and `rules` or `sequences` as its main table"
        table = result.tables[name]
        for column, type_ in _COLUMNS[name].items():
            if column not in table.column_names or table[column].type != type_ or table[column].null_count:
                yield name, None, f"every row of `{name}` needs its `{column}`, of the type {type_}"
