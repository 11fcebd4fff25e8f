"""What a careful user would write without xarframe: a parser glued to pyfim. It writes the rules as JSON.

usage: python xml_to_rules.py iterparse|xml2arrow|saxon SPEC OUTPUT     (a spec in JSON, from whole_process.py)
"""

import gc
import json
import math
import re
import sys
import tempfile
from itertools import pairwise
from pathlib import Path


def by_iterparse(files, records, paths):
    """A tuned loop with compiled XPath. It leaves the values uncleaned and unlabelled."""
    from lxml import etree

    with Path(files[0]).open("rb") as file:
        head = file.read(2000)
    tags, uri = records.rpartition("/")[2].strip("()").split("|"), re.search(rb'xmlns="(.*?)"', head)
    paths = [f"./{path}" if path[0] == "/" else path for path in paths]
    paths = [path if "@" in path else f"{path}/text()" for path in paths]
    if namespaces := uri and {"n": uri[1].decode()}:
        tags, paths = [f"{{*}}{tag}" for tag in tags], [re.sub(r"(^|/)(?=\w)", r"\1n:", path) for path in paths]
    selectors = [etree.XPath(path, smart_strings=False, namespaces=namespaces) for path in paths]
    has_dtd = bool(re.search(rb'<!DOCTYPE \w+ (\[|SYSTEM ")', head))
    options = {"attribute_defaults": True, "resolve_entities": True} if has_dtd else {}
    baskets = []
    for file in files:
        for _, record in etree.iterparse(str(file), tag=tags, collect_ids=False, **options):
            basket = []
            for select in selectors:
                basket += select(record)
            baskets.append(tuple(basket))
            record.clear()
            while record.getprevious() is not None:
                del record.getparent()[0]
    return baskets


def by_xml2arrow(files, records, paths):
    """Values stay in Arrow until they are coded, so that equal ones become one Python object."""
    import numpy as np
    import pyarrow as pa
    from xml2arrow import XmlToArrowParser

    root, _, tag = records.rpartition("/")

    def numbers(array):  # to_numpy would import pandas
        return np.frombuffer(array.buffers()[1], np.int32, len(array))

    def table(below, paths):
        """Its rows are all children of its element, with nulls where they have other names."""
        fields = [{"name": own, "xml_path": f"{records}/{own}", "data_type": "Utf8", "nullable": True} for own in paths]
        return {
            "name": root + below,
            "xml_path": root + below,
            "levels": [tag, "child"][: 1 + bool(below)],
            "fields": fields,
        }

    layouts = {
        "row": [table("", paths)],
        "order": [table("", paths[:-1]), table("/order/line", paths[-1:])],
        "article": [table("", []), table("/article", paths)],
        "way": [table("", []), table("/way", paths)],
        "PubmedArticle": [table("", []), table("/PubmedArticle/MedlineCitation/MeshHeadingList", paths)],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(json.dumps({"tables": layouts[tag]}))
        batches = XmlToArrowParser(Path(folder, "config.yaml")).parse(*files).values()
    pairs = [
        batch.select([f"<{tag}>", path]).drop_null()
        for batch in batches
        for path in paths
        if path in batch.schema.names
    ]
    coded = pa.concat_arrays([pair[1] for pair in pairs]).dictionary_encode()
    values = np.array(coded.dictionary.to_pylist(), object)[numbers(coded.indices)]
    if tag == "row":
        return list(zip(*(part.tolist() for part in np.split(values, len(paths))), strict=True))
    owners = np.concatenate([numbers(pair[0]) for pair in pairs])
    items = tuple(values[np.argsort(owners, kind="stable")].tolist())
    return [items[start:end] for start, end in pairwise([0, *np.cumsum(np.bincount(owners)).tolist()])]


def by_saxon(files, _records, _paths):
    """Only for the orders and customers of whole_process.py."""
    from saxonche import PySaxonProcessor

    query = """
        let $customers := map:merge(/data/customer ! map:entry(string(@id), concat(region, " ", tier)))
        return string-join(/data/order ! string-join((@channel, item, $customers(string(@customer))), " "), ",")
    """
    with PySaxonProcessor(license=False) as saxon:
        engine = saxon.new_xquery_processor()
        engine.declare_namespace("map", "http://www.w3.org/2005/xpath-functions/map")
        text = engine.run_query_to_value(input_file_name=files[0], query_text=query).head.string_value
    return [basket.split() for basket in text.split(",")]


def rules_of(baskets, options):
    """Without an empty basket, pyfim leaves out the items that every basket has."""
    import fim

    least = math.ceil(options["min_support"] * len(baskets) - 1e-9)
    baskets.append(())
    return fim.fpgrowth(
        baskets, target="r", supp=-least, conf=100 * options["min_confidence"], mode="o", zmin=2, report="ab"
    )


if __name__ == "__main__":
    gc.disable()
    spec = json.loads(Path(sys.argv[2]).read_text())
    read = {"iterparse": by_iterparse, "xml2arrow": by_xml2arrow, "saxon": by_saxon}[sys.argv[1]]
    paths = [path.removeprefix("$r/") for path in spec["return"].values()]
    baskets = read([spec["source"]], spec["for"].get("$r"), paths)
    Path(sys.argv[3]).write_text(json.dumps(rules_of(baskets, *spec["mine"].values())))
