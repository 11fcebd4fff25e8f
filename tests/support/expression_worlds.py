"""Random, typed XPath expressions over random values, and what Saxon makes of them.

An expression is a template whose holes, such as <text>, are filled with smaller expressions of that type. Where
docs/guides/specs.md states a difference, Saxon gets a text of its own that spells it out.
"""

import random
import re
from decimal import Decimal
from typing import NamedTuple
from urllib.parse import unquote
from xml.sax.saxutils import quoteattr

import pytest

from outside_readers import saxon
from xarframe.columns.decimals import number_text
from xarframe.columns.texts import clean

PySaxonApiError = pytest.importorskip("saxonche").PySaxonApiError

ZONES = ["", "", "Z", "+01:00", "-05:00", "+14:00", "-14:00", "+05:30", "-00:30", "+00:00"]
DAYS = [
    *("2020-12-31", "2021-01-01", "2020-02-29", "2020-03-01", "2019-12-30", "2016-01-03", "1999-01-31", "2024-10-22"),
    *("0001-01-01", "9999-12-31", "12021-06-13", "-0044-03-15", "0987-11-02", "2100-02-28"),
]
CLOCKS = [
    *("00:00:00", "23:30:00", "12:00:00", "24:00:00", "00:00:00.750", "09:05:01.05", "23:59:59.9999999"),
    *("13:07:40.123456", "11:59:59.5"),
]
SPANS = ["PT0S", "P1D", "-PT0.25S", "PT36H", "-P3DT4H5M6.7S", "PT90M", "P400D", "PT0.000001S", "-PT1S", "PT100S"]
MONTHS = ["P0M", "P1M", "-P1M", "P1Y", "P14M", "-P2Y3M", "P100Y"]
PIECES = [
    *"aabcAB_+-.,'$ 0129",
    "  ",
    "ß",
    "é",
    "É",
    "नाम",
    "ț",
    "٣",
    "\u00a0",
    "\u2003",
    "𐐷",
    "😀",
    "·",
    "ab",
    "%",
    "/",
]
NUMBERS = [
    *(
        "0",
        "1",
        "2",
        "3",
        "-1",
        "10",
        "9",
        "007",
        "0.5",
        "1.5",
        "2.5",
        "-2.5",
        "-0.5",
        "4.35",
        "0.125",
        "1.005",
        "99.995",
    ),
    *("1234567.891", "-0.004", "100000000000000000000", "0.0000001", "12.50", "+4"),
]


def quoted(words):
    """A ~ stands for a space."""
    return [f'"{word}"'.replace("~", " ") for word in words.split(" ")]


