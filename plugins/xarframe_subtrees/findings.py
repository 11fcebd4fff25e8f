"""From the frequent trees to the closed ones, and the rules between them."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from xarframe.plugin import Ints, Itemsets, Label, Ragged, Rules, Run
from xarframe_subtrees.circular import only_grows_a_branch
from xarframe_subtrees.trees import Branch, Tree

_TREES_BETWEEN_REPORTS = 500


def closed_trees(root: Tree, run: Run) -> dict[Tree, list[Tree]]:
    """The trees that no tree of the same count contains, each with the closed trees that it contains."""
    trees = sorted(root.walk(), key=lambda tree: -tree.size)
    absorbed, parts = {root}, {}
    for number, tree in enumerate(trees):
        if number % _TREES_BETWEEN_REPORTS == 0:
            run.report("Closing trees", number / len(trees))
        if tree not in absorbed:
            parts[tree] = root.contained_in(tree)
            absorbed.update([part for part in parts[tree] if part.count == tree.count])
    closed = sorted(parts.keys() - absorbed, key=lambda tree: (-tree.count, tree.size, _texts(tree.branches)))
    return {tree: [part for part in parts[tree] if part not in absorbed] for tree in closed}


def confident_steps(closed: dict[Tree, list[Tree]], min_confidence: Fraction, run: Run) -> list[tuple[Tree, Tree]]:
    """The pairs of a tree and one that contains it, with no closed tree between them."""
    places = {tree: place for place, tree in enumerate(closed)}
    numerator, denominator = min_confidence.as_integer_ratio()
    steps = []
    for tree, parts in closed.items():
        if places[tree] % _TREES_BETWEEN_REPORTS == 0:
            run.report("Making rules", places[tree] / len(closed))
        covered: set[Tree] = set()
        for part in sorted(parts, key=places.__getitem__, reverse=True):  # the rarest, so the largest, first
            if tree.count * denominator < part.count * numerator:
                break
            if part not in covered:
                steps.append((part, tree))
                covered.update(closed[part])
    return steps


class Tables:
    """Writes trees as rows of labels, which are numbered from `first` in the order of their texts."""

    def __init__(self, trees: Iterable[Tree], first: int) -> None:
        self._trees = list(trees)
        texts = _texts({branch for tree in self._trees for branch in tree.branches})
        self._numbers = {text: number for number, text in enumerate(texts, first)}
        self._width = first + len(texts)
        self.labels = [Label(text, "expression", expression=text) for text in texts]

    def itemsets(self) -> Itemsets:
        sizes = np.array([tree.size for tree in self._trees], np.int64)
        return Itemsets(self._rows(self._trees), _counts(self._trees), {"nodes": sizes})

    def rules(self, steps: Sequence[tuple[Tree, Tree]], root: Tree) -> Rules:
        """A consequent is the branches of the larger tree that the smaller one lacks."""
        smaller, larger = [part for part, _ in steps], [tree for _, tree in steps]
        added = [
            root.with_branches(tuple(branch for branch in tree.branches if branch not in part.branches))
            for part, tree in steps
        ]
        circular = [
            only_grows_a_branch(_texts(part.branches), _texts(more.branches), tree.count == more.count)
            for part, more, tree in zip(smaller, added, larger, strict=True)
        ]
        counts = _counts(larger), _counts(smaller), _counts(added)
        return Rules(self._rows(smaller), self._rows(added), *counts, {"circular": np.array(circular, bool)})

    def _rows(self, trees: Sequence[Tree]) -> Ragged:
        rows = (sorted(self._numbers[branch.text] for branch in tree.branches) for tree in trees)
        return Ragged.from_lists(rows, self._width)


def _texts(branches: Iterable[Branch]) -> list[str]:
    return sorted(branch.text for branch in branches)


def _counts(trees: Sequence[Tree]) -> Ints:
    return np.array([tree.count for tree in trees], np.int64)
