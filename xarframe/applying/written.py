"""The written rules of a spec, ready to be checked although they were never mined."""

import pyarrow as pa

from xarframe.columns.arrays import to_texts
from xarframe.columns.ragged import Ragged
from xarframe.errors import SpecError
from xarframe.query import compile_query
from xarframe.result.arrow_types import LABELS_SCHEMA, label_column
from xarframe.result.conditions import PATTERN
from xarframe.result.result import ResultData
from xarframe.spec import Spec


def written_rules(spec: Spec) -> ResultData:
    """A result whose rules have their two sides and no counts."""
    rules, names = compile_query(spec).rules, list(spec.model.patterns)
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
