"""Documents at the URLs that fsspec opens, such as s3://bucket/2026/*.xml.gz."""

import glob
from collections.abc import Iterator
from functools import partial
from typing import Any

from xarframe.plugin import Entry, InputError, SourceType, hookimpl

_BLOCK_BYTES = 1 << 23
_VERSIONS = ("ETag", "etag", "generation")  # unlike dates, they change with the content


def _entries(address: str) -> Iterator[Entry]:
    scheme = address.partition(":")[0].lower()
    if scheme in ("file", "local"):
        raise InputError("give a file of this machine by its path")
    store, path = _store(address, scheme)
    if scheme in ("http", "https"):  # listing would follow the links of a page, which the user has not named
        yield _entry(address, store.info(path), partial(store.open, path, block_size=0))
        return
    store.invalidate_cache()
    matches = store.glob(path, detail=True) if glob.has_magic(path) else {path: store.info(path)}
    files = {name: (facts, False) for name, facts in matches.items() if facts["type"] != "directory"}
    for folder in matches.keys() - files.keys():
        below = store.find(folder, detail=True).items()
        files = {name: (facts, True) for name, facts in below} | files
    before, is_spelled_out, after = address.rpartition(path)
    for name, (facts, is_in_folder) in files.items():
        if not name.endswith("/"):  # as some programs mark a folder
            url = before + name + after.lstrip("/") if path and is_spelled_out else store.unstrip_protocol(name)
            yield _entry(url, facts, partial(store.open, name, block_size=_BLOCK_BYTES), is_in_folder)


def _entry(url: str, facts: dict[str, Any], open_: Any, is_in_folder: bool = False) -> Entry:
    version = next((str(facts[key]) for key in _VERSIONS if facts.get(key)), "")
    return Entry(url, facts.get("size") or 0, open_, version, is_in_folder)


def _store(address: str, scheme: str) -> tuple[Any, str]:
    try:
        from fsspec import available_protocols, url_to_fs

        if scheme not in available_protocols():
            raise InputError(f"no plugin reads {scheme}://, and fsspec does not know it")
        store, path = url_to_fs(address)
    except ImportError as error:
        extra = 'Install xarframe with its extra: pip install ".[remote]", which covers S3 and HTTP.'
        raise InputError(f"{scheme}:// needs another package ({error}). {extra}") from None
    return store, path


@hookimpl
def xarframe_sources() -> list[SourceType]:
    return [SourceType("fsspec", "URLs and globs that fsspec opens, such as s3://.", schemes=("*",), list=_entries)]
