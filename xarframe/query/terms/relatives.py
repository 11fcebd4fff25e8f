"""Finds a variable's parent and siblings by going down to it anew, so that no step goes up or sideways.

For `$o: /r/g/o`, one hidden variable ranges over `/r/g`, and a twin of `$o` over the `o` in each.
"""

import re
from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from xarframe.query.model import HIDDEN, Origin, Variable
from xarframe.query.terms.model import DOCUMENT
from xarframe.query.xpath.paths import is_positional, start_and_steps
from xarframe.query.xpath.syntax import ROOT, Expr, Kind, Op

SIBLING_AXES = ("following-sibling", "preceding-sibling")


class Family(NamedTuple):
    """A variable's nodes are those that `step` selects among the children of `parent`."""

    parent: Variable
    step: Expr


def reference(variable: Variable) -> Expr:
    return ROOT if variable == DOCUMENT else Expr(Op.VARIABLE, variable.name, kind=Kind.NODE, text=variable.name)


def path_from(variable: Variable, *steps: Expr) -> Expr:
    return Expr(Op.PATH, args=(reference(variable), *steps), kind=Kind.NODE) if steps else reference(variable)


def hidden(outer: Variable, path: Expr, taken: Container[str], origin: Origin, is_holder: bool = False) -> Variable:
    """A variable on a path from `outer`. A holder is wanted only for what is below it, so it need not be whole."""
    name = next(name for n in count() if (name := f"{HIDDEN}{n}") not in taken)
    may_be_cut = is_holder and (outer == DOCUMENT or outer.may_be_cut) and all(map(_is_child, path.args[1:]))
    if outer == DOCUMENT:
        return Variable(name, path, None, origin, may_be_cut)
    return Variable(name, path, outer, outer.origin, may_be_cut)


def family_of(variable: Variable, taken: Container[str]) -> Family | None:
    """None unless its path only goes down to children, so that all its nodes are at one depth."""
    outer, (start, steps) = variable.outer or DOCUMENT, start_and_steps(variable.path)
    if start != reference(outer) or not steps or not all(map(_is_child, steps)):
        return None
    if len(steps) == 1:
        return Family(outer, steps[0])
    path = path_from(outer, *steps[:-1]).written_as(variable.path)
    return Family(hidden(outer, path, taken, variable.origin, is_holder=True), steps[-1])


def without_steps_up(path: Expr, variables: Mapping[str, Variable]) -> Expr:
    """`$line/..` as `$order`, and steps to other ancestors as `..`, as far as the variables' paths show them."""
    start, steps = start_and_steps(path)
    variable = variables.get(start.name) if start.op is Op.VARIABLE else None
    if not variable or not steps or steps[0].axis not in ("parent", "ancestor"):
        return path
    if (steps[0].axis, steps[0].name) != ("parent", "node()"):
        ups = _as_parent_steps(variable, steps[0])
        return without_steps_up(path.with_args(start, *ups, *steps[1:]), variables) if ups else path
    if not (family := family_of(variable, ())) or family.parent != variable.outer:
        return path
    steps = (replace(steps[0], axis="self"), *steps[1:]) if steps[0].args else steps[1:]
    outer = reference(family.parent).written_as(start)
    return without_steps_up(path.with_args(outer, *steps), variables) if steps else outer


def _as_parent_steps(variable: Variable, step: Expr) -> list[Expr] | None:
    """`parent::g` and `ancestor::g` as some `..`, where the variable's path shows which ancestor is meant."""
    above: list[Expr] = []
    for outer in variable.lineage():
        start, steps = start_and_steps(outer.path)
        if start != reference(outer.outer or DOCUMENT) or not all(map(_is_child, steps)):
            return None
        above += steps
    above = above[-2::-1][: 1 if step.axis == "parent" else None]
    is_any = step.name == "*" and step.axis == "parent"
    may_match = [n for n, one in enumerate(above) if is_any or "*" in step.name or _local(one) & {"*", *_local(step)}]
    if len(may_match) != 1 or not (is_any or above[may_match[0]].name == step.name):
        return None
    up = Expr(Op.STEP, "node()", axis="parent", kind=Kind.NODE)
    return [*[up] * may_match[0], up.with_args(*step.args)]


def among_siblings(own: Expr, wanted: Expr) -> Expr | None:
    """A step to the children that either step names."""
    if any(map(is_positional, own.args)) or not _is_child(replace(wanted, axis="child")):
        return None
    tests = dict.fromkeys([*own.tests(), *wanted.tests()])
    if len(tests) > 1 and any(test.startswith("Q{") for test in tests):
        return None
    return replace(own, name="*" if "*" in tests else "|".join(tests), args=())


def _is_child(step: Expr) -> bool:
    return step.op is Op.STEP and step.axis == "child" and not step.name.endswith(")")


def _local(step: Expr) -> set[str]:
    return {re.split("[:}]", test)[-1] for test in step.tests()}
