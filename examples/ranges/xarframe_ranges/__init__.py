"""Rules about ranges of numbers, with a source, a function and a command to go with them."""

from xarframe import plugin

from .command import SPAN
from .condition import WITHIN, Within
from .function import CLAMP
from .miner import RANGES, RangeOptions
from .source import JSON_LINES


@plugin.hookimpl
def xarframe_conditions() -> list[plugin.ConditionKind[Within]]:
    return [WITHIN]


@plugin.hookimpl
def xarframe_miners() -> list[plugin.Miner[RangeOptions]]:
    return [RANGES]


@plugin.hookimpl
def xarframe_sources() -> list[plugin.SourceType]:
    return [JSON_LINES]


@plugin.hookimpl
def xarframe_functions() -> list[plugin.Function]:
    return [CLAMP]


@plugin.hookimpl
def xarframe_commands() -> list[plugin.Command]:
    return [SPAN]
