"""Random specs with aggregates, chains and empty variables, each with an XQuery that builds all its rows."""

from dataclasses import dataclass

# For each variable: its parent, its path in the spec, the join, and its subtrees in XQuery.
SHAPES = [
    {
        "l": ("o", "$o/l", None, "$o/l"),
        "p": ("l", "/r/p", "$l/@k = $p/@k", "/r/p[@k = $l/@k]"),
        "m": ("p", "/r/m", "tokenize($m/@ks) = $p/@j", "/r/m[tokenize(@ks) = $p/@j]"),
    },
    {
        "p": ("o", "/r/p", "tokenize($o/@ks) = tokenize($p/@ks)", "/r/p[tokenize(@ks) = tokenize($o/@ks)]"),
        "l": ("p", "$p/l", None, "$p/l"),
        "m": ("o", "/r/m", "$m/@j = $o/@j", "/r/m[@j = $o/@j]"),
    },
    {"b": ("o", "/r/o", "$b/@k = $o/@k", "/r/o[@k = $o/@k]"), "c": ("b", "/r/o", "$c/@j = $b/@j", "/r/o[@j = $b/@j]")},
    {"b": ("o", "/r/*[@n]", "$b/@k = $o/@j", "/r/*[@n][@k = $o/@j]"), "l": ("o", "$o/l", None, "$o/l")},
]


def document(rng):
    def element(name, children=0):
        keys = {"k": rng.choice("abc"), "j": rng.choice("abc"), "ks": " ".join(rng.choices("abcd", k=2))}
        keys |= {"n": rng.choice(["1", "2", "3", "0.5"]), "d": f"2024-0{rng.randint(1, 3)}-01"}
        attributes = "".join(f' {key}="{value}"' for key, value in keys.items() if rng.random() < 0.85)
        return f"<{name}{attributes}>{''.join(element('l') for _ in range(children))}</{name}>"

    matching = "".join(f'<{name} k="a" j="a" ks="a" n="1"><l k="a"/></{name}>' for name in "opm")
    return f"<r>{''.join(element(rng.choice('ooppm'), rng.randint(0, 3)) for _ in range(9))}{matching}</r>"


@dataclass
class Value:
    """`home` is the lowest variable that it belongs to."""

    spec: str
    xquery: str
    home: str
    has_aggregate: bool = False


class World:
    def __init__(self, rng):
        self.rng, self.shape, self.is_grouped = rng, rng.choice(SHAPES), rng.random() < 0.3
        self.names = ["o", *self.shape]
        self.conditions = [self.condition() for _ in range(rng.choice([0, 0, 1, 1, 2]))]
        self.fields = [rng.choice([self.aggregate, self.aggregate, self.along_a_chain])() for _ in range(2)]

    def chain(self, name):
        return [*(self.chain(self.shape[name][0]) if name != "o" else ()), name]

    def along_a_chain(self, only_truths=False):
        low = self.rng.choice(self.names)
        high = self.rng.choice(self.chain(low))
        truths = ["${0}/@k != ${1}/@j", "xs:decimal(${0}/@n) > 1", "xs:decimal(${0}/@n) <= xs:decimal(${1}/@n)"]
        truths += ["not(${0} is ${1})", "not(${0}/@n)", "${0}/@k = 'a'"]
        others = ["(${0}/@k, 'none')[1]", "${0}/@k", "concat(${1}/@k, '-', ${0}/@j)", "${0}/count(l)"]
        others += ["xs:decimal(${0}/@n) * (xs:decimal(${1}/@n), 7)[1]", "${1}/l[@k = ${0}/@j]/@n"]
        text = self.rng.choice(truths if only_truths else truths + others).format(low, high)
        return Value(text, text, low)

    def aggregate(self):
        low = self.rng.choice(self.names[not self.is_grouped :])
        top = self.rng.choice([low, *self.chain(low)[not self.is_grouped :]])
        number = f"xs:decimal(${top}/@n)" + f" * (xs:decimal(${low}/@n), 5)[1]" * (top != low)
        forms = [("sum({})", number), ("max({})", number), ("round(avg({}), 3)", number)]
        forms += [("count(distinct-values({}))", f"concat(${top}/@k, ${low}/@j)")]
        if top == low:
            forms += [(f"{name}({{}})", f"${top}") for name in ("count", "count", "exists", "empty", "not")]
            forms += [("count({})", f"${top}/l"), ("exists({})", f"${top}/@n"), ("min({})", f"xs:date(${top}/@d)")]
            forms += [("count({})", f"${top}[@k = $o/@j]")] * (not self.is_grouped)
        form, argument = self.rng.choice(forms)
        above = self.chain(top)[:-1]
        above = [] if self.is_grouped and above == ["o"] else above
        same = " and ".join(f"?{name} is ${name}" for name in above) or "?o/@j = $o/@j"
        bind = "".join(f"let ${name} := $x[1]?{name} " for name in {top, low})
        choices = (
            f"for $x in $rows[{same}][exists(?{top})] "
            f"group by $id := generate-id($x?{top}) || '-' || generate-id($x?{low}) {bind} return {argument}"
        )
        home = above[-1] if above else "o"
        return Value(form.format(argument), f"(${home} ! {form.format(choices)})", home, True)

    def condition(self):
        if self.rng.random() < 0.5:
            return self.along_a_chain(only_truths=True)
        while (value := self.aggregate()).spec.startswith("min"):
            pass
        test = "" if value.spec.startswith(("exists", "empty", "not")) else self.rng.choice([" > 1", " < 3"])
        return Value(value.spec + test, value.xquery + test, value.home, True)

    def spec(self):
        joins = [join for _, _, join, _ in self.shape.values() if join]
        return {
            "for": {"$o": "/r/o"} | {f"${name}": path for name, (_, path, _, _) in self.shape.items()},
            "where": joins + [condition.spec for condition in self.conditions],
            "return": {f"f{n}": field.spec for n, field in enumerate(self.fields)},
        } | ({"group by": "$o/@j"} if self.is_grouped else {})

    def xquery(self):
        """One line for each record, with its items."""
        loops = "".join(f", ${name} allowing empty in {nodes}" for name, (_, _, _, nodes) in self.shape.items())
        row = ", ".join(f"'{name}': ${name}" for name in self.names)
        bind = "".join(f"let ${name} := $row?{name} " for name in self.names)
        text = f"let $rows := for $o in /r/o{'[@j]' * self.is_grouped}{loops} return map {{{row}}} "
        for has_aggregate in (False, True):
            tests = [f"(${c.home} ! ({c.xquery}))" for c in self.conditions if c.has_aggregate == has_aggregate]
            text += f"let $rows := for $row in $rows {bind} where {' and '.join(tests) or 'true()'} return $row "
        items = ", ".join(f"({field.xquery}) ! string()[.] ! ('f{n}=' || .)" for n, field in enumerate(self.fields))
        record = "string($row?o/@j)" if self.is_grouped else "generate-id($row?o)"
        each = f"string-join(distinct-values(for $row in $row {bind} return ({items})), ' ')"
        return f"{text} return string-join(for $row in $rows group by $r := {record} return {each} || ';')"
