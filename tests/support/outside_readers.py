"""Runs exported rules with programs that we did not write: lxml's Schematron and Saxon."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlparse

import pytest
from lxml import etree, isoschematron

import xarframe

_LOADS_DTDS = "http%3A//apache.org/xml/features/nonvalidating/load-external-dtd"
SVRL = "{http://purl.oclc.org/dsdl/svrl}"


class Validation(NamedTuple):
    """`flagged` has (rule, file, path). The rest are the messages of the pattern `values`."""

    flagged: set
    failures: list
    warnings: list


def exported(result, name):
    """Exports from the saved result alone."""
    result.save("result.json")
    xarframe.load_result("result.json").save(name)
    return name


def violations(result, documents):
    """(rule, file, path) for each violation that `check` finds."""
    found = result.check(documents, tolerate=0).violations.to_pylist() if len(result.rules) else []
    return {(own["rule"], Path(own["file"]).name, own["path"]) for own in found}


def address(element):
    def written(own):
        return ":".join(filter(None, [own.prefix, etree.QName(own).localname]))

    if element.getparent() is None:
        return f"/{written(element)}"
    before = sum(written(own) == written(element) for own in element.itersiblings(etree.Element, preceding=True))
    return f"{address(element.getparent())}/{written(element)}[{before + 1}]"


def validate(result, documents):
    validator = isoschematron.Schematron(etree.parse(exported(result, "rules.sch")), store_report=True)
    flagged, messages = set(), defaultdict(list)
    for name in documents:
        document = etree.parse(name, etree.XMLParser(load_dtd=True, resolve_entities=True))
        validator.validate(document)
        for entry in validator.validation_report.iterfind("*[@location]"):
            if rule := entry.get("id"):
                flagged.add((int(rule.removeprefix("rule-")), Path(name).name, address(_located(document, entry))))
            else:
                messages[entry.tag].append(entry.findtext(f"{SVRL}text"))
    return Validation(flagged, messages[f"{SVRL}failed-assert"], messages[f"{SVRL}successful-report"])


def _located(document, entry):
    """The validator counts an element among those of its local name, whatever their namespace."""
    (element,) = document.xpath(re.sub(r" and namespace-uri\(\)='[^']*'", "", entry.get("location")))
    return element


@cache
def saxon():
    processor = pytest.importorskip("saxonche").PySaxonProcessor(license=False)
    # Or it would fetch any DTD that a document names.
    processor.set_configuration_property(f"http://saxon.sf.net/feature/parserFeature?uri={_LOADS_DTDS}", "false")
    return processor


def run_query(result, documents):
    processor = saxon()
    query = processor.new_xquery_processor()
    uris = pytest.importorskip("saxonche").PyXdmValue(processor)
    for name in documents:
        uris.add_xdm_item(processor.make_string_value(Path(name).resolve().as_uri()))
    query.set_parameter("documents", uris)
    query.set_parameter("exceptions-shown", processor.make_integer_value(10**6))
    text = Path(exported(result, "rules.xq")).read_text("utf-8")
    return etree.fromstring(query.run_query_to_string(query_text=text, encoding="UTF-8").encode())


def assert_saxon_agrees(result, documents):
    report = run_query(result, documents)
    counted = [
        {
            **{side: [label.text for label in rule.iter(side)] for side in ("antecedent", "consequent")},
            **{name: int(rule.get(name)) for name in ("count", "antecedent_count")},
        }
        for rule in report
    ]
    assert counted == result.rules.select(["antecedent", "consequent", "count", "antecedent_count"]).to_pylist()
    assert report.get("records") == (str(result.records) if len(result.rules) and result.records else None)
    exceptions = {
        (int(rule.get("number")), Path(unquote(urlparse(own.get("file")).path)).name, own.get("path"))
        for rule in report
        for own in rule.iter("exception")
    }
    assert exceptions == violations(result, documents)


def assert_lxml_agrees(result, documents):
    validation = validate(result, documents)
    assert validation.failures == [], validation.failures
    assert validation.flagged == violations(result, documents)
