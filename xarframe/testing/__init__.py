"""A conformance kit for plugins. In a file of pytest's tests:

import my_plugin
from xarframe.testing import conformance_tests

test_conformance = conformance_tests(my_plugin)
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from xarframe.api.plugging import register
from xarframe.errors import SpecError, XarframeError, did_you_mean, quoted
from xarframe.hookspecs import Miner
from xarframe.registry import registry
from xarframe.registry.offers import kind_of
from xarframe.sources.forms import Sources
from xarframe.spec import SpecLike
from xarframe.testing.commands import CHECKER_CHECKS, COMMAND_CHECKS
from xarframe.testing.conditions import CONDITION_CHECKS
from xarframe.testing.faults import ConformanceError
from xarframe.testing.fresh import light_imports, module_name
from xarframe.testing.inputs import INPUT_CHECKS
from xarframe.testing.measures import MEASURE_CHECKS
from xarframe.testing.miners import MINER_CHECKS, another_process, record_order
from xarframe.testing.trial import OwnInput, Trial
from xarframe.testing.writers import WRITER_CHECKS

__all__ = ["ConformanceCheck", "ConformanceError", "conformance_checks", "conformance_tests"]

OptionsByMiner = Mapping[str, Mapping[str, Any] | Sequence[Mapping[str, Any]]]
_Work = Callable[[Path], None]
_CHECKS: dict[str, Sequence[Callable[[Any, Path], None]]] = {
    "measure": MEASURE_CHECKS,
    "condition": CONDITION_CHECKS,
    "writer": WRITER_CHECKS,
    "command": COMMAND_CHECKS,
    "checker": CHECKER_CHECKS,
}


@dataclass(frozen=True)
class ConformanceCheck:
    """One check of its `subject`: something that a plugin offers. A call passes or raises `ConformanceError`."""

    subject: str
    name: str
    _plugin: object
    _work: _Work

    def __call__(self) -> None:
        __tracebackhide__ = True
        with register(self._plugin), TemporaryDirectory(prefix="xarframe-") as folder:
            try:
                self._work(Path(folder))
            except ConformanceError as error:
                raise ConformanceError(f"{self.subject}: {error}").with_traceback(None) from error.__cause__
            except XarframeError as error:
                raise ConformanceError(f"{self.subject}: {error}") from error.__cause__

    def __repr__(self) -> str:
        return f"{self.subject}-{self.name}"


def conformance_checks(
    plugin: object,
    options: OptionsByMiner | None = None,
    skip: Sequence[str] = (),
    spec: SpecLike | None = None,
    sources: Sources = None,
) -> list[ConformanceCheck]:
    """The checks for all that a plugin offers. It is whatever `xarframe.register` takes, and need not be installed.

    `options` has, by miner, the options to run it with, or a list of such, and by source or function,
    its `examples`. `skip` names the checks that do not apply.
    With a `spec`, miners run on its documents, or on `sources`, in place of the kit's.
    """
    if spec is None and sources is not None:
        raise SpecError("the kit needs a `spec` for these `sources`")
    own = None if spec is None else OwnInput.of(spec, sources)
    with register(plugin) as registration:
        offers = registration.offers
    miners = {miner.name: miner for miner in offers if isinstance(miner, Miner)}
    known = [
        check.__name__ for check in (*MINER_CHECKS, *chain(*_CHECKS.values(), *INPUT_CHECKS.values()), another_process)
    ]
    _require_known(
        options or (),
        [*miners, *(offer.name for offer in offers if kind_of(offer) in INPUT_CHECKS)],
        "the plugin has no miner",
    )
    subjects = tuple(f"{offer.name}-" for offer in offers)
    skipped = [name.rpartition("-")[2] if name.startswith(subjects) else name for name in skip]
    _require_known(skipped, [*dict.fromkeys(known), light_imports.__name__], "there is no check")
    module = module_name(plugin)
    checks = (
        [ConformanceCheck(module, light_imports.__name__, plugin, partial(light_imports, module))] if module else []
    )
    for offer in offers:
        if isinstance(offer, Miner):
            checks += _miner_checks(plugin, module, offer, (options or {}).get(offer.name, {}), own)
        elif (kind := kind_of(offer)) in INPUT_CHECKS:
            with_examples = partial(_with_examples, kind, offer.name, (options or {}).get(offer.name, {}))
            checks += [
                ConformanceCheck(offer.name, check.__name__, plugin, partial(with_examples, check))
                for check in INPUT_CHECKS[kind]
            ]
        else:
            of_kind = _CHECKS[kind_of(offer)]
            checks += [ConformanceCheck(offer.name, check.__name__, plugin, partial(check, offer)) for check in of_kind]
    return [check for check in checks if check.name not in skip and repr(check) not in skip]


def conformance_tests(
    plugin: object,
    options: OptionsByMiner | None = None,
    skip: Sequence[str] = (),
    spec: SpecLike | None = None,
    sources: Sources = None,
) -> Callable[[ConformanceCheck], None]:
    """`conformance_checks` as a test for pytest, with a case for each. Give it a name that starts with `test_`."""
    import pytest

    @pytest.mark.parametrize("check", conformance_checks(plugin, options, skip, spec, sources), ids=repr)
    def test_conformance(check: ConformanceCheck) -> None:
        check()

    return test_conformance


def _miner_checks(
    plugin: object,
    module: str | None,
    miner: Miner[Any],
    options: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    own: OwnInput | None,
) -> Iterator[ConformanceCheck]:
    variants = [options] if isinstance(options, Mapping) else options
    for number, variant in enumerate(variants, 1):
        subject = f"{miner.name}-{number}" if len(variants) > 1 else miner.name
        for check in (*MINER_CHECKS, *[another_process] * bool(module)):
            if own and check is record_order:  # the kit can shuffle only its own records
                continue
            yield ConformanceCheck(
                subject, check.__name__, plugin, partial(_try, check, partial(Trial, miner, variant, module, own))
            )


def _with_examples(kind: str, name: str, options: Any, check: Callable[[Any, Any], None], _folder: Path) -> None:
    check(getattr(registry(), f"{kind}s")[name], options.get("examples", ()))


def _try(check: Callable[[Trial], None], trial_in: Callable[[Path], Trial], folder: Path) -> None:
    check(trial_in(folder))


def _require_known(names: Sequence[str] | Mapping[str, Any], known: list[str], fault: str) -> None:
    for name in [names] if isinstance(names, str) else names:
        if name not in known:
            raise SpecError(f"{fault} {quoted(name)}", hint=did_you_mean(name, known))
