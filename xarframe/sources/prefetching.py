"""Fetches small remote documents many at a time, since most of the time for each is spent waiting."""

import io
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from xarframe.sources.documents import Document
from xarframe.sources.plugin_streams import ListedOpener

_AT_ONCE = 16
_SMALL_BYTES = 1 << 21


def prefetched(documents: Iterable[Document]) -> Iterator[Document]:
    """The same documents. One that could not be fetched says why when it is opened."""
    pending: deque[Future[Document] | Document] = deque()
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        for document in documents:
            is_worth_it = document.is_remote and 0 < document.size <= _SMALL_BYTES
            pending.append(pool.submit(_fetched, document) if is_worth_it else document)
            while pending and (len(pending) >= _AT_ONCE or isinstance(pending[0], Document)):
                yield _finished(pending.popleft())
        yield from map(_finished, pending)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _finished(document: Future[Document] | Document) -> Document:
    return document if isinstance(document, Document) else document.result()


def _fetched(document: Document) -> Document:
    opener = document.opener
    assert isinstance(opener, ListedOpener)
    try:
        content = b"".join(document.chunks(_SMALL_BYTES, unpacked=False))
    except Exception as error:
        return document._replace(opener=partial(_fail, error))
    return document._replace(opener=replace(opener, open=partial(io.BytesIO, content)).owned_by(opener.owner))


def _fail(error: Exception) -> io.BytesIO:
    raise error
