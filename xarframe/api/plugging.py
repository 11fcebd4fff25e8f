"""Plugins that are passed in from Python."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Self

from xarframe.errors import PluginError, SpecError, quoted
from xarframe.hookspecs import Descriptor, Miner
from xarframe.registry import Plugin, broken, registry
from xarframe.registry.guards import guarded
from xarframe.registry.offers import is_descriptor, kind_of, offers_of
from xarframe.result.blame import ContractError


@dataclass(frozen=True, repr=False)
class Registration:
    """What `register` added. It lasts until `undo` is called or, in a `with`, until the block ends."""

    _added: Plugin
    _replaced: Plugin | None

    @property
    def offers(self) -> Sequence[Descriptor]:
        """The plugin's descriptors."""
        return self._added.offers

    def undo(self) -> None:
        """Put back what was there before, unless the plugin has been replaced since."""
        if registry().plugins.get(self._added.name) is not self._added:
            return
        if self._replaced:
            registry().add(self._replaced)
        else:
            registry().remove(self._added.name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()

    def __repr__(self) -> str:
        return f"<Registration of {', '.join(f'the {kind_of(offer)} {offer.name}' for offer in self.offers)}>"


def register(plugin: object) -> Registration:
    """Use a plugin that is not installed: a module or an object with hooks, or one descriptor.

    It replaces an earlier one of its name, so a notebook's cell can run twice. Installed plugins keep their names.
    """
    if isinstance(plugin, str):
        raise SpecError(f"register takes a module, not its name; import {plugin} and pass that")
    found = registry()
    installed = next((known for known in found.plugins.values() if known.is_installed and known.source is plugin), None)
    name = installed.name if installed else _name_of(plugin)
    try:
        added, replaced = Plugin(name, plugin, offers_of(plugin), bool(installed)), found.plugins.get(name)
        if replaced and replaced.is_installed and not installed:
            raise ContractError("an installed plugin has the same name")
        if not any(plugin is not replaced and _covers(plugin, added) for plugin in found.plugins.values()):
            found.add(added)
    except Exception as error:
        raise broken(name, error) from error
    return Registration(added, replaced)


def passed_miner(miner: Miner[Any]) -> Miner[Any]:
    """A miner for one run. Its result must not pass for that of an installed miner."""
    try:
        offers_of(miner)
    except ContractError as error:
        raise PluginError(str(error)) from None
    found = registry()
    owner = found.plugins.get(found.owners.get(("miner", miner.name), ""))
    if owner and owner.is_installed and found.miners[miner.name].mine != miner.mine:
        raise PluginError(
            f"the miner {quoted(miner.name)} is taken by the plugin {quoted(owner.name)}", hint="Give it another name."
        )
    return guarded(miner)


def _covers(present: Plugin, added: Plugin) -> bool:
    """Whether there is nothing to add, as when one miner of an installed plugin is passed in."""
    return all(descriptor in present.offers for descriptor in added.offers)


def _name_of(plugin: object) -> str:
    if is_descriptor(plugin):
        return f"{kind_of(plugin)} {plugin.name}"
    return plugin.__name__ if isinstance(plugin, ModuleType | type) else type(plugin).__qualname__
