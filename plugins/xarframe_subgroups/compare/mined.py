"""The rules that the spec's own miner finds in the old documents, and that the new ones no longer bear out."""

import math
from collections.abc import Container, Iterator

import numpy as np

from xarframe.plugin import Dataset, Run, XarframeError, percent_text
from xarframe.plugin.nodes import RunOptions, Sources
from xarframe_subgroups.compare.descriptions import Row
from xarframe_subgroups.search.significance import Scores, evidence

_MOST_RULES = 10


def decayed_rules(
    old: Dataset, new: Sources, changed: Container[str], level: float, how: RunOptions, run: Run
) -> Iterator[Row]:
    """The clearest for each consequent, among those with no field that is known to have `changed`.

    They must fail `check`, which allows for dependent records. As that fails a strict rule on one exception, their
    decay must also pass a test that allows for all the rules that the miner could have picked.
    """
    try:
        result = old.mine(**how)
        checked = result.check(new, **how).rules.to_pylist() if len(result.rules) else []
    except XarframeError as error:
        run.warn(f"the rules of the spec's miner were not compared: {error.message}")
        return
    field_of = dict(zip(result.labels["label"].to_pylist(), result.labels["field"].to_pylist(), strict=True))
    choices, best = math.log(2 * max(result.candidate_items, len(result.labels), 1)), dict[str, Row]()
    for now in (row for row in checked if row["passed"] is False):
        labels = now["antecedent"] + now["consequent"]
        if any(field_of[label] in changed for label in labels):
            continue
        (then,) = result.rules.slice(now["rule"] - 1, 1).select(["count", "antecedent_count"]).to_pylist()
        cells = [
            then["count"],
            then["antecedent_count"] - then["count"],
            now["matches"] - now["exceptions"],
            now["exceptions"],
        ]
        breaks, is_new = np.repeat([0, 1, 0, 1], cells), np.repeat([False, False, True, True], cells)
        cost = max(len(labels), 2) * choices
        scores = Scores(breaks, np.array([0.0, 1.0]))
        log_p = cost - evidence(scores, is_new, np.zeros_like(breaks), 1, [], cost - math.log(level))
        consequent = ", ".join(now["consequent"])
        if log_p <= math.log(level) and (consequent not in best or math.exp(log_p) < best[consequent].p_value):
            before, after = cells[0] / then["antecedent_count"], cells[2] / now["matches"]
            where = ", ".join(now["antecedent"])
            text = f"The rule {f'{where} => ' * bool(where)}{consequent} decayed: its confidence went"
            text += f" from {percent_text(before)} to {percent_text(after)}."
            field = field_of[now["consequent"][0]] or consequent
            best[consequent] = Row(text, "rule", field, "records", where or None, [], before, after, math.exp(log_p))
    if len(best) > _MOST_RULES:
        run.note(f"{len(best) - _MOST_RULES:,} more of the miner's rules decayed; `xarframe check` lists them all")
    yield from sorted(best.values(), key=lambda row: row.p_value)[:_MOST_RULES]
