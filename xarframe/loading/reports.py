"""Tells the user how joins and conditions went, since one that quietly drops or multiplies gives a wrong result."""

import numpy as np

from xarframe.columns.matches import Matches
from xarframe.columns.ragged import Ragged
from xarframe.errors import InputError, quoted
from xarframe.loading.corpus import Corpus
from xarframe.loading.joins import Rows
from xarframe.query.model import ColumnRequest, JoinTree
from xarframe.query.terms.model import Derived, stage_of
from xarframe.query.xpath.syntax import Expr, Op
from xarframe.runtime.run import Run


def report_joins(rows: list[Rows], run: Run, must_match: bool = True) -> None:
    for child in rows:
        if not (child.link and child.node.keys):
            continue
        parent, link = rows[child.node.parent], child.link
        above, below = parent.node.variable.name, child.node.variable.name
        if must_match and not link.parents_of(np.ones(len(child), bool)).any():
            raise _no_match(parent, child)
        sides = (
            _partners(above, below, link.parent_keys, link.keys),
            _partners(below, above, link.keys, link.parent_keys),
        )
        run.note(f"join on {link.text}: {'; '.join(sides)}")


def report_self_joins(rows: list[Rows], run: Run) -> None:
    """A subtree that is its own partner makes rules true that say nothing. Any condition on both may stop that."""
    for child in rows:
        parent, link = rows[child.node.parent], child.link
        above, below = parent.node.variable, child.node.variable
        if not (link and child.node.keys) or any(isinstance(one, Derived) for one in child.node.conditions):
            continue
        if (_without_predicates(above.path), above.origin) != (_without_predicates(below.path), below.origin):
            continue
        if above.path == below.path:
            itself = (Ragged.from_singles(side.subtree_numbers(), side.corpus.size(above)) for side in (parent, child))
            count = int(Matches(link.parent_keys, link.keys).also_on(*itself).any().sum())
            pairs = f"pairs {count:,} of {len(parent):,} {above.name} with themselves" * bool(count)
        else:
            same = [key.expr.substituted({below.name: Expr(Op.VARIABLE, above.name)}) for key in child.node.keys]
            pairs = f"may pair a {above.name} with itself" * (same == [key.expr for key in child.node.parent_keys])
        if pairs:
            run.warn(
                f"the join on {link.text} {pairs}. To stop that, add the condition not({below.name} is {above.name})"
            )


def _without_predicates(path: Expr) -> Expr:
    return path.with_args(*(step.with_args() if step.op is Op.STEP else step for step in path.args))


def report_left_out(kept: int, total: int, variable: str, run: Run) -> None:
    if kept < total:
        run.note(f"`where` left out {total - kept:,} of {total:,} {variable}")


def report_unmet_conditions(tree: JoinTree, corpus: Corpus, run: Run) -> None:
    for request in (request for node in tree for request in node.conditions if not stage_of(request)):
        if not len(corpus.column(request).texts):
            hint = corpus.path_hint(request.expr, request.variable)
            run.warn(f"{request.expr.place}: no subtree meets {request.expr.text}. {hint}")


def _partners(name: str, other: str, keys: Ragged, other_keys: Ragged) -> str:
    # A subtree has several partners if its lowest and its highest differ, whatever keys lead to them.
    ends = []
    for extreme, neutral in ((np.minimum, other_keys.rows), (np.maximum, -1)):
        of_key, of_row = np.full(keys.width, neutral, np.int32), np.full(keys.rows, neutral, np.int32)
        extreme.at(of_key, other_keys.values, other_keys.owners())
        extreme.at(of_row, keys.owners(), of_key[keys.values])
        ends.append(of_row)
    none, several = np.count_nonzero(ends[1] < 0), np.count_nonzero(ends[0] < ends[1])
    if not none and not several:
        return f"each {name} has one {other}"
    return f"of {keys.rows:,} {name}, {none:,} with no {other} and {several:,} with several"


def _no_match(parent: Rows, child: Rows) -> InputError:
    lines = [
        _sample(rows, request)
        for pair in zip(child.node.parent_keys, child.node.keys, strict=True)
        for rows, request in zip((parent, child), pair, strict=True)
    ]
    lines.append('Keys match as text, within one document. To join with another file, write doc("other.xml")/...')
    return InputError(
        f"the join {child.node.join_text} has no match at all",
        child.node.keys[0].expr.place,
        "\n".join(lines),
    )


def _sample(rows: Rows, request: ColumnRequest) -> str:
    if texts := rows.corpus.column(request).texts[:3].to_pylist():
        return f"{request.expr.text} has keys such as {', '.join(map(quoted, texts))}."
    return f"{request.expr.text} has no value. {rows.corpus.path_hint(request.expr, request.variable)}"
