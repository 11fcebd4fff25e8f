"""The paths that exist in the documents, to say what a path that matches nothing may have meant."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from lxml import etree

from xarframe.parsing.cutter import Cutter
from xarframe.parsing.names import written_name
from xarframe.parsing.parser import Element, PieceParser
from xarframe.query.model import Variable
from xarframe.query.reach import Reach
from xarframe.query.xpath.paths import start_and_steps
from xarframe.query.xpath.syntax import Expr, Op
from xarframe.runtime.run import Run
from xarframe.sources.documents import Document

_SAMPLE_BYTES = 4_000_000
_SAMPLE_DOCUMENTS = 200
_SKIM_BYTES = 500_000_000
PATHS_EXIST = "Its paths exist, so look at the values that it asks for."


class Outline:
    """The paths in a sample of pieces from all over the documents."""

    def __init__(self, documents: Sequence[Document], encoding: str | None) -> None:
        self.paths: dict[str, None] = {}
        cutter, parser = Cutter(Reach((), ()), encoding, Run.inherited()), PieceParser()
        sample = documents[:: -(-len(documents) // _SAMPLE_DOCUMENTS)]
        parsed = skimmed = 0
        for document in sample:
            for number, piece in enumerate(cutter.pieces(document)):
                skimmed += len(piece.data)
                if not number or parsed < _SAMPLE_BYTES / 2 + skimmed / 50:
                    parsed += len(piece.data)
                    self.paths.update(dict.fromkeys(_paths(parser.parse(piece))))
                if skimmed > _SKIM_BYTES or parsed > 4 * _SAMPLE_BYTES:
                    return

    def hint(self, expr: Expr, variables: Iterable[Variable]) -> str:
        """Names the nearest paths to the first one in the expression that leads nowhere."""
        known = {variable.name: variable for variable in variables}
        for path, start in _written_paths(expr, known, _Start()):
            if not self._matching(path):
                inside = self._matching(start.path) if start.name else []
                best, *others = dict.fromkeys(
                    _relative(found, inside, start.name) for found in self._nearest(path, inside)
                )
                return f"Did you mean {best}?" + (f" Also near: {', '.join(others)}" if others else "")
        return PATHS_EXIST

    def _matching(self, path: str) -> list[str]:
        parts = [{"//": "/(?:.*/)?", "*": "[^/@]+"}.get(part, re.escape(part)) for part in re.split(r"(//|\*)", path)]
        pattern = re.compile("".join(parts))
        return [
            found for found in self.paths if pattern.fullmatch(found) or pattern.fullmatch(_without_root_prefix(found))
        ]

    def _nearest(self, path: str, inside: list[str]) -> list[str]:
        def likeness(found: str) -> float:
            one, other = (re.split("[/@:]", text.lower())[-1] for text in (path, found))
            return (
                SequenceMatcher(None, one, other).ratio() + SequenceMatcher(None, path.lower(), found.lower()).ratio()
            )

        below = [found for found in self.paths if any(found.startswith(f"{outer}/") for outer in inside)]
        return sorted((below or list(self.paths))[:5000], key=likeness, reverse=True)[:3]


def _paths(root: Element) -> Iterator[str]:
    open_paths = [""]
    for event, element in etree.iterwalk(root, ("start", "end")):
        if event == "end":
            open_paths.pop()
            continue
        open_paths.append(f"{open_paths[-1]}/{written_name(element)}")
        yield open_paths[-1]
        for name in map(str, element.attrib):
            uri, _, local = name[1:].rpartition("}") if name.startswith("{") else ("", "", name)
            prefixes = (f"{prefix}:" for prefix, bound in element.nsmap.items() if prefix and bound == uri)
            yield f"{open_paths[-1]}/@{next(prefixes, 'xml:') if uri else ''}{local}"


class _Start(NamedTuple):
    """Where a relative path starts: an absolute path, and what the spec calls it."""

    path: str = ""
    name: str = ""


def _written_paths(expr: Expr, variables: dict[str, Variable], focus: _Start) -> Iterator[tuple[str, _Start]]:
    """The absolute form of each plain path in the expression, and its start."""
    first, steps = start_and_steps(expr)
    if not steps or first.args:
        for arg in expr.args[: 1 if steps else None]:
            yield from _written_paths(arg, variables, focus)
        return
    start = focus if first.op is Op.CONTEXT else _Start()
    if first.name in variables:
        start = _Start(next(_written_paths(variables[first.name].path, variables, _Start()), ("",))[0], first.name)
    path, in_predicates = start.path, []
    for step in steps:
        joint = {"child": "/", "descendant": "//", "attribute": "/@"}.get(step.axis)
        if step.axis == "descendant-or-self":
            path += "/"
        elif joint is None or step.name.endswith(")"):
            break
        else:
            path += joint + (step.name if len(step.tests()) == 1 else "*")
        in_predicates += [found for arg in step.args for found in _written_paths(arg, variables, _Start(path, "."))]
    if path.strip("/"):
        yield path.rstrip("/"), start
    yield from in_predicates


def _without_root_prefix(path: str) -> str:
    prefix = re.match(r"/([^/:]+:)", path)
    return path.replace(f"/{prefix[1]}", "/") if prefix else path


def _relative(path: str, inside: list[str], name: str) -> str:
    return next((name + path[len(outer) :] for outer in inside if path.startswith(f"{outer}/")), path)
