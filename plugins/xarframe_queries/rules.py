"""What the rules of any miner ask of a record, in the terms of the compiled query. Both languages start here."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from xarframe.plugin import Result, Scale, WriteOptions, quoted
from xarframe.plugin.exporting import (
    ColumnRequest,
    Expr,
    FieldQuery,
    JoinTree,
    Kind,
    Node,
    Op,
    Origin,
    Role,
    SpecError,
    Variable,
    bin_labels,
    call,
    compile_query,
    label_meanings,
    load_spec,
    parse_edges,
    reads_one_subtree,
    units_of_rules,
    where_empty,
)
from xarframe_queries.refusals import InexpressibleError

_IS_REMARK = "self::comment() or self::processing-instruction()"
_SPLIT_TEXTS = (
    f"(//comment() | //processing-instruction())[preceding-sibling::node()[1][self::text()][normalize-space()]]"
    f"[following-sibling::node()[not({_IS_REMARK})][1][self::text()][normalize-space()]]/.."
)
SPLIT_TEXT = "has a comment or a processing instruction inside its text, which text() would cut there"


class Rule(NamedTuple):
    """`unit` is the variable whose subtrees it counts, or None for the records."""

    number: int
    antecedent: tuple[str, ...]
    consequent: tuple[str, ...]
    supporting: int
    tested: int
    unit: Variable | None


@dataclass(frozen=True)
class Test:
    """The field has this value, or any if that is None. `subject` names the field in a refusal.

    If it `is_predicate`, the field is not the spec's own, but says whether a subtree holds the label's condition.
    """

    label: str
    subject: str
    field: FieldQuery
    value: str | None
    is_negated: bool = False
    is_predicate: bool = False


@dataclass(frozen=True)
class Wanted:
    """A subtree that meets its node's conditions and the tests, and has a partner for each of `below`."""

    node: Node
    tests: tuple[Test, ...] = ()
    below: tuple["Wanted", ...] = ()

    def links(self) -> list[list["Wanted"]]:
        """`below`, with those together that must match on one and the same key."""
        numbers = dict.fromkeys(inner.node.link for inner in self.below)
        return [[inner for inner in self.below if inner.node.link == number] for number in numbers]

    def walk(self) -> Iterator["Wanted"]:
        yield self
        for inner in self.below:
            yield from inner.walk()

    def tests_where_empty(self, parent: Variable) -> dict[Test, Test | None]:
        """For a parent without such a subtree: each test at or below it as one of the parent, or None if it fails.

        There are none if the subtree must be there, as on the way to a unit, which has negative links.
        """
        branch = list(self.walk())
        if self.is_required() or any(one.node.link < 0 for one in branch):
            return {}
        names = {one.node.variable.name for one in branch}
        fields = {test: where_empty(test.field, names, parent) for one in branch for test in one.tests}
        return {test: replace(test, field=field) if field else None for test, field in fields.items()}

    def is_required(self) -> bool:
        """Whether a parent without such a subtree is left out."""
        return bool(self.node.conditions) or any(inner.is_required() for inner in self.below)


