"""The hooks of a plugin, and the descriptors that they return."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from fractions import Fraction
from typing import IO, Any, Generic, Literal, TypeAlias, TypeVar

import pluggy
import pyarrow as pa

from xarframe.mining.findings import Findings, Label
from xarframe.mining.measures import Measure
from xarframe.mining.options import Options
from xarframe.query.xpath.functions import Function
from xarframe.result.conditions import ConditionKind
from xarframe.result.presentation import Presentation
from xarframe.runtime.run import Run, RunOptions
from xarframe.sources.forms import Sources
from xarframe.sources.types import SourceType
from xarframe.spec import Spec
from xarframe.spec.model import SpecModel

MinerOptions = TypeVar("MinerOptions", bound=Options)
# Plugins get the classes that users hold, which stand above this module.
Dataset: TypeAlias = Any
Result: TypeAlias = Any
Check: TypeAlias = Any
View = Literal["baskets", "utilities", "tables", "nodes"]
Content = Literal["result", "records", "violations", "predictions"]

hookspec = pluggy.HookspecMarker("xarframe")
hookimpl = pluggy.HookimplMarker("xarframe")


@dataclass(frozen=True)
class Miner(Generic[MinerOptions]):
    """`view` is what the miner works on; the core checks that the spec gives it before reading.

    `describe` gives lines of text that the terminal shows above the result's tables.
    With `draft_options`, drafted specs name this miner, with the options that it gives for their number of records.
    `follow_up` sees the result of a draft. If this miner suits it, it gives options and what they would show.
    With `classify`, `predict` gives classes: a row for each new record, with its `prediction` and its `rule` or null.
    With `predict`, that command gives what the miner expects of each new record instead, at most so many rows for one.
    `as_rule` gives the two sides of a row of the miner's own main table, so that `explain` can list its records.
    `find_damage` gives the table, the row and the problem of each fault in a saved result that is being loaded.
    The first miner that `evaluates_patterns` runs for a spec that has `patterns` and names no miner.
    `on_partitions` says whether, with some options, it can mine baskets that stay on a cluster's workers.
    """

    name: str
    summary: str
    options: type[MinerOptions]
    mine: Callable[[Dataset, MinerOptions, Run], Findings]
    view: View = "baskets"
    describe: Callable[[Result], Iterable[str]] | None = None
    draft_options: Callable[[int], Mapping[str, Any]] | None = None
    classify: Callable[[Result, Dataset], pa.Table] | None = None
    presentation: Presentation = field(default_factory=Presentation)
    find_damage: Callable[[Result], Iterable[tuple[str, int | None, str]]] | None = None
    evaluates_patterns: bool = False
    predict: Callable[[Result, Dataset, int, Run], pa.Table] | None = None
    as_rule: Callable[[Result, int], tuple[Sequence[Label], Sequence[Label]]] | None = None
    on_partitions: Callable[[MinerOptions], bool] | None = None
    follow_up: Callable[[Result], tuple[Mapping[str, str], str] | None] | None = None


@dataclass(frozen=True)
class Drawing:
    """A miner's `describe` that the terminal shows in place of one of its tables, or with None of its main table.

    `draw` also gets the number of rows that the user asked for, or None.
    """

    table: str | None
    draw: Callable[[Result, int | None], Iterable[str]]

    def __call__(self, result: Result, rows: int | None = None) -> Iterable[str]:
        return self.draw(result, rows) if self.table in (None, *result.tables) else ()


@dataclass(frozen=True)
class WriteOptions:
    """`table` is the table that the user named. `rows` and `width` are for formats that people read.

    `evidence` has, for each rule that the writer `explains`, its `Explanation` or the reason why there is none.
    `next_steps` has commands with their purposes, if the user gave documents and chose nothing, and so needs a guide.
    """

    table: str | None = None
    rows: int | None = None
    width: int | None = None
    is_terminal: bool = False
    evidence: Mapping[int, Any] = field(default_factory=dict)
    run: Run = field(default_factory=Run.inherited, compare=False)
    next_steps: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Writer:
    """`endings` are the file endings, such as `.csv`, that choose this writer among those that accept the same.

    `explains` gives the numbers of the rules for which it wants a few records, so that it need read no document.
    """

    name: str
    summary: str
    endings: tuple[str, ...]
    write: Callable[[Result, IO[bytes], WriteOptions], None]
    is_binary: bool = False
    accepts: Content = "result"
    explains: Callable[[Result], Sequence[int]] | None = None


@dataclass(frozen=True)
class Invocation:
    """One call of a command. `how` has the keywords for `xarframe.load` and its kin that the user's arguments ask for.

    `output` opens the file of `-o`, or else the standard output; it refuses to replace the inputs that it is given.
    `tell` writes notes to the standard error. `show` writes a `Check` as the command `check` does.
    """

    arguments: Namespace
    how: RunOptions
    output: Callable[[Iterable[str]], AbstractContextManager[IO[bytes]]]
    tell: Callable[[Iterable[str]], None]
    show: Callable[[Check], None]


@dataclass(frozen=True)
class Command:
    """`xarframe NAME`. It has `-o` and the arguments for running already. `run` may return 1, for violations.

    `function` is its form in Python, which users call as `xarframe.NAME`.
    """

    name: str
    summary: str
    add_arguments: Callable[[ArgumentParser], object]
    run: Callable[[Invocation], int | None]
    function: Callable[..., Any] | None = None


@dataclass(frozen=True)
class Checker:
    """Makes `check` and `export` take the specs that have a `key`. `model` extends `SpecModel` by that key and others.

    `check` gets the spec, the sources, the share of exceptions that the user tolerates or None, and the run.
    `export` gets the spec and the name of a format, and gives the file's content.
    """

    name: str
    summary: str
    key: str
    model: type[SpecModel]
    check: Callable[[Spec, Sources, Fraction | None, Run], Check]
    export: Callable[[Spec, str], bytes] | None = None


Descriptor = Miner[Any] | ConditionKind[Any] | Measure | Writer | Command | Checker | SourceType | Function


@hookspec
def xarframe_miners() -> Sequence[Miner[Any]]:
    """The plugin's miners."""
    return ()


@hookspec
def xarframe_writers() -> Sequence[Writer]:
    """The plugin's output formats."""
    return ()


@hookspec
def xarframe_measures() -> Sequence[Measure]:
    """The plugin's measures, each of which becomes a column of every miner's rules."""
    return ()


@hookspec
def xarframe_conditions() -> Sequence[ConditionKind[Any]]:
    """The plugin's kinds of condition, which any miner's labels can stand for."""
    return ()


@hookspec
def xarframe_commands() -> Sequence[Command]:
    """The plugin's subcommands."""
    return ()


@hookspec
def xarframe_checkers() -> Sequence[Checker]:
    """The plugin's kinds of spec for `check`."""
    return ()


@hookspec
def xarframe_sources() -> Sequence[SourceType]:
    """The plugin's schemes, archives and formats of input."""
    return ()


@hookspec
def xarframe_functions() -> Sequence[Function]:
    """The plugin's XPath functions."""
    return ()
