"""Finds the plugins. One that is broken is named, and the others go on."""

import uuid
from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import Distribution, entry_points
from pathlib import Path
from typing import Any, NamedTuple

from xarframe import writers
from xarframe.errors import Place, PluginError, SpecError, did_you_mean, nearest, quoted
from xarframe.hookspecs import Checker, Command, Content, Descriptor, Miner, Writer
from xarframe.mining.measures import Measure
from xarframe.query.xpath.functions import Function
from xarframe.registry.guards import guarded
from xarframe.registry.offers import claims, key_of, kind_of, offers_of
from xarframe.result.blame import ContractError, failure
from xarframe.result.conditions import ConditionKind
from xarframe.runtime.plugged import Owned, Owner, supply
from xarframe.sources.types import SourceType


class Plugin(NamedTuple):
    """`source` is the module, object or descriptor that was registered."""

    name: str
    source: object
    offers: Sequence[Descriptor]
    is_installed: bool
    distribution: Distribution | None = None

    def version(self) -> str:
        """Code without a version may be other code each time that it is registered."""
        version = self.distribution.version if self.distribution else getattr(self.source, "__version__", None)
        return str(version or uuid.uuid4())


class Registry:
    """`owners` has the plugin that holds each name and file ending, by kind. `problems` has the broken plugins."""

    def __init__(self) -> None:
        self.miners: dict[str, Miner[Any]] = {}
        self.writers: dict[str, Writer] = {}
        self.measures: dict[str, Measure] = {}
        self.conditions: dict[str, ConditionKind[Any]] = {}
        self.commands: dict[str, Command] = {}
        self.checkers: dict[str, Checker] = {}
        self.sources: dict[str, SourceType] = {}
        self.functions: dict[str, Function] = {}
        self.plugins: dict[str, Plugin] = {}
        self.owners: dict[tuple[str, str], str] = {}
        self.problems: list[str] = []
        self.add(Plugin("xarframe", writers, offers_of(writers), is_installed=True))

    def load(self, name: str, import_plugin: Callable[[], object], distribution: Distribution | None = None) -> None:
        """Add an installed plugin, or else a line to `problems`."""
        try:
            if name in self.plugins:
                raise ContractError("another package has an entry point of the same name")
            source = import_plugin()
            self.add(Plugin(name, source, offers_of(source), is_installed=True, distribution=distribution))
        except (Exception, SystemExit) as error:
            self.problems.append(broken(name, error).message)

    def add(self, plugin: Plugin) -> None:
        """Take all of a plugin's descriptors or none. They replace those of an earlier plugin of its name."""
        claimed = [claim for descriptor in plugin.offers for claim in claims(descriptor)]
        for kind, name in claimed:
            if (owner := self.owners.get((kind, name), plugin.name)) != plugin.name:
                raise ContractError(f"the {kind} {quoted(name)} is taken by the plugin {quoted(owner)}")
            if claimed.count((kind, name)) > 1:
                raise ContractError(f"it offers the {kind} {quoted(name)} twice")
        self.remove(plugin.name, claimed)
        self.plugins[plugin.name] = plugin
        self.owners |= dict.fromkeys(claimed, plugin.name)
        for descriptor in plugin.offers:
            self._shelf(descriptor)[key_of(descriptor)] = (
                descriptor.owned_by(Owner(plugin.name, plugin.version()))
                if isinstance(descriptor, Owned)
                else guarded(descriptor)
            )

    def remove(self, name: str, renewed: Sequence[tuple[str, str]] = ()) -> None:
        """What is about to be `renewed` keeps its place in the order, which is that of columns and of drafts."""
        for descriptor in self.plugins.pop(name).offers if name in self.plugins else ():
            if claims(descriptor)[0] not in renewed:
                del self._shelf(descriptor)[key_of(descriptor)]
            for claim in claims(descriptor):
                del self.owners[claim]

    def miner(self, name: str, place: Place | None = None) -> Miner[Any]:
        if name not in self.miners:
            advice = did_you_mean(name, self.miners)
            if not nearest(name, self.miners) and not self.problems:
                advice += "\nIf it comes from a plugin, install that with pip, or pass it to xarframe.register."
            raise SpecError(f"unknown miner {quoted(name)}", place, self._hint(advice))
        return self.miners[name]

    def writer(self, name: str | None, path: Path | None = None, content: Content = "result") -> Writer:
        """The writer of this name, or else the one for the file's ending, or else the first, which is for people."""
        writers = {writer.name: writer for writer in self.writers.values() if writer.accepts == content}
        if name is None and path is not None:
            endings = {ending: writer for writer in writers.values() for ending in writer.endings}
            if matches := [ending for ending in endings if path.name.lower().endswith(ending)]:
                return endings[max(matches, key=len)]
            hint = f"Use one of {', '.join(endings)}, or name the format with --format."
            raise SpecError(f"the ending of {quoted(path.name)} names no format", hint=self._hint(hint))
        if name is not None and name not in writers:
            raise SpecError(f"unknown format {quoted(name)}", hint=self._hint(did_you_mean(name, writers)))
        return writers[name or next(iter(writers))]

    def _hint(self, advice: str) -> str:
        """What the user misses may be in a broken plugin."""
        return "\n".join([advice, *self.problems])

    def _shelf(self, descriptor: Descriptor) -> dict[str, Any]:
        shelf: dict[str, Any] = getattr(self, f"{kind_of(descriptor)}s")
        return shelf


@cache
def registry() -> Registry:
    """The built-in writers and measures, every installed plugin, and those that were passed in."""
    found = Registry()
    # pluggy's own loader stops at the first broken plugin, and does not name it.
    entries = sorted(
        entry_points(group="xarframe"),
        key=lambda entry: (getattr(entry.dist, "name", "") != "xarframe", entry.name),
    )
    for entry in entries:
        found.load(entry.name, entry.load, entry.dist)
    return found


supply(registry)


def broken(name: str, error: BaseException) -> PluginError:
    return PluginError(f"the plugin {quoted(name)} is broken: {failure(error)}")
