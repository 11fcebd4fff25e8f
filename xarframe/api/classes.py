"""`Dataset` and `Result`, as users and plugins hold them: their data, with methods that reach every stage."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any, Self, Unpack

import numpy as np
import pyarrow as pa

from xarframe.api.checking import Check, check
from xarframe.api.choice import MinerLike, choose_miner
from xarframe.api.explain import explain_rules
from xarframe.api.extracting import records_table, save_records
from xarframe.api.frames import load_frame
from xarframe.api.keywords import checked, take_run_options
from xarframe.api.predicting import Predictions, predictions
from xarframe.api.saving import result_text, save_result, saved_result
from xarframe.applying.evidence import Explanation
from xarframe.columns.arrays import Ints, joined
from xarframe.columns.ragged import Ragged
from xarframe.columns.texts import Column
from xarframe.dataset.dataset import DatasetData
from xarframe.dataset.field_values import RankedValues
from xarframe.dataset.items import Field, Items
from xarframe.dataset.locations import Location, locations
from xarframe.dataset.tables import Link, Table
from xarframe.dataset.transactions import code_sequences, code_transactions
from xarframe.errors import SpecError
from xarframe.mining.measure_options import MeasureOptions
from xarframe.result.result import ResultData
from xarframe.result.selection import selected
from xarframe.runtime.run import Run, RunOptions, Settings
from xarframe.sources.forms import PathLike, Sources
from xarframe.writers.display.notebook import notebook_html


class _WithMethods:
    @classmethod
    def _of(cls, data: Any) -> Self:
        return cls(**{field.name: getattr(data, field.name) for field in fields(data)})


class Dataset(DatasetData, _WithMethods):
    """Records as integer arrays: read once, mined often. What it reads later keeps to the limits it was loaded with."""

    @staticmethod
    def from_transactions(
        transactions: Iterable[Iterable[Any]], utilities: Iterable[Iterable[Any]] | None = None
    ) -> "Dataset":
        """A record for each transaction. Its items form one field called `item`.

        An item is labelled by `str`. Equal values, such as 1, 1.0 and True, are one item, labelled by the first.
        None, NaN and an empty text are no items.
        """
        items, listed, amounts = code_transactions(transactions, utilities)
        table = Table("$transaction", "", Ragged.union([listed]), listed.rows)
        dataset = Dataset(items, (Field("item", 0, "", has_utility=utilities is not None),), (table,))
        if amounts is not None:
            dataset._utilities = amounts, []
        return dataset

    @staticmethod
    def from_sequences(sequences: Iterable[Iterable[Any]]) -> "Dataset":
        """A record for each list of steps. A step is an item, as in `from_transactions`, or a list of items."""
        items, lengths, steps = code_sequences(sequences)
        numbers = np.arange(len(lengths))
        own_keys, keys = (Ragged.from_singles(keys, len(numbers)) for keys in (numbers, numbers.repeat(lengths)))
        link = Link(0, own_keys, keys, 1)
        records = Table("$record", "", Ragged.empty(len(numbers), len(items)), len(numbers))
        return Dataset(items, (Field("item", 1, ""),), (records, Table("$step", "", steps, steps.rows, link)))

    @staticmethod
    def from_columns(columns: Mapping[str, Column], ranked: Iterable[RankedValues] = ()) -> "Dataset":
        """A record for each row of some columns, and a field for each. A field that is also `ranked` learns cuts."""
        cut = {values.field: values for values in ranked}
        items, numbers = Items.numbered([joined(f"{name}=", column.texts) for name, column in columns.items()])
        parts = (
            column.cells.recoded(codes, len(items)) for column, codes in zip(columns.values(), numbers, strict=True)
        )
        cells, fields = (
            Ragged.union([*parts]),
            (Field(name, 0, f"{name}=", learns_cuts=name in cut) for name in columns),
        )
        dataset = Dataset(items, tuple(fields), (Table("$row", "", cells, cells.rows),))
        dataset._ranked = {(name, None): values for name, values in cut.items()}
        return dataset

    @staticmethod
    def from_frame(frame: Any, fields: Mapping[Any, Mapping[str, Any]] | None = None) -> "Dataset":
        """A record for each row of a pandas, Polars or Arrow table, and a field for each column.

        `fields` gives columns the keys of a spec's field, as in `{"age": {"bins": 4}}`.
        """
        return Dataset._of(load_frame(frame, fields or {}))

    def locate(self, records: Ints | None = None) -> Iterator[Location]:
        """Where all records, or those given, begin. This reads the documents again."""
        if self.source is None:
            raise SpecError("these records do not come from documents")
        with self._settings.in_force():
            rows = np.arange(len(self)) if records is None else records
            return locations(self.source.locator.places(rows, Run.inherited()))

    def to_table(self) -> pa.Table:
        """A row for each record: its `file`, `line` and `path`, its `items`, and their `utilities` if any."""
        with self._settings.in_force():
            return records_table(self)

    def save(self, path: str | os.PathLike[str], format: str | None = None) -> None:
        """Write the records in a format of `extract`, by default the one that the file's ending names."""
        with self._settings.in_force():
            save_records(self, path, format)

    def mine(self, miner: MinerLike = None, **options: Any) -> "Result":
        """Run a miner, by default the spec's first. Options override the spec's; see `xarframe.mine`."""
        how = take_run_options(options)
        choice = choose_miner(self.spec, miner, options, {})
        with Run.started(how) as run:
            return Result._of(choice.mine(self, run))


