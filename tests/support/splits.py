"""Splits real corpora at random, and counts the held-out records that a contract flags."""

import copy
import gzip
import random
import re
from collections import Counter

from lxml import etree

import xarframe

_PARSER = {"load_dtd": True, "resolve_entities": True, "no_network": True, "huge_tree": True}


def split_document(path, seed):
    """Two documents. The root's children that repeat are the records; the others go to both."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        has_own_dtd = any(path.parent.glob("*.dtd"))
        root = etree.parse(file, etree.XMLParser(**_PARSER | {"load_dtd": has_own_dtd}), base_url=str(path)).getroot()
    choice, counts = random.Random(seed), Counter(child.tag for child in root)
    halves, records = [etree.Element(root.tag, root.attrib, root.nsmap) for _ in range(2)], 0
    for child in root.iterchildren(etree.Element):
        if counts[child.tag] < 10:
            for half in halves:
                half.append(copy.deepcopy(child))
        else:
            halves[side := choice.randrange(2)].append(copy.deepcopy(child))
            records += side
    return *(etree.tostring(half) for half in halves), records


def held_out(path, seed):
    """The contract, its check of the other half, the records flagged, and all. Those of a folder are its files."""
    if path.is_dir():
        files = sorted(path.rglob("*.xml"))
        random.Random(seed).shuffle(files)
        history, rest = files[: len(files) // 2], files[len(files) // 2 :]
        records = len(rest)
    else:
        history, rest, records = split_document(path, seed)
    outcome = (contract := xarframe.learn(history)).check(rest)
    rows = outcome.violations.to_pylist()
    flagged = {row["file"] if path.is_dir() else re.match(r"(/[^/]*){1,2}", row["path"])[0] for row in rows}
    return contract, outcome, len(flagged), records
