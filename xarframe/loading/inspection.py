"""What `check` learns about new documents as they are read, beside their records."""

from dataclasses import dataclass, field, replace

from xarframe.loading.corpus import BadValues, Corpus
from xarframe.loading.joins import Rows
from xarframe.query.mentions import mentions_of
from xarframe.query.model import ColumnRequest, FieldQuery, Node, Query, Role
from xarframe.query.terms.model import Derived
from xarframe.query.tolerance import tolerant
from xarframe.query.xpath.meaning import VALUES
from xarframe.query.xpath.paths import start_and_steps
from xarframe.query.xpath.syntax import Kind, call


@dataclass
class Inspection:
    """`bad_values` count as absent, where otherwise the first is an error. `unseen` are the fields whose paths match
    nothing: they may still have values, such as `false` or a default.
    """

    bad_values: list[BadValues] = field(default_factory=list)
    unseen: set[str] = field(default_factory=set)

    def prepared(self, query: Query) -> Query:
        query = tolerant(query)
        return replace(query, watched=(*query.watched, *(sign for asked in query.fields for sign in _signs(asked))))

    def inspect(self, query: Query, corpus: Corpus) -> None:
        corpus.bad_values = self.bad_values
        read_anyway = {one for asked in query.fields for one in asked.request.needs()}
        for request in (request for request in query.watched if request not in read_anyway):
            Rows(Node(request.variable), corpus, None).require_no_faults((request,))
        for asked in query.fields:
            if (signs := _signs(asked)) and not any(corpus.column(sign).filled().any() for sign in signs):
                self.unseen.add(asked.name)


def _signs(asked: FieldQuery) -> list[ColumnRequest]:
    """Requests of which one has a value wherever the field reads anything."""
    request = asked.request
    if isinstance(request, Derived):
        leaves = [leaf for leaf in request.needs() if isinstance(leaf, ColumnRequest)]
        of_leaves = [_signs(replace(asked, request=leaf)) for leaf in leaves]
        return [sign for own in of_leaves for sign in own] if all(of_leaves) else []
    if request.expr.is_call(VALUES):
        return [request]
    signs = []
    for mention in mentions_of(request):
        if mention.nodes in request.variable.lineage():
            return []
        start, steps = start_and_steps(mention.nodes.path)
        path = mention.nodes.path.with_args(start, *(step.with_args() for step in steps))
        signs.append(ColumnRequest(request.variable, call("exists", Kind.BOOLEAN, path), Role.TRUTH))
    return signs
