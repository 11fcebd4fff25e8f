"""Brings paths into one plain shape, so that the stages after this one have few cases to know."""

from dataclasses import replace

from xarframe.query.xpath.syntax import ANY_DEPTH, CONTEXT, Expr, Kind, Op

DOWNWARD_AXES = ("child", "descendant", "descendant-or-self")
DESCENDING_AXES = (*DOWNWARD_AXES, "attribute", "self")  # those that never leave an element
SAME_LEVEL_AXES = ("child", "attribute", "self", "parent", "following-sibling", "preceding-sibling")
SELF = Expr(Op.STEP, "node()", axis="self", kind=Kind.NODE)


def is_positional(predicate: Expr) -> bool:
    """Whether a predicate may depend on where a node stands among those selected."""
    return predicate.kind in (Kind.NUMBER, Kind.UNKNOWN) or any(
        part.is_call("position", "last") for part in predicate.in_focus()
    )


def is_constant_position(predicate: Expr) -> bool:
    return predicate.is_call("last") or (predicate.op is Op.LITERAL and predicate.name.isdigit())


def conjuncts(condition: Expr) -> list[Expr]:
    return [part for arg in condition.args for part in conjuncts(arg)] if condition.is_form("and") else [condition]


def start_and_steps(expr: Expr) -> tuple[Expr, tuple[Expr, ...]]:
    return (expr.args[0], expr.args[1:]) if expr.op is Op.PATH else (expr, ())


def plain_path(path: Expr) -> Expr:
    """One flat list of steps, with `//a` as `descendant::a` where that means the same."""
    start, first_steps = start_and_steps(path.args[0])
    steps = list(first_steps)
    for part in path.args[1:]:
        inner_start, inner_steps = start_and_steps(part)
        is_relative = inner_start == CONTEXT and all(step.op is Op.STEP for step in inner_steps)
        for step in inner_steps if is_relative else (part,):
            if steps[-1:] == [ANY_DEPTH] and step.axis == "child" and not any(map(is_positional, step.args)):
                steps[-1] = replace(step, axis="descendant")
            else:
                steps.append(step)
    return path.with_args(start, *steps) if steps else start


def plain_filter(filtered: Expr) -> Expr:
    """`(a/b)[c]` as `a/b[c]`, and `$a[c]` as `$a/self::node()[c]`, where that means the same."""
    subject, predicate = filtered.args
    start, steps = start_and_steps(subject)
    is_one_step = start == CONTEXT and len(steps) == 1 and steps[0].axis == "child"
    if subject.kind is not Kind.NODE or (is_positional(predicate) and not is_one_step):
        return filtered
    *before, last = steps if steps and steps[-1].op is Op.STEP else (*steps, SELF)
    return replace(filtered, op=Op.PATH, args=(start, *before, last.with_args(*last.args, predicate)))


def plain_union(union: Expr) -> Expr:
    """`a/b | a/c` as one path whose last step has two names."""
    left, right = union.args
    if not (left.op is right.op is Op.PATH and left.args[:-1] == right.args[:-1]):
        return union
    one, other = left.args[-1], right.args[-1]
    if one.axis != other.axis or one.axis not in DOWNWARD_AXES or one.args or other.args:
        return union
    if "Q{" in one.name + other.name:
        return union
    both = replace(one, name=f"{one.name}|{other.name}")
    return left.with_args(*left.args[:-1], both).written_as(union)
