"""The checks of a miner."""

import json

from xarframe.api.classes import load_result
from xarframe.api.saved_query import mined_sources
from xarframe.hookspecs import Writer
from xarframe.registry import registry
from xarframe.testing.conditions import conditions
from xarframe.testing.faults import ConformanceError, allowing_refusal, difference, difference_in_rows
from xarframe.testing.fresh import run_python
from xarframe.testing.options import bad_options, described_options
from xarframe.testing.recount import require_true_counts
from xarframe.testing.samples import other_specs, scant_specs, without_records
from xarframe.testing.thresholds import thresholds
from xarframe.testing.trial import Trial

_MINE = """
import importlib, json, sys, xarframe
xarframe.register(importlib.import_module(sys.argv[1]))
xarframe.mine(json.loads(sys.argv[2]), jobs=1).save(sys.argv[3])
"""


def counts(trial: Trial) -> None:
    """Every count of every rule and itemset is what the records give."""
    require_true_counts(trial.result, trial.dataset, "on your documents" if trial.own else "on the kit's orders")
    for case, spec in ({} if trial.own else other_specs(trial.miner.view)).items():
        dataset = trial.load(spec)
        with allowing_refusal(case):
            require_true_counts(trial.mine(dataset), dataset, case)


def repeatability(trial: Trial) -> None:
    """A dataset is mined often, so the miner must leave it as it was."""
    first = trial.result
    if [*trial.dataset.transactions()] != [*trial.load(trial.spec).transactions()]:
        raise ConformanceError("it changes the dataset. Copy an array before you write to it.")
    if found := difference(first, trial.mine()):
        raise ConformanceError(f"two runs differ: {found}. Seed what is random, and keep no state between runs.")
    for jobs in (2, 3):
        if found := difference(first, trial.mine(jobs=jobs)):
            raise ConformanceError(
                f"runs with 1 and {jobs} jobs differ: {found}. Join the answers of run.map in the order of its tasks."
            )


def another_process(trial: Trial) -> None:
    """The spec that a result keeps gives that result again, also where sets of texts have another order."""
    here, there = trial.folder / "here.json", trial.folder / "there.json"
    trial.result.save(here)
    assert trial.dataset.spec is not None and trial.result.spec is not None
    dtd = {"dtd": files[0]} if (files := trial.dataset.spec.dtd_files()) else {}  # a dict has no folder of its own
    run_python(_MINE, trial.module, json.dumps(trial.result.spec | dtd), there)
    if found := difference(load_result(here), load_result(there)):
        raise ConformanceError(
            f"runs in two processes differ: {found}. Sort a set of texts before a loop over it, and avoid hash()."
        )


def record_order(trial: Trial) -> None:
    """The same records in another order give the same rules and itemsets."""
    shuffled = trial.load(trial.spec, is_shuffled=True)
    if found := difference_in_rows(trial.result, trial.mine(shuffled)):
        raise ConformanceError(
            f"the records in another order give another result: {found}. "
            "Break ties by item number, not by what was seen first."
        )


def empty_input(trial: Trial) -> None:
    """No records, one record or no items give a true result, which says why it is empty, or a clear error."""
    trial.result  # noqa: B018 (the options must work, or every input would be refused for their sake)
    for case, spec in (without_records(trial.spec) if trial.own else scant_specs(trial.miner.view)).items():
        dataset = trial.load(spec)
        with allowing_refusal(case):
            result = trial.mine(dataset)
            str(result)
            require_true_counts(result, dataset, case)
            if f"no {result.main_table} found." in result.notes:
                raise ConformanceError(f"{case}, its result is empty and does not say why. Set Findings.why_empty.")


def round_trip(trial: Trial) -> None:
    """A saved result loads as it was, reads the same, and serves `predict` and the built-in formats."""
    trial.result.save(path := trial.folder / "result.json")
    loaded = load_result(path)
    if found := difference(trial.result, loaded):
        raise ConformanceError(f"saving and loading changes its result: {found}")
    if str(loaded) != str(trial.result):
        raise ConformanceError("a loaded result reads differently. `describe` can rely only on what is saved.")
    with allowing_refusal("in predict"):
        loaded.predict(trial.dataset.held_sources or mined_sources(loaded), jobs=1)
    for writer in registry().plugins["xarframe"].offers:
        if isinstance(writer, Writer):
            with allowing_refusal(f"as {writer.name}"):
                loaded.save(trial.folder / "result", writer.name)


MINER_CHECKS = (
    counts,
    conditions,
    thresholds,
    repeatability,
    record_order,
    empty_input,
    bad_options,
    described_options,
    round_trip,
)
