"""The result of any miner."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from xarframe.applying.evaluator import Explanation
from xarframe.dataset.dataset import Dataset
from xarframe.errors import SpecError, did_you_mean, quoted

if TYPE_CHECKING:
    from xarframe.api.checking import Check
    from xarframe.api.predicting import Predictions
    from xarframe.sources.forms import Sources


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """Complete tables of rules and itemsets, with all that is needed to understand and apply them.

    `labels` says what each label in the tables means, and `scope` whether the labels of a side hold in
    one `row` or anywhere in the `record`. `variables` has the name, path and join of each variable.
    If there are `unit_sizes`, each rule counts the subtrees of the variable in its column `unit`, of which there are
    so many. `candidate_items` were common enough to be in a rule.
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
    notes: tuple[str, ...]
    unit_sizes: dict[str, int] = field(default_factory=dict)
    candidate_items: int = 0
    dataset: Dataset | None = field(default=None, compare=False)
    file: str | None = field(default=None, compare=False)  # where it was loaded from
    describe: Callable[["Result"], Iterable[str]] | None = field(default=None, compare=False)
    original: "Result | None" = field(default=None, compare=False)  # of a copy without absolute paths, for a writer

    def __eq__(self, other: object) -> bool:
        """Where the documents lie does not matter, since a file names them from its own folder."""
        return isinstance(other, Result) and self._content() == other._content()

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

    def save(self, path: str | os.PathLike[str], format: str | None = None, table: str | None = None) -> None:
        """Write a file in the format that its ending names. An earlier file stays until this one is whole."""
        from xarframe.api.saving import save_result

        save_result(self, path, format, table)

    def explain(self, rule: int, most: int | None = None) -> Explanation:
        """The records that support a rule, counted from 1, and its exceptions: all, or the first `most` of each."""
        return self.explanations([rule], most)[0]

    def explanations(self, rules: Sequence[int], most: int | None = None) -> list[Explanation]:
        """`explain` for several rules, with one pass over the documents."""
        from xarframe.api import explain_rules

        return explain_rules(self, rules, most, None, {})

    def check(self, sources: "Sources", **options: Any) -> "Check":
        """The records of other documents that break these rules. The keywords are those of `xarframe.check`."""
        from xarframe.api.checking import check

        return check(self, sources, **options)

    def predict(self, sources: "Sources", **options: Any) -> "Predictions":
        """Classes or missing items for other documents. The keywords are those of `xarframe.predict`."""
        from xarframe.api.predicting import predict

        return predict(self, sources, **options)

    def __str__(self) -> str:
        from xarframe.api.saving import result_text

        return result_text(self)

    def _repr_html_(self) -> str:
        from xarframe.api.saving import result_html

        return result_html(self)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(table):,} {name}" for name, table in self.tables.items())
        return f"<Result of {self.miner}: {sizes}>"
