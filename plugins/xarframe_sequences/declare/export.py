"""Rules as a Declare model, in the text format that RuM and Declare4Py read."""

import re
from typing import IO

from xarframe.plugin import Result, WriteOptions, printable, quoted
from xarframe.plugin.exporting import SpecError
from xarframe_sequences.declare.templates import BY_NAME, ORDER_RULE, OrderRule

_NOT_IN_A_NAME = r"[,:|\[\]]"


def write_declare(result: Result, stream: IO[bytes], _options: WriteOptions) -> None:
    if result.main_table != "rules" or result.labels["kind"].to_pylist().count(ORDER_RULE.name) != len(result.rules):
        raise SpecError("Declare holds only rules of order", hint="Mine them with `sequences` and `find: rules`.")
    activities, constraints = dict[str, None](), []
    for (label,) in result.rules["consequent"].to_pylist():
        rule = OrderRule.model_validate(result.label_parameters[label]["parameters"])
        names = _activities(rule)
        activities |= dict.fromkeys(names)
        constraints.append(f"{BY_NAME[rule.template].declare}[{', '.join(names)}]{' |' * (len(names) + 1)}")
    stream.writelines(f"{line}\n".encode() for line in [*(f"activity {name}" for name in activities), *constraints])


def _activities(rule: OrderRule) -> list[str]:
    if len(rule.fields) > 1:
        hint = f"Mine with one:\n    fields: {rule.fields[0]}"
        raise SpecError(f"Declare names a step by one field, and these have {', '.join(rule.fields)}", hint=hint)
    if rule.within:
        raise SpecError("the export to Declare cannot express `within`", hint="Mine without it.")
    names = [rule.name(label) for label in (rule.a, rule.b) if label is not None]
    for name in names:
        if re.search(_NOT_IN_A_NAME, name) or printable(name) != name:
            hint = "Its names cannot hold , : | [ or ]. Take them out in the spec, with translate()."
            raise SpecError(f"Declare cannot express the name {quoted(name)}", hint=hint)
    return names
