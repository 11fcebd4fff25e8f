"""What the excerpt for a rule may show: values that the spec selects, or spells out itself. Nothing else leaves."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial

from xarframe.columns.arrays import to_texts
from xarframe.columns.texts import Column
from xarframe.loading.bins import binned_texts
from xarframe.query.mentions import Mention, Shown, Verdict, literals_of, mentions_of
from xarframe.query.model import ColumnRequest, FieldQuery, Query, exclusions
from xarframe.query.xpath.meaning import VALUES
from xarframe.result.meanings import Meanings

HIDDEN = "\N{HORIZONTAL ELLIPSIS}"
_OF_THE_RULE, _SELECTED, _ONLY_THE_TAG = range(3)


class Disclosure:
    """The query must come from the result's spec, with the `added_fields` of these meanings."""

    def __init__(self, query: Query, meanings: Meanings) -> None:
        self._fields, self._meanings = {field.name: field for field in query.fields}, meanings
        self._query = query
        self._mentions = cache(lambda request: [*dict.fromkeys(mentions_of(request))])
        self._mentions_in = cache(lambda name: self._mentions(self._fields[name].request))  # a name hashes faster
        self._literals = cache(literals_of)
        self._items = lru_cache(100_000)(self._find_items)

    def shown(self, labels: Sequence[str], items: Sequence[str]) -> list[Shown]:
        """For the rule with these labels, in a record that has these items in its fields."""
        if self._meanings[labels[0]].is_pattern:
            return list(self._of_patterns(tuple(labels)))
        shown = []
        for field in {name: self._fields[name] for label in labels for name in self._meanings[label].fields}.values():
            for mention in self._mentions_in(field.name):
                if mention.is_in_predicate:
                    shown.append(Shown(mention.nodes, mention.is_read, self._if_literal(field.request, mention)))
                else:
                    verdict = partial(self._if_selected, field, mention, {*labels}, {*items})
                    shown.append(Shown(mention.nodes, mention.is_read, verdict))
        return shown

    def _of_patterns(self, names: tuple[str, ...]) -> Iterator[Shown]:
        """A pattern has no fields, so it selects no values beyond those that it names."""
        for node in (node for labels in (names, *exclusions(names)) for node in self._query.conjunctions[labels]):
            for request in (*node.conditions, *node.keys, *node.parent_keys):
                for mention in self._mentions(request):
                    hidden = None if mention.is_in_predicate else (_ONLY_THE_TAG, HIDDEN)
                    yield Shown(mention.nodes, mention.is_read, self._if_literal(request, mention, hidden))

    def _if_literal(
        self, request: ColumnRequest, mention: Mention, otherwise: Verdict = None
    ) -> Callable[[str], Verdict]:
        literals = self._literals(request)
        if not mention.is_read:
            return lambda text: (_ONLY_THE_TAG, text and HIDDEN)
        return lambda text: (_OF_THE_RULE, text) if text in literals else otherwise

    def _if_selected(
        self, field: FieldQuery, mention: Mention, labels: set[str], items: set[str], text: str
    ) -> Verdict:
        """A value that only goes into a function, or that gave the record no item, stays hidden."""
        may_be_item = mention.is_read and (field.bins is None or field.request.expr.is_call(VALUES))
        parts = {part: item for part, item in self._items(field.name, text) if item in items} if may_be_item else {}
        if not parts:
            return _ONLY_THE_TAG, text and HIDDEN
        separators = field.request.refinement.split
        if separators and len(parts) < len(self._items(field.name, text, with_excluded=True)):
            text = separators[0].join([*parts, HIDDEN])
        return _OF_THE_RULE if labels & {*parts.values()} else _SELECTED, text

    def _find_items(self, name: str, text: str, with_excluded: bool = False) -> list[tuple[str, str]]:
        """The distinct parts of a text, each with the item that it gives."""
        field = next(field for field in self._query.fields if field.name == name)
        refinement = field.request.refinement._replace(exclude=()) if with_excluded else field.request.refinement
        parts = values = [text]
        if any(refinement):
            parts = values = refinement.apply(Column.from_lists([parts])).texts.to_pylist()
        if isinstance(field.bins, tuple):
            bins, labels, valid = binned_texts(to_texts(parts), field.bins, self._query.dialect.decimal)
            values = [
                labels[bin_number].as_py() if is_number else ""
                for bin_number, is_number in zip(bins, valid, strict=True)
            ]
        return [(part, f"{name}={value}") for part, value in zip(parts, values, strict=True)]
