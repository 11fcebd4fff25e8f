"""Results whose labels are the spec's patterns, and whose rules are those that it writes."""

from collections.abc import Iterator

import pyarrow as pa

from xarframe.columns.arrays import to_arrow, to_texts
from xarframe.columns.ragged import Ragged
from xarframe.errors import SpecError, quoted
from xarframe.query import compile_query
from xarframe.query.model import NOT
from xarframe.query.xpath.functions import MissingFunctionError
from xarframe.result.arrow_types import LABELS_SCHEMA, label_column
from xarframe.result.conditions import PATTERN
from xarframe.result.faults import Fault, is_among
from xarframe.result.result import ResultData
from xarframe.spec import Spec, load_spec


def written_rules(spec: Spec) -> ResultData:
    """Rules with their two sides and no counts, ready to be checked although they were never mined."""
    query = compile_query(spec)
    rules, names = query.rules, query.pattern_labels()
    if not rules:
        hint = "Write `patterns` and `rules`, or mine some: xarframe mine SPEC -o rules.json"
        raise SpecError("this spec has no written rules to check", spec.places.at("rules"), hint)
    texts = to_texts(names).cast(pa.string())

    def column(sides: list[tuple[str, ...]]) -> pa.Array:
        numbers = Ragged.from_lists(([names.index(name) for name in side] for side in sides), len(names))
        return label_column(numbers, texts)

    table = pa.table({side: column([getattr(rule, side) for rule in rules]) for side in ("antecedent", "consequent")})
    meanings = [texts, to_texts([PATTERN.name] * len(names)).cast(pa.string())]
    meanings += [pa.nulls(len(names), pa.string())] * (len(LABELS_SCHEMA) - len(meanings))
    return ResultData(
        miner="",
        options={},
        records=None,
        tables={"rules": table},
        main_table="rules",
        labels=pa.Table.from_arrays(meanings, schema=LABELS_SCHEMA),
        scope="row",
        required_field=None,
        is_ranked=True,
        variables=[],
        spec=spec.as_dict(),
        provenance={},
        notes=(),
    )


def patterns_in(result: ResultData) -> set[str]:
    return {*result.labels["label"].filter(to_arrow(is_among(result.labels["kind"], [PATTERN.name]))).to_pylist()}


def faults_of_written_rules(result: ResultData) -> Iterator[Fault]:
    """Only the rules that the spec writes can be applied to documents."""
    if not (patterns := patterns_in(result)):
        return
    for label in sorted({label.removeprefix(NOT) for label in patterns} - {*(result.spec or {}).get("patterns", ())}):
        yield Fault("labels", None, f"{quoted(label)} is not a pattern of the spec")
    try:
        written = {(rule.antecedent, rule.consequent) for rule in compile_query(load_spec(result.spec or {})).rules}
    except MissingFunctionError:  # the result can be shown, and none of its rules can be applied
        return
    except SpecError as error:
        yield Fault("spec", None, f"`spec` is wrong: {error.message}")
    for row, rule in enumerate(result.rules.select(["antecedent", "consequent"]).to_pylist()):
        if tuple(map(tuple, rule.values())) not in written:
            yield Fault("rules", row, "the `spec` has no such rule between its patterns")
