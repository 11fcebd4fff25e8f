"""PMML 4.4: a TreeModel for a decision tree, and an AssociationModel for rules or itemsets."""

from typing import IO

from xarframe.plugin import Result, WriteOptions, Writer, hookimpl


def _write(result: Result, stream: IO[bytes], options: WriteOptions) -> None:
    from xarframe.plugin.exporting import subject
    from xarframe_pmml.associations import write_associations
    from xarframe_pmml.tree import write_tree

    chosen = subject(result, options.table, "PMML")
    if chosen == "tree":
        write_tree(result, stream)
    else:
        write_associations(result, chosen, stream)


@hookimpl
def xarframe_writers() -> list[Writer]:
    return [Writer("pmml", "A decision tree or association rules, for scoring engines.", (".pmml",), _write)]
