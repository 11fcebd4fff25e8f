"""Keeps what was read from each document, to skip it while it and the query stay the same.

A run adds one file with the documents that it had to read. A document counts only if its content and its DTD hash as
they did; dates and sizes can stay the same when a file changes. Only plain arrays are kept, so loading runs no code.
"""

import hashlib
import json
import locale
import sys
import uuid
import zipfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from xarframe.columns.arrays import Bytes, Ints, cut_texts, text_parts
from xarframe.columns.packed import PackedColumn
from xarframe.errors import InputError, Place, XarframeError
from xarframe.parsing.declarations import Declaration
from xarframe.parsing.doctype import PrologReader
from xarframe.parsing.pieces import UNCUT_BYTES
from xarframe.parsing.repairs import Repair
from xarframe.parsing.stream import read_on
from xarframe.parsing.unread_dtds import Gap
from xarframe.reading.document_rows import Reading
from xarframe.reading.facts import Facts
from xarframe.reading.plan import Plan
from xarframe.reading.splicing import stacked, taken
from xarframe.reading.variable_rows import Selected
from xarframe.runtime.files import replacing
from xarframe.runtime.run import Run
from xarframe.sources.decoding import CHUNK_BYTES, as_utf8, small_utf8, utf8_chunks
from xarframe.sources.documents import Document

_DAMAGE = (OSError, ValueError, KeyError, IndexError, EOFError, TypeError, RuntimeError, zipfile.BadZipFile)
_KEY_BYTES, _HASH_BYTES = 16, 48  # a document's hash starts with a key for its name


class Cache:
    """The files of one query, as far as they concern some documents."""

    def __init__(self, folder: Path, plan: Plan, documents: Sequence[Document], run: Run) -> None:
        self._folder, self._plan, self._documents, self._run = folder, plan, documents, run
        self._requests = {v: [request for request in plan.requests if request.variable == v] for v in plan.variables}
        query = [
            plan.dialect,
            [(v.name, v.path.xpath(), v.outer and v.outer.name) for v in plan.variables],
            [
                (p.variable.name, plan.variables.index(p.variable), p.expr.xpath(), p.role, p.refinement)
                for p in plan.requests
            ],
            [document.dtd.path for document in documents[:1] if document.dtd],
        ]
        self._name = hashlib.sha256(ascii(query).encode()).hexdigest()[:32]
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the cache folder: {error.strerror}", Place(str(folder))) from None

    def reading(self, read: Callable[[Sequence[Document]], Reading]) -> Reading:
        """Calls `read` for the documents that are not kept, and keeps them."""
        hashes = self._hashes(self._documents)
        missing, keys = dict(enumerate(hashes)), {digest[:_KEY_BYTES] for digest in hashes}
        wanted = {digest: number for number, digest in missing.items()}
        parts, order = [], list[int]()
        for path in sorted(self._folder.glob(f"{self._name}-*.npz")):
            try:
                part, numbers, is_outdated = self._load(path, wanted, keys)
            except _DAMAGE:  # which the zip format's checksums show
                part, numbers, is_outdated = None, [], True
            if part:
                parts.append(part)
                order += numbers
                for number in numbers:
                    del wanted[missing.pop(number)]
            elif is_outdated:
                with suppress(OSError):
                    path.unlink()
        if missing:
            parts.append(read([self._documents[number] for number in missing]))
            self._store(parts[-1], [*missing.values()])
        return taken(stacked(parts), np.argsort([*order, *missing]))

    def _load(self, path: Path, wanted: dict[bytes, int], keys: set[bytes]) -> tuple[Reading | None, list[int], bool]:
        """The wanted documents in a file, and their numbers; and whether newer content replaces all that it has."""
        with np.load(path) as saved:
            hashes = [row.tobytes() for row in saved["hashes"]]
            is_outdated = all(digest[:_KEY_BYTES] in keys for digest in hashes)
            if not (found := {index: wanted[digest] for index, digest in enumerate(hashes) if digest in wanted}):
                return None, [], is_outdated
            arrays = (saved[f"arr_{number}"] for number in range(len(saved) - 1))
            pieces, checksums, later_roots, which_facts, listed = (next(arrays) for _ in range(5))
            selected = {
                variable: Selected(
                    next(arrays), {request: _column(*(next(arrays) for _ in range(5))) for request in requests}
                )
                for variable, requests in self._requests.items()
            }
        distinct, facts = [_facts(*plain) for plain in json.loads(listed.tobytes())], {}
        documents = [self._documents[found.get(index, 0)] for index in range(len(hashes))]
        for index in found:
            own, document = distinct[which_facts[index]], documents[index]
            if own.repairs:
                own = own._replace(repairs=tuple(replace(repair, file=document.name) for repair in own.repairs))
            if not own.needs_other_files or self._checksum(document) == checksums[index]:
                facts[index] = own
        is_outdated &= not facts
        usable = [index for index, own in facts.items() if not (self._run.strict and own.repairs)]
        whole = Reading(self._plan, documents, pieces, checksums, selected, {}, facts, later_roots)
        return taken(whole, np.array(usable)) if usable else None, [found[index] for index in usable], is_outdated

    def _store(self, reading: Reading, hashes: list[bytes]) -> None:
        # A document that changed while it was read may have given some of each version.
        pairs = enumerate(zip(hashes, self._hashes(reading.documents), strict=True))
        kept = [number for number, (before, after) in pairs if before == after and number not in reading.skipped]
        if not kept:
            return
        reading, distinct = taken(reading, np.array(kept)), dict[Any, int]()
        which_facts = [
            distinct.setdefault(_plain(reading.facts_by_document[n]), len(distinct)) for n in range(len(kept))
        ]
        listed = np.frombuffer(json.dumps([*distinct]).encode(), np.uint8)
        arrays: list[Any] = [reading.pieces, reading.checksums, reading.later_roots, np.array(which_facts), listed]
        for variable, requests in self._requests.items():
            arrays.append(reading.selected[variable].counts)
            for column in map(reading.selected[variable].columns.__getitem__, requests):
                arrays += [column.lengths, column.codes, column.faulty, *text_parts(column.texts)]
        table = np.frombuffer(b"".join(hashes[number] for number in kept), np.uint8).reshape(-1, _HASH_BYTES)
        try:
            with replacing(self._folder / f"{self._name}-{uuid.uuid4().hex[:16]}.npz", mode=0o600) as stream:
                np.savez(stream, *arrays, hashes=table)
        except InputError as error:
            self._run.warn(f"nothing was cached: {error}")

    def _hashes(self, documents: Sequence[Document]) -> list[bytes]:
        language = locale.setlocale(locale.LC_ALL)  # for default-language()
        owners = [part.function.owner for expr in self._plan.expressions() for part in expr.walk() if part.function]
        start, encoding = _code_hash() + ascii((language, owners)).encode(), self._plan.dialect.encoding
        hashes, prologs = [], PrologReader(encoding)
        for number, document in enumerate(documents):
            self._run.report("Checking the cache", number / len(documents))
            try:
                content = _document_hash(document, start, encoding, prologs)
            except InputError:  # reading it will say why
                content = hashlib.sha256(uuid.uuid4().bytes).digest()
            name = ascii((document.member, document.name if document.is_spooled else document.path))
            hashes.append(hashlib.sha256(name.encode()).digest()[:_KEY_BYTES] + content)
        return hashes

    def _checksum(self, document: Document) -> int | None:
        """Covers the files that it includes, and the DTD of each document in it."""
        with suppress(XarframeError):
            return deque(self._plan.cutter(Run(1, self._run.limits)).pieces(document), 1)[0].checksum
        return None


