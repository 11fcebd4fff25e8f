"""Random documents with random join trees, and their rows worked out by nested loops."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

from hypothesis import strategies as st

import brute_force

keys = st.lists(st.sampled_from("123"), max_size=2)


@dataclass(eq=False)
class Subtree:
    values: list
    keys: dict
    amount: int | None
    nested: dict
    line: tuple = ()  # its file and line, once it is written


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
            subtree.line = (place[0], next(place[1]))
            inner = [f"<v>{value}</v>" for value in subtree.values]
            inner += [f"<{name}>{key}</{name}>" for name, own in subtree.keys.items() for key in own]
            inner += [xml(child, own) for child, subtrees in subtree.nested.items() for own in subtrees]
            amount = "" if subtree.amount is None else f' n="{subtree.amount}"'
            return f"\n<t{variable}{amount}>{''.join(inner)}</t{variable}>"

        def write(name, tops):
            place[:] = name, count(2)
            body = "".join(xml(variable, subtree) for variable, subtrees in tops.items() for subtree in subtrees)
            Path(folder, name).write_text(f"<r>{body}</r>")
            return str(Path(folder, name))

        place = []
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

    def counted(self):
        return Counted(self.records(), [parent for parent, _ in self.ties])

    def subtrees(self, miner):
        """By the name of each unit: the line and the rows of each subtree. For apriori, those of the records."""
        records = self.records()
        if miner != "xar":
            return {None: [(rows[0][0].line, rows) for rows in records]}
        units = {f"$t{variable}": {} for variable in range(len(self.ties))}
        for row in (row for rows in records for row in rows):
            for rows_of, subtree in zip(units.values(), row, strict=True):
                rows_of.setdefault(subtree, []).append(row)
        return {name: [(own.line, rows) for own, rows in rows_of.items() if own] for name, rows_of in units.items()}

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


class Counted:
    """What xar must count in some records, whose items are named after their variables' numbers."""

    def __init__(self, records, parents):
        self.parents, self.records = parents, len(records)
        self.itemsets = brute_force.count_itemsets(list(map(items_of, rows)) for rows in records)
        self.sizes, self.in_unit = [], []
        for variable in range(len(parents)):
            rows_of = {}
            for row in (row for rows in records for row in rows if row[variable]):
                rows_of.setdefault(row[variable], []).append(items_of(row))
            self.sizes.append(len(rows_of))
            self.in_unit.append(brute_force.count_itemsets(rows_of.values()))

    def unit(self, left, right):
        def leads_to(variable, side):
            below = (child for child, parent in enumerate(self.parents) if parent == variable)
            return any(item[1] == str(variable) for item in side) or any(leads_to(child, side) for child in below)

        unit = 0
        while True:
            below = [child for child, parent in enumerate(self.parents) if parent == unit]
            if len(shared := [child for child in below if leads_to(child, left) and leads_to(child, right)]) != 1:
                return unit
            (unit,) = shared

    def of_rule(self, left, right):
        """The counts in the rule's unit, and its number of subtrees."""
        unit = self.unit(left, right)
        return self.in_unit[unit], self.sizes[unit]

    def assert_units(self, result):
        for rule in result.rules.to_pylist():
            unit = self.unit(rule["antecedent"], rule["consequent"])
            assert rule["unit"] == f"$t{unit}"
            assert rule["record_count"] == self.itemsets[frozenset(rule["antecedent"] + rule["consequent"])]
            assert rule["support"] == rule["count"] / self.sizes[unit]
            assert rule["lift"] == rule["count"] * self.sizes[unit] / (
                rule["antecedent_count"] * rule["consequent_count"]
            )


def items_of(row):
    return {f"f{variable}={value}" for variable, own in enumerate(row) if own for value in own.values}


def line_of(place):
    return Path(place["file"]).name, place["line"]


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
