"""The names for a plugin that writes rules in another language. The built-in exports import nothing else."""

from xarframe.api.saved_query import label_meanings
from xarframe.applying.evaluator import units_of_rules
from xarframe.columns.arrays import in_one_piece
from xarframe.columns.decimals import EXACT, number_text, parse_number
from xarframe.columns.refinement import AS_IT_IS
from xarframe.columns.scales import parse_edges
from xarframe.errors import SpecError
from xarframe.loading.bins import bin_labels
from xarframe.loading.fields import separator_for
from xarframe.parsing.names import XML, literal
from xarframe.parsing.parser import Element
from xarframe.parsing.values import XSI
from xarframe.query import compile_query
from xarframe.query.model import ColumnRequest, Dialect, FieldQuery, JoinTree, Node, Origin, Role, Variable, exclusions
from xarframe.query.records import reads_one_subtree, where_empty
from xarframe.query.xpath.meaning import (
    AGGREGATES,
    DIVIDE,
    INTEGER_DIVIDE,
    MIRRORED,
    MODULO,
    NUMBER_OR_NAN,
    NUMBERS,
    ROUND,
    VALUES,
)
from xarframe.query.xpath.parser import fill
from xarframe.query.xpath.paths import is_positional
from xarframe.query.xpath.syntax import ANY_DEPTH, CONTEXT, ROOT, Expr, Kind, Op, call
from xarframe.result.trees import TreeNode, holds_tree, tree_nodes
from xarframe.spec import load_spec
from xarframe.writers.data.cells import (
    Piece,
    as_it_is,
    between,
    json_formatter,
    listed,
    mended,
    plain_cells,
    write_pieces,
)
from xarframe.writers.display.wording import headline, names_subtrees
from xarframe.writers.subject import subject

__all__ = [
    "AGGREGATES",
    "ANY_DEPTH",
    "AS_IT_IS",
    "CONTEXT",
    "DIVIDE",
    "EXACT",
    "INTEGER_DIVIDE",
    "MIRRORED",
    "MODULO",
    "NUMBERS",
    "NUMBER_OR_NAN",
    "ROOT",
    "ROUND",
    "VALUES",
    "XML",
    "XSI",
    "ColumnRequest",
    "Dialect",
    "Element",
    "Expr",
    "FieldQuery",
    "JoinTree",
    "Kind",
    "Node",
    "Op",
    "Origin",
    "Piece",
    "Role",
    "SpecError",
    "TreeNode",
    "Variable",
    "as_it_is",
    "between",
    "bin_labels",
    "call",
    "compile_query",
    "exclusions",
    "fill",
    "headline",
    "holds_tree",
    "in_one_piece",
    "is_positional",
    "json_formatter",
    "label_meanings",
    "listed",
    "literal",
    "load_spec",
    "mended",
    "names_subtrees",
    "number_text",
    "parse_edges",
    "parse_number",
    "plain_cells",
    "reads_one_subtree",
    "separator_for",
    "subject",
    "tree_nodes",
    "units_of_rules",
    "where_empty",
    "write_pieces",
]
