"""Reports on the patterns and rules that the spec spells out."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from xarframe.plugin import Findings, Label, Patterns, Ragged, Result, Rules, Run, to_arrow, to_texts
from xarframe_xar.options import XarOptions
from xarframe_xar.paper import Support, holds, paper_columns


def evaluate_written(patterns: Patterns, first_label: int, options: XarOptions, run: Run) -> Findings:
    counts = {names: conjunction.counts(run) for names, conjunction in patterns.conjunctions.items()}
    subtrees = {names: Support(found.matches, found.subtrees) for names, found in counts.items()}
    tuples = {names: Support(int(found.tuples), found.largest) for names, found in counts.items()}
    alone = [(name,) for name in patterns.names]
    table = pa.table(
        {
            "name": to_texts(patterns.names).cast(pa.string()),
            "count": to_arrow(np.array([subtrees[name].part for name in alone])),
            "support": to_arrow(np.array([float(subtrees[name].share) for name in alone])),
            "xar_support": to_arrow(np.array([float(tuples[name].share) for name in alone])),
        }
    )

    labels = list(dict.fromkeys(label for side in patterns.conjunctions for label in side))

    def labelled(sides: list[tuple[str, ...]]) -> Ragged:
        numbers = ([first_label + labels.index(name) for name in side] for side in sides)
        return Ragged.from_lists(numbers, first_label + len(labels))

    antecedents = [rule.antecedent for rule in patterns.rules]
    wholes = [rule.antecedent + rule.consequent for rule in patterns.rules]
    tested = tuples if options.paper_measures else subtrees
    rules = Rules(
        labelled(antecedents),
        labelled([rule.consequent for rule in patterns.rules]),
        np.array([subtrees[names].part for names in wholes], np.int64),
        np.array([subtrees[names].part for names in antecedents], np.int64),
        None,
        {
            "support": np.array([float(subtrees[names].share) for names in wholes]),
            **paper_columns([tuples[names] for names in wholes], [tuples[names] for names in antecedents]),
            "holds": holds([tested[names] for names in wholes], [tested[names] for names in antecedents], options),
        },
    )
    return Findings(
        None,
        rules=rules,
        tables={"patterns": table},
        labels=[Label(label, "pattern") for label in labels],
        scope="row",
        is_ranked=True,
        why_empty="The spec has no `rules`. Write one as `a => b`, or remove `patterns` to discover rules.",
    )


def describe_patterns(result: Result) -> Iterator[str]:
    patterns = (result.spec or {}).get("patterns", {})
    width = max(map(len, patterns), default=0)
    for index, (name, pattern) in enumerate(patterns.items()):
        if not index:
            yield ""
        bindings = ", ".join(f"{variable} in {path}" for variable, path in pattern["for"].items())
        conditions = " and ".join(f"({text})" if " or " in text else text for text in pattern.get("where", []))
        yield f"{name:<{width}}  {bindings}" + (f" where {conditions}" if conditions else "")
