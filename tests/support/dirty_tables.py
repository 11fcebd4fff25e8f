"""Scores an audit on a dirty table, written as XML, against its corrected twin."""

import csv
import gzip
import re

from lxml import etree

import xarframe


def rows_of(path):
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def scored(folder, name, omits_empty=False):
    """The audit, and its precision, recall and F1 over cells."""
    (names, *dirty), (_, *clean) = (rows_of(folder / f"{name}_{twin}.csv.gz") for twin in ("dirty", "clean"))
    root = etree.Element("rows")
    for row in dirty:
        element = etree.SubElement(root, "row")
        for column, cell in zip(names, row, strict=True):
            if cell or not omits_empty:
                etree.SubElement(element, column).text = cell
    etree.indent(root)
    audit = xarframe.audit(etree.tostring(root))
    places = (re.match(r"/rows/row\[(\d+)\]/?(\w*)", path) for path in audit.findings["path"].to_pylist())
    found = {(int(place[1]) - 1, place[2]) for place in places}
    cells = ((row, names[n], one, clean[row][n]) for row, own in enumerate(dirty) for n, one in enumerate(own))
    errors = {(row, column) for row, column, one, other in cells if one != other}
    hits = len(found & errors)
    return audit, hits / max(len(found), 1), hits / len(errors), 2 * hits / (len(found) + len(errors))
