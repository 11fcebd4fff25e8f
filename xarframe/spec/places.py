"""Where each part of a spec was written."""

from dataclasses import dataclass, field
from typing import Any

from xarframe.errors import Place

Keys = tuple[str | int, ...]


@dataclass(frozen=True)
class Places:
    """Places by the keys that lead to them. A spec that came as a dict has only its data."""

    file: str
    data: Any = None
    keys: dict[Keys, Place] = field(default_factory=dict)
    values: dict[Keys, Place] = field(default_factory=dict)

    def at(self, *keys: str | int, key: bool = False) -> Place:
        """The place of a value, or of its key, or else of the nearest part that contains it."""
        if not self.values:
            return self._in_data(keys)
        for length in range(len(keys), 0, -1):
            for known in (self.keys, self.values) if key else (self.values, self.keys):
                if keys[:length] in known:
                    return known[keys[:length]]
        return Place(self.file, 1, 1)

    def _in_data(self, keys: Keys) -> Place:
        value, name = self.data, self.file
        for key in keys:
            if isinstance(value, str):
                break
            try:
                value, name = value[key], f"{name}[{key!r}]"
            except (LookupError, TypeError):
                break
        return Place(name, 0, 1, value, len(value)) if isinstance(value, str) else Place(name)
