"""Tells a file's compression, or its format if that is not XML, from its first bytes."""

import bz2
import gzip
import lzma
import re
import sys
from collections.abc import Callable, Generator
from typing import IO, Any, NamedTuple

from xarframe.sources.plugin_streams import stream_of

START_BYTES = 512
FRAME_ADVICE = "Read it into a data frame, as with pandas.{}, and pass that to xarframe.Dataset.from_frame."
WORKBOOK = "a workbook", FRAME_ADVICE.format("read_excel")

_LONGEST_WINDOW = 31  # `zstd --long=31`, with which large dumps are packed
_ZSTD_BYTES = 1 << 18
_REPACK = "Unpack it first, or pack it as zip, tar, gzip, bzip2, xz or zstd."
_ARCHIVE = "Name it as a source of its own; archives inside folders, archives or remote stores are not opened."
_OTHER_FORMATS = {
    rb"PK\x03\x04": ("a zip file", _ARCHIVE),
    rb".{257}ustar[\0 ]": ("a tar file", _ARCHIVE),
    rb"7z\xbc\xaf": ("a 7z archive", _REPACK),
    rb"Rar!": ("a RAR archive", _REPACK),
    rb"\x04\x22\x4d\x18": ("packed with LZ4", _REPACK),
    rb"\xd0\xcf\x11\xe0": ("an old or encrypted workbook, or another Office file", WORKBOOK[1]),
    rb"PAR1": ("a Parquet file", FRAME_ADVICE.format("read_parquet")),
    rb"SQLite format 3": ("an SQLite database", FRAME_ADVICE.format("read_sql")),
    rb"""\s*(?:\{\s*["}]|\[\s*[\[{"])""": ("JSON", FRAME_ADVICE.format("read_json")),
    rb"%PDF-": ("a PDF file", "If XML is attached to it, as to an e-invoice, save that with `pdfdetach -saveall`."),
    rb"bplist0": ("a binary property list", "Convert it with `plutil -convert xml1`."),
    rb".{6}OSMHeader": ("an OpenStreetMap PBF file", "Convert it with `osmium cat FILE -o map.osm`."),
    rb"ElfFile\0": ("a Windows event log", "Export it with `wevtutil qe FILE /lf:true /f:xml`."),
    rb"version https://git-lfs": ("a Git LFS pointer", "Fetch the file itself with `git lfs pull`."),
}


class Compression(NamedTuple):
    name: str
    ending: str
    signatures: tuple[bytes, ...]
    open: Callable[[IO[bytes]], Any]


def _zstd_chunks(stream: IO[bytes]) -> Generator[bytes, None, None]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with zstd.ZstdFile(stream, options={zstd.DecompressionParameter.window_log_max: _LONGEST_WINDOW}) as file:
            yield from iter(lambda: file.read(_ZSTD_BYTES), b"")
    except zstd.ZstdError as error:
        raise OSError(str(error)) from None


def _open_zstd(stream: IO[bytes]) -> IO[bytes]:
    return stream_of(_zstd_chunks(stream))


COMPRESSIONS = (
    Compression("gzip", ".gz", (b"\x1f\x8b",), gzip.open),
    Compression("bzip2", ".bz2", (b"BZh",), bz2.open),
    Compression("xz", ".xz", (b"\xfd7zX",), lzma.open),
    Compression("zstd", ".zst", (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"), _open_zstd),  # the second is pzstd's
)
PACKED_STARTS = tuple(signature for compression in COMPRESSIONS for signature in compression.signatures)


def compression_of(start: bytes) -> Compression | None:
    return next((compression for compression in COMPRESSIONS if start.startswith(compression.signatures)), None)


def other_format(start: bytes) -> tuple[str, str] | None:
    """What the file is, and what to do with it."""
    return next((told for sign, told in _OTHER_FORMATS.items() if re.match(sign, start, re.DOTALL)), None)
