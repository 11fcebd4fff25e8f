"""Finds the plugins. One that is broken is named, and the others go on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import pluggy

from xarframe import hookspecs, writers
from xarframe.errors import Place, PluginError, SpecError, XarframeError, did_you_mean, quoted
from xarframe.hookspecs import Miner, Writer
from xarframe.mining.options import Options
from xarframe.result.measures import Measure
from xarframe.runtime.run import RunOptions

_HOOKS: dict[str, type] = {"xarframe_miners": Miner, "xarframe_writers": Writer, "xarframe_measures": Measure}
_COUNT_COLUMNS = ("antecedent", "consequent", "count", "antecedent_count", "consequent_count")
_RUN_ARGUMENTS = ("spec", "sources", "miner", *RunOptions.__annotations__)


class Registry:
    """`providers` has the plugin of each descriptor, by hook and name. `problems` has the broken plugins."""

    def __init__(self) -> None:
        self.miners: dict[str, Miner[Any]] = {}
        self.writers: dict[str, Writer] = {}
        self.measures: dict[str, Measure] = {}
        self.providers: dict[tuple[str, str], str] = {}
        self.problems: list[str] = []
        self._manager = pluggy.PluginManager("xarframe")
        self._manager.add_hookspecs(hookspecs)
        self.register(writers, "xarframe")

    def register(self, plugin: object, name: str) -> None:
        """Take all of a plugin's descriptors or, with a `PluginError`, none."""
        try:
            self._manager.register(plugin, name)
            self._manager.check_pending()
            offered = self._offered(plugin)
        except Exception as error:
            if self._manager.get_plugin(name) is plugin and name not in self.providers.values():
                self._manager.unregister(plugin)
            raise _broken(name, error) from error
        for (hook, own_name), descriptor in offered.items():
            getattr(self, hook.removeprefix("xarframe_"))[own_name] = descriptor
            self.providers[hook, own_name] = name

    def load(self, name: str, import_plugin: Callable[[], object]) -> None:
        try:
            self.register(import_plugin(), name)
        except (Exception, SystemExit) as error:
            self.problems.append(str(error if isinstance(error, PluginError) else _broken(name, error)))

    def miner(self, name: str, place: Place | None = None) -> Miner[Any]:
        if name not in self.miners:
            hint = "\n".join([did_you_mean(name, self.miners), *self.problems])
            raise SpecError(f"unknown miner {quoted(name)}", place, hint)
        return self.miners[name]

    def writer(self, name: str | None, path: Path | None = None) -> Writer:
        """The writer of this name, or else the one for the file's ending, or else the terminal's."""
        if name is None and path is not None:
            by_ending = {ending: writer for writer in self.writers.values() for ending in writer.endings}
            if matches := [ending for ending in by_ending if path.name.lower().endswith(ending)]:
                return by_ending[max(matches, key=len)]
            hint = f"Use one of {', '.join(by_ending)}, or name the format with --format."
            raise SpecError(f"the ending of {quoted(path.name)} names no format", hint=hint)
        if name is not None and name not in self.writers:
            raise SpecError(f"unknown format {quoted(name)}", hint=did_you_mean(name, self.writers))
        return self.writers[name or "table"]

    def _offered(self, plugin: object) -> dict[tuple[str, str], Any]:
        offered = {}
        for hook, kind in _HOOKS.items():
            others = [other for other in self._manager.get_plugins() if other is not plugin]
            answers = self._manager.subset_hook_caller(hook, others)()
            if hasattr(plugin, hook) and not answers:
                raise ValueError(f"{hook} lacks @hookimpl, or returns nothing")
            for descriptor in (descriptor for answer in answers for descriptor in answer):
                if not isinstance(descriptor, kind):
                    raise TypeError(f"{hook} must return a list of {kind.__name__}")
                self._check(hook, descriptor)
                offered[hook, descriptor.name] = descriptor  # type: ignore[attr-defined]
        if not offered:
            raise ValueError(f"it offers nothing; the hooks are {', '.join(_HOOKS)}")
        return offered

    def _check(self, hook: str, descriptor: Any) -> None:
        if owner := self.providers.get((hook, descriptor.name)):
            raise ValueError(f"the name {quoted(descriptor.name)} is taken by the plugin {owner}")
        if isinstance(descriptor, Measure) and descriptor.name in _COUNT_COLUMNS:
            raise ValueError(f"a measure cannot be called {descriptor.name}")
        if isinstance(descriptor, Miner):
            if not issubclass(descriptor.options, Options):
                raise TypeError("a miner's options must be a subclass of Options")
            if taken := {*descriptor.options.model_fields} & {*_RUN_ARGUMENTS}:
                raise ValueError(f"an option cannot be called {min(taken)}")


@cache
def registry() -> Registry:
    """The built-in writers and measures, and every installed plugin."""
    found = Registry()
    # pluggy's own loader stops at the first broken plugin, and does not name it.
    entries = sorted(
        entry_points(group="xarframe"),
        key=lambda entry: (getattr(entry.dist, "name", "") != "xarframe", entry.name),
    )
    for entry in entries:
        found.load(entry.name, entry.load)
    return found


@contextmanager
def blaming(what: str) -> Iterator[None]:
    """Put any unexpected failure down to a plugin's miner or writer."""
    try:
        yield
    except (XarframeError, MemoryError, OSError):
        raise
    except Exception as error:
        raise PluginError(f"{what} failed: {type(error).__name__}: {error}") from error


def _broken(name: str, error: BaseException) -> PluginError:
    return PluginError(f"the plugin {quoted(name)} is broken: {type(error).__name__}: {error}")