# What a document's attribute of each type may hold.
VALUES = {
    "text": lambda rng: clean("".join(rng.choices(PIECES, k=rng.randint(1, 6)))) or "a",
    "number": lambda rng: rng.choice(NUMBERS),
    "integer": lambda rng: str(rng.choice([0, 1, 2, 3, 4, -1, -2, 11, 21, 112, 1999, 1234567])),
    "date": lambda rng: rng.choice(DAYS) + rng.choice(ZONES),
    "time": lambda rng: rng.choice(CLOCKS) + rng.choice(ZONES),
    "dateTime": lambda rng: f"{rng.choice(DAYS)}T{rng.choice(CLOCKS)}{rng.choice(ZONES)}",
    "dayTimeDuration": lambda rng: rng.choice(SPANS),
    "yearMonthDuration": lambda rng: rng.choice(MONTHS),
}
CONSTANTS = {
    "text": [*quoted("a ab  A b+ . é 1 abc aa"), '" "', '" a  b "', "codepoints-to-string((97, 10, 98, 13, 9, 10))"],
    "number": ["0", "1", "2", "3", "1.5", "2.5", "0.1", "100", "(-1)", "(-2.5)"],
    "integer": ["0", "1", "2", "3", "7", "(-1)"],
    "small": ["0", "1", "2", "3", "(-1)", "(-2)"],
    "place": [
        "0",
        "1",
        "2",
        "1.5",
        "2.5e0",
        "0.5",
        "-1",
        "-0.5",
        "1000",
        'xs:double("NaN")',
        "1 div 0e0",
        "-1 div 0e0",
    ],
    "double": [
        *("0e0", "1.5e0", "(-2.5e0)", "1e6", "1.5e20", "1e-7", "0.1e0", "(-0e0)", "1.005e0"),
        *('xs:double("NaN")', 'xs:double("INF")', 'xs:double("-INF")'),
    ],
    "boolean": ["true()", "false()"],
    "sign": ["=", "!=", "<", "<=", ">", ">=", "eq", "ne", "lt", "le", "gt", "ge"],
    "general": ["=", "!=", "<", "<=", ">", ">="],
    # Saxon gives hours beyond 24 when a time moves by more than a day.
    "zone": [*(f'xs:dayTimeDuration("{zone}")' for zone in ("PT0S", "PT9H", "-PT5H30M", "-PT9H", "PT15H")), "()"],
    "regex": quoted(
        r"\w \W \s \S \d \D \i \c \I \C \w+ [\w-] [^\W\d] [\s,]+ [\S] [^\s] [a-z] [A-Z]+ [^a] [a-z-[ab]] . ^. .$ "
        r"\p{L} \p{Lu} \P{Ll} [\p{N}\p{P}] \p{IsBasicLatin} (a)(b)? (a|b)\1 ((a)|(b))+ (?:a)+? a{2} a{1,}b{0,1} \. \$ "
        r"[+\-] [-a] [+-] é ß a|b (\w)(\W) [^\p{Lu}] "
        r"[\w-[\d]] \n a* [ (a \b (?=a) a** [b-a] \e a{2,1} (a)\2 [\i-[:]][\c]* [.$^]"
        r" a~b [~a]"
    ),
    "flags": quoted("  i i s m x q iq smix"),
    "replacement": quoted(r"#  $0$0 [$1] $2$1 $10 \$ \\ \n $ x"),
    "collation": quoted(
        "http://www.w3.org/2005/xpath-functions/collation/codepoint "
        "http://www.w3.org/2005/xpath-functions/collation/html-ascii-case-insensitive"
    ),
    "numberPicture": quoted(
        "0 # 0.0 0.00 #.## .0 #.0# 000 #,##0.00 #,### #,##,##0 0,000 0% 0.0‰ $0.00;($0.00) 0.0e0 00.00e00 #.#e0 .00e0 "
        "0.000,0 0.###### 9.99 x0y #0.0;-#0 0. 0.0.0 #0# , 0.0ex"
    ),
    "integerPicture": quoted("1 01 0001 #,##0 0,0 #,##,##0 0.000 a A i I w W Ww 1;o w;o Ww;o \u0661 001;c 0# x"),
    "datePicture": quoted(
        "[Y]-[M]-[D] [Y0001][M01][D01] [Y01] [Y,2-2] [Y,6] [YI] [Yw] [d] [d001] [F] [FNn] [FN,*-3] [Fn,3-3] [F1] [F01] "
        "[W] [W01] [w] [MNn] [MN,*-3] [Mn,10] [MI] [Mi] [M,2] [D1o] [Dwo] [DWw] [D,3] [Z] [z] [Z0] [Z0000] [Z01:01t] "
        "[ZZ] [Z00] [z0] [E] [[[D]]] [Y#,##0] [Y\u0661] [Da] [Q] [Y"
    ),
    "timePicture": quoted(
        "[H]:[m]:[s] [H01][m01][s01] [h] [h01] [P] [PN] [Pn,*-2] [PN,2-2] [PNn] [m1] [s1] [f] [f1] [f01] [f001] "
        "[f000000] [f,2-2] [f,1-4] [f,3] [Z] [z] [Hw] [H,2] [m,1] [s,3]"
    ),
}
MOMENTS = ["date", "time", "dateTime"]
SPAN_TYPES = ["dayTimeDuration", "yearMonthDuration"]
ORDERED = ["text", "number", "double", "boolean", *MOMENTS, *SPAN_TYPES]
CAST_TYPES = [
    *("string", "boolean", "decimal", "integer", "double", "float", "byte", "nonNegativeInteger", "token", "NCName"),
    *("Name", "NMTOKEN", "language", "duration", "gYear", "gYearMonth", "gMonth", "gMonthDay", "gDay", "hexBinary"),
    *("untypedAtomic", *MOMENTS, *SPAN_TYPES),
]
CONSTANTS["type"] = [f"xs:{name}" for name in CAST_TYPES]

