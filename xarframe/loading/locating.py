"""The way back from records to their places in the documents."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from xarframe.columns.arrays import Ints
from xarframe.dataset.locations import Location
from xarframe.loading.corpus import Corpus
from xarframe.query.model import Variable


@dataclass(frozen=True)
class SubtreeLocator:
    """Locates a variable's subtrees by their numbers, which may come in any order."""

    corpus: Corpus
    variable: Variable

    def locate(self, records: Ints, excerpts: bool = False) -> Iterator[Location]:
        wanted, places = np.unique(records, return_inverse=True)
        found = self.corpus.readings[self.variable.origin].subtrees(self.variable, wanted)
        locations = (Location(own.file, own.line, own.path, own.excerpt() if excerpts else "") for own in found)
        return locations if np.array_equal(wanted, records) else map(list(locations).__getitem__, places)
