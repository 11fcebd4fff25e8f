"""What changed between two sets of documents."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pyarrow as pa

from xarframe.plugin import InputError, counted, printable, quoted
from xarframe.plugin.nodes import output_file
from xarframe_subgroups.compare.descriptions import Row
from xarframe_subgroups.wording import some_of

FORMATS = ("text", "json")
_WRAPPER = textwrap.TextWrapper(110, break_long_words=False, break_on_hyphens=False)
_SCHEMA = pa.schema(zip(Row._fields, [*[pa.string()] * 5, pa.list_(pa.string()), *[pa.float64()] * 3], strict=True))


@dataclass(frozen=True, repr=False)
class Comparison:
    """`rare_paths` has those that only the `old` or the `new` side has, too seldom to tell from chance."""

    _rows: Sequence[Row]
    rare_paths: dict[str, list[str]]
    notes: tuple[str, ...]
    files: tuple[str, ...]

    @property
    def changes(self) -> pa.Table:
        """The clearest first."""
        return pa.Table.from_pylist([row._asdict() for row in self._rows], _SCHEMA)

    def save(self, path: str | Path, format: str | None = None) -> None:
        """As JSON if the file ends in .json, and otherwise as text."""
        with output_file(Path(path), self.files) as stream:
            self.write(stream, format or format_for(path))

    def write(self, stream: IO[bytes], format: str = "text") -> None:
        if format not in FORMATS:
            raise InputError(f"a comparison has no format {quoted(format)}", hint="Use text or json.")
        changes = [row._asdict() for row in self._rows]
        content = {"changes": changes, "rare_paths": self.rare_paths}
        stream.write(f"{json.dumps(content, ensure_ascii=False, indent=1) if format == 'json' else self}\n".encode())

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield counted(len(self), "change") if len(self) else "No change beyond chance."
        for number, row in enumerate(self._rows, 1):
            yield ""
            yield f"{number:>3}  " + "\n     ".join(_WRAPPER.wrap(printable(row.description)))
        for age, paths in self.rare_paths.items():
            if paths:
                yield ""
                yield from _WRAPPER.wrap(printable(f"Only {age}, but too rare to tell from chance: {some_of(paths)}"))


def format_for(path: str | Path | None) -> str:
    return "json" if str(path).lower().endswith(".json") else "text"
