"""XAR: rules across joined subtrees, written as query patterns or discovered."""

from xarframe.plugin import Dataset, Findings, Miner, OptionError, Run, hookimpl
from xarframe_xar.discovered import discover
from xarframe_xar.options import XarOptions
from xarframe_xar.written import describe_patterns, evaluate_written


def mine(dataset: Dataset, options: XarOptions, run: Run) -> Findings:
    if dataset.patterns:
        for name in options.selectors:
            hint = "Leave it out, or remove `patterns` and `rules` to discover rules."
            raise OptionError(name, f"{name} chooses among discovered rules; every written rule is reported", hint)
        return evaluate_written(dataset.patterns, len(dataset.items), options, run)
    return discover(dataset, options, run)


@hookimpl
def xarframe_miners() -> list[Miner[XarOptions]]:
    summary = "Rules across joined subtrees, whose items hold in one row; or the spec's written rules."
    return [
        Miner(
            "xar",
            summary,
            XarOptions,
            mine,
            "tables",
            describe_patterns,
            XarOptions.for_drafts,
            evaluates_patterns=True,
        )
    ]
