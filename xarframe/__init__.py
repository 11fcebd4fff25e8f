"""Find exact rules directly in XML. Names load on first use, so that `xarframe --help` starts at once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from xarframe.errors import InputError, LimitError, PluginError, SpecError, XarframeError

if TYPE_CHECKING:
    from xarframe.api import Registration, load, load_result, mine, profile, register
    from xarframe.api.checking import Check, check
    from xarframe.api.predicting import Predictions, predict
    from xarframe.dataset.dataset import Dataset
    from xarframe.result.result import Result
    from xarframe.runtime.run import Limits

__all__ = [
    "Check",
    "Dataset",
    "InputError",
    "LimitError",
    "Limits",
    "PluginError",
    "Predictions",
    "Registration",
    "Result",
    "SpecError",
    "XarframeError",
    "check",
    "load",
    "load_result",
    "mine",
    "predict",
    "profile",
    "register",
]

_HOMES = {
    "Check": "api.checking",
    "Dataset": "dataset.dataset",
    "Limits": "runtime.run",
    "Predictions": "api.predicting",
    "Result": "result.result",
    "check": "api.checking",
    "predict": "api.predicting",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("xarframe")
    if name not in __all__:
        raise AttributeError(f"module 'xarframe' has no attribute {name!r}")
    return getattr(import_module(f"xarframe.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
