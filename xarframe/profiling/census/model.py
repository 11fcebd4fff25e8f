"""The tree of the paths in some documents, with counts, values and a sample of each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, islice

import numpy as np

from xarframe.parsing.repairs import RepairTally
from xarframe.profiling.census.tally import BYTES_PER_VALUE, LONGEST, Tally
from xarframe.sources.documents import Document

TEXT = "."
SAMPLE = 30_000

_PARENTS_PER_VALUE = 3  # key/value elements share theirs among several keys
_BYTES_PER_PARENT = 40


@dataclass(eq=False)
class Leaf:
    """The values at `step` from an element: its text, an attribute or, with `key`, one key's values.

    The sample is the first values, with the numbers of their elements. It is whole for `sampled` elements.
    """

    node: "Node"
    step: str
    key: tuple[str, str] | None = None  # the step to the key, and its value
    tally: Tally = field(default_factory=Tally)
    owners: list[int] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    sampled: float = float("inf")

    def add(self, owners: Sequence[int], values: Sequence[str | None], room: int) -> None:
        self.tally.add(values, room)
        most = min(SAMPLE, room // (BYTES_PER_VALUE + int(self.tally.mean_length)))
        if self.sampled == float("inf"):
            self.owners += islice(compress(owners, values), most + 1)
            self.values += [value[:LONGEST] for value in islice(filter(None, values), most + 1)]
        if len(self.owners) > most:
            self.sampled = self.owners[most]
            del self.owners[most:], self.values[most:]


@dataclass(eq=False)
class Node:
    """The elements on one path, numbered from 0. `holders` of the parent's elements have any."""

    name: str
    parent: "Node | None" = None
    count: int = 0
    holders: int = 0
    children: dict[str, "Node"] = field(default_factory=dict)
    leaves: dict[str, Leaf] = field(default_factory=dict)
    pair: tuple[str, str] | None = None  # the steps to the key and the value of a key/value element
    keyed: dict[str, Leaf] = field(default_factory=dict)
    parents: list[int] = field(default_factory=list)  # of the first elements
    is_partial: bool = False  # some paths below it are not listed
    is_sampled: bool = False  # on the top node: parts of the documents were passed over
    _last_parent: int = -1

    @property
    def path(self) -> str:
        return f"{self.parent.path}/{self.name}" if self.parent else ""

    @property
    def local_name(self) -> str:
        return self.name.rpartition(":")[2]

    @property
    def repeats(self) -> bool:
        """Whether it stands several times in one parent, or is the root of several documents."""
        return self.count > self.holders

    @property
    def is_all_counted(self) -> bool:
        return self.parent.is_all_counted if self.parent else not self.is_sampled

    def lineage(self) -> list["Node"]:
        """From the root element down to this."""
        return [*self.parent.lineage(), self] if self.parent else []

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children.values():
            yield from child.walk()

    def add_parents(self, parents: list[int], room: int) -> None:
        """Take note of the latest elements, which `count` already includes."""
        self.holders += int(np.count_nonzero(np.diff(parents, prepend=self._last_parent)))
        self._last_parent = parents[-1]
        most = min(_PARENTS_PER_VALUE * SAMPLE, room // _BYTES_PER_PARENT)
        if len(self.parents) == self.count - len(parents):
            self.parents += parents[:most]
        del self.parents[most:]


@dataclass
class Census:
    """The children of `top` are the root elements. `unlisted` counts what lies on paths beyond the limits."""

    top: Node = field(default_factory=lambda: Node("", count=1))
    documents: dict[Node, list[Document]] = field(default_factory=lambda: defaultdict(list))
    namespaces: dict[str, str] = field(default_factory=dict)
    repairs: RepairTally = field(default_factory=RepairTally)
    unlisted: int = 0
