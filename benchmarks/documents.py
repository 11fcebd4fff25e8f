"""Generates XML of several shapes, each with its spec and the same query as lxml XPaths."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

WORDS = [f"w{number:x}" * (1 + number % 3) for number in range(5000)]


def spec_of(source, records, paths):
    return {"source": str(source), "for": {"$r": records}, "return": {name: f"$r/{own}" for name, own in paths.items()}}


class Shape(NamedTuple):
    record: Callable[[random.Random, int], str]
    tag: str
    fields: dict[str, str]
    doctype: str = ""

    def spec(self, source):
        return spec_of(source, f"/data/{self.tag}", self.fields)

    def write(self, path: Path, megabytes: float, seed: int = 1) -> Path:
        """Fresh records for the first 50 MB, which then repeat."""
        generator, records, size = random.Random(seed), [], 0
        while size < min(megabytes, 50) * 1e6:
            records.append(self.record(generator, len(records)))
            size += len(records[-1])
        body = "".join(records)
        with path.open("w", encoding="utf-8") as file:
            file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{self.doctype}<data>\n')
            file.writelines([body] * round(megabytes * 1e6 / size))
            file.write("</data>\n")
        return path

    def write_folder(self, folder: Path, files: int, records: int) -> Path:
        generator = random.Random(1)
        folder.mkdir()
        for number in range(files):
            body = "".join(self.record(generator, number * records + index) for index in range(records))
            (folder / f"{number:06}.xml").write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n<data>\n{body}</data>\n')
        return folder


def _order(generator, number):
    lines = "".join(
        f'    <line qty="{generator.randrange(1, 9)}"><product>P{int(generator.paretovariate(0.5)) % 2000}</product>'
        f"<price>{generator.randrange(9999) / 100}</price></line>\n"
        for _ in range(generator.randrange(1, 8))
    )
    return (
        f'  <order id="{number}" channel="c{generator.randrange(4)}">\n'
        f"    <date>2024-01-{generator.randrange(10, 29)}</date>\n"
        f"    <customer><name>Customer {generator.randrange(99999)}</name>"
        f"<city>C{generator.randrange(50)}</city></customer>\n"
        f"{lines}  </order>\n"
    )


def _row(generator, number):
    return (
        f'  <row Id="{number}" UserId="{generator.randrange(99999)}" Name="Badge {generator.randrange(90)}" '
        f'Date="2024-01-01T10:00:{generator.randrange(10, 60)}.123" Class="{generator.randrange(3)}" '
        f'TagBased="{generator.random() < 0.2}" />\n'
    )


def _graded_row(generator, number):
    """A badge has its own class and tag, but for one row in fifty."""
    badge = generator.randrange(500)
    grade = generator.randrange(6) if generator.random() < 0.02 else badge
    return (
        f'  <row Id="{number}" UserId="{generator.randrange(99999)}" Name="Badge {badge}" '
        f'Date="2024-01-01T10:00:{generator.randrange(10, 60)}.123" Class="{grade % 3}" '
        f'TagBased="{grade % 2 == 0}" />\n'
    )


def _article(generator, number):
    keywords = "".join(f"<keyword>k{generator.randrange(500)}</keyword>" for _ in range(generator.randrange(2, 7)))
    return (
        f'  <article id="{number}"><title>{" ".join(generator.choices(WORDS, k=10))}</title>'
        f"<year>{generator.randrange(1990, 2025)}</year>{keywords}\n"
        f"    <abstract>{' '.join(generator.choices(WORDS, k=250))}</abstract>\n  </article>\n"
    )


ORDERS = Shape(_order, "order", {"channel": "@channel", "city": "customer/city", "product": "line/product"})
DEEP_ORDERS = ORDERS._replace(fields={"channel": "@channel", "city": "/city", "product": "/product"})
UNUSUAL_ORDERS = ORDERS._replace(
    record=lambda *state: _order(*state).replace(' channel="c0"', ""),
    doctype='<!DOCTYPE data [<!ATTLIST order channel CDATA "c0">]>',
)
ROWS = Shape(_row, "row", {"name": "@Name", "class": "@Class", "tag": "@TagBased"})
GRADED_ROWS = ROWS._replace(record=_graded_row)
ARTICLES = Shape(_article, "article", {"year": "year", "keyword": "keyword"})