# Quotients are rounded, since the digits that they keep are each processor's choice.
_QUOTIENT = "round(<0> div <1>, 6)", "round(if (<1> = 0) then xs:double(<0>) div 0 else <0> div <1>, 6)"
# By the type that they give. A pair is our text and Saxon's, after the types of its numbered holes.
TEMPLATES = {
    "text": [
        *(f"{name}(<text>)" for name in ["upper-case", "lower-case", "normalize-space", "normalize-unicode", "string"]),
        *(f"{name}(<text>)" for name in ["encode-for-uri", "iri-to-uri", "escape-html-uri"]),
        *(f"substring-{side}(<text>, <text>{more})" for side in ("before", "after") for more in ("", ", <collation>")),
        *("substring(<text>, <place>)", "substring(<text>, <place>, <place>)", "substring(<text>, <small>, <small>)"),
        *(f"string(<{type_}>)" for type_ in ORDERED),
        *(f"concat(<text>, <{type_}>)" for type_ in ORDERED),
        *(f"string-join(<{type_}s>, <text>)" for type_ in ORDERED),
        *(f"string(string(<{type_}>) cast as <type>)" for type_ in ORDERED),
        *(f"string(<{type_}> cast as <type>)" for type_ in ("double", "boolean", *MOMENTS, *SPAN_TYPES)),
        *(
            "<text> || <number>",
            "<text> || <text>",
            "translate(<text>, <text>, <text>)",
            'normalize-unicode(<text>, "NFKD")',
        ),
        *("replace(<text>, <regex>, <replacement>)", 'replace(<text>, <regex>, "<$0>", <flags>)'),
        "codepoints-to-string(reverse(string-to-codepoints(<text>)))",
        *(f"format-number(<{type_}>, <numberPicture>)" for type_ in ("number", "number", "double")),
        *("format-integer(<integer>, <integerPicture>)", "format-date(<date>, <datePicture>)"),
        *("format-time(<time>, <timePicture>)", "format-dateTime(<dateTime>, <datePicture> || <timePicture>)"),
    ],
    "texts": [
        *("tokenize(<text>)", "tokenize(<text>, <regex>)", "tokenize(<text>, <regex>, <flags>)"),
        "analyze-string(<text>, <regex>, <flags>)//*/concat(local-name(), @nr, ':', .)",
        *("distinct-values(<texts>, <collation>)", "sort(<texts> ! string(), <collation>)", "<texts> ! upper-case(.)"),
        *("for-each(<texts>, lower-case#1)", "for-each(<texts>, concat(?, <text>))", "<texts>[matches(., <regex>)]"),
        "for-each-pair(<texts>, <numbers>, function($x, $y) { $x || $y })",
        "for $x in <texts>, $y in <texts> return concat($x, $y)",
        "for $x in <texts> return for $x in ($x, <text>) return string($x)",
    ],
    "number": [
        *(f"<number> {sign} <number>" for sign in ("+", "-", "*", "mod", "idiv")),
        *(f"{name}(<number>)" for name in ["abs", "floor", "ceiling", "round", "round-half-to-even", "-"]),
        *(
            "round(<number>, <small>)",
            "round-half-to-even(<number>, <small>)",
            "sum(<numbers>)",
            "xs:decimal(<number>)",
            "<integer>",
        ),
        *("round(avg(<numbers>), 6)", "seconds-from-time(<time>)", "seconds-from-dateTime(<dateTime>)"),
        *("seconds-from-duration(<dayTimeDuration>)", "fold-left(<numbers>, 0, function($x, $y) { $x * 2 - $y })"),
        "fold-right(<numbers>, 0, function($x, $y) { $x * 2 - $y })",
        "let $x := <number> return (function($x) { $x + 1 }(<number>), $x)[2]",
        (("untyped",), "number(<0>)", "<0>"),
        *((("untyped", "number"), f"<0> {sign} <1>", f"<0> {sign} <1>") for sign in ("+", "*", "mod")),
        *((("untyped",), form, form) for form in ("<0> div 8", "<0> idiv 0.3", "round(<0>, 2)", "round(<0>)")),
        *(((), f"{name}($r/number)", f"{name}($r/number ! xs:decimal(.))") for name in ("sum", "min", "max")),
    ],
    "numbers": [
        *(
            "<integers>",
            "for $x in <numbers> return $x * <number>",
            "filter(<numbers>, function($x) { $x > <number> })",
        ),
        "(for $x in <numbers> return function($y) { $x - $y }) ! .(1)",
        "sort(<numbers>, (), function($x) { -$x })",
    ],
    "quotient": [
        *("xs:float(<small>) div 3", "xs:float(0.1) + <small>", "xs:float(0.1) * <double>"),
        (("number", "number"), *_QUOTIENT),
        *(f'round(<{type_}> div xs:{type_}("{by}"), 6)' for type_, by in zip(SPAN_TYPES, ("PT7S", "P7M"), strict=True)),
        *(
            f"round(math:{name}(<double>), 9) * 0 + round(math:{name}(<small>), 9)"
            for name in ("exp", "log", "sqrt", "acos")
        ),
    ],
    "integer": [
        *(
            "string-length(<text>)",
            "compare(<text>, <text>)",
            "compare(<text>, <text>, <collation>)",
            "xs:integer(<number>)",
        ),
        *(f"count(<{type_}s>)" for type_ in ORDERED),
        *(f"{part}-from-{type_}(<{type_}>)" for part in ("year", "month", "day") for type_ in ("date", "dateTime")),
        *(f"{part}-from-{type_}(<{type_}>)" for part in ("hours", "minutes") for type_ in ("time", "dateTime")),
        *(
            f"{part}-from-duration(<{type_}>)"
            for part in ["years", "months", "days", "hours", "minutes"]
            for type_ in SPAN_TYPES
        ),
    ],
    "integers": [
        *("<small> to <small>", "string-to-codepoints(<text>)"),
        *(f"index-of(<{type_}s>, <{type_}>)" for type_ in ORDERED),
    ],
    "double": [
        *(f"<double> {sign} <{type_}>" for sign in ("+", "-", "*", "div", "mod") for type_ in ("double", "number")),
        *(f"{name}(<double>)" for name in ["abs", "floor", "ceiling", "round", "round-half-to-even", "xs:double", "-"]),
        *("round(<double>, <small>)", "round-half-to-even(<double>, <small>)", "xs:double(<number>)", "sum(<doubles>)"),
    ],
    "boolean": [
        *(f"<{type_}> <sign> <{type_}>" for type_ in ORDERED[1:] * 2),
        *(f"<{type_}s> <general> <{type_}s>" for type_ in ORDERED[1:]),
        *(f"deep-equal(<{type_}s> ! data(), <{type_}s> ! data())" for type_ in ORDERED),
        *(f"string(<{type_}>) castable as <type>" for type_ in ORDERED),
        *(f"<{type_}> instance of <type>" for type_ in ("boolean", *MOMENTS, *SPAN_TYPES)),
        *(f"$r/@{type_}1 <general> <{type_}>" for type_ in (*MOMENTS, *SPAN_TYPES)),
        *(
            f"{name}(<text>, <text>{more})"
            for name in ("contains", "starts-with", "contains-token")
            for more in ("", ", <collation>")
        ),
        (("untyped", "sign", "number"), "<0> <1> <2>", "<0> <1> <2>"),
        *(
            "<text> <sign> xs:string(<text>)",
            "<text> = <text>",
            "ends-with(<text>, <text>)",
            "<texts> != <texts>",
            "<number> <sign> <double>",
        ),
        *("matches(<text>, <regex>)", "matches(<text>, <regex>, <flags>)", "codepoint-equal(<text>, <text>)"),
        *("<boolean> and <boolean>", "<boolean> or <boolean>", "not(<boolean>)", "boolean(<double>)", "empty(<texts>)"),
        *("some $x in <numbers> satisfies $x > <number>", "every $x in <texts>, $y in <texts> satisfies $x = $y"),
    ],
    "date": ["xs:date(<dateTime>)", "<date> + <yearMonthDuration>", "<date> - <yearMonthDuration>"],
    "time": ["xs:time(<dateTime>)"],
    "dateTime": ["xs:dateTime(<date>)", "dateTime(<date>, <time>)", "<yearMonthDuration> + <dateTime>"],
    "dayTimeDuration": [
        f"{form}".replace("T>", f"{type_}>").replace("-T", f"-{type_}")
        for type_ in MOMENTS
        for form in ("<T> - <T>", "timezone-from-T(<T>)")
    ],
    "yearMonthDuration": [],
}
for _type in MOMENTS:
    _forms = [
        "<T> + <dayTimeDuration>",
        "<T> - <dayTimeDuration>",
        "adjust-T-to-timezone(<T>, <zone>)",
        "adjust-T-to-timezone(<T>)",
    ]
    TEMPLATES[_type] += [re.sub(r"\bT\b", _type, form) for form in _forms]
