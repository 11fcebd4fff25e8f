"""Asks a plugin for its descriptors, and refuses those that would fail later."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeGuard, get_args

import pluggy
from pydantic import BaseModel, ImportString

from xarframe import hookspecs
from xarframe.commands import BUILT_IN_COMMANDS
from xarframe.errors import did_you_mean, quoted
from xarframe.hookspecs import Checker, Command, Content, Descriptor, Miner, View, Writer
from xarframe.mining.measures import Measure
from xarframe.mining.options import Options
from xarframe.query.xpath.functions import Function
from xarframe.registry.input_faults import faults_of_function, faults_of_source
from xarframe.result.blame import ContractError
from xarframe.result.conditions import Condition, ConditionKind
from xarframe.result.presentation import Presentation
from xarframe.result.shapes import RULE_COLUMNS
from xarframe.runtime.run import RunOptions
from xarframe.sources.types import SourceType
from xarframe.spec.model import SpecModel
from xarframe.spec.typed_fields import fields_of, parts_of


class _Kind(NamedTuple):
    descriptor: type
    functions: tuple[str, ...]


# The hook of a kind is called xarframe_, its name and an s.
KINDS = {
    "miner": _Kind(Miner, ("mine",)),
    "measure": _Kind(Measure, ("compute",)),
    "condition": _Kind(ConditionKind, ("inputs", "evaluate", "describe")),
    "writer": _Kind(Writer, ("write",)),
    "command": _Kind(Command, ("add_arguments", "run")),
    "checker": _Kind(Checker, ("check",)),
    "source": _Kind(SourceType, ()),
    "function": _Kind(Function, ("scalar",)),
}
HOOKS = {f"xarframe_{name}s": kind.descriptor for name, kind in KINDS.items()}
_KEYWORDS_OF_MINE = ("spec", "sources", "miner", "dataset", "self", *RunOptions.__annotations__)


def is_descriptor(plugin: object) -> TypeGuard[Descriptor]:
    return isinstance(plugin, tuple(HOOKS.values()))


def offers_of(plugin: object) -> list[Descriptor]:
    """The descriptors of a module or an object with hooks. A descriptor offers itself."""
    offers = [plugin] if is_descriptor(plugin) else list(_answers(plugin))
    if not offers:
        raise ContractError(f"it offers nothing; the hooks are {', '.join(HOOKS)}")
    for descriptor in offers:
        for fault in _faults(descriptor):
            raise ContractError(f"the {kind_of(descriptor)} {quoted(str(descriptor.name))} {fault}")
    return offers


def kind_of(descriptor: Descriptor) -> str:
    return next(name for name, kind in KINDS.items() if isinstance(descriptor, kind.descriptor))


def claims(descriptor: Descriptor) -> list[tuple[str, str]]:
    """What no other descriptor may have: its name among its kind, and its file endings and schemes."""
    if isinstance(descriptor, SourceType):
        endings_read = [("ending of sources", ending) for ending in descriptor.endings]
        return [("source", descriptor.name), *endings_read, *(("scheme", scheme) for scheme in descriptor.schemes)]
    endings = descriptor.endings if isinstance(descriptor, Writer) else ()
    taken = [("file ending", key_of(descriptor, ending)) for ending in endings]
    return [(kind_of(descriptor), key_of(descriptor)), *taken]


def key_of(descriptor: Descriptor, name: str = "") -> str:
    """Writers of different things may share a name or an ending."""
    content = descriptor.accepts if isinstance(descriptor, Writer) else "result"
    return (name or descriptor.name) + ("" if content == "result" else f" of {content}")


def _answers(plugin: object) -> Iterator[Any]:
    if isinstance(plugin, type):
        raise ContractError(f"it is a class; pass {plugin.__name__}()")
    for name in dir(plugin):
        if name.startswith("xarframe_") and name not in HOOKS and callable(getattr(plugin, name)):
            raise ContractError(f"there is no hook {name}. {did_you_mean(name, HOOKS)}")
    manager = pluggy.PluginManager("xarframe")
    manager.add_hookspecs(hookspecs)
    manager.register(plugin)
    manager.check_pending()
    for hook, kind in HOOKS.items():
        answers = getattr(manager.hook, hook)()
        if hasattr(plugin, hook) and not answers:
            raise ContractError(f"{hook} lacks @hookimpl, or returns nothing")
        for answer in answers:
            for descriptor in answer if isinstance(answer, Iterable) else [None]:
                if not isinstance(descriptor, kind):
                    raise ContractError(f"{hook} must return a list of {kind.__name__}")
                yield descriptor


def _faults(descriptor: Descriptor) -> Iterator[str]:
    if isinstance(descriptor, Function):
        yield from faults_of_function(descriptor)
    elif not isinstance(descriptor.name, str) or not re.fullmatch(r"\w[\w.\-]*", descriptor.name):
        yield "needs a name made of letters, digits, _ and -"
    if not isinstance(descriptor.summary, str):
        yield "needs a text as its summary"
    for function in KINDS[kind_of(descriptor)].functions:
        if not callable(getattr(descriptor, function)):
            yield f"needs a function as `{function}`"
    if isinstance(descriptor, Miner):
        yield from _faults_of_miner(descriptor)
    elif isinstance(descriptor, SourceType):
        yield from faults_of_source(descriptor)
    elif isinstance(descriptor, ConditionKind):
        yield from _faults_of_condition(descriptor)
    elif isinstance(descriptor, Writer):
        yield from _faults_of_writer(descriptor)
    elif isinstance(descriptor, Checker) and not _extends_specs(descriptor):
        yield "needs a subclass of SpecModel as `model`, with a field for its `key` that specs do not have"
    elif isinstance(descriptor, Measure) and descriptor.name in RULE_COLUMNS:
        yield "has the name of a column that all rules have"
    elif isinstance(descriptor, Command) and descriptor.name in BUILT_IN_COMMANDS:
        yield "has the name of a built-in command"


def _extends_specs(checker: Checker) -> bool:
    model: object = checker.model
    is_model = isinstance(model, type) and issubclass(model, SpecModel) and not _loads_code(model)
    return is_model and checker.key in fields_of(checker.model).keys() - fields_of(SpecModel).keys()


def _faults_of_miner(miner: Miner[Any]) -> Iterator[str]:
    if miner.view not in get_args(View):
        yield f"has the unknown view {quoted(str(miner.view))}. {did_you_mean(str(miner.view), get_args(View))}"
    shown: object = miner.presentation
    if not isinstance(shown, Presentation) or not all(
        isinstance(names, tuple | list) for names in (shown.shares, shown.hidden)
    ):
        yield "needs a Presentation as `presentation`, with tuples of the names of columns"
    if not isinstance(miner.options, type) or not issubclass(miner.options, Options):
        yield "needs a subclass of Options as `options`"
        return
    for name, field in miner.options.model_fields.items():
        if (field.alias or name) in _KEYWORDS_OF_MINE:
            yield f"cannot have an option called {field.alias or name}, which is a keyword of xarframe.mine"
    if _loads_code(miner.options):
        yield "has an option of the type ImportString, with which a spec could load code"


def _faults_of_condition(kind: ConditionKind[Any]) -> Iterator[str]:
    if not isinstance(kind.model, type) or not issubclass(kind.model, Condition):
        yield "needs a subclass of Condition as `model`"
    elif _loads_code(kind.model):
        yield "has a parameter of the type ImportString, with which a saved result could load code"
    to_xpath: object = kind.to_xpath
    if to_xpath is not None and not callable(to_xpath):
        yield "needs a function or None as `to_xpath`"


def _loads_code(model: type[BaseModel]) -> bool:
    return any(part is ImportString or type(part) is ImportString for part in parts_of(model))


def _faults_of_writer(writer: Writer) -> Iterator[str]:
    if writer.accepts not in get_args(Content):
        yield f"must accept one of {', '.join(get_args(Content))}"
    endings: object = writer.endings
    if not isinstance(endings, tuple | list) or not all(
        re.fullmatch(r"\.[^A-Z\s/]+", str(ending)) for ending in endings
    ):
        yield f'needs a tuple of endings in lower case, such as (".md",), not {endings!r}'
    elif writer.is_binary and not endings:
        yield "is binary, so it needs a file ending"
