"""Cross-validation: how well the tree does on records that it has not seen."""

import numpy as np
import pyarrow as pa

from xarframe.plugin import Dataset, OptionError, Run, to_arrow
from xarframe_id3.entropy import Scoring
from xarframe_id3.examples import RECORD_BITS, RECORD_MASK, Examples
from xarframe_id3.folds import deal_folds, fold_predictions
from xarframe_id3.identifiers import Suspects, fields_to_leave_out
from xarframe_id3.options import Id3Options
from xarframe_id3.tables import class_names


def cross_validate(
    dataset: Dataset,
    examples: Examples,
    suspects: Suspects,
    scoring: Scoring,
    options: Id3Options,
    folds: int,
    run: Run,
) -> dict[str, pa.Table]:
    members = examples.members
    if folds > len(members):
        hint = f"Use folds: {len(members)} or fewer." if len(members) > 1 else "Leave out `folds`."
        raise OptionError("folds", f"{folds:,} folds are more than the {len(members):,} records with a class", hint)

    def choose_fields(learnt: Examples) -> Examples:
        return learnt.without(fields_to_leave_out(learnt, suspects, scoring, options, run))

    actual = members >> RECORD_BITS
    fold_of = deal_folds(actual, members & RECORD_MASK, folds)
    predicted = fold_predictions(examples, fold_of, scoring, options, run, choose_fields)
    pairs, counts = np.unique(actual << RECORD_BITS | predicted, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    confusion = {
        "actual": class_names(dataset, examples.fields.target, pairs[order] >> RECORD_BITS),
        "predicted": class_names(dataset, examples.fields.target, pairs[order] & RECORD_MASK),
        "count": to_arrow(counts[order]),
    }
    correct = int((actual == predicted).sum())
    summary = {"folds": folds, "count": len(members), "correct": correct, "accuracy": correct / len(members)}
    return {
        "validation": pa.table({name: to_arrow(np.array([value])) for name, value in summary.items()}),
        "confusion": pa.table(confusion),
    }
