"""Settles which miner runs with which options, before any document is read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from xarframe.dataset.dataset import UTILITY_HINT, Dataset
from xarframe.errors import OptionError, Place, SpecError, did_you_mean, quoted
from xarframe.hookspecs import Miner
from xarframe.mining.findings import Findings
from xarframe.mining.options import Options
from xarframe.registry import blaming, registry
from xarframe.result.assembly import assemble
from xarframe.result.result import Result
from xarframe.runtime.run import Run
from xarframe.spec import Spec
from xarframe.spec.validation import Locator, validate


@dataclass(frozen=True)
class Choice:
    miner: Miner[Any]
    options: Options
    locate: Locator
    notes: list[str]

    def mine(self, dataset: Dataset, run: Run) -> Result:
        run.notes += self.notes
        name = self.miner.name
        with blaming(f"the miner {name}"):
            try:
                findings = self.miner.mine(dataset, self.options, run)
            except OptionError as error:
                raise SpecError(error.message, self.locate(error.option), error.hint) from None
            if not isinstance(findings, Findings):
                raise TypeError(f"it returned {type(findings).__name__}, not Findings")
            options = self.options.model_dump(mode="json", exclude_none=True)
            result = assemble(name, options, findings, dataset, list(registry().measures.values()), run)
        return replace(result, describe=self.miner.describe)


def choose_miner(
    spec: Spec | None, name: str | None, overrides: Mapping[str, Any], places: Mapping[str, Place]
) -> Choice:
    sections = spec.model.mine if spec else {}
    miners = registry().miners
    if name is None and not sections:
        hint = f"Name one under `mine` in the spec, or with --miner. There are: {', '.join(miners)}."
        raise SpecError("no miner is named", spec.places.at("mine") if spec else None, hint)
    chosen = name or next(iter(sections))
    miner = registry().miner(chosen, spec.places.at("mine", chosen, key=True) if spec and not name else None)

    def locate(*keys: str | int, key: bool = False) -> Place:
        if keys and keys[0] in overrides:
            return places.get(str(keys[0]), Place(chosen))
        return spec.places.at("mine", chosen, *keys, key=key or not keys) if spec else Place(chosen)

    replaced = {option for group in miner.options.alternatives if {*group} & {*overrides} for option in group}
    written = {option: value for option, value in (sections.get(chosen) or {}).items() if option not in replaced}
    given = {
        option: value
        for option, value in {**written, **overrides}.items()
        if value is not None or option not in miner.options.model_fields
    }
    options = validate(miner.options, given, locate, "option")
    notes = [f"warning: {problem}" for problem in registry().problems]
    if spec:
        _require_view(miner, spec)
        notes += [
            f"warning: {spec.places.at('mine', other, key=True)}: unknown miner {quoted(other)}. "
            + did_you_mean(other, miners)
            for other in sections
            if other not in miners
        ]
    return Choice(miner, options, locate, notes)


def _require_view(miner: Miner[Any], spec: Spec) -> None:
    model, place = spec.model, spec.places.at("return", key=True)
    if miner.view == "nodes":
        if not model.for_:
            raise SpecError(f"{miner.name} needs records, and the spec has no `for`", spec.places.at("for"))
    elif not model.return_ and not (miner.view == "tables" and model.patterns):
        record = next(iter(model.for_), "$order")
        records = "" if model.for_ else ", and the records under `for`"
        hint = f"Name them{records}, for example:\n  return:\n    item: {record}/item"
        raise SpecError(f"{miner.name} needs fields, and the spec has no `return`", place, hint)
    if miner.view == "utilities" and all(field.utility is None for field in model.return_.values()):
        raise SpecError(f"{miner.name} needs a field with a utility", place, UTILITY_HINT)
