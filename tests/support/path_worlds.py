"""Random documents, and random specs over the whole grammar of paths and of functions that take nodes."""

import random

_AXES = (
    *("child", "descendant", "descendant-or-self", "self", "parent", "ancestor", "ancestor-or-self"),
    *("following-sibling", "preceding-sibling", "following", "preceding"),
)
_TESTS = (*"aabb***c", "(a|c)", "p:a", "*:b", "node()", "node()", "text()", "element()", "element(b)", "comment()")
_ATTRIBUTES = ("", "", ' k="1"', ' k="2"', ' k="3"', ' xml:lang="de"', ' xml:base="d/"', ' xmlns:q="urn:q" k="1"')
_TEXTS = ("", "", "", "", "\n", "1", "2", "x", "<!--c-->", "<?p i?>")
_FN = "Q{{http://www.w3.org/2005/xpath-functions}}"

# In these, {n} and {m} are nodes, {r} is a path from the focus, {v} is values and {t} is a condition.
_NODES = (
    *("({n} | {m})", "({n} intersect {m})", "({n} except {m})", "({n}, {m})", "({n})[1]", "({n})[last()]"),
    *("({n})[{t}]", "({n} ! {r})", "{n}/({r})", "{n}/(if (position() = 2) then . else ..)", "{n}/({r} | ..)"),
    *("head({n})", "tail({n})", "reverse({n})", "subsequence({n}, 2, 2)", "remove({n}, 1)", "sort({n})"),
    *("innermost({n})", "outermost({n})", "insert-before({n}, 1, {m})", "({n} => reverse())", "unordered({n})"),
    *("{n}/root()", "({n} ! root(.))", f"({{n}} ! {_FN}root(.))", "for-each({n}, root#1)", "({n} ! root(?)(.))"),
    *("for-each({n}, function($x) {{ $x/.. }})", "filter({n}, has-children#1)", "({n} ! apply(root#1, [.]))"),
    *("(for $x in {n} return $x/../*)", "(let $x := {n} return $x/*[1])", "(if ({n}) then {m} else {n})"),
    *("array {{ {n} }}?*", "map {{ 1: {n} }}(1)", "(map {{ 'k': {n} }} ! ?k)", "array:flatten([{n}])"),
    *("({n} treat as node()*)", "fold-left({n}, (), function($all, $x) {{ $all | $x/../b }})"),
)
_OF_A_NODE = (
    *("name()", "local-name()", "node-name()", "namespace-uri()", "string()", "string-length()", "data()", "path()"),
    *("generate-id()", "lang('de')", "base-uri()", "document-uri()", "has-children()", "nilled()", "position()"),
    *("last()", "self::*/in-scope-prefixes(.)", "self::*/namespace-uri-for-prefix('q', .)", "serialize(self::*)"),
    *("path#1(.)", "generate-id#1(.)", "string#0()", "name#0()", "count(../*)", "string(@k)", "(. is /*)"),
    *(f"{_FN}path(.)", f"{_FN}string()", f"{_FN}has-children()", "(. instance of element())"),
)
_VALUES = (
    *("{n}", "{n}", "count({n})", "string-join({n}, '+')", "distinct-values({n})", "sum({n}/@k)"),
    *("for-each({n}, name#1)", "for-each({n}, path#1)", "array:size(array {{ {n} }})", "index-of({n}, '1')"),
)
_CONDITIONS = (
    *("{n}", "{n}", "not({n})", "empty({n})", "{n} = {m}", "{n}/@k = '1'", "count({n}) > 1", "deep-equal({n}, {m})"),
    *("({n})[1] is ({m})[1]", "({n})[1] << ({m})[last()]", "({n})[1] >> ({m})[1]", "exists({v})"),
    *("(some $x in {n} satisfies $x/b)", "(every $x in {n} satisfies $x/../@k)", "count(distinct-values({v})) = 1"),
)


def document(rng: random.Random) -> str:
    def element(depth):
        name, attribute = rng.choice(["a", "a", "b", "b", "c", "p:a"]), rng.choice(_ATTRIBUTES)
        return f"<{name}{attribute}>{content(depth + 1, rng.randint(0, 3 if depth < 2 else 0))}</{name}>"

    def content(depth, children):
        return "".join(rng.choice(_TEXTS) + element(depth) for _ in range(children)) + rng.choice(_TEXTS)

    before, after = (rng.choice(["", "\n", "<!--around-->"]) for _ in range(2))
    known = '<a k="1"><b k="2"><c>1</c><c/></b><b>2</b><a/></a>'
    return f'{before}<r k="1" xmlns:p="urn:p">{content(0, 1)}{known}{content(0, 2)}</r>{after}'


def spec(rng: random.Random) -> dict:
    """Only one part is wild, since any part that needs the whole document would hide the faults of the others."""
    records, inner = (
        rng.choice(["/r/a", "/r/*/b", "/r/*/*", "/r/*/*", "/r/*/*/*", "//c", "/r/*/*/@k"]),
        _Writer(rng, "$r"),
    )
    tame = {"for": {"$r": records}, "return": {"f": "name($r)"}}
    match rng.choice(["for", "for", "for", "field", "field", "where", "group by", "nested"]):
        case "for":
            outer = _Writer(rng, records)
            return tame | {"for": {"$r": rng.choice([outer.nodes(2), f"{records}[{outer.inside().condition(1)}]"])}}
        case "field":
            return tame | {"return": {"f": inner.values(2)}}
        case "where":
            return tame | {"where": inner.condition(2)}
        case "group by":
            return tame | {"group by": f"string-join({inner.values(1)}, '+')"}
    return {"for": {"$r": records, "$n": inner.nodes(1)}, "return": {"f": _Writer(rng, "$n").values(0)}}


class _Writer:
    def __init__(self, rng, start):
        self.rng, self.start = rng, start

    def inside(self):
        return _Writer(self.rng, ".")

    def nodes(self, depth):
        if depth > 0 and self.rng.random() < 0.4:
            return self._filled(_NODES, depth - 1) + self._steps(depth - 1, self.rng.randint(0, 1))
        start = self.start if self.rng.random() < 0.95 else "/*"
        return start + self._steps(depth, self.rng.choice([0, 1, 1, 2, 2, 3]))

    def values(self, depth):
        if self.rng.random() < 0.5:
            return f"({self.nodes(depth)} ! {self.rng.choice(_OF_A_NODE).format()})"
        return self._filled(_VALUES, depth)

    def condition(self, depth):
        return self._filled(_CONDITIONS, depth - 1)

    def _steps(self, depth, count):
        return "".join(self._step() + self._predicate(depth) for _ in range(count))

    def _step(self):
        test = self.rng.choice(_TESTS)
        on_an_axis = f"/{self.rng.choice(_AXES)}::{test.replace('(a|c)', 'c')}"
        rare = self.rng.choice(["/@*", "/namespace::*", "/.", "//@k", "/ancestor::document-node()"])
        return self.rng.choice([*["/..", f"/{test}", on_an_axis] * 3, f"//{test}", "/@k", rare])

    def _predicate(self, depth):
        if depth <= 0 or self.rng.random() < 0.75:
            return ""
        return f"[{self.rng.choice(['1', '2', 'last()', 'position() > 1', '@k', self.inside().condition(depth)])}]"

    def _filled(self, templates, depth):
        template, inside = self.rng.choice(templates), self.inside()
        makers = {"n": self.nodes, "m": self.nodes, "r": inside.nodes, "v": self.values, "t": inside.condition}
        return template.format(**{key: make(depth) for key, make in makers.items() if f"{{{key}}}" in template})
