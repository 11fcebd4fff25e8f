"""A miner with its options, on the kit's documents."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from xarframe.api.classes import Dataset, Result
from xarframe.api.mining import load
from xarframe.errors import SpecError
from xarframe.hookspecs import Miner
from xarframe.testing.faults import ConformanceError
from xarframe.testing.samples import Spec, main_spec, write_shop

_FIELDS = (
    "The kit's 100 orders have the fields channel (web, store, phone), size (2 bins), "
    "product (tea, coffee, cake, bread, mug) and kind (drink, food)."
)


@dataclass(frozen=True)
class Trial:
    """`module` is the name by which another process can import the plugin."""

    miner: Miner[Any]
    options: Mapping[str, Any]
    module: str | None
    folder: Path

    @cached_property
    def dataset(self) -> Dataset:
        return self.load(main_spec(self.miner.view))

    @cached_property
    def result(self) -> Result:
        """Never empty, for then most checks would pass whatever the miner did."""
        advice = f'Pass options that suit them: options={{"{self.miner.name}": {{...}}}}.\n{_FIELDS}'
        try:
            result = self.mine()
        except SpecError as error:
            raise ConformanceError(f"it does not run on the kit's documents: {error.message}. {advice}") from None
        if not any(map(len, result.tables.values())):
            raise ConformanceError(f"it finds nothing in the kit's documents. {advice}")
        return result

    def load(self, spec: Spec, is_shuffled: bool = False) -> Dataset:
        """The options go into the spec, so that those of `mine` override them as a user's would."""
        document = write_shop(self.folder / ("shuffled.xml" if is_shuffled else "shop.xml"), is_shuffled)
        return load({"source": document, **spec, "mine": {self.miner.name: dict(self.options)}}, jobs=1)

    def mine(self, dataset: Dataset | None = None, /, **overrides: Any) -> Result:
        return (self.dataset if dataset is None else dataset).mine(self.miner.name, **{"jobs": 1, **overrides})
