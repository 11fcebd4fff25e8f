"""Ways to have plans take one route, or cut in tiny pieces."""

from dataclasses import replace

import xarframe
from xarframe.parsing.pieces import Sizes
from xarframe.reading.strategy import Effort, Strategy


def planned(**changes):
    return replace(Strategy.current(), **changes).in_force()


def general_route():
    return planned(fast_route=False)


def fast_route():
    return planned(general_route=False)


def plain_selector(is_on):
    """It learns from every piece that it does not know, and from one at a time."""
    return planned(xml2arrow=is_on, effort=Effort(range(10**9), sample_bytes=0, extra_budget=10**9))


def tiny_pieces(size=1, task=200):
    return planned(sizes=Sizes(size, uncut=1, body_per_wrapper=0, chunk=256), task_bytes=task)


def pieces_of(size):
    """None leaves the sizes as they are."""
    return planned(sizes=Sizes(size, uncut=1) if size else Sizes())


def values(source, path, expression, **keys):
    """The values of one field, record by record."""
    spec = {"source": source, "for": {"$r": path}, "return": {"f": expression}, **keys}
    return [[item[2:] for item in items] for items in xarframe.load(spec).transactions()]
