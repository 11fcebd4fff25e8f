"""Archives and packed files, under any name."""

import bz2
import gzip
import io
import lzma
import os
import struct
import sys
import tarfile
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor

import inflate64
import pyarrow as pa
import pytest

import xarframe
from routes import values
from xarframe import InputError
from xarframe.sources import archives


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_members_of_one_name_are_all_read_and_told_apart(write):
    with zipfile.ZipFile("d.zip", "w") as archive:
        for number, name in enumerate(["a.xml", "a (2).xml", "a.xml", "a.xml", "in/b.xml.gz", "in/b.xml.gz"]):
            content = f"<r>{number}</r>".encode()
            archive.writestr(name, gzip.compress(content) if name.endswith(".gz") else content)
    dataset = xarframe.load({"source": ["d.zip", "./d.zip"], "for": {"$r": "/r"}, "return": {"f": "$r"}})
    found = {place.file: items for place, items in zip(dataset.locate(), dataset.transactions(), strict=True)}
    names = ["a.xml", "a (2).xml", "a (3).xml", "a (4).xml", "in/b.xml.gz", "in/b (2).xml.gz"]
    assert found == {f"d.zip/{name}": [f"f={number}"] for number, name in enumerate(names)}


def test_no_thread_moves_the_position_of_another(write):
    shared = archives._SharedFile(io.BytesIO(b"0123456789"))
    assert shared.read(2) == b"01"
    with ThreadPoolExecutor(1) as other:
        assert other.submit(shared.read, 7).result() == b"0123456"
    assert (shared.seek(1, os.SEEK_CUR), shared.read(2), shared.tell()) == (3, b"34", 5)


MEMBERS = {
    "in/a.xml": "<r>a</r>",
    "in/b.osm": "<r>b</r>",
    "in/sub/c.xml": '<!DOCTYPE r SYSTEM "c.dtd"><r>&c;</r>',
    "in/sub/c.dtd": '<!ENTITY c "c">',
}


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


def zipped(members=MEMBERS):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred():
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
        for name, content in MEMBERS.items():
            entry = tarfile.TarInfo(f"./{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content.encode()))
    return stream.getvalue()


ARCHIVES = {
    "d.zip": zipped(),
    "d.mxl": zipped(),
    "d.xml": zipped(),
    "d.tar": tarred(),
    "d.tgz": gzip.compress(tarred()),
    "d.tar.bz2": bz2.compress(tarred()),
    "d.txz": lzma.compress(tarred()),
    "d.tar.zst": zstd(tarred()),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_is_read_like_a_folder(write, name):
    write(name, ARCHIVES[name])
    for inner, expected in {"": "ac", "/in/sub": "c", "/in/b.osm": "b", "/*/*.osm": "b", "/**/?.xml": "ac"}.items():
        assert values(name + inner, "/r", "$r") == [[letter] for letter in expected]
    with pytest.raises(InputError, match=r'Did you mean its member "in/a\.xml"'):
        values(f"{name}/a.xml", "/r", "$r")


@pytest.mark.parametrize("name", ["d.xml", "d", "d.xml.zst"])
def test_a_packed_file_is_known_by_its_content(write, name):
    write(f"in/{name}", zstd(b"<r>") + zstd(b"a</r>"))
    assert values("in/*", "/r", "$r") == [["a"]]


@pytest.mark.parametrize("pack", [gzip.compress, zstd, lambda text: zipped({"a.xml": text})])
def test_a_packed_standard_input(write, cli, monkeypatch, pack):
    text = b"<d>" + b'<r a="1" b="2"/><r a="3" b="4"/>' * 20 + b"</d>"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(text))))
    assert '"records":40' in cli("mine", "-", "--format", "json").out.replace(" ", "")


def test_deflate64(write):
    text = b"<d>" + b"".join(b"<r>%d</r>" % number for number in range(9000)) + b"</d>"
    deflater = inflate64.Deflater()
    packed = deflater.deflate(text) + deflater.flush()
    for checksum in (zlib.crc32(text), 1):
        content = bytearray(zipped({"a.xml": packed}))
        for start in (8, content.rindex(b"PK\x01\x02") + 10):  # the method, in the member's header and in the index
            struct.pack_into("<H4xIII", content, start, 9, checksum, len(packed), len(text))
        write("d.zip", bytes(content))
        if checksum == 1:
            with pytest.raises(InputError, match="checksum"):
                values("d.zip", "/d/r", "$r")
        else:
            assert values("d.zip", "/d/r", "$r") == [[str(number)] for number in range(9000)]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("d.tar", tarred()[:2048], "cut off"),
        ("d.tgz", ARCHIVES["d.tgz"][:-20], "cannot read"),
        ("d.xml.zst", zstd(b"<r>a</r>")[:-2], "cannot read"),
        ("d.zip", zipped({"a.xml": "<r/>", "b.xml": "<r>"}), r"/b\.xml:1.*--skip-bad-files"),
        ("d.xlsx", zipped({"xl/workbook.xml": "<r/>"}), "workbook.*read_excel"),
        ("d.ods", zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}), "workbook"),
        ("d.7z", b"7z\xbc\xaf\x27\x1c\0\4", "a 7z archive.*Unpack it"),
        ("d.xml", b'{"a": 1}', "is JSON"),
        ("d.pdf", b"%PDF-1.7\n%\xe2\xe3", "a PDF file"),
    ],
)
def test_what_cannot_be_read_is_named_as_what_it_is(write, cli, name, content, problem):
    with pytest.raises(InputError, match=f"(?s)^{name}.*{problem}") as caught:
        values(write(name, content), "/r", "$r")
    assert caught.value.message in cli("mine", name).err
