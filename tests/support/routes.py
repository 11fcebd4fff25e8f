"""Ways to make the reader take one route, or cut in tiny pieces."""

from contextlib import contextmanager
from unittest.mock import patch

import xarframe
from xarframe.expressions.failures import NotFastError
from xarframe.parsing import pieces
from xarframe.reading import tasks
from xarframe.reading.fast_route import FastRoute
from xarframe.reading.general_route import GeneralRoute
from xarframe.reading.select.plain import selector, validator
from xarframe.sources import decoding


@contextmanager
def general_route():
    with (
        patch.object(FastRoute, "read", side_effect=NotFastError),
        patch.object(FastRoute, "elements", side_effect=NotFastError),
    ):
        yield


@contextmanager
def fast_route():
    with patch.object(GeneralRoute, "read", side_effect=AssertionError("the general route was taken")):
        yield


@contextmanager
def plain_selector(is_on):
    """It learns from every piece that it does not know, and from one at a time."""
    with (
        patch.object(selector, "WORTHWHILE_BYTES", range(10**9 * is_on)),
        patch.multiple(validator, learning_budget=lambda _seen: 10**9, SAMPLE_BYTES=0),
    ):
        yield


@contextmanager
def tiny_pieces(size=1, task=200):
    with (
        patch.multiple(pieces, PIECE_BYTES=size, UNCUT_BYTES=1, BODY_PER_WRAPPER=0),
        patch.object(tasks, "TASK_BYTES", task),
        patch.object(decoding, "CHUNK_BYTES", 256),
    ):
        yield


def values(source, path, expression, **keys):
    """The values of one field, record by record."""
    spec = {"source": source, "for": {"$r": path}, "return": {"f": expression}, **keys}
    return [[item[2:] for item in items] for items in xarframe.load(spec).transactions()]
