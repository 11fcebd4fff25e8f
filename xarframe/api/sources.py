"""The forms in which users name documents."""

import os
from collections.abc import Iterable

PathLike = str | os.PathLike[str]
Sources = PathLike | Iterable[PathLike] | None


def listed(sources: Sources) -> list[str] | None:
    if sources is None:
        return None
    return [os.fspath(sources)] if isinstance(sources, str | os.PathLike) else [os.fspath(source) for source in sources]
