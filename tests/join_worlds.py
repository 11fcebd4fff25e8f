"""Random documents with random join trees, and their rows worked out by nested loops."""

from dataclasses import dataclass
from pathlib import Path

from hypothesis import strategies as st

keys = st.lists(st.sampled_from("123"), max_size=2)


@dataclass(eq=False)
class Subtree:
    values: list
    keys: dict
    amount: int | None
    nested: dict


@dataclass
class World:
    """`ties[v]` is (parent, key names); with no key names, v is nested in its parent."""

    ties: list
    documents: list
    in_other_file: set
    shared: dict
    conditions: set
    is_grouped: bool

    def write(self, folder):
        def xml(variable, subtree):
            inner = [f"<v>{value}</v>" for value in subtree.values]
            inner += [f"<{name}>{key}</{name}>" for name, own in subtree.keys.items() for key in own]
            inner += [xml(child, own) for child, subtrees in subtree.nested.items() for own in subtrees]
            amount = "" if subtree.amount is None else f' n="{subtree.amount}"'
            return f"<t{variable}{amount}>{''.join(inner)}</t{variable}>"

        def write(name, tops):
            body = "\n".join(xml(variable, subtree) for variable, subtrees in tops.items() for subtree in subtrees)
            Path(folder, name).write_text(f"<r>{body}</r>")
            return str(Path(folder, name))

        write("other.xml", self.shared)
        return [write(f"{number}.xml", tops) for number, tops in enumerate(self.documents)]

    def path(self, variable):
        parent, names = self.ties[variable]
        if variable and not names:
            return f"$t{parent}/t{variable}"
        return f"{'''doc('other.xml')''' * (variable in self.in_other_file)}/r/t{variable}"

    def spec(self, folder):
        variables = range(len(self.ties))
        joins = [f"$t{v}/{name} = $t{self.ties[v][0]}/{name}" for v in variables for name in self.ties[v][1]]
        return {
            "source": self.write(folder),
            "for": {f"$t{v}": self.path(v) for v in variables},
            "where": joins + [f'$t{v}/v = "x"' for v in sorted(self.conditions)],
            "return": {f"f{v}": f"$t{v}/v" for v in variables},
            **({"group by": "$t0/k[1]"} if self.is_grouped else {}),
        }

    def partners(self, variable, parent, document):
        names = self.ties[variable][1]
        if parent is None or not names:
            return parent.nested[variable] if parent else []
        candidates = (self.shared if variable in self.in_other_file else document)[variable]
        return [own for own in candidates if all({*own.keys[name]} & {*parent.keys[name]} for name in names)]

    def on_path(self, variable):
        parent, names = self.ties[variable]
        if variable and not names:
            return [own for outer in self.on_path(parent) for own in outer.nested[variable]]
        holders = [self.shared] if variable in self.in_other_file else self.documents
        return [own for holder in holders for own in holder[variable]]

    def records(self):
        """For each record its rows: tuples with a subtree, or None, for each variable."""
        records = {}
        for document in self.documents:
            for first in document[0]:
                rows = [(first,)]
                for variable, (parent, _) in list(enumerate(self.ties))[1:]:
                    rows = [
                        (*row, own) for row in rows for own in self.partners(variable, row[parent], document) or [None]
                    ]
                rows = [row for row in rows if all(row[v] and "x" in row[v].values for v in self.conditions)]
                if rows and (first.keys["k"] or not self.is_grouped):
                    records.setdefault(first.keys["k"][0] if self.is_grouped else first, []).extend(rows)
        return list(records.values())


def items_of(row):
    return {f"f{variable}={value}" for variable, own in enumerate(row) if own for value in own.values}


def holds(labels, rows, miner):
    """For xar in one of a record's rows, and for apriori anywhere in it."""
    views = [items_of(row) for row in rows]
    return any({*labels} <= view for view in (views if miner == "xar" else [set().union(*views)]))


@st.composite
def worlds(draw, plain=False):
    ties = [(-1, ())]
    for variable in range(1, draw(st.integers(1, 4))):
        ties.append((draw(st.integers(0, variable - 1)), draw(st.sampled_from([(), ("k",), ("j",), ("k", "j")]))))
    tops = [variable for variable, (parent, names) in enumerate(ties) if names or not variable]
    elsewhere = {variable for variable in tops[1:] if draw(st.integers(0, 3)) == 0}

    def subtrees(variable, with_anchor):
        """The anchor matches on every path and join, so that the spec is not refused."""
        found = []
        for number in range(draw(st.integers(0, 3)) + with_anchor):
            is_anchor = with_anchor and not number
            inner = [child for child, (parent, names) in enumerate(ties) if parent == variable and not names]
            found.append(
                Subtree(
                    draw(st.lists(st.sampled_from("xy"), max_size=2)),
                    {name: ["1"] if is_anchor else draw(keys) for name in "kj"},
                    draw(st.none() | st.integers(-3, 9)),
                    {child: subtrees(child, is_anchor) for child in inner},
                )
            )
        return found

    documents = [
        {v: subtrees(v, not number) for v in tops if v not in elsewhere} for number in range(draw(st.integers(1, 2)))
    ]
    conditions = set() if plain else draw(st.sets(st.integers(0, len(ties) - 1), max_size=2) | st.just(set()))
    shared = {variable: subtrees(variable, True) for variable in sorted(elsewhere)}
    return World(ties, documents, elsewhere, shared, conditions, not plain and draw(st.integers(0, 3)) == 0)
