"""Keeps the specs in results of format 1 running, with the meaning that they had."""

import re
from contextlib import suppress
from typing import Any

from xarframe.errors import SpecError
from xarframe.query import compile_query
from xarframe.query.aggregates import Later, aggregates_in
from xarframe.query.scope import Scope
from xarframe.query.terms.model import Derived
from xarframe.query.xpath.syntax import CONTEXT, NAME_CHARACTER, Expr
from xarframe.query.xpath.text_order import TextOrderError
from xarframe.spec import load_spec


def upgraded_spec(spec: dict[str, Any]) -> dict[str, Any]:
    spec = _comparing_text(spec)
    with suppress(SpecError):  # whoever runs the spec reports this
        if len(spec.get("for", ())) > 1 or "group by" in spec:
            spec = _without_values_when_empty(_aggregating_one_subtree(spec))
    return spec


def _comparing_text(spec: dict[str, Any]) -> dict[str, Any]:
    """With `a lt b` between two values from documents, which compared text, as `xs:string(a) lt b`."""
    while re.search(r"\b[lg][te]\b", str(spec)):
        try:
            compile_query(load_spec(spec))
        except TextOrderError as error:
            one, sign, other = error.parts
            written = re.compile(rf"{re.escape(one)}(?=\s*{sign}\s*{re.escape(other)})")
            if sign.isalpha() and (mended := _rewritten(spec, written, r"xs:string(\g<0>)")) != spec:
                spec = mended
                continue
        except SpecError:
            pass
        break
    return spec


def _aggregating_one_subtree(spec: dict[str, Any]) -> dict[str, Any]:
    """With `count($line/tag)`, which counted in each line, as `($line ! (count($line/tag)))`."""
    model, places = (loaded := load_spec(spec)).model, loaded.places
    scope = Scope(places, model.let)
    scope.bind(model.for_, "for")
    later = Later.of([*scope.variables][model.group_by is None :])
    sources = [
        *model.where,
        *(text for field in model.return_.values() for text in (field.value, field.utility) if text),
    ]
    keys = [key for key in ("let", "where", "return") if key in spec]
    for source in [*model.let.values(), *sources]:
        for aggregate in {one.text: one for one in aggregates_in(_read(scope, source), later)}.values():
            step = f"({scope.mentioned(aggregate)[-1].name} ! ("
            written = re.compile(rf"(?<! ! \()(?<!{NAME_CHARACTER}){re.escape(aggregate.text)}(?!{NAME_CHARACTER})")
            if aggregate.text not in model.let:
                spec = spec | {key: _rewritten(spec[key], written, rf"{step}\g<0>))") for key in keys}
    return spec


def _read(scope: Scope, source: str) -> Expr:
    with suppress(SpecError):  # a `let` may have a relative path
        return scope.read(source)
    return CONTEXT


def _without_values_when_empty(spec: dict[str, Any]) -> dict[str, Any]:
    """A field gave nothing where its variable was empty, and nor does `$line ! (...)`."""
    fields = dict(spec.get("return", {}))
    for field in compile_query(load_spec(spec)).fields:
        if isinstance(field.request, Derived):
            written = fields[field.name] if isinstance(fields[field.name], dict) else {"value": fields[field.name]}
            fields[field.name] = written | {"value": f"{field.request.variable.name} ! ({written['value']})"}
    return spec | {"return": fields} if fields else spec


def _rewritten(part: Any, written: re.Pattern[str], replacement: str) -> Any:
    if isinstance(part, dict):
        return {key: _rewritten(value, written, replacement) for key, value in part.items()}
    if isinstance(part, list):
        return [_rewritten(value, written, replacement) for value in part]
    return written.sub(replacement, part) if isinstance(part, str) else part
