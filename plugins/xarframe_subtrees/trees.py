"""Trees below the nodes of one path, and which of them contain which."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(eq=False, slots=True)
class Branch:
    """A child with all that hangs from it. `holders` is the set of the nodes that have such a child."""

    text: str
    size: int
    count: int
    holders: int
    only_child: str = ""  # its name, if it has no value and no node has two children of that name
    implied: set["Branch"] = field(default_factory=set)  # the other branches that every holder must have

    def fits_beside(self, other: "Branch") -> bool:
        """Neither may imply the other. Two that describe the same only child are found as one branch."""
        if self.only_child and self.only_child == other.only_child:
            return False
        return other not in self.implied and self not in other.implied


@dataclass(eq=False, slots=True)
class Tree:
    """A set of branches. Each tree is in `larger` of the tree that lacks its last branch."""

    branches: tuple[Branch, ...]
    size: int
    count: int
    larger: dict[Branch, "Tree"] = field(default_factory=dict)

    def walk(self) -> Iterator["Tree"]:
        yield self
        for tree in self.larger.values():
            yield from tree.walk()

    def contained_in(self, other: "Tree") -> list["Tree"]:
        """Of the trees that grew from this one, those that `other` implies, without itself."""
        allowed = set(other.branches).union(*(branch.implied for branch in other.branches))
        found = [self]
        for tree in found:
            if tree.larger:
                found += map(tree.larger.__getitem__, tree.larger.keys() & allowed)
        found.remove(other)
        return found

    def with_branches(self, branches: tuple[Branch, ...]) -> "Tree":
        return self.larger[branches[0]].with_branches(branches[1:]) if branches else self


def with_value(name: str, value: str) -> str:
    """The predicate, in a form that XPath 1.0 reads too."""
    if '"' not in value:
        return f'{name}="{value}"'
    if "'" not in value:
        return f"{name}='{value}'"
    return f'{name}=concat("' + value.replace('"', '", \'"\', "') + '")'


def with_children(name: str, tree: Tree) -> str:
    return name + "".join(f"[{text}]" for text in sorted(branch.text for branch in tree.branches))
