"""Public documents of well-known formats, made large by repeating their records."""

import gzip
import shutil
from pathlib import Path
from typing import NamedTuple

from documents import spec_of
from harness import data_file


class Format(NamedTuple):
    """The records lie between the first `start` and the root's end tag."""

    file: str
    start: bytes
    records: str
    fields: dict[str, str]

    def spec(self, source):
        return spec_of(source, self.records, self.fields)

    def write(self, path: Path, megabytes: float) -> Path:
        source = data_file(f"xml/{self.file}")
        text = gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()
        start, end = text.index(self.start), text.rindex(b"</")
        with path.open("wb") as file:
            file.writelines([text[:start], *[text[start:end]] * round(megabytes * 1e6 / (end - start)), text[end:]])
        for dtd in source.parent.glob("*.dtd"):
            shutil.copy(dtd, path.parent)
        return path


DBLP = Format(
    "dblp/dblp-sample.xml",
    b"<incollection",
    "/dblp/(article|inproceedings|incollection|book)",
    {"author": "author", "venue": "booktitle", "year": "year"},
)
EVENTS = Format(
    "bpic2013_incidents.xes.gz",
    b"<trace>",
    "/log/trace",
    {"group": "event/string[@key='org:group']/@value", "status": "event/string[@key='concept:name']/@value"},
)
MAP = Format("austin.osm", b"<node", "/osm/way", {"tag": "tag/@k"})
BADGES = Format("stackexchange/Badges.xml", b"<row", "/badges/row", {"name": "@Name", "class": "@Class"})
PUBMED = Format(
    "pubmed.xml",
    b"<PubmedArticle>",
    "/PubmedArticleSet/PubmedArticle",
    {"mesh": "MedlineCitation/MeshHeadingList/MeshHeading/DescriptorName"},
)
