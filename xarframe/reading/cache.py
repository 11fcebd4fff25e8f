"""Keeps what was read, to skip the reading while the documents and the query stay the same.

An entry counts only if the content of every document and DTD hashes as it did; dates and sizes can
stay the same when a file changes. It holds plain arrays, so loading one never runs code.
"""

import hashlib
import json
import locale
import sys
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from xarframe.columns.arrays import Bytes, Ints, cut_texts, text_parts
from xarframe.columns.packed import PackedColumn
from xarframe.errors import InputError, Place
from xarframe.parsing.declarations import Declaration
from xarframe.parsing.doctype import DoctypeCache, split_doctype
from xarframe.parsing.pieces import UNCUT_BYTES, read_on
from xarframe.parsing.unread_dtds import Gap
from xarframe.reading.document_rows import Reading
from xarframe.reading.plan import Plan
from xarframe.reading.variable_rows import Selected
from xarframe.runtime.files import replacing
from xarframe.runtime.run import Run
from xarframe.sources.decoding import CHUNK_BYTES, as_utf8, utf8_chunks
from xarframe.sources.documents import Document


class CacheEntry:
    """One file for each query and list of documents. New content takes the place of the old."""

    def __init__(self, folder: Path, plan: Plan, documents: Sequence[Document], run: Run) -> None:
        self._plan, self._documents, self._run = plan, documents, run
        self._requests = {v: [request for request in plan.requests if request.variable == v] for v in plan.variables}
        query = [
            plan.dialect,
            [(v.name, v.path.xpath(), v.outer and v.outer.name) for v in plan.variables],
            [
                (p.variable.name, plan.variables.index(p.variable), p.expr.xpath(), p.role, p.refinement)
                for p in plan.requests
            ],
            [(document.member, document.is_spooled or document.path) for document in documents],
            [document.dtd.path for document in documents[:1] if document.dtd],
        ]
        self._path = folder / f"{hashlib.sha256(ascii(query).encode()).hexdigest()[:40]}.npz"
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the cache folder: {error.strerror}", Place(str(folder))) from None
        self._content = self._content_hash()

    def load(self) -> Reading | None:
        try:
            with np.load(self._path) as saved:
                if not self._content or saved["content"].tobytes() != self._content:
                    return None
                arrays = (saved[f"arr_{number}"] for number in range(len(saved) - 1))
                pieces, checksums, (declared, gaps) = next(arrays), next(arrays), json.loads(next(arrays).tobytes())
                declarations = frozenset(Declaration(prefix, uri, tuple(at_root)) for prefix, uri, at_root in declared)
                selected = {
                    variable: Selected(
                        next(arrays), {request: _column(*(next(arrays) for _ in range(5))) for request in requests}
                    )
                    for variable, requests in self._requests.items()
                }
        except (OSError, ValueError, KeyError, EOFError, TypeError, RuntimeError, zipfile.BadZipFile):
            return None  # absent, or damaged, which the zip format's checksums show
        gaps = frozenset(map(Gap._make, gaps))
        return Reading(self._plan, self._documents, pieces, checksums, selected, {}, declarations, gaps)

    def store(self, reading: Reading) -> None:
        # A document that changed while it was read may have given some of each version.
        if reading.skipped or not self._content or self._content != self._content_hash():
            return
        declared = np.frombuffer(json.dumps([[*reading.declarations], [*reading.gaps]]).encode(), np.uint8)
        arrays: list[Any] = [reading.pieces, reading.checksums, declared]
        for variable, requests in self._requests.items():
            arrays.append(reading.selected[variable].counts)
            for column in map(reading.selected[variable].columns.__getitem__, requests):
                arrays += [column.lengths, column.codes, column.faulty, *text_parts(column.texts)]
        try:
            with replacing(self._path, mode=0o600) as stream:
                np.savez(stream, *arrays, content=np.frombuffer(self._content, np.uint8))
        except InputError as error:
            self._run.warn(f"nothing was cached: {error}")

    def _content_hash(self) -> bytes:
        """Empty if a document cannot be read; reading it will say why."""
        language = locale.setlocale(locale.LC_ALL)  # for default-language()
        owners = [part.function.owner for expr in self._plan.expressions() for part in expr.walk() if part.function]
        owners += [owner for document in self._documents for owner in document.owners()]
        digest, doctypes = hashlib.sha256(_code_hash() + ascii((language, owners)).encode()), DoctypeCache()
        try:
            for number, document in enumerate(self._documents):
                self._run.report("Checking the cache", number / len(self._documents))
                digest.update(_document_hash(document, self._plan.dialect.encoding, doctypes))
        except InputError:
            return b""
        return digest.digest()


def _document_hash(document: Document, encoding: str | None, doctypes: DoctypeCache) -> bytes:
    """Stands for the stored bytes and the DTD. Only a packed file is opened twice, to unpack its start."""
    digest = hashlib.sha256()

    def hashed() -> Iterator[bytes]:
        for chunk in document.chunks(CHUNK_BYTES, unpacked=False):
            digest.update(chunk)
            yield chunk

    stored = hashed()
    text = utf8_chunks(document, encoding) if document.is_packed else as_utf8(stored, document, encoding)
    with closing(text):
        doctype, _ = split_doctype(read_on(b"", text, UNCUT_BYTES), document, doctypes, encoding)
        for _ in stored:  # hash the rest now, since closing the text ends `stored` too
            pass
    return digest.digest() + hashlib.sha256(doctype.text + ascii((doctype.unread, doctype.settled)).encode()).digest()


def _column(lengths: Ints, codes: Ints, faulty: Ints, data: Bytes, offsets: Ints) -> PackedColumn:
    return PackedColumn(lengths, codes, cut_texts(data, offsets), faulty)


@cache
def _code_hash() -> bytes:
    """Other code, or another version of a library, may read the same documents differently."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    versions = " ".join([sys.version, *map(version, ("xarframe", "lxml", "elementpath", "pyarrow", "xml2arrow"))])
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources) + versions.encode()).digest()
