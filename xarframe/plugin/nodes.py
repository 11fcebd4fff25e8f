"""The names for a plugin that works on whole documents, node by node, and for the `Checker` that it may bring."""

from xarframe.api.checking import Check, check
from xarframe.api.keywords import require_run_options
from xarframe.api.outputs import output_file
from xarframe.columns.arrays import joined
from xarframe.columns.texts import shared_codes
from xarframe.errors import Place, nearest
from xarframe.reading.nodes.batch import Batch
from xarframe.reading.nodes.paths import NodePath
from xarframe.reading.nodes.queries import Expression, Selector
from xarframe.reading.nodes.reader import NodeReader
from xarframe.reading.nodes.table import NodeTable
from xarframe.runtime.run import RunOptions
from xarframe.sources.forms import Sources
from xarframe.spec import Spec
from xarframe.spec.yaml_reader import QUOTING_HINT

__all__ = [
    "QUOTING_HINT",
    "Batch",
    "Check",
    "Expression",
    "NodePath",
    "NodeReader",
    "NodeTable",
    "Place",
    "RunOptions",
    "Selector",
    "Sources",
    "Spec",
    "check",
    "joined",
    "nearest",
    "output_file",
    "require_run_options",
    "shared_codes",
]
