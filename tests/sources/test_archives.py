"""Zip files whose members share a name, and that several threads read."""

import gzip
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import xarframe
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
    shared = archives._SharedFile(write("digits", "0123456789"))
    assert shared.read(2) == b"01"
    with ThreadPoolExecutor(1) as other:
        assert other.submit(shared.read, 7).result() == b"0123456"
    assert (shared.seek(1, os.SEEK_CUR), shared.read(2), shared.tell()) == (3, b"34", 5)
