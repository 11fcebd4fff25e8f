"""The steps that a run mines, and the words for their items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from xarframe.plugin import Condition, Dataset, Input, OptionError, Run, Sequences, did_you_mean, quoted


@dataclass(frozen=True)
class Steps:
    """The subtrees of `variable`, with only their items in `fields`. If there is one field, words drop its `prefix`."""

    sequences: Sequences
    variable: str
    fields: tuple[str, ...]
    prefix: str

    @staticmethod
    def of(dataset: Dataset, variable: str | None, names: Sequence[str] | None, run: Run) -> "Steps":
        sequences = dataset.sequences(run, variable)
        variable = dataset.tables[sequences.table].name
        own = {field.name: field for field in dataset.fields if _is_below(dataset, field.table, sequences.table)}
        for name in (name for name in names or () if name not in own):
            raise OptionError("fields", f"the steps, {variable}, have no field {quoted(name)}", did_you_mean(name, own))
        chosen = [field for name, field in own.items() if names is None or name in names]
        if len(chosen) < len(own):
            is_chosen = np.array([field in chosen for field in dataset.fields])[dataset.items.fields]
            sequences = replace(sequences, items=sequences.items.only_entries(is_chosen[sequences.items.values]))
        prefix = chosen[0].prefix if len(chosen) == 1 else ""
        return Steps(sequences, variable, tuple(field.name for field in chosen), prefix)

    def report_fields(self, dataset: Dataset, run: Run) -> None:
        """A field of the record is no item of a step, and one that holds times is more likely meant to order them."""
        if others := [
            field.name for field in dataset.fields if not _is_below(dataset, field.table, self.sequences.table)
        ]:
            run.note(f"left out the fields that do not belong to the steps, {self.variable}: {', '.join(others)}")
        if dataset.spec is None or dataset.spec.model.order_by:
            return
        for name in self.fields:
            if (field := dataset.spec.model.return_[name]).bins is None and dataset.column(name).type == "date":
                run.warn(
                    f"the times in {quoted(name)} count as items. To order the steps by them: `order by: {field.value}`"
                )

    def item(self, option: str, text: str) -> int:
        """The item that an option names, with or without its field."""
        labels = self.sequences.labels
        for label in (text, self.prefix + text):
            if (item := labels.find(label)) is not None and len(self.sequences.steps_with(label)):
                return item
        nearest = " or ".join(map(quoted, labels.nearest(self.prefix + text.removeprefix(self.prefix))))
        raise OptionError(option, f"no step has the item {quoted(text)}", nearest and f"Did you mean {nearest}?")


class StepCondition(Condition):
    """A condition on the subtrees of `variable`, in their order. Its items come from `fields`."""

    variable: str
    fields: tuple[str, ...]

    def inputs(self) -> list[Input]:
        return [Input(field, "steps", variable=self.variable) for field in self.fields]

    def name(self, label: str) -> str:
        return short_name(label, self.fields)


def short_name(label: str, fields: Sequence[str]) -> str:
    return label.removeprefix(f"{fields[0]}=") if len(fields) == 1 else label


def _is_below(dataset: Dataset, table: int, top: int) -> bool:
    link = dataset.tables[table].link
    return table == top or (link is not None and _is_below(dataset, link.parent, top))
