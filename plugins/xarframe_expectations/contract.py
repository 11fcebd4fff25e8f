"""Reads the entries of a contract into rules."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from xarframe.plugin import did_you_mean, quoted
from xarframe.plugin.exporting import SpecError
from xarframe.plugin.nodes import QUOTING_HINT, Expression, Place, Selector, Spec
from xarframe_expectations.model import COMMON_KEYS, KEYS, KINDS, ContractModel
from xarframe_expectations.rules.assertions import Assertion
from xarframe_expectations.rules.base import Rule, Scope
from xarframe_expectations.rules.dependencies import Dependency
from xarframe_expectations.rules.keys import Key, Reference
from xarframe_expectations.rules.structure import Closed, Has, read_children

Keys = tuple[str | int, ...]


def read_rules(spec: Spec) -> list[Rule]:
    assert isinstance(spec.model, ContractModel)
    rules: list[Rule] = []
    for path, entries in spec.model.expect.items():
        rules += _Reader(spec).group(path, entries, ("expect", path), may_be_absent=False)
    if not rules:
        hint = "Add a path and an assertion, for example:\n  expect:\n    /shop/order: total >= 0"
        raise SpecError("the contract expects nothing", spec.places.at("expect", key=True), hint)
    if spec.model.closed:
        contents = tuple(rule for rule in rules if isinstance(rule, Has))
        rules.append(Closed(Scope(Selector.of("/"), spec.places.at("closed", key=True)), contents))
    for number, rule in enumerate(rules, 1):
        rule.number = number
    return rules


class _Reader:
    def __init__(self, spec: Spec) -> None:
        self._at = spec.places.at

    def group(self, path: str, entries: Any, keys: Keys, may_be_absent: bool) -> Iterator[Rule]:
        selector = Selector.of(path.removesuffix("?"), self._at(*keys, key=True))
        is_optional = path.endswith("?")
        if entries is None or entries == []:
            raise SpecError(f"nothing is expected of {path}", self._at(*keys, key=True), "List assertions below it.")
        listed = enumerate(entries) if isinstance(entries, list) else [(None, entries)]
        for index, entry in listed:
            own = keys if index is None else (*keys, index)
            if isinstance(entry, Mapping) and entry and all(str(key).startswith("./") for key in entry):
                for step, inner in entry.items():
                    Selector.of(step[1:].removesuffix("?"), self._at(*own, step, key=True).narrowed(1, len(step)))
                    below = selector.text.removesuffix("/") + step[1:]
                    yield from self.group(below, inner, (*own, step), may_be_absent or is_optional)
            else:
                scope = Scope(selector, self._at(*own), is_optional, may_be_absent or is_optional)
                yield from self._rules(scope, entry, own)

    def _rules(self, scope: Scope, entry: Any, keys: Keys) -> Iterator[Rule]:
        if not isinstance(entry, Mapping):
            yield Assertion(scope, scope.selector.condition(self._text(entry, keys), self._at(*keys)))
            return
        kind, selector = self._kind(entry, keys), scope.selector

        def text(key: str) -> tuple[str, Place]:
            return self._text(entry[key], (*keys, key)), self._at(*keys, key)

        def fields(key: str) -> tuple[Expression, ...]:
            if not isinstance(entry[key], list) or not entry[key]:
                return (selector.values(*text(key)),)
            places = [(*keys, key, index) for index in range(len(entry[key]))]
            return tuple(selector.values(self._text(entry[key][at[-1]], at), self._at(*at)) for at in places)

        scope = scope._replace(
            place=self._at(*keys, kind, key=True),
            condition=selector.condition(*text("if")) if "if" in entry else None,
            tolerated=_share(*text("tolerate")) if "tolerate" in entry else Fraction(0),
            message=text("message")[0] if "message" in entry else "",
        )
        within = text("within")[0] if "within" in entry else ""
        if within not in ("", *(choices := ["document"] + ["parent"] * (kind != "reference"))):
            raise SpecError(f"within: {quoted(within)} is no scope", text("within")[1], did_you_mean(within, choices))
        if kind == "has":
            yield Has(scope, *read_children(*text(kind)))
        elif kind == "key":
            yield Key(scope, fields(kind), within)
        elif kind == "reference":
            yield Reference(scope, (selector.values(*text(kind)),), within, Selector.of(*text("to")).values("."))
        elif kind == "field":
            table = self._table(entry, (*keys, "as"), len(fields(kind) + fields("determines")))
            yield from (Dependency(scope, fields(kind), within, field, table) for field in fields("determines"))
        else:
            yield Assertion(scope, selector.condition(*text(kind)), needs_values=kind == "if present")

    def _kind(self, entry: Mapping[str, Any], keys: Keys) -> str:
        for key in (key for key in map(str, entry) if key not in KEYS):
            hint = did_you_mean(key, KEYS)
            if key.startswith("./"):
                hint = "Give a path an entry of its own in the list."
            elif entry[key] is None or re.search(r"[\"'(=<>]", key):
                hint = QUOTING_HINT
            elif not hint.startswith("Did"):
                hint = f"If it is a path, write ./{key}. {hint}"
            raise SpecError(f"unknown key {quoted(key)}", self._at(*keys, key, key=True), hint)
        if len(kinds := [key for key in entry if key in KINDS]) != 1:
            problem = f"{' and '.join(kinds)} need an entry each" if kinds else "this entry says nothing to check"
            hint = f"An entry is an assertion, or has one of the keys {', '.join(KINDS)}. Start each with a dash."
            raise SpecError(problem, self._at(*keys), hint)
        needed, allowed = KINDS[kind := str(kinds[0])]
        for key in (key for key in needed if key not in entry):
            raise SpecError(f"{kind} needs the key {quoted(key)}", self._at(*keys, kind, key=True), KEYS[key][0])
        for key in (key for key in entry if key not in (kind, *needed, *allowed, *COMMON_KEYS)):
            hint = did_you_mean(key, [*needed, *allowed, *COMMON_KEYS])
            raise SpecError(f"{kind} takes no {quoted(key)}", self._at(*keys, key, key=True), hint)
        return kind

    def _table(self, entry: Mapping[str, Any], keys: Keys, fields: int) -> dict[str, str]:
        table = entry.get("as", {})
        if not isinstance(table, Mapping) or (table and fields > 2):
            hint = "It pairs the values of one field with those of one other, as in {DE: EUR, CH: CHF}."
            raise SpecError("as: this is no table for these fields", self._at(*keys, key=True), hint)
        return {str(key): self._text(value, (*keys, key)) for key, value in table.items()}

    def _text(self, value: Any, keys: Keys) -> str:
        if value is None or value == "" or isinstance(value, list | Mapping):
            raise SpecError("this must be text" if value else "this is empty", self._at(*keys), QUOTING_HINT)
        return str(value)


def _share(text: str, place: Place) -> Fraction:
    if re.fullmatch(r"\d*\.?\d+([eE]-\d\d?)? ?%?", text):
        share = Fraction(text.rstrip(" %")) / (100 if text.endswith("%") else 1)
        if share <= 1:
            return share
    raise SpecError(f"tolerate: {quoted(text)} is no share", place, "Write it as 2% or 0.02.")
