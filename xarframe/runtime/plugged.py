"""What plugins bring to the stages below the registry, which hands it down through `supply`."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from traceback import format_exception
from typing import Any, NamedTuple, Protocol, TypeVar

from xarframe.errors import PluginError, XarframeError, without_secrets

_Owned = TypeVar("_Owned", bound="Owned")


class Owner(NamedTuple):
    plugin: str
    version: str


class Owned:
    """A frozen dataclass with a plugin's code, which travels to workers that may not have the plugin registered."""

    name: str
    owner: Owner | None = None  # None for what is built in

    def owned_by(self: _Owned, owner: Owner | None) -> _Owned:
        copy: _Owned = replace(self)  # type: ignore[type-var]
        object.__setattr__(copy, "owner", owner)
        return copy

    @property
    def title(self) -> str:
        return f"{self.name} (plugin {self.owner.plugin})" if self.owner else self.name

    def failure(self, error: BaseException) -> str:
        problem = error.message if isinstance(error, XarframeError) else f"{type(error).__name__}: {error}"
        return f"{self.title} failed: {' '.join(without_secrets(problem).split())}"

    @staticmethod
    def cause(error: BaseException) -> BaseException | None:
        """The error, for a traceback, unless that would show a secret."""
        return error if without_secrets(told := "".join(format_exception(error))) == told else None

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle  # pickle refuses a lambda, and a worker cannot import from a script or a notebook

        try:
            return _restored, (type(self), cloudpickle.dumps(vars(self)))
        except Exception as error:
            raise PluginError(f"{self.title} cannot be sent to a worker: {error}") from error


def _restored(kind: type[Owned], state: bytes) -> Owned:
    vars(restored := object.__new__(kind)).update(pickle.loads(state))
    return restored


class Offers(Protocol):
    @property
    def sources(self) -> Mapping[str, Any]: ...

    @property
    def functions(self) -> Mapping[str, Any]: ...

    @property
    def measures(self) -> Mapping[str, Any]: ...

    @property
    def problems(self) -> Sequence[str]: ...


_suppliers: list[Callable[[], Offers]] = []


def supply(supplier: Callable[[], Offers]) -> None:
    _suppliers[:] = [supplier]


def offers() -> Offers:
    """The first call imports the installed plugins, so ask only for what is not built in."""
    return _suppliers[0]()


def missing_hint(advice: str = "") -> str:
    """What the user misses may be in a plugin that is absent or broken."""
    general = "If it comes from a plugin, install that with pip, or pass it to xarframe.register."
    return "\n".join([advice or general, *offers().problems])
