"""`xarframe.plan`"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from xarframe.errors import SpecError, printable
from xarframe.query import compile_query
from xarframe.reading.description import Describer, Pass, SlowChoice, in_words
from xarframe.reading.plan import Purpose, plans_of
from xarframe.reading.rewrites import Rewrite, rewrites_of
from xarframe.reading.routes import Wanted, expr_of
from xarframe.registry import registry
from xarframe.spec import Spec, SpecLike, load_spec

_WIDEST_EXPRESSION = 60
_KEYS_WITH_EXPRESSIONS = ("for", "let", "where", "return", "group by", "latest by", "order by", "patterns")


@dataclass(frozen=True)
class QueryPlan:
    """How a spec will be read: a pass for the source and for each doc() or collection(), and what is slow in them."""

    passes: tuple[Pass, ...]
    slow: tuple[SlowChoice, ...]

    def to_dict(self) -> dict[str, Any]:
        slow = [asdict(choice) | {"rewrite": choice.rewrite and choice.rewrite._asdict()} for choice in self.slow]
        passes = [
            {"documents": one.documents, "steps": list(map(asdict, one.steps)), "held": list(map(asdict, one.held))}
            for one in self.passes
        ]
        return {"passes": passes, "slow": slow}

    def __str__(self) -> str:
        blocks = [
            *map(_pass_lines, self.passes),
            *(map(_slow_lines, self.slow) if self.slow else [["Nothing is slow."]]),
        ]
        return "\n\n".join("\n".join(map(printable, lines)) for lines in blocks)


def plan(spec: SpecLike) -> QueryPlan:
    """How the spec's documents will be read for its first miner. It opens none of them."""
    loaded = load_spec(spec)
    describers = _describers(loaded)
    slow = (
        replace(choice, rewrite=_proven_rewrite(loaded, wanted, choice))
        for describer in describers
        for wanted, choice in describer.slow_choices()
    )
    return QueryPlan(tuple(describer.overview() for describer in describers), tuple(slow))


def _describers(spec: Spec) -> list[Describer]:
    query, miner = compile_query(spec), registry().miners.get(next(iter(spec.model.mine), ""))
    purpose = Purpose(lists_nodes=bool(query.tree and miner and miner.view == "nodes"))
    return [Describer(query, one) for one in plans_of(query, purpose).values()]


def _proven_rewrite(spec: Spec, wanted: Wanted, choice: SlowChoice) -> Rewrite | None:
    """The first that rids the spec of this choice, and brings no slower one."""
    data = spec.as_dict()
    for rewrite in rewrites_of(expr_of(wanted)):
        changed = {key: _rewritten(data[key], rewrite) for key in _KEYS_WITH_EXPRESSIONS if key in data}
        try:
            describers = _describers(load_spec(data | changed))
        except SpecError:
            continue
        left = (
            other
            for describer in describers
            for still, other in describer.slow_choices()
            if rewrite.new.removeprefix("(").removesuffix(")") in expr_of(still).text or still == wanted
        )
        if not any(other.kind in (choice.kind, "elementpath") for other in left):
            return rewrite
    return None


def _rewritten(data: Any, rewrite: Rewrite) -> Any:
    if isinstance(data, dict):
        return {key: _rewritten(value, rewrite) for key, value in data.items()}
    if isinstance(data, list):
        return [_rewritten(value, rewrite) for value in data]
    return rewrite.applied(data) if isinstance(data, str) else data


def _pass_lines(one: Pass) -> Iterator[str]:
    yield f"One pass over {one.documents}:"
    texts = [
        text if len(text) <= _WIDEST_EXPRESSION else f"{text[: _WIDEST_EXPRESSION - 3]}..."
        for text in (step.expression for step in one.steps)
    ]
    names = [step.name if step.name.startswith("$") else f"  {step.name}" for step in one.steps]
    name_width, text_width = max(map(len, names)), max(map(len, texts))
    for step, name, text in zip(one.steps, names, texts, strict=True):
        yield f"  {name:{name_width}}  {text:{text_width}}  {', '.join(filter(None, [step.route, step.computed]))}"
    yield f"Held whole in memory: {'; '.join(f'{in_words(held.path)}, for {held.needed_by}' for held in one.held)}."


def _slow_lines(choice: SlowChoice) -> Iterator[str]:
    yield f"{f'{choice.place}: ' if choice.place else ''}{choice.name} {choice.effect}."
    yield f"  Why: `{choice.part}` {choice.reason}."
    if choice.rewrite:
        yield f"  Instead of: {' '.join(choice.rewrite.old.split())}"
        yield f"  Write:      {' '.join(choice.rewrite.new.splitlines())}"
    elif choice.advice:
        yield f"  {choice.advice}"
