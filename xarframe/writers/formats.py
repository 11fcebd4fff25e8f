"""Chooses a format by its name, or by a file's ending."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from xarframe.errors import SpecError, did_you_mean, quoted

Write = TypeVar("Write")


@dataclass(frozen=True)
class Formats(Generic[Write]):
    """The first of `writers` is the default. `endings` has the name for each file ending."""

    writers: Mapping[str, Write]
    endings: Mapping[str, str]

    def choose(self, name: str | None, path: Path | None) -> str:
        if name is None and path is not None:
            if matches := [ending for ending in self.endings if path.name.lower().endswith(ending)]:
                return self.endings[max(matches, key=len)]
            hint = f"Use one of {', '.join(self.endings)}, or name the format with --format."
            raise SpecError(f"the ending of {quoted(path.name)} names no format", hint=hint)
        if name is not None and name not in self.writers:
            raise SpecError(f"unknown format {quoted(name)}", hint=did_you_mean(name, self.writers))
        return name or next(iter(self.writers))

    def named(self, name: str) -> Write:
        return self.writers[self.choose(name, None)]