def _document_hash(document: Document, start: bytes, encoding: str | None, prologs: PrologReader) -> bytes:
    """Stands for the stored bytes and the DTD. Only a packed file is opened twice, to unpack its start."""
    digest = hashlib.sha256(start + ascii(document.owners()).encode())

    def hashed() -> Iterator[bytes]:
        for chunk in document.chunks(CHUNK_BYTES, unpacked=not document.is_packed):
            digest.update(chunk)
            yield chunk

    head: bytes | None
    if document.version:
        digest.update(document.version.encode())
        head = b""
    elif (head := small_utf8(document, encoding)) is not None:
        digest.update(b"text" + head)
    else:
        stored = hashed()
        text = utf8_chunks(document, encoding) if document.is_packed else as_utf8(stored, document, encoding)
        with closing(text):
            head = read_on(b"", text, UNCUT_BYTES)
            deque(stored, 0)  # hash the rest now, since closing the text ends `stored` too
    doctype, *_ = prologs.read(head, 0, 1, document, {})
    return hashlib.sha256(
        digest.digest() + doctype.text + ascii((doctype.unread, doctype.settled, doctype.is_broken)).encode()
    ).digest()


def _plain(facts: Facts) -> tuple[Any, ...]:
    repairs = tuple((repair.line, repair.kind, repair.count) for repair in facts.repairs)
    return tuple(facts.declarations), tuple(facts.gaps), repairs, facts.needs_other_files


def _facts(declared: list[Any], gaps: list[Any], repairs: list[Any], needs_other_files: bool) -> Facts:
    declarations = frozenset(Declaration(prefix, uri, tuple(at_root)) for prefix, uri, at_root in declared)
    unnamed = tuple(Repair("", *repair) for repair in repairs)
    return Facts(declarations, frozenset(map(Gap._make, gaps)), unnamed, needs_other_files)


def _column(lengths: Ints, codes: Ints, faulty: Ints, data: Bytes, offsets: Ints) -> PackedColumn:
    return PackedColumn(lengths, codes, cut_texts(data, offsets), faulty)


@cache
def _code_hash() -> bytes:
    """Other code, or another version of a library, may read the same documents differently."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    versions = " ".join([sys.version, *map(version, ("xarframe", "lxml", "elementpath", "pyarrow", "xml2arrow"))])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources) + versions.encode()).digest()