for _type in SPAN_TYPES:
    _forms = ["<T> + <T>", "<T> - <T>", "<T> * <small>", "1.5 * <T>", "<T> div 4", "sum(<Ts>)"]
    TEMPLATES[_type] += [form.replace("<T", f"<{_type}") for form in _forms]
for _type in ORDERED:
    _own = "<Ts> ! string()" if _type == "text" else "<Ts>"
    _forms = [
        "if (<boolean>) then <T> else <T>",
        f"min({_own})",
        f"max({_own})",
        "head(<Ts>)",
        "<Ts>[<small>]",
        "<Ts>[last()]",
    ]
    TEMPLATES[_type] += [form.replace("<T", f"<{_type}") for form in _forms]
    _forms = [
        *("(<T>, <T>)", "(<Ts>, <T>, <T>)", f"sort({_own})", "distinct-values(<Ts>)", "reverse(<Ts>)", "tail(<Ts>)"),
        *("subsequence(<Ts>, <place>, <place>)", "remove(<Ts>, <small>)", "insert-before(<Ts>, <small>, <T>)"),
        "<Ts>[position() < 3]",
    ]
    TEMPLATES[f"{_type}s"] = TEMPLATES.get(f"{_type}s", []) + [form.replace("<T", f"<{_type}") for form in _forms]
