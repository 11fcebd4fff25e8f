"""Loads written patterns."""

from functools import cache

from xarframe.dataset.locations import Locator
from xarframe.dataset.patterns import Conjunction, Patterns
from xarframe.loading.corpus import Corpus
from xarframe.loading.joins import join_rows
from xarframe.loading.reports import report_joins, report_unmet_conditions
from xarframe.query.model import JoinTree, Query
from xarframe.query.xpath.syntax import Op
from xarframe.runtime.run import Run


def load_patterns(names: tuple[str, ...], query: Query, corpus: Corpus, run: Run) -> Patterns:
    locator = cache(corpus.locator)  # rules that count the same subtrees share one
    conjunctions = {
        members: _conjunction(tree, locator(tree[0].variable), query, corpus, run)
        for members, tree in query.conjunctions.items()
    }
    return Patterns(names, query.rules, conjunctions)


def _conjunction(tree: JoinTree, locator: Locator, query: Query, corpus: Corpus, run: Run) -> Conjunction:
    rows = join_rows(tree, corpus, run)
    wanted = tuple(row.meeting_conditions() for row in rows)
    for variable_rows, mask in zip(rows, wanted, strict=True):
        variable_rows.require_no_faults(variable_rows.node.conditions, mask)
    # A join on a restricted value may rightly find nothing: the rule then has a count of 0.
    is_restricted = any(key.expr.op is Op.FILTER for node in tree for key in node.keys)
    report_joins(rows, run, must_match=not (is_restricted or query.applies_rules))
    report_unmet_conditions(tree, corpus, run)
    on_paths = tuple(corpus.size(node.variable) for node in tree)
    return Conjunction(
        tuple(row.link for row in rows),
        wanted,
        on_paths,
        rows[0].subtree_numbers(),
        locator,
    )
