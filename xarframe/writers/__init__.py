"""The last stage: the built-in formats. They, the measures and the conditions register as any plugin does."""

from typing import Any

from xarframe.hookspecs import Writer, hookimpl
from xarframe.mining.measures import BUILT_IN_MEASURES, Measure
from xarframe.result.conditions import BUILT_IN_KINDS, ConditionKind
from xarframe.writers.data.records import RECORD_WRITERS
from xarframe.writers.data.tables import write_csv, write_json, write_parquet
from xarframe.writers.display.dot import write_dot
from xarframe.writers.display.terminal import write_text
from xarframe.writers.predictions import PREDICTION_WRITERS
from xarframe.writers.report import REPORT
from xarframe.writers.violations import VIOLATION_WRITERS


@hookimpl
def xarframe_writers() -> list[Writer]:
    return [
        Writer("table", "The first rows, for people to read.", (".txt",), write_text),
        Writer("json", "The whole result, which can be loaded again.", (".json",), write_json),
        Writer("csv", "One table, with lists as JSON arrays.", (".csv",), write_csv),
        Writer("parquet", "One table.", (".parquet",), write_parquet, is_binary=True),
        REPORT,
        Writer("dot", "The tree, or a graph of the rules, for Graphviz.", (".dot", ".gv"), write_dot),
        *RECORD_WRITERS,
        *VIOLATION_WRITERS,
        *PREDICTION_WRITERS,
    ]


@hookimpl
def xarframe_measures() -> tuple[Measure, ...]:
    return BUILT_IN_MEASURES


@hookimpl
def xarframe_conditions() -> list[ConditionKind[Any]]:
    return [*BUILT_IN_KINDS.values()]
