"""`profile`, with its draft."""

from collections import Counter

from lxml import etree

import xarframe
from documents import ARTICLES, ORDERS, ROWS, Shape
from harness import Row, measure, measure_process, require_equal
from whole_process import XARFRAME

MEGABYTES = 50
NEW_VALUES = Shape(lambda _, n: f'<r id="k{n}" size="{n * 7}"><note>note {n:040x}</note></r>\n', "r", {})
NEW_NAMES = Shape(lambda _, n: f'<r a{n}="1"><e{n % 250}><f{n}>{n}</f{n}></e{n % 250}></r>\n', "r", {})


def iterparse(source):
    """Counts elements and attributes by name, and looks at no value."""
    elements, attributes = {}, Counter()
    for _, element in etree.iterparse(str(source), collect_ids=False):
        tag = element.tag
        elements[tag] = elements.get(tag, 0) + 1
        if names := element.keys():
            attributes.update(names)
        element.clear()
        if elements[tag] % 1000 == 0:
            while element.getprevious() is not None:
                del element.getparent()[0]
    return Counter(elements) + Counter({f"@{name}": count for name, count in attributes.items()})


def profile(source):
    found = xarframe.profile(source)
    repr(found)
    counts = Counter()
    for row in found.paths:
        counts[row.step] += row.occurrences
    return counts


def against_iterparse(folder):
    """Against a tuned pass that only counts names."""
    for case, shape in (("Nested elements", ORDERS), ("Attribute rows", ROWS), ("Long text", ARTICLES)):
        source = shape.write(folder / "data.xml", MEGABYTES)
        ours, counts = measure(lambda source=source: profile(source))
        theirs, expected = measure(lambda source=source: iterparse(source))
        require_equal(counts, expected, case)
        yield Row(f"{case}, {MEGABYTES} MB", ours, theirs)


def against_its_spec(folder):
    """The whole process of `mine`."""
    source, spec = ORDERS.write(folder / "data.xml", 345), folder / "draft.yaml"
    xarframe.profile(source).save(spec)
    yield Row("Nested elements, 345 MB", *(measure_process([XARFRAME, "mine", "-q", each]) for each in (source, spec)))


def tenfold(folder):
    """The whole process on 50 MB against 5 MB, where nothing repeats."""
    for case, shape in (("Every value is new", NEW_VALUES), ("Every name is new", NEW_NAMES)):
        sources = (shape.write(folder / "data.xml", size) for size in (MEGABYTES, MEGABYTES / 10))
        yield Row(case, *(measure_process([XARFRAME, "profile", "-q", source], repeats=1) for source in sources))
