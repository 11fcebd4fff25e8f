"""The paths that only one side has. Some are kinds of record, which a few documents cannot show as a field."""

import math
from collections.abc import Iterator

import numpy as np

from xarframe_subgroups.compare.descriptions import Row
from xarframe_subgroups.compare.differences import MANY_CLUSTERS
from xarframe_subgroups.compare.paths import Path


def one_sided_paths(documents: Path) -> Iterator[Path]:
    """The outermost ones."""

    def is_on_both(path: Path | None) -> bool:
        return path is not None and bool(path.is_new[0] != path.is_new[-1])

    return (path for path in documents.descendants() if is_on_both(path.parent) and not is_on_both(path))


def kinds_of_record(documents: Path, one_sided: list[Path], level: float) -> Iterator[Row]:
    """The observations are a path's own elements. For one that holds most of its side, as a root does, all below it."""
    paths = list(documents.descendants())
    sizes = sum((np.bincount(path.is_new, minlength=2) for path in paths), np.zeros(2))
    inside_records = {inner for path in paths if path.repeats for inner in path.children}
    for path in paths:
        inside_records.update(path.children if path in inside_records else ())
    for path in one_sided if len(documents) < MANY_CLUSTERS else ():
        is_new, below = bool(path.is_new[0]), [len(inner) for inner in path.descendants()]
        count, share = len(path), sizes[int(is_new)] / sizes.sum()
        if 2 * (count + sum(below)) > sizes[int(is_new)]:
            count, share = max([count, *below]), min(share, 0.5)
        log_p = count * math.log(share) + math.log(2 * len(paths))
        if path not in inside_records and log_p <= math.log(level):
            verb, age, other = ("came", "new", "old") if is_new else ("went", "old", "new")
            text = f"{path.text} {verb}: the {age} side has {len(path):,}, and the {other} side none."
            yield Row(text, verb, path.text, "documents", None, [], float(not is_new), float(is_new), math.exp(log_p))
