"""PMML 4.4: a TreeModel for a decision tree, and an AssociationModel for rules or itemsets."""

from typing import IO

from xarframe.hookspecs import WriteOptions
from xarframe.result.result import ResultData
from xarframe.writers.pmml.associations import write_associations
from xarframe.writers.pmml.tree import write_tree
from xarframe.writers.subject import subject


def write_pmml(result: ResultData, stream: IO[bytes], options: WriteOptions) -> None:
    chosen = subject(result, options.table, "PMML")
    if chosen == "tree":
        write_tree(result, stream)
    else:
        write_associations(result, chosen, stream)
