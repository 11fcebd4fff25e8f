"""TKU: the k itemsets of the highest utility, and the rules between their parts."""

from typing import Literal

import pyarrow as pa
from pydantic import Field

from xarframe.plugin import (
    ConfidenceOptions,
    Count,
    Dataset,
    Findings,
    Miner,
    OptionError,
    Presentation,
    Run,
    Utilities,
    hookimpl,
    why_no_items,
)
from xarframe_tku.amounts import Amounts, TooCoarseError
from xarframe_tku.one_phase import search_one_phase
from xarframe_tku.ranking import Found, top_itemsets
from xarframe_tku.rules import rules_of
from xarframe_tku.two_phase import STRATEGIES, Strategy, search_two_phase


class TkuOptions(ConfidenceOptions):
    k: Count = Field(10, description="How many itemsets to find. Those that tie with the last one stay too.")
    search: Literal["one-phase", "two-phase"] = Field(
        "one-phase", description="Both give the same answer; two-phase is the classic, slower way."
    )
    strategies: tuple[Strategy, ...] | None = Field(
        None, description="Which of PE, NU, MD and SE raise the border of the two-phase search. All by default."
    )


def mine(dataset: Dataset, options: TkuOptions, run: Run) -> Findings:
    utilities = dataset.utilities(run)
    if options.search == "two-phase":
        _refuse_losses(dataset, utilities)
    elif options.strategies is not None:
        run.warn("`strategies` has no effect without `search: two-phase`")
    amounts = Amounts.of(utilities, only_adds=options.search == "one-phase")
    try:
        found, tables = _search(amounts, options, run)
    except TooCoarseError:
        amounts = amounts.widened(run)
        found, tables = _search(amounts, options, run)
    itemsets = top_itemsets(found, amounts, options.k, run)
    rules, why_empty = rules_of(itemsets, utilities.baskets, options.min_confidence, run)
    if not len(itemsets):
        why_empty = why_no_items(dataset) or "No itemset has a utility above 0. Check `utility` under `return`."
    return Findings(len(dataset), itemsets, rules, tables, is_ranked=True, why_empty=why_empty)


def _search(amounts: Amounts, options: TkuOptions, run: Run) -> tuple[Found, dict[str, pa.Table]]:
    if options.search == "one-phase":
        return search_one_phase(amounts, options.k, run), {}
    strategies = STRATEGIES if options.strategies is None else options.strategies
    found, borders = search_two_phase(amounts, options.k, strategies, run)
    return found, {"borders": borders}


def _refuse_losses(dataset: Dataset, utilities: Utilities) -> None:
    for item in utilities.baskets.values[utilities.amounts.units < 0][:1]:
        raise OptionError(
            "search",
            f"the two-phase search cannot take negative utilities, and {dataset.items[item]} has one",
            "Use `search: one-phase`, which can.",
        )


@hookimpl
def xarframe_miners() -> list[Miner[TkuOptions]]:
    summary = "The k itemsets of the highest utility, such as profit, and their rules."
    about = (
        "An itemset's utility adds up the utilities of its items, in every record that holds them all. "
        "The rules are splits of the itemsets of the highest utility."
    )
    presentation = Presentation(main=("utility",), about=about)
    return [Miner("tku", summary, TkuOptions, mine, view="utilities", presentation=presentation)]
