"""Ties prefixes to their namespaces, so that saved rules fit documents that choose other prefixes."""

import re
from collections.abc import Collection

from xarframe.errors import InputError, quoted
from xarframe.parsing.declarations import Declaration
from xarframe.parsing.names import XML
from xarframe.parsing.values import XSI
from xarframe.query.model import Query
from xarframe.query.xpath.syntax import Expr, Op
from xarframe.reading.plan import Purpose
from xarframe.runtime.run import Run

_PLAIN_URI = re.compile(r"[^\s{}]+")  # a parser changes white space, and XPath cannot write braces


def agreed_namespaces(declarations: Collection[Declaration]) -> dict[str, str]:
    """The prefixes that match the same nodes in these documents whether or not `namespaces` names them.

    Such a prefix always stands for one namespace, and a document that has another way to write that namespace
    declares the prefix at its root. So it is in force at every node of the namespace, and at no other.
    """
    meanings: dict[str, set[str | None]] = {}
    in_force: dict[str | None, set[str]] = {}
    for prefix, uri, at_root in declarations:
        meanings.setdefault(prefix, set()).add(uri)
        in_force.setdefault(uri, {prefix, *at_root}).intersection_update({prefix, *at_root})
    if None in in_force:
        return {}
    return {
        prefix: uri
        for uri, prefixes in in_force.items()
        for prefix in prefixes
        if prefix and uri and meanings[prefix] == {uri} and _PLAIN_URI.fullmatch(uri)
    }


def used_prefixes(query: Query) -> dict[str, Expr]:
    """Each prefix in the query's names, and the first expression that has it."""
    used: dict[str, Expr] = {}
    for expr in [*(variable.path for variable in query.variables()), *(request.expr for request in query.requests())]:
        for test in (test for part in expr.walk() if part.op is Op.STEP for test in part.tests()):
            if (match := re.fullmatch(r"([^:(){}*]+):[^:()]+", test)) and match[1] != XML[0]:
                used.setdefault(match[1], expr)
    return used


def report_prefixes(
    query: Query, declarations: Collection[Declaration], has_undeclared: bool, purpose: Purpose, run: Run
) -> None:
    """A prefix that finds nothing in new documents would let every rule on it pass."""
    in_spec, agreed, used = dict(query.dialect.namespaces), agreed_namespaces(declarations), used_prefixes(query)
    declared, uris = (
        {declaration.prefix for declaration in declarations},
        {declaration.uri for declaration in declarations},
    )
    for prefix, expr in used.items():
        hint = f"Say what it means in the spec: `namespaces: {{{prefix}: URI}}`."
        if prefix in in_spec:
            if purpose.applies_rules and prefix in declared and not {in_spec[prefix], None} & uris:
                problem = f"the prefix {prefix} means {quoted(in_spec[prefix])} in the rules"
                hint = "If the rules should hold there too, change `namespaces` in the result or the spec."
                raise InputError(f"{problem}, and another namespace in these documents", expr.place, hint)
        elif prefix in declared:
            if prefix not in agreed:
                problem = f"the prefix {prefix} may not stand for one whole namespace in these documents"
                tell = run.warn if purpose.applies_rules else run.note
                tell(f"{problem}, so the rules depend on how a document declares it. {hint}")
        elif purpose.applies_rules and not has_undeclared:
            others = sorted(
                {declaration.uri for declaration in declarations if declaration.uri and declaration.prefix not in used}
                - {XSI}
            )
            if others:
                listed = ", ".join(map(quoted, others[:5])) + ", ..." * (len(others) > 5)
                hint = f"They declare {listed}, which may be the same namespace by another name.\n{hint}"
                raise InputError(f"none of these documents declares the prefix {prefix}", expr.place, hint)
