"""A miner with its options, on the kit's documents or on its author's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from xarframe.api.classes import Dataset, Result
from xarframe.api.mining import load
from xarframe.errors import SpecError
from xarframe.hookspecs import Miner
from xarframe.loading import load_dataset
from xarframe.query import compile_query
from xarframe.runtime.run import Run
from xarframe.sources.documents import Source
from xarframe.sources.forms import Sources, listed
from xarframe.spec import SpecLike, load_spec
from xarframe.testing.faults import ConformanceError
from xarframe.testing.samples import Spec, main_spec, write_shop

_FIELDS = (
    "The kit's 100 orders have the fields channel (web, store, phone), size (2 bins), "
    "product (tea, coffee, cake, bread, mug) and kind (drink, food)."
)


class OwnInput(NamedTuple):
    """An author's spec, whose paths start at `folder`, and the documents that replace its own."""

    spec: Spec
    folder: Path
    sources: Sequence[Source] | None

    @staticmethod
    def of(spec: SpecLike, sources: Sources) -> "OwnInput":
        loaded = load_spec(spec)
        return OwnInput(loaded.as_dict(), loaded.folder, listed(sources))


@dataclass(frozen=True)
class Trial:
    """`module` is the name by which another process can import the plugin."""

    miner: Miner[Any]
    options: Mapping[str, Any]
    module: str | None
    own: OwnInput | None
    folder: Path

    @property
    def spec(self) -> Spec:
        return self.own.spec if self.own else main_spec(self.miner.view)

    @cached_property
    def dataset(self) -> Dataset:
        return self.load(self.spec)

    @cached_property
    def result(self) -> Result:
        """Never empty, for then most checks would pass whatever the miner did."""
        advice = f'Pass options that suit them: options={{"{self.miner.name}": {{...}}}}.'
        whose, advice = ("your", advice) if self.own else ("the kit's", f"{advice}\n{_FIELDS}")
        try:
            result = self.mine()
        except SpecError as error:
            raise ConformanceError(f"it does not run on {whose} documents: {error.message}. {advice}") from None
        if not any(map(len, result.tables.values())):
            raise ConformanceError(f"it finds nothing in {whose} documents. {advice}")
        return result

    def load(self, spec: Spec, is_shuffled: bool = False) -> Dataset:
        """The options go into the spec, so that those of `mine` override them as a user's would."""
        if self.own:
            options = {**(self.own.spec.get("mine", {}).get(self.miner.name) or {}), **self.options}
            loaded = replace(load_spec({**spec, "mine": {self.miner.name: options}}), folder=self.own.folder)
            with Run.started({"jobs": 1}) as run:
                return Dataset._of(load_dataset(loaded, compile_query(loaded), self.own.sources, run))
        document = write_shop(self.folder / ("shuffled.xml" if is_shuffled else "shop.xml"), is_shuffled)
        return load({**spec, "source": document, "mine": {self.miner.name: dict(self.options)}}, jobs=1)

    def mine(self, dataset: Dataset | None = None, /, **overrides: Any) -> Result:
        return (self.dataset if dataset is None else dataset).mine(self.miner.name, **{"jobs": 1, **overrides})
