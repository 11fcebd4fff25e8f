"""Which part of a result goes into a format that holds one model."""

from typing import Literal

from xarframe.errors import SpecError, quoted
from xarframe.result.arrow_types import LABEL_LIST
from xarframe.result.result import ResultData
from xarframe.result.trees import holds_tree


def subject(result: ResultData, table: str | None, format_name: str) -> Literal["tree", "rules", "itemsets"]:
    """The tree if there is one, or else the main table, unless the user names another."""
    if table in (None, result.presentation.tree) and holds_tree(result):
        return "tree"
    name = table or result.main_table
    hint = f"CSV and Parquet hold any table: -o {name}.csv --table {name}"
    if name == "rules":
        return "rules"
    if name != "itemsets":
        raise SpecError(f"{format_name} holds rules, itemsets or a tree, not the table {quoted(name)}", hint=hint)
    for field in result.itemsets.schema:
        if field.type == LABEL_LIST and field.name != "items":
            problem = f"these itemsets are counted together with their {quoted(field.name)}"
            raise SpecError(f"{format_name} cannot express that {problem}", hint=hint)
    return "itemsets"
