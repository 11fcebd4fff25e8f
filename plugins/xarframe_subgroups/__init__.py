"""Subgroups in which a number stands out."""

from xarframe.plugin import Miner, hookimpl
from xarframe_subgroups.miner import SUBGROUPS
from xarframe_subgroups.options import SubgroupOptions


@hookimpl
def xarframe_miners() -> list[Miner[SubgroupOptions]]:
    return [SUBGROUPS]
