"""The second phase: grows the frequent paths into frequent trees, from the leaves up.

Below the nodes of a path, a tree is a set of branches, and holds where all of them do. So the trees of
a path are found like itemsets, and each then becomes a branch for the path above. A branch that every
node of a path has says nothing about them, and is dropped before it can multiply the others.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from xarframe.plugin import Run
from xarframe_subtrees.options import SubtreesOptions
from xarframe_subtrees.partners import Partners
from xarframe_subtrees.paths import Path
from xarframe_subtrees.trees import Branch, Tree, with_children, with_value

ADVICE = "Raise min_support or min_count, lower max_nodes, or set `values: false` to mine structure alone."
_TRIES_PER_TREE = 100
_TRIES_BETWEEN_REPORTS = 1000
_BRANCHES_TO_REPAY_AN_INDEX = 200

# A branch that can join a tree, the nodes that have both, and their count.
Extension = tuple[Branch, int, int]


class TooManyTreesError(Exception):
    pass


@dataclass
class Growth:
    """One search. `holders` keeps what is the same at every threshold, by path and branch."""

    options: SubtreesOptions
    min_count: int
    max_trees: int
    run: Run
    holders: dict[tuple[Path, str], int] = field(default_factory=dict)
    trees: int = 0
    _tries: int = 0
    _next_report: int = 0
    _bytes: int = 0

    def frequent_trees(self, records: Path) -> Tree:
        """The empty tree, from which all the others have grown."""
        root = Tree((), 0, records.count)
        for _ in self._grown(root, records, self.options.max_nodes):
            pass
        return root

    def _grown(self, root: Tree, path: Path, room: int) -> Iterator[tuple[Tree, int]]:
        """Each frequent tree of at most `room` nodes below the path, with the nodes that have it."""
        yield root, path.layout.everything
        if room:
            steps = [step for step in path.below if step.count >= self.min_count]
            branches = [branch for step in steps for branch in self._branches(step, path, room)]
            branches.sort(key=lambda branch: (branch.size, branch.count, branch.text))
            yield from self._extended(root, [(branch, branch.holders, branch.count) for branch in branches], path, room)

    def _branches(self, step: Path, path: Path, room: int) -> list[Branch]:
        """The frequent branches that start with this step, and that some node of the path lacks."""
        root, of_tree = Tree((), 0, step.count), {}
        only_child = "" if step.repeats else step.name
        for tree, nodes in self._grown(root, step, room - 1):
            text = with_children(step.name, tree)
            if (step, text) not in self.holders:
                self.holders[step, text] = step.parents_of(step.layout.positions_in(nodes))
            if self._is_telling(self.holders[step, text], path):
                of_tree[tree] = Branch(text, tree.size + 1, tree.count, self.holders[step, text], only_child)
        for tree, branch in of_tree.items():
            branch.implied = {of_tree[other] for other in root.contained_in(tree) if other in of_tree}
        bare = {of_tree[root]} if root in of_tree else set()
        return [*of_tree.values(), *(self._leaves(step, path, bare) if self.options.values else ())]

    def _leaves(self, step: Path, path: Path, implied: set[Branch]) -> Iterator[Branch]:
        for value, count, places in step.values(self.min_count):
            text = with_value(step.name, value)
            if (step, text) not in self.holders:
                self.holders[step, text] = step.parents_of(step.layout.positions[places])
            if self._is_telling(self.holders[step, text], path):
                self._spend(trees=0, tries=_TRIES_PER_TREE)
                yield Branch(text, 1, count, self.holders[step, text], implied=implied)

    def _is_telling(self, holders: int, path: Path) -> bool:
        self._bytes += path.layout.length // 7
        self.run.check_memory(self._bytes, "the frequent branches", ADVICE)
        return holders != path.layout.everything

    def _extended(self, tree: Tree, extensions: list[Extension], path: Path, room: int) -> Iterator[tuple[Tree, int]]:
        """`extensions` come smallest first."""
        count_of, least = path.layout.count, self.min_count
        partners = (
            None if tree.branches else _index([tree_extension for tree_extension, _, _ in extensions], path, room)
        )
        for place, (branch, nodes, count) in enumerate(extensions):
            larger = tree.larger[branch] = Tree((*tree.branches, branch), tree.size + branch.size, count)
            yield larger, nodes
            further, tries = [], 0
            for later in partners.after(place, least) if partners else range(place + 1, len(extensions)):
                other, other_nodes, _ = extensions[later]
                if larger.size + other.size > room:
                    break
                tries += 1
                both = nodes & other_nodes
                if both and branch.fits_beside(other) and (together := count_of(both)) >= least:
                    further.append((other, both, together))
            self._spend(trees=1, tries=tries + 1)
            if further:
                yield from self._extended(larger, further, path, room)

    def _spend(self, trees: int, tries: int) -> None:
        self.trees += trees
        self._tries += tries
        if self.trees > self.max_trees or self._tries > 2 * _TRIES_PER_TREE * self.max_trees:
            raise TooManyTreesError
        if self._tries >= self._next_report:
            self._next_report = self._tries + _TRIES_BETWEEN_REPORTS
            self.run.report("Growing trees")


def _index(branches: list[Branch], path: Path, room: int) -> Partners | None:
    pairable = sum(2 * branch.size <= room for branch in branches)
    return Partners(branches, path.layout) if pairable >= _BRANCHES_TO_REPAY_AN_INDEX else None
