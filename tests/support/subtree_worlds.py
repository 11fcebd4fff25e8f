"""Small random documents, and their frequent subtrees by brute force on lxml's trees.

A branch is (name, value, children), where children is a frozenset of branches. A tree is such a set.
"""

from itertools import combinations

from hypothesis import strategies as st


def elements(depth):
    attributes = st.sampled_from(["", "", ' k="1"', ' k="2"', ' k="1" m=""'])
    content = st.sampled_from(["", "x", "y"])
    if depth:
        content |= st.lists(elements(depth - 1), min_size=1, max_size=3).map("".join)
    return st.builds("<{0}{1}>{2}</{0}>".format, st.sampled_from("aab"), attributes, content)


records = st.builds(
    "<r{}>{}</r>".format, st.sampled_from(["", ' k="1"']), st.lists(elements(2), max_size=3).map("".join)
)
documents = st.lists(records, min_size=2, max_size=6).map(lambda own: f"<d>{''.join(own)}</d>")


def children(node):
    if isinstance(node, str):
        return []
    return [(f"@{name}", value) for name, value in node.items()] + [(child.tag, child) for child in node]


def value_of(node):
    return node if isinstance(node, str) else " ".join(node.itertext())


def has(node, branch):
    name, value, below = branch
    return any(
        name == own and value in (None, value_of(child)) and all(has(child, inner) for inner in below)
        for own, child in children(node)
    )


def implies(branch, other):
    return branch[0] == other[0] and other[1] in (None, branch[1]) and contains(branch[2], other[2])


def contains(tree, other):
    return all(any(implies(branch, wanted) for branch in tree) for wanted in other)


def size(tree):
    return sum(1 + size(branch[2]) for branch in tree)


def text(branch):
    name, value, below = branch
    return f'{name}="{value}"' if value else name + "".join(f"[{inner}]" for inner in sorted(map(text, below)))


def texts(tree):
    return tuple(sorted(map(text, tree)))


def trees_of(nodes, room, with_values):
    """Every reduced tree that one of the nodes has, without the branches that all of them have."""
    branches = set()
    for name in {name for node in nodes for name, _ in children(node)} if room else ():
        below = [child for node in nodes for own, child in children(node) if own == name]
        branches |= {(name, None, tree) for tree in trees_of(below, room - 1, with_values)}
        leaves = [child for child in below if with_values and (isinstance(child, str) or not len(child))]
        branches |= {(name, value_of(leaf), frozenset()) for leaf in leaves if value_of(leaf)}
    branches = {branch for branch in branches if not all(has(node, branch) for node in nodes)}
    trees = set()
    for node in nodes:
        own, level = [branch for branch in branches if has(node, branch)], {frozenset()}
        while level:
            trees |= level
            level = {tree | {new} for tree in level for new in own if new not in tree and size({*tree, new}) <= room}
            level = {t for t in level if not any(implies(a, b) or implies(b, a) for a, b in combinations(t, 2))}
    return trees


def count(nodes, tree):
    return sum(all(has(node, branch) for branch in tree) for node in nodes)


def closed_trees(nodes, min_count, max_nodes, with_values):
    counts = {tree: count(nodes, tree) for tree in trees_of(nodes, max_nodes, with_values) if tree}
    counts = {tree: own for tree, own in counts.items() if own >= min_count}
    return {
        tree: own
        for tree, own in counts.items()
        if not any(own == counts[other] and other != tree and contains(other, tree) for other in counts)
    }


def rules(nodes, closed, min_confidence):
    for tree in closed:
        above = [other for other in closed if other != tree and contains(other, tree)]
        for larger in above:
            is_smallest = not any(other != larger and contains(larger, other) for other in above)
            if is_smallest and closed[larger] >= min_confidence * closed[tree]:
                yield texts(tree), texts(larger - tree), closed[larger], closed[tree], count(nodes, larger - tree)