class Result(ResultData, _WithMethods):
    """Complete tables of rules and itemsets, with all that is needed to understand and apply them."""

    def save(self, path: str | os.PathLike[str], format: str | None = None, table: str | None = None) -> None:
        """Write a file in the format that its ending names. An earlier file stays until this one is whole."""
        with self._later().in_force():
            save_result(self, path, format, table)

    def select(self, having: str | Sequence[str] | None = None, sort_by: str | Sequence[str] | None = None) -> "Result":
        """The rules that meet conditions such as `lift >= 2`, in the order of some measures. They are numbered anew."""
        return Result._of(selected(self, checked(MeasureOptions, {"having": having, "sort_by": sort_by})))

    def explain(self, rule: int, most: int | None = None) -> Explanation:
        """The records that support a rule, counted from 1, and its exceptions: all, or the first `most` of each."""
        return self.explanations([rule], most)[0]

    def explanations(self, rules: Sequence[int], most: int | None = None) -> list[Explanation]:
        """`explain` for several rules, with one pass over the documents."""
        jobs, limits = self._later()
        return explain_rules(self, rules, most, None, {"jobs": jobs, "limits": limits})

    def check(self, sources: Sources, **options: Any) -> Check:
        """The records of other documents that break these rules. The keywords are those of `xarframe.check`."""
        return check(self, sources, **options)

    def predict(self, sources: Sources, **options: Any) -> Predictions:
        """Classes or missing items for other documents. The keywords are those of `xarframe.predict`."""
        return predict(self, sources, **options)

    def __str__(self) -> str:
        return result_text(self)

    def _repr_html_(self) -> str:
        return notebook_html(self)

    def _later(self) -> Settings:
        return Settings.current() if self.dataset is None else self.dataset._settings


def load_result(path: PathLike) -> Result:
    """A result that was saved as JSON."""
    return Result._of(saved_result(path))


def predict(
    result: Result | PathLike,
    sources: Sources,
    *,
    rules: Sequence[int] | None = None,
    min_confidence: float | str | None = None,
    min_count: int | None = None,
    field: str | None = None,
    top: int | None = None,
    **how: Unpack[RunOptions],
) -> Predictions:
    """Give each record its class from a tree, or from any other rules the items that it lacks, best first.

    `rules`, `min_confidence` and `min_count` choose among the rules, as for `check`. `field` keeps to the items of
    one field, and `top` to so many for a record. The rest is as for `load`.
    """
    given = {"rules": rules, "min_confidence": min_confidence, "min_count": min_count, "field": field, "top": top}
    return predictions(result if isinstance(result, Result) else load_result(result), sources, given, how, Dataset._of)
