"""What is wrong with a result, and where."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Mask, to_numpy, to_texts


class Fault(NamedTuple):
    """`key` is a table or another key of the saved form, and `row` counts the table's rows from 0."""

    key: str
    row: int | None
    problem: str

    def __str__(self) -> str:
        return self.problem if self.row is None else f"row {self.row + 1:,} of `{self.key}`: {self.problem}"


def first_fault(table: str, is_bad: Mask, problem: str | Callable[[int], str]) -> Iterator[Fault]:
    if is_bad.any():
        row = int(is_bad.argmax())
        yield Fault(table, row, problem if isinstance(problem, str) else problem(row))


def nulls_in(name: str, table: pa.Table, columns: Iterable[str]) -> Iterator[Fault]:
    for column in columns:
        if table[column].null_count:
            yield from first_fault(name, to_numpy(table[column].is_null()), f"`{column}` cannot be null")


def is_among(texts: pa.ChunkedArray, known: Iterable[str]) -> Mask:
    return to_numpy(pc.is_in(texts, to_texts([*known]).cast(pa.string())))
