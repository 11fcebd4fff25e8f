"""Settles which miner runs with which options, before any document is read."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from xarframe.api.plugging import passed_miner
from xarframe.api.settings import locator, settle
from xarframe.dataset.dataset import UTILITY_HINT, DatasetData
from xarframe.errors import Note, OptionError, Place, SpecError, did_you_mean, quoted
from xarframe.hookspecs import Miner
from xarframe.mining.measure_options import MeasureOptions
from xarframe.mining.options import Options
from xarframe.registry import registry
from xarframe.result.assembly import assemble
from xarframe.result.blame import blaming
from xarframe.result.result import ResultData
from xarframe.result.selection import selected
from xarframe.runtime.run import Run
from xarframe.spec import Spec
from xarframe.spec.validation import PlaceFinder

MinerLike = str | Miner[Any] | None


@dataclass(frozen=True)
class Choice:
    miner: Miner[Any]
    options: Options
    locate: PlaceFinder
    notes: list[str]

    def mine(self, dataset: DatasetData, run: Run) -> ResultData:
        run.notes += self.notes
        name = self.miner.name
        try:
            with blaming(f"the miner {name}"):
                findings = self.miner.mine(dataset, self.options, run)
                options = self.options.model_dump(mode="json", by_alias=True, exclude_none=True)
                measures, kinds = list(registry().measures.values()), registry().conditions
                plugins = {kind: registry().owners["condition", kind] for kind in kinds}
                shown = self.miner.presentation
                result = assemble(name, options, shown, findings, dataset, measures, kinds, plugins, run)
            result = selected(result, self.options) if isinstance(self.options, MeasureOptions) else result
        except OptionError as error:
            raise SpecError(error.message, self.locate(*error.option.split(".")), error.hint) from None
        return replace(result, describe=self.miner.describe)


def choose_miner(
    spec: Spec | None, wanted: MinerLike, overrides: Mapping[str, Any], places: Mapping[str, Place]
) -> Choice:
    sections = spec.model.mine if spec else {}
    miners = registry().miners
    if not wanted and not sections and spec and spec.model.patterns:
        wanted = next((name for name, miner in miners.items() if miner.evaluates_patterns), None)
    if not wanted and not sections:
        hint = f"Name one under `mine` in the spec, or with --miner. There are: {', '.join(miners)}."
        raise SpecError("no miner is named", spec.places.at("mine") if spec else None, hint)
    if isinstance(wanted, Miner):
        miner = passed_miner(wanted)
    elif wanted is None or isinstance(wanted, str):
        name = wanted or next(iter(sections))
        miner = registry().miner(name, spec.places.at("mine", name, key=True) if spec and not wanted else None)
    else:
        hint = "To use a module with hooks, call xarframe.register(module) and name its miner."
        raise SpecError(f"miner must be a name or a Miner, not {type(wanted).__name__}", hint=hint)
    locate = locator(miner.name, spec, overrides, places)
    options = settle(miner, sections.get(miner.name) or {}, overrides, locate)
    problems = [*registry().problems]
    if spec:
        _require_view(miner, spec)
        problems += [
            f"{spec.places.at('mine', other, key=True)}: unknown miner {quoted(other)}. {did_you_mean(other, miners)}"
            for other in sections
            if other not in miners and other != miner.name
        ]
    return Choice(miner, options, locate, [*map(Note.warning, problems)])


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
