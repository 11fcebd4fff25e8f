"""XQuery 3.1 that counts each rule in the documents that it is given, and lists exceptions."""

import re
from collections.abc import Iterator
from importlib.resources import files

from xarframe.plugin.exporting import Kind, exclusions
from xarframe_queries.refusals import InexpressibleError, part_of
from xarframe_queries.rules import SPLIT_TEXT, ExportedRules, Rule, Test
from xarframe_queries.xquery.expressions import literal, literals
from xarframe_queries.xquery.subtrees import DocumentFunction, block, indented

_PROLOG = """xquery version "3.1";

(: Counts rules that xarframe found, and lists the first exceptions to each. With Saxon:

     one document:   java net.sf.saxon.Query -q:rules.xq -s:document.xml
     a folder:       java net.sf.saxon.Query -q:rules.xq +documents=folder
{note}:)

declare namespace array = "http://www.w3.org/2005/xpath-functions/array";
declare namespace map = "http://www.w3.org/2005/xpath-functions/map";
declare namespace math = "http://www.w3.org/2005/xpath-functions/math";
declare namespace output = "http://www.w3.org/2010/xslt-xquery-serialization";
declare default collation "http://www.w3.org/2005/xpath-functions/collation/codepoint";
declare option output:indent "yes";

(: Documents, or their URIs. :)
declare variable $documents external := .;
declare variable $exceptions-shown as xs:integer external := 10;

declare variable $local:documents := $documents ! (if (. instance of node()) then root() else doc(.)){guard};
declare variable $local:point := "{point}";"""
_ENCODING_NOTE = "\n   The spec reads its documents as {}, whatever their label. Mend the label first.\n"
_DTD_NOTE = "\n   The spec names a DTD for its documents. Parse them with it.\n"
_WHOLE_TEXTS = f"""
  ! (if ({{}})
     then error(xs:QName("local:text"), "an element {SPLIT_TEXT}") else .)"""

_GROUPS = """for $member in $local:documents ! local:rows(.)
group by $key := $member?group
where exists($key)
let $row := map { "subtree": $member[1]?subtree, "items": (), "below": [$member] }"""
_RECORD = """return map {
  "subtree": $row?subtree,
  "row": map:put($row, "items", ($row?items, $absent)),
  "labels": map:merge(($items, $absent) ! map { . : true() })
}"""
_HOLDS = """declare function local:holds($record as map(*), $labels as xs:string*) as xs:boolean {{
  (every $label in $labels satisfies map:contains($record?labels, $label)){}
}};"""
_IN_ONE_ROW = "\n  and local:most-in-one-row($record?row, $labels) eq count($labels)"


def xquery(rules: ExportedRules) -> str:
    dialect = rules.query.dialect
    note = _ENCODING_NOTE.format(re.sub(r"[^\w-]", " ", dialect.encoding)) if dialect.encoding else ""
    note += _DTD_NOTE if (rules.result.spec or {}).get("dtd") else ""
    guard = _WHOLE_TEXTS.format(split_texts) if (split_texts := rules.split_texts()) else ""
    patterns: dict[tuple[str, ...], str] = {}
    declarations = list(_records(rules)) if rules.tests else []
    calls = []
    for rule in rules.all:
        with part_of(f"rule {rule.number}"):
            sides = f"{rule.number}, {literals(rule.antecedent)}, {literals(rule.consequent)}"
            if rules.is_written(rule):
                declarations += _patterns(rules, rule, patterns)
                answers = (_answers(names, patterns) for names in (rule.antecedent, rule.antecedent + rule.consequent))
                calls.append(f"local:written-rule({sides}, {', '.join(answers)})")
            elif rule.unit:
                if rule.unit.path.kind is not Kind.NODE:
                    raise InexpressibleError(rule.unit.path, "The subtrees that a rule counts must be nodes.")
                way = (rules.query.tree[index].variable.name for index in rules.way_to(rule.unit))
                calls.append(f"local:rule-in-unit({sides}, {literals(list(way))})")
            else:
                calls.append(f"local:rule({sides})")
    records = ' records="{count($local:records)}"' if rules.tests else ""
    body = block(f"<rules{records}>{{", calls or ["()"], "}</rules>")
    prolog = _PROLOG.format(note=note, guard=guard, point=dialect.decimal)
    return "\n\n".join([prolog, *declarations, *_library("\n".join([*declarations, body])), body]) + "\n"


def _records(rules: ExportedRules) -> Iterator[str]:
    tests = [*rules.required, *rules.tests.values()]
    if rules.query.latest_by:
        yield DocumentFunction(rules).latest(rules.query.latest_by)
    yield DocumentFunction(rules).rows("local:rows", rules.records(tests))
    absences = [f"{literal(test.label)}[not({_has(test)})]" for test in tests if test.is_negated]
    clauses = [
        _GROUPS if rules.query.group_by else "for $row in $local:documents ! local:rows(.)",
        "let $items := local:all-items($row)",
        block("let $absent := (", absences, ")"),
        *(f"where {_has(test)}" for test in rules.required),
        _RECORD,
    ]
    yield "declare variable $local:records :=\n" + indented("\n".join(clauses)) + ";"
    yield _HOLDS.format(_IN_ONE_ROW if rules.result.scope == "row" else "")


def _has(test: Test) -> str:
    item = literal(f"{test.field.name}={test.value or ''}")
    return f"$items = {item}" if test.value is not None else f"exists($items[starts-with(., {item})])"


def _patterns(rules: ExportedRules, rule: Rule, functions: dict[tuple[str, ...], str]) -> Iterator[str]:
    """Declares the functions that the rule needs, and adds their names."""
    whole = rule.antecedent + rule.consequent
    for names in (rule.antecedent, whole, *exclusions(whole)):
        if names not in functions:
            functions[names] = f"local:answers-{len(functions) + 1}"
            function = DocumentFunction(rules).answers(functions[names], rules.answers(names))
            yield f"(: {' and '.join(name for name in names if ' ' not in name)} :)\n{function}"


def _answers(names: tuple[str, ...], functions: dict[tuple[str, ...], str]) -> str:
    calls = (f"{functions[part]}(.)" for part in (names, *exclusions(names)))
    return f"$local:documents ! ({' except '.join(calls)})"


def _library(code: str) -> list[str]:
    """The functions of the .xq files that the code needs. There, a blank line ends a function."""
    texts = (files(__name__).joinpath(name).read_text("utf-8").strip() for name in ("library.xq", "units.xq"))
    declarations = "\n\n".join(texts).split("\n\n")
    library = {_called(declaration)[0]: declaration for declaration in declarations}
    needed = list(dict.fromkeys(_called(code)))
    for name in needed:
        needed += [inner for inner in _called(library.get(name, "")) if inner not in needed]
    return [declaration for name, declaration in library.items() if name in needed]


def _called(code: str) -> list[str]:
    return re.findall(r"local:([\w-]+)\(", code)