class ExportedRules:
    """`tests` has the meaning of each label of the rules, but for the names of patterns."""

    def __init__(self, result: Result) -> None:
        assert result.spec is not None
        self.result = result
        columns = (result.rules[name].to_pylist() for name in ("antecedent", "consequent", "count", "antecedent_count"))
        rows = list(zip(*columns, units_of_rules(result, result.rules), strict=True))
        meanings = label_meanings(result, {label for row in rows for label in row[0] + row[1]})
        added, names = dict[str, object](), dict[str, str]()
        for label, meaning in meanings.items():
            if span := meaning.range:  # it is a bin of a copy of its field
                names[label] = f"condition {len(names)}"
                added[names[label]] = {**result.spec["return"][span.field], "bins": span.edges, "utility": None}
            elif not meaning.item and not meaning.is_pattern:
                if (xpath := meaning.xpath(result.spec)) is None:
                    reason = "A field of it has `split`, `fold_case`, `exclude` or `bins`."
                    reason = reason if meaning.kind.to_xpath else "Its plugin gives it no form in XPath."
                    raise InexpressibleError(f"the condition {meaning.kind.name} of the label {quoted(label)}", reason)
                names[label] = f"condition {len(names)}"
                added[names[label]] = f"boolean({xpath})"
        spec = load_spec({**result.spec, "return": {**result.spec.get("return", {}), **added}})
        self.query = compile_query(spec)
        units = {node.variable.name: node.variable for node in self.query.tree[0 if self.query.group_by else 1 :]}
        self.all = [
            Rule(number, tuple(antecedent), tuple(consequent), supporting, tested, units.get(unit))
            for number, (antecedent, consequent, supporting, tested, unit) in enumerate(rows, 1)
        ]
        # Without a source, the documents that are given stand for the first variable's doc().
        self._at_home = {Origin(), *([] if spec.model.source else [self.query.variables()[0].origin])}

        fields = {field.name: field for field in self.query.fields}
        self.tests: dict[str, Test] = {}
        for label, meaning in meanings.items():
            is_negated = meaning.kind.is_negated
            if item := meaning.item:
                self.tests[label] = _field_test(label, fields[item.field], item.value, is_negated)
            elif span := meaning.range:
                self.tests[label] = Test(label, f"the label {label}", fields[names[label]], span.as_bin, is_negated)
            elif label in names:
                self.tests[label] = Test(label, f"the label {label}", fields[names[label]], "true", is_negated, True)
        self.required = [_field_test("", fields[name], None) for name in [result.required_field] if name]
        used = (test.field.request for test in (*self.tests.values(), *self.required))
        for request in (*replace(self.query, fields=(), order_by=()).requests(), *used):
            if not reads_one_subtree(request):
                reason = "It has an aggregate over a variable, or spans a join."
                raise InexpressibleError(quoted(request.expr.text), reason)

    def split_texts(self) -> str:
        """An XPath for the elements whose text nodes the query reads, and which other programs cut at a comment."""
        requests = [*replace(self.query, fields=()).requests(), *(test.field.request for test in self.tests.values())]
        exprs = [*(variable.path for variable in self.query.variables()), *(request.expr for request in requests)]
        parts = [part for expr in exprs for part in expr.walk()]
        holders = {
            above.name.rpartition(":")[2] if step.axis == "child" and _has_one_name(above) else ""
            for part in parts
            if part.op is Op.PATH
            for above, step in pairwise(part.args)
            if step.name in ("text()", "node()") and step.axis in ("child", "descendant")
        }
        if not holders or any(part.name.startswith(("comment(", "processing-instruction(")) for part in parts):
            return ""
        names = " or ".join(f"local-name() = '{name}'" for name in sorted(holders))
        return _SPLIT_TEXTS if "" in holders else f"({_SPLIT_TEXTS})[{names}]"

    def is_written(self, rule: Rule) -> bool:
        return rule.consequent[0] not in self.tests

    def is_elsewhere(self, variable: Variable) -> bool:
        return variable.origin not in self._at_home

    def records(self, tests: Iterable[Test] = ()) -> Wanted:
        """A record with one row that passes all the tests."""
        return self._first(self.query.tree, list(tests), ())

    def subtrees(self, unit: Variable, tests: Iterable[Test] = ()) -> Wanted:
        """A subtree of the variable that stands in a row which passes all the tests."""
        tree = list(self.query.tree)
        if group_by := self.query.group_by:
            has_group = ColumnRequest(group_by.variable, call("exists", Kind.BOOLEAN, group_by.expr), Role.TRUTH)
            tree[0] = replace(tree[0], conditions=(*tree[0].conditions, has_group))
        way = self.way_to(unit)
        turned = [replace(node, parent=-1) if index == way[-1] else node for index, node in enumerate(tree)]
        for above, below in pairwise(way):
            keys = {"keys": tree[below].parent_keys, "parent_keys": tree[below].keys}
            turned[above] = Node(tree[above].variable, tree[above].conditions, below, -below, join_text="", **keys)
        return self._first(tuple(turned), list(tests), way, way[-1])

    def way_to(self, unit: Variable) -> list[int]:
        """The nodes of the join tree from the first down to that of the variable."""
        way = [[node.variable for node in self.query.tree].index(unit)]
        while way[0]:
            way.insert(0, self.query.tree[way[0]].parent)
        return way

    def answers(self, patterns: tuple[str, ...]) -> Wanted:
        tree = self.query.conjunctions[patterns]
        return self._first(tree, [], range(len(tree)))

    def _first(self, tree: JoinTree, tests: Sequence[Test], needed: Container[int], top: int = 0) -> Wanted:
        if self.is_elsewhere(tree[top].variable):
            reason = "The subtrees that a rule counts must be in the document itself: name their file as the source."
            raise InexpressibleError(tree[top].variable.path, reason)
        return _wanted(tree, top, tests, needed)


@contextmanager
def exporting(result: Result, options: WriteOptions, language: str, advice: str) -> Iterator[ExportedRules]:
    if result.spec is None:
        raise SpecError(f"{language} needs the paths of a spec, and this result was mined from transactions")
    if options.table not in (None, "rules"):
        raise SpecError(f"{language} holds rules, not the table {quoted(options.table or '')}", hint="Use CSV for it.")
    if result.main_table != "rules":
        raise SpecError(f"{language} holds rules, and none were asked for", hint="Mine again with `find: rules`.")
    try:
        yield ExportedRules(result)
    except InexpressibleError as error:
        message = f"{language} cannot express {', in '.join(error.names)}"
        raise SpecError(message, hint=f"{error.reason}\n{advice}") from None


def bins_of(field: FieldQuery) -> tuple[Scale, Sequence[Decimal], list[str]]:
    """The kind of a field's saved edges, their numbers, and the labels of all its bins."""
    assert isinstance(field.bins, tuple)
    return *parse_edges(field.bins), bin_labels(field.bins)


def _has_one_name(step: Expr) -> bool:
    return step.op is Op.STEP and not {*step.name} & {*"(|{"} and not step.name.endswith("*")


def _field_test(label: str, field: FieldQuery, value: str | None, is_negated: bool = False) -> Test:
    return Test(label, f"the field {quoted(field.name)}", field, value, is_negated)


def _wanted(tree: JoinTree, index: int, tests: Sequence[Test], needed: Container[int]) -> Wanted:
    below = {inner: _wanted(tree, inner, tests, needed) for inner, node in enumerate(tree) if node.parent == index}
    return Wanted(
        tree[index],
        tuple(test for test in tests if test.field.request.variable.name == tree[index].variable.name),
        tuple(
            branch
            for inner, branch in below.items()
            if inner in needed or branch.tests or branch.below or branch.node.conditions
        ),
    )
