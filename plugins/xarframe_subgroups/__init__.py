"""Subgroups in which a number stands out, and what changed between two sets of documents."""

from xarframe.plugin import Command, Miner, hookimpl
from xarframe_subgroups.command import COMPARE
from xarframe_subgroups.miner import SUBGROUPS
from xarframe_subgroups.options import SubgroupOptions


@hookimpl
def xarframe_miners() -> list[Miner[SubgroupOptions]]:
    return [SUBGROUPS]


@hookimpl
def xarframe_commands() -> list[Command]:
    return [COMPARE]
