"""Random documents, and random expressions that loop, count positions, look up, or go to parents and siblings."""

RECORDS = ["/r/g/o"] * 4 + ["/r/g/o[@k]", "/r/g[@k]/o", "/r/*/(o|p)", "/r/p", "/r/g", "//o", "/r/g/o[l]"]
NESTED = ["$r/l", "$r/l", "$r/l[@k]", "$r/*", "$r/*/l"]


def document(rng, has_bad_numbers=False):
    def attributes():
        numbers = ["1", "2", "2", "3", "0.5", "10"] + ["N/A"] * has_bad_numbers
        chosen = {"k": rng.choice("abc"), "n": rng.choice(numbers), "d": f"2024-0{rng.randint(1, 3)}-01"}
        return "".join(f' {name}="{value}"' for name, value in chosen.items() if rng.random() < 0.8)

    def element(name):
        inside = {"r": "ggggpx", "g": "oooopx", "o": "lllx", "p": "xl", "l": "xxxl"}.get(name)
        if not inside:
            return f"<x{attributes()}>{rng.choice(['a', 'b', '', '1'])}</x>"
        count = rng.randint(3, 5) if name in "rg" else rng.choice([0, 0, 1] if name == "l" else [0, 1, 2, 3])
        return f"<{name}{attributes()}>{''.join(element(rng.choice(inside)) for _ in range(count))}</{name}>"

    least = '<g k="a"><o k="a" n="1"><l k="a"/><o><l/></o></o></g><p k="b"/></r>'
    return element("r").removesuffix("</r>") + least


class Expressions:
    def __init__(self, rng, variables):
        self.rng, self.variables, self.depth = rng, list(variables), 0

    def pick(self, *options):
        """Later options go deeper, and are left out as the expression grows."""
        self.depth += 1
        chosen = self.rng.choice(options[:2] if self.depth > 5 else options)
        text = chosen() if callable(chosen) else chosen
        self.depth -= 1
        return text

    def variable(self):
        return self.rng.choice(self.variables[-2:] + self.variables)

    def predicate(self):
        return self.pick(
            *["", "", "", "", "[1]", "[2]", "[last()]", "[@k]", "[@n > 1]", "[position() < 3]", "[position() > 1]"],
            *["[last() - 1]", "[position() mod 2 = 1]", "[@k][1]", "[@k = 'a' and position() = 2]"],
            *[lambda: f"[@k = {self.variable()}/@k]{self.rng.choice(['', '', '[1]', '[last()]', '[@n > 1]'])}"] * 4,
            lambda: f"[@n > number({self.variable()}/@n)]",
            lambda: f"[@k != {self.variable()}/@k and number(@n) = {self.variable()}/@n * 1]",
            lambda: f"[*/@k = {self.variable()}/*/@k]",
            lambda: f"[string(@k) eq string({self.variable()}/@k)]",
            lambda: f"[some $s in * satisfies $s/@k = {self.variable()}/@k]",
            lambda: f"[sum(*/(@n * 2)) > {self.number()}]",
        )

    def nodes(self):
        name = self.rng.choice(["l", "o", "o", "*", "x", "p"])
        path = self.pick(
            lambda: f"{self.variable()}/l",
            lambda: f"{self.variable()}/*",
            lambda: f"{self.variable()}//{self.rng.choice('lx')}",
            lambda: f"{self.variable()}/../{name}",
            lambda: f"{self.variable()}/../../{self.rng.choice('gp*')}",
            lambda: f"{self.variable()}/{self.rng.choice(['..', 'parent::g', 'ancestor::g', 'ancestor::r', '.'])}",
            lambda: f"{self.variable()}/following-sibling::{name}",
            lambda: f"{self.variable()}/preceding-sibling::{name}",
            lambda: self.rng.choice(["/r/p", "/r/g/o", "/r/g", "//o", "//p", "/r/g[2]/o", "/r"]),
        )
        path += self.predicate() + self.rng.choice(["", "", "", "", "/l", "/x", "/*[1]"])
        return self.rng.choice(["{}"] * 6 + ["({})[1]", "({})[last()]", "head({})", "({})[position() > 1]"]).format(
            path
        )

    def bound(self, template, body):
        nodes, name = self.nodes(), f"$v{len(self.variables)}"
        self.variables.append(name)
        text = template.format(name, nodes, body())
        self.variables.pop()
        return text

    def number(self):
        return self.pick(
            lambda: f"number({self.variable()}/@n)",
            lambda: f"count({self.variable()}/l)",
            lambda: f"count({self.nodes()})",
            lambda: f"{self.rng.choice(['sum', 'sum', 'max', 'min', 'avg'])}({self.numbers()})",
            lambda: f"count(distinct-values({self.texts()}))",
            lambda: f"({self.number()} {self.rng.choice(['+', '*', 'div'])} {self.number()})",
            lambda: f"(if ({self.truth()}) then {self.number()} else 0)",
            lambda: f"(let $all := {self.nodes()} return count($all) + sum($all/@n))",
        )

    def numbers(self):
        return self.pick(
            lambda: f"{self.nodes()}/@n",
            lambda: f"{self.nodes()}/(@n * 2)",
            lambda: f"{self.nodes()} ! (position() * (@n, last())[1])",
            lambda: f"{self.nodes()} ! xs:double(@n)",
            lambda: self.bound("(for {} in {} return {})", self.number),
            lambda: self.bound("(for {} in {} return {})", self.numbers),
        )

    def texts(self):
        return self.pick(
            lambda: f"{self.nodes()}/@k",
            lambda: f"data({self.nodes()})",
            lambda: f"{self.nodes()} ! concat(@k, ' ')",
            lambda: f"{self.nodes()}/name()",
            lambda: f"({self.nodes()}/@k, 'none')[1]",
            lambda: self.bound("(for {} in {} return {})", self.texts),
        )

    def truth(self):
        return self.pick(
            lambda: f"exists({self.nodes()})",
            lambda: f"{self.variable()}/@k = {self.nodes()}/@k",
            lambda: f"empty({self.nodes()})",
            lambda: f"{self.number()} > {self.number()}",
            lambda: self.bound("(some {} in {} satisfies {})", self.truth),
            lambda: self.bound("(every {} in {} satisfies {})", self.truth),
            lambda: f"(some $a in {self.nodes()}, $b in {self.nodes()} satisfies $a/@k = $b/@k and $a/@n != $b/@n)",
        )

    def any(self):
        return self.pick(
            self.number,
            self.truth,
            self.texts,
            self.numbers,
            lambda: f"string-join({self.texts()}, '+')",
            lambda: f"max({self.nodes()}/xs:date(@d)) - xs:date({self.variable()}/@d)",
        )


def spec(rng):
    variables = {"$r": rng.choice(RECORDS)} | ({"$n": rng.choice(NESTED)} if rng.random() < 0.3 else {})
    expression = Expressions(rng, variables).any()
    # The step keeps an aggregate to one subtree.
    return {"for": variables, "return": {"f": f"$n ! ({expression})" if "$n" in variables else expression}}
