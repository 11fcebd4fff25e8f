"""Loads written patterns."""

from functools import cache, reduce

from xarframe.dataset.locations import Locator
from xarframe.dataset.patterns import Conjunction, Patterns
from xarframe.loading.corpus import Corpus
from xarframe.loading.joins import join_rows
from xarframe.loading.reports import report_joins, report_unmet_conditions
from xarframe.query.model import JoinTree, Query, exclusions
from xarframe.query.xpath.syntax import Op
from xarframe.runtime.run import Run


def load_patterns(names: tuple[str, ...], query: Query, corpus: Corpus, run: Run) -> Patterns:
    locator = cache(corpus.locator)  # rules that count the same subtrees share one
    # What a rule denies may rightly match nothing.
    denied = {labels for rule in query.rules for labels in exclusions(rule.antecedent + rule.consequent)}
    conjunctions = {
        labels: _conjunction(
            tree, locator(tree[0].variable), corpus.purpose.applies_rules or labels in denied, corpus, run
        )
        for labels, tree in query.conjunctions.items()
    }
    narrowed = {
        labels: reduce(Conjunction.without, (conjunctions[other] for other in exclusions(labels)), conjunction)
        for labels, conjunction in conjunctions.items()
    }
    return Patterns(names, query.rules, narrowed)


def _conjunction(tree: JoinTree, locator: Locator, may_be_empty: bool, corpus: Corpus, run: Run) -> Conjunction:
    rows = join_rows(tree, corpus, run)
    wanted = tuple(row.meeting_conditions() for row in rows)
    for variable_rows, mask in zip(rows, wanted, strict=True):
        variable_rows.require_no_faults(variable_rows.node.conditions, mask)
    # A join on a restricted value may rightly find nothing: the rule then has a count of 0.
    is_restricted = any(key.expr.op is Op.FILTER for node in tree for key in node.keys)
    report_joins(rows, run, must_match=not (is_restricted or may_be_empty))
    report_unmet_conditions(tree, corpus, run)
    on_paths = tuple(corpus.size(node.variable) for node in tree)
    return Conjunction(
        tuple(row.link for row in rows),
        wanted,
        on_paths,
        rows[0].subtree_numbers(),
        locator,
        tuple((row.node.variable.name, corpus.locator(row.node.variable, row.subtrees)) for row in rows),
    )
