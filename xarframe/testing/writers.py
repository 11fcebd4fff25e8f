"""The checks of a writer."""

import io
from dataclasses import replace
from functools import partial
from pathlib import Path

from xarframe.api.classes import Dataset, Result, load_result
from xarframe.api.mining import load
from xarframe.api.saved_query import mined_sources
from xarframe.api.saving import write_content, write_result
from xarframe.hookspecs import Miner, WriteOptions, Writer
from xarframe.mining.findings import Findings
from xarframe.mining.itemsets.frequent import frequent_itemsets
from xarframe.mining.options import FrequencyOptions
from xarframe.mining.rules import confident_splits
from xarframe.runtime.run import Run
from xarframe.testing.faults import ConformanceError, allowing_refusal
from xarframe.testing.samples import write_shop

_AWKWARD_ITEMS = ["""<a href="x">'&'</a>""", "naïve, 茶 | 🍵"]


def any_result(writer: Writer, folder: Path) -> None:
    """It writes every miner's result, or refuses it with a clear error."""
    dataset = _orders(folder)
    usual = _mined(dataset)
    if not _written(writer, usual):
        raise ConformanceError("it writes nothing to the stream that it is given")
    if writer.accepts != "result":
        return
    usual.save(folder / "result.json")
    cases = {
        "with a result that was loaded": load_result(folder / "result.json"),
        "with an empty result": _mined(dataset, min_count=len(dataset)),
        "with itemsets and no rules": _mined(dataset, "itemsets"),
        "with counts and measures that are null": _mined(dataset, "unknown"),
        "with no spec, and items that are not ASCII": _mined(Dataset.from_transactions([_AWKWARD_ITEMS]), min_count=1),
    }
    for case, result in cases.items():
        with allowing_refusal(case):
            _written(writer, result)


def repeatability(writer: Writer, folder: Path) -> None:
    result = _mined(_orders(folder))
    if _written(writer, result) != _written(writer, result):
        raise ConformanceError("it writes one result in two ways. Leave out times, and whatever is random.")


def _written(writer: Writer, result: Result) -> bytes:
    stream = io.BytesIO()
    if writer.accepts == "result":
        write_result(result, writer, stream, WriteOptions())
    elif writer.accepts == "records":
        write_content(result.dataset, writer, stream, WriteOptions())
    else:
        apply = partial(result.check, tolerate=0) if writer.accepts == "violations" else result.predict
        write_content(apply(mined_sources(result))._content(), writer, stream, WriteOptions())
    return stream.getvalue()


def _orders(folder: Path) -> Dataset:
    spec = {
        "for": {"$order": "/shop/order"},
        "return": {"channel": "$order/@channel", "product": "$order/line/@product"},
    }
    return load(spec, write_shop(folder / "shop.xml"), jobs=1)


def _mined(dataset: Dataset, kind: str = "rules", min_count: int = 20) -> Result:
    def mine(dataset: Dataset, options: FrequencyOptions, run: Run) -> Findings:
        itemsets = frequent_itemsets(dataset.baskets, min_count, 3, run)
        rules = confident_splits(itemsets, options.min_confidence, 1, run).rules(itemsets, run)
        if kind == "unknown":
            return Findings(None, rules=replace(rules, consequent_counts=None))
        return Findings(len(dataset), itemsets, rules if kind == "rules" else None)

    return dataset.mine(Miner("xarframe.testing", "", FrequencyOptions, mine), jobs=1)


WRITER_CHECKS = (any_result, repeatability)
