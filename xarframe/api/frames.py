"""`Dataset.from_frame`"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa

from xarframe.dataset.dataset import DatasetData
from xarframe.errors import InputError, SpecError, did_you_mean, quoted
from xarframe.loading import load_dataset
from xarframe.query import compile_query
from xarframe.runtime.run import Run
from xarframe.sources.forms import listed
from xarframe.sources.frame_values import value_texts
from xarframe.sources.frames import ROWS, element_name, frame_table
from xarframe.spec import load_spec

_FLAGS = {text: texts for texts in (["0", "false"], ["1", "true"]) for text in texts}


def load_frame(frame: Any, fields: Mapping[Any, Mapping[str, Any]]) -> DatasetData:
    table = frame_table(frame)
    if not table.num_rows or not table.num_columns:
        raise InputError("this frame is empty")
    if not isinstance(fields, Mapping) or not all(isinstance(keys, Mapping) for keys in fields.values()):
        raise SpecError("`fields` needs a dict of keys for each column", hint='For example: {"age": {"bins": 4}}')
    given = {str(name): _with_exclusions_as_text(keys) for name, keys in fields.items()}
    paths = [path for column in table.schema for path in _paths(column.name, "$row", column)]
    columns = [name for name, _ in paths]
    for name in (name for name, keys in given.items() if name not in columns and "value" not in keys):
        members = [column for column in columns if column.startswith(f"{name}.")]
        hint = f"Name its members, such as {quoted(members[0])}." if members else did_you_mean(name, columns)
        raise SpecError(f"the frame has no {'plain ' * bool(members)}column {quoted(name)}", hint=hint)
    returned: dict[str, dict[str, Any]] = {}
    for name, path in [*paths, *((name, "") for name in given if name not in columns)]:
        # A label is field=value, so a field's name cannot hold that sign.
        if (field := name.replace("=", ":")) in returned:
            hint = "Rename one. A field has : in place of =, and a struct's member is called struct.member."
            raise InputError(f"two columns would both be the field {quoted(field)}", hint=hint)
        returned[field] = {"value": path, **given.get(name, {})}
    spec = load_spec({"for": {"$row": ROWS}, "return": returned})
    return load_dataset(spec, compile_query(spec), listed(table), Run.inherited())


def _paths(name: str, parent: str, column: pa.Field) -> Iterator[tuple[str, str]]:
    """The name and path of each field. As one field, the members of a struct would run together."""
    path, kind = f"{parent}/{element_name(column.name)}", column.type
    while hasattr(kind, "value_type"):  # a list or a categorical
        kind = kind.value_type
    if pa.types.is_struct(kind):
        for member in kind:
            yield from _paths(f"{name}.{member.name}", path, member)
    else:
        yield name, path


def _with_exclusions_as_text(keys: Mapping[str, Any]) -> Mapping[str, Any]:
    """`False`, `0.0` or a date leaves out the cells that equal it. As in Python, False equals 0 and True equals 1."""
    if (excluded := keys.get("exclude")) is None or isinstance(excluded, str):
        return keys
    texts = []
    for value in excluded if isinstance(excluded, Iterable) else [excluded]:
        text = _as_text(value)
        texts += [text] if isinstance(value, str) else _FLAGS.get(text, [text])
    return {**keys, "exclude": texts}


def _as_text(value: Any) -> str:
    try:
        return value_texts(pa.array([value]))[0].as_py() or ""
    except (pa.ArrowException, OverflowError):
        return str(value)
