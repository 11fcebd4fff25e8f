"""Find exact rules directly in XML. Names load on first use, so that `xarframe --help` starts at once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from xarframe.errors import InputError, LimitError, PluginError, SpecError, XarframeError

if TYPE_CHECKING:
    from xarframe.api.checking import Check, check
    from xarframe.api.classes import Dataset, Result, load_result, predict
    from xarframe.api.mining import load, mine, profile
    from xarframe.api.planning import QueryPlan, plan
    from xarframe.api.plugging import Registration, register
    from xarframe.api.predicting import Predictions
    from xarframe.runtime.run import Limits

__all__ = [
    "Check",
    "Dataset",
    "InputError",
    "LimitError",
    "Limits",
    "PluginError",
    "Predictions",
    "QueryPlan",
    "Registration",
    "Result",
    "SpecError",
    "XarframeError",
    "check",
    "load",
    "load_result",
    "mine",
    "plan",
    "predict",
    "profile",
    "register",
]

_HOMES = {
    **dict.fromkeys(("Check", "check"), "api.checking"),
    **dict.fromkeys(("Dataset", "Result", "load_result", "predict"), "api.classes"),
    **dict.fromkeys(("load", "mine", "profile"), "api.mining"),
    **dict.fromkeys(("QueryPlan", "plan"), "api.planning"),
    **dict.fromkeys(("Registration", "register"), "api.plugging"),
    "Predictions": "api.predicting",
    "Limits": "runtime.run",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("xarframe")
    if name in __all__:
        return getattr(import_module(f"xarframe.{_HOMES[name]}"), name)
    # `from xarframe import cli` asks here before it looks for the package.
    if not name.startswith("_") and not import_module("importlib.util").find_spec(f"xarframe.{name}"):
        command = import_module("xarframe.registry").registry().commands.get(name)
        if command and command.function:
            return command.function
    raise AttributeError(f"module 'xarframe' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
