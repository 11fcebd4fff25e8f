"""Whether a subtree has an item: a field's value after `fold_case`, `split`, `exclude` and `bins`."""

from dataclasses import replace
from decimal import Decimal

from xarframe.plugin.exporting import Expr, FieldQuery, number_text, parse_number, separator_for
from xarframe_queries.refusals import InexpressibleError, part_of
from xarframe_queries.rules import Test, bins_of
from xarframe_queries.schematron import values
from xarframe_queries.schematron.expressions import some, value
from xarframe_queries.schematron.focus import Focus
from xarframe_queries.schematron.tokens import has_part, overlaps, token_separator, wrapped
from xarframe_queries.schematron.values import Type, Value
from xarframe_queries.schematron.xpath import FALSE, TRUE, all_of, any_of, having, literal, negated

_INFINITIES = {"INF": "1 div 0", "-INF": "-1 div 0"}


def has_item(test: Test, focus: Focus) -> str:
    """The focus is on a subtree of the field's variable."""
    with part_of(test.subject):
        field = _Field(test.field)
        focus = replace(focus, refinement=test.field.request.refinement)
        field.assume_no_overlap(focus)
        return some(field.expr, focus, lambda item, inner: field.gives(item, test.value, inner))


class _Field:
    def __init__(self, query: FieldQuery) -> None:
        self._query, self.expr, refinement = query, query.request.expr, query.request.refinement
        self._separators, self._excluded = refinement.separators(), list(filter(None, refinement.excluded_texts()))
        self._excluded_whole = self._excluded
        if self.expr.is_call("tokenize"):
            self._separators, self._excluded_whole = [token_separator(self.expr), *self._separators], []
            self.expr = self.expr.args[0]

    def gives(self, item: Expr, wanted: str | None, focus: Focus) -> str:
        """Whether this item of the expression gives the wanted value, or any if that is None."""
        own, condition = values.cleaned(value(item, focus), focus), TRUE
        if self._separators or self._query.bins is not None or self._query.request.refinement.fold_case:
            own, condition = values.without_nil_test(own, focus)
        own = self._folded(own, focus)
        if self._separators:
            return all_of(self._has_part(own, wanted, focus), condition)
        if wanted is not None and self._query.bins is None:
            return all_of(_is(own, wanted, focus), condition)
        test = own.present if wanted is None else self._is_in_bin(own, wanted, focus)
        # Text that is no number is in no bin anyway.
        excluded = (
            text for text in self._excluded if wanted is None or parse_number(text.replace(",", ".")) is not None
        )
        return all_of(test, negated(any_of(*(_is(own, text, focus) for text in excluded))), condition)

    def assume_no_overlap(self, focus: Focus) -> None:
        """Where two separators share characters, a search cannot tell where the cuts are."""
        if runs := [run for separator in self._separators for run in overlaps(separator)]:

            def has_run(item: Expr, inner: Focus) -> str:
                whole, _ = wrapped(values.text(self._folded(value(item, inner), inner), inner), self._separators)
                return any_of(*(f"contains({whole}, {literal(run)})" for run in runs))

            subtrees = focus.variables[self._query.request.variable.name].everywhere
            is_packed = some(
                self.expr, replace(focus, record=None), lambda i, f: all_of(value(i, f).present, has_run(i, f))
            )
            focus.assume(having(subtrees, is_packed), f"has separators that overlap in {self.expr.text}")

    def _folded(self, own: Value, focus: Focus) -> Value:
        is_folded = self._query.request.refinement.fold_case and own.type is Type.TEXT
        return values.in_case(own, "lower", focus) if is_folded else own

    def _has_part(self, packed: Value, wanted: str | None, focus: Focus) -> str:
        if self._query.bins is not None:
            raise InexpressibleError("`split` with `bins`", "XPath 1.0 cannot cut a text into numbers.")
        if wanted is None:
            if self._excluded or max(map(len, self._separators)) > 1:
                reason = "With `exclude` or a long separator, XPath 1.0 can only look for a given part."
                raise InexpressibleError("the absence of any value", reason)
            return f"translate({values.text(packed, focus, '')}, {literal(''.join(self._separators) + ' ')}, '')"
        wholes = [
            text
            for text in self._excluded
            if wanted in text and any(separator in text for separator in self._separators)
        ]
        if wholes and len(self._separators) > 1:
            raise InexpressibleError(f"`exclude: {wholes[0]}`", "It holds one of several separators.")
        is_excluded = any_of(*(_is(packed, text, focus) for text in wholes if text in self._excluded_whole))
        return all_of(has_part(packed, self._separators, wanted, focus), negated(is_excluded))

    def _is_in_bin(self, own: Value, label: str, focus: Focus) -> str:
        amount = values.number(own, focus, separator_for(self.expr.kind, focus.needs.dialect.decimal))
        scale, edges, labels = bins_of(self._query)
        if scale.type != "decimal":
            raise InexpressibleError("a range of dates or durations", "XPath 1.0 orders only numbers.")
        place = labels.index(label)
        bounds = [*((">=", edge) for edge in edges[:place][-1:]), *(("<", edge) for edge in edges[place:][:1])]
        tests = (values.compared(amount, sign, values.number_constant(edge), focus, label) for sign, edge in bounds)
        return all_of(*tests) if bounds else own.present


def _is(own: Value, text: str, focus: Focus) -> str:
    """Whether the value is spelled like this."""
    if own.type is Type.TEXT:
        return values.equals(own, text, focus)
    if own.type is Type.BOOLEAN:
        return {"true": own.xpath, "false": all_of(negated(own.xpath), own.present)}.get(text, FALSE)
    if text == "NaN":
        return all_of(negated(values.is_a_number(own.xpath)), own.present)
    if text in _INFINITIES:
        return f"{own.xpath} = {_INFINITIES[text]}"
    if parse_number(text) is None or number_text(Decimal(text)) != text:
        return FALSE
    return values.compared(own, "=", values.number_constant(Decimal(text)), focus, text)