_HOLE = re.compile(r"<(\w+)>")


class Expression(NamedTuple):
    ours: str
    saxons: str


class World:
    """Some records, and by type the expressions that were found to have a value on all of them."""

    def __init__(self, seed, size=6):
        self.rng = random.Random(seed)
        self.records = [self._record() for _ in range(size)]
        self.document = saxon().parse_xml(xml_text=f"<d>{''.join(self.records)}</d>", encoding="UTF-8")
        self.leaves = {type_: [Expression(text, text) for text in texts] for type_, texts in CONSTANTS.items()}
        for type_ in VALUES:
            read = [self._read(type_, f"$r/@{type_}{n}") for n in (1, 2)]
            self.leaves[type_] = self.leaves.get(type_, []) + read * 6 + [self._read(type_, "$r/@absent")]
            self.leaves[f"{type_}s"] = [self._read(type_, f"$r/{type_}")]
        self.leaves["untyped"] = [Expression(f"$r/@number{n}", f"xs:decimal($r/@number{n})") for n in (1, 2)]
        for type_ in ("double", "boolean"):
            self.leaves[f"{type_}s"] = [self.filled(f"(<{type_}>, <{type_}>, <{type_}>)", {}) for _ in range(4)]
        self.grown = {}

    def _record(self):
        attributes = "".join(
            f" {type_}{n}={quoteattr(draw(self.rng))}" for type_, draw in VALUES.items() for n in (1, 2)
        )
        children = "".join(
            f"<{type_}>{draw(self.rng)}</{type_}>"
            for type_, draw in VALUES.items()
            for _ in range(self.rng.randint(0, 4))
        )
        return f"<r{attributes}>{children}</r>"

    def _read(self, type_, path):
        """Numbers from documents are exact. Where no number is asked for, we have to ask."""
        if type_ == "text":
            return Expression(path, path)
        type_ = type_.replace("number", "decimal")
        text = f"xs:{type_}({path})" if "@" in path else f"({path} ! xs:{type_}(.))"
        return Expression(text, text)

    def filled(self, template, grown):
        if isinstance(template, str):
            types, numbers = _HOLE.findall(template), iter(range(99))
            ours = saxons = _HOLE.sub(lambda _: f"<{next(numbers)}>", template)
        else:
            types, ours, saxons = template
        parts = [
            self.rng.choice(self.rng.choice([self.leaves[own], grown.get(own) or self.leaves[own]])) for own in types
        ]
        return Expression(
            *(_HOLE.sub(lambda hole, n=n: parts[int(hole[1])][n], text) for n, text in enumerate((ours, saxons)))
        )

    def expressions(self, count):
        """Pairs of an expression and Saxon's answers. Every template has its turn before one comes again."""
        templates = [(type_, template) for type_, own in TEMPLATES.items() for template in own]
        for number in range(count):
            if not number % len(templates):
                self.rng.shuffle(templates)
            type_, template = templates[number % len(templates)]
            expression = self.filled(template, self.grown)
            answers = saxons_answers(expression.saxons, self.document, len(self.records))
            yield expression.ours, answers
            if None not in answers and len(expression.ours) < 250:
                self.grown.setdefault(type_, []).append(Expression(*(f"({text})" for text in expression)))


