"""The data of any miner's result. The class that users hold, with its methods, is in `api/classes.py`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import pyarrow as pa

from xarframe.dataset.dataset import DatasetData
from xarframe.errors import Note, SpecError, did_you_mean, quoted
from xarframe.result.presentation import Presentation


@dataclass(frozen=True, repr=False, eq=False)
class ResultData:
    """Complete tables of rules and itemsets, with all that is needed to understand and apply them.

    `labels` says what each label in the tables means, and `scope` whether the labels of a side hold in
    one `row` or anywhere in the `record`. `variables` has the name, path and join of each variable.
    If there are `unit_sizes`, each rule counts the subtrees of the variable in its column `unit`, of which there are
    so many. `candidate_items` were common enough to be in a rule. `label_parameters` has the `plugin` and the
    `parameters` of each label whose kind is not built in.
    """

    miner: str
    options: dict[str, Any]
    records: int | None
    tables: Mapping[str, pa.Table]
    main_table: str
    labels: pa.Table
    scope: str
    required_field: str | None
    is_ranked: bool
    variables: list[dict[str, str]]
    spec: dict[str, Any] | None
    provenance: dict[str, str] | None
    notes: tuple[Note, ...]
    unit_sizes: dict[str, int] = field(default_factory=dict)
    candidate_items: int = 0
    label_parameters: dict[str, dict[str, Any]] = field(default_factory=dict)
    presentation: Presentation = field(default=Presentation(), compare=False)
    dataset: DatasetData | None = field(default=None, compare=False)
    file: str | None = field(default=None, compare=False)  # where it was loaded from
    describe: Callable[[Any], Iterable[str]] | None = field(default=None, compare=False)
    original: "ResultData | None" = field(default=None, compare=False)  # of a copy without absolute paths, for a writer

    def __eq__(self, other: object) -> bool:
        """Where the documents lie does not matter, since a file names them from its own folder."""
        return isinstance(other, ResultData) and self._content() == other._content()

    def _content(self) -> list[object]:
        checksum = self.provenance and self.provenance["checksum"]
        same = replace(self, spec=self.spec and {**self.spec, "source": None}, provenance=None)
        return [checksum, *(getattr(same, member.name) for member in fields(self) if member.compare)]

    @property
    def rules(self) -> pa.Table:
        return self.tables["rules"]

    @property
    def itemsets(self) -> pa.Table:
        return self.tables["itemsets"]

    def table(self, name: str | None = None) -> pa.Table:
        """A table by name; by default the rules, or the itemsets if no rules were asked for."""
        if name and name not in self.tables:
            raise SpecError(f"this result has no table {quoted(name)}", hint=did_you_mean(name, self.tables))
        return self.tables[name or self.main_table]

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(table):,} {name}" for name, table in self.tables.items())
        return f"<Result of {self.miner}: {sizes}>"
