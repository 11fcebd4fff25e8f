"""The fields that a tree reads, and the PMML that declares them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from xarframe.plugin import clean, quoted
from xarframe.plugin.exporting import SpecError, parse_edges
from xarframe_pmml.markup import element, escaped

_UNITS = {"date": "seconds since 1970-01-01T00:00:00Z", "duration": "seconds", "months": "months"}


@dataclass
class Inputs:
    """`specs` is the `return` of the result's spec. Each method gives the name for a predicate to test."""

    specs: dict[str, Any]
    taken_names: set[str]
    data_fields: dict[str, str] = field(default_factory=dict)
    mining_fields: dict[str, str] = field(default_factory=dict)
    derived_fields: dict[str, str] = field(default_factory=dict)

    def free_name(self, name: str) -> str:
        """For a field of our own making, which shares one name space with the user's."""
        return self.free_name(f"{name}_") if name in self.taken_names else name

    def has_bins(self, name: str) -> bool:
        return "bins" in self.specs.get(name, {})

    def flag(self, label: str) -> str:
        """A PMML field has one value, so each tested value of a field with several is an input: 1 or 0."""
        if label not in self.data_fields:
            self.data_fields[label] = element("DataField", name=label, optype="continuous", dataType="integer")
            self.mining_fields[label] = element("MiningField", name=label, missingValueReplacement=0)
        return label

    def number(self, name: str, edges: Sequence[str]) -> str:
        """A date or a duration is an input in seconds or months, as scorers differ on PMML's types for them."""
        scale, numbers = parse_edges(tuple(edges))
        if any(low >= high for low, high in pairwise([-math.inf, *map(float, numbers), math.inf])):
            problem = f"PMML cannot express the bins of {quoted(name)}: as doubles, their edges do not all differ"
            raise SpecError(problem, hint="Use edges of at most 15 digits.")
        if name not in self.data_fields:
            unit = {"displayName": f"{name}, in {_UNITS[scale.type]}"} if scale.type in _UNITS else {}
            self._declare(name, [], self.specs[name].get("exclude", ()), optype="continuous", dataType="double", **unit)
        return name

    def category(self, name: str, values: list[str]) -> str:
        spec = self.specs.get(name, {})
        if not spec.get("fold_case"):
            if name not in self.data_fields:
                self._declare(name, values, spec.get("exclude", ()), optype="categorical", dataType="string")
            return name
        folded = self.free_name(f"lowercase({name})")
        if name not in self.data_fields:
            self._declare(name, [], [], optype="categorical", dataType="string")
            expression = _folded(name, spec.get("exclude", ()))
            self.derived_fields[name] = element(
                "DerivedField", [expression], name=folded, optype="categorical", dataType="string"
            )
        return folded

    def _declare(self, name: str, values: list[str], excluded: list[str], **kind: str) -> None:
        listed = [element("Value", value=value) for value in values]
        listed += [element("Value", value=clean(value), property="missing") for value in excluded]
        self.data_fields[name] = element("DataField", listed, name=name, **kind)
        # A value that training never saw is invalid to PMML. It must go down the tree all the same.
        treatment = "asIs" if values else None
        self.mining_fields[name] = element("MiningField", name=name, invalidValueTreatment=treatment)


def _folded(name: str, excluded: list[str]) -> str:
    """An `if` without a third argument gives a missing value, which `lowercase` itself does not take."""
    given = element("FieldRef", field=name)
    value = _apply("lowercase", given)
    if constants := [f'<Constant dataType="string">{escaped(clean(text.lower()))}</Constant>' for text in excluded]:
        value = _apply("if", _apply("isNotIn", value, *constants), value)
    return _apply("if", _apply("isNotMissing", given), value)


def _apply(function: str, *arguments: str) -> str:
    return element("Apply", arguments, function=function)