def saxons_answers(expression, document, size):
    """For each record None if Saxon fails, or else the values as items and the exact text of the whole sequence."""
    query = saxon().new_xquery_processor()
    query.set_context(xdm_item=document)
    text = f"""
        declare namespace array = "http://www.w3.org/2005/xpath-functions/array";
        declare namespace map = "http://www.w3.org/2005/xpath-functions/map";
        declare namespace math = "http://www.w3.org/2005/xpath-functions/math";
        declare function local:shown($atoms as xs:anyAtomicType*) {{
          string-join($atoms ! (
            (if (. instance of xs:double or . instance of xs:float) then "d" else "t") || encode-for-uri(string(.))
          ), " ")
        }};
        string-join(
          for $r in /d/r return try {{ local:shown(({expression.replace("&", "&amp;")})) }} catch * {{ "!" }}, ";"
        )"""
    try:
        rows = query.run_query_to_value(query_text=text, encoding="UTF-8").head.string_value.split(";")
    except PySaxonApiError:
        return [None] * size
    return [None if row == "!" else _answer(row.split()) for row in rows]


def _answer(atoms):
    texts = [unquote(atom[1:]) for atom in atoms]
    items = {
        number_text(Decimal(text)) if atom[0] == "d" and text[-1].isdigit() else clean(text)
        for atom, text in zip(atoms, texts, strict=True)
    }
    return sorted(items - {""}), "|".join(texts)
