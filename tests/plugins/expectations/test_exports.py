"""Saxon finds with an exported contract the rules that `check` finds broken."""

from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest
from lxml import etree

import feeds
import xarframe
from outside_readers import saxon

SCHEMATRON = "{http://purl.oclc.org/dsdl/schematron}"


def by_xquery(text, files):
    processor, uris = saxon(), pytest.importorskip("saxonche").PyXdmValue(saxon())
    for file in files:
        uris.add_xdm_item(processor.make_string_value(file.resolve().as_uri()))
    query = processor.new_xquery_processor()
    query.set_parameter("documents", uris)
    report = etree.fromstring(query.run_query_to_string(query_text=text, encoding="UTF-8").encode())
    return {int(violation.get("rule")) for violation in report}


def by_schematron(text, files):
    """As its usual compilers do, each pattern becomes a mode of a stylesheet, and each context a template."""
    schema = etree.fromstring(text.encode())
    prefixes = " ".join(
        f"xmlns:{own.get('prefix')}={quoteattr(own.get('uri'))}" for own in schema.iter(f"{SCHEMATRON}ns")
    )
    parts, calls = [etree.tostring(key, encoding="unicode") for key in schema.iter("{*}key")], []
    for mode, rule in enumerate(schema.iter(f"{SCHEMATRON}rule")):
        failure = "<xsl:if test={}>".format(quoteattr(f"not({rule[0].get('test')})"))
        parts.append(f'<xsl:template match={quoteattr(rule.get("context"))} mode="m{mode}" priority="9">')
        parts.append(f"{failure}{rule[0].text.split()[1]}</xsl:if></xsl:template>")
        parts.append(f'<xsl:template match="/|*|@*" mode="m{mode}"/>')
        calls.append(f'<xsl:apply-templates select="/|//*|//@*" mode="m{mode}"/>')
    sheet = (
        f'<xsl:stylesheet version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" {prefixes}>'
        f'<xsl:output method="text"/>{"".join(parts)}<xsl:template match="/">{"".join(calls)}</xsl:template>'
        "</xsl:stylesheet>"
    )
    compiled = saxon().new_xslt30_processor().compile_stylesheet(stylesheet_text=sheet)
    outputs = (compiled.transform_to_string(source_file=str(file.resolve())) or "" for file in files)
    return {int(number) for output in outputs for number in output.split(":") if number}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "ending", "run"),
    [
        (feeds.Orders, "sch", by_schematron),
        (feeds.Orders, "xq", by_xquery),
        (feeds.Invoices, "xq", by_xquery),
        (feeds.Trips, "xq", by_xquery),
    ],
)
def test_saxon_agrees(write, cli, kind, ending, run):
    (feed := kind(1)).write(Path("history"), range(6 if kind is not feeds.Invoices else 12))
    xarframe.learn("history").save("c.yaml")
    assert cli("export", "c.yaml", "-o", f"c.{ending}").status == 0
    feed.per_day, text, broken = 30, Path(f"c.{ending}").read_text("utf-8"), set()
    for number, fault in enumerate([None, *kind.faults]):
        feed.write(folder := Path(str(fault)), [20], fault)
        if not number or fault in ("missing", "repeated", "type", "key", "reference", "product", "dependency"):
            rules = xarframe.check("c.yaml", folder).rules.to_pylist()
            failed = {rule["rule"] for rule in rules if rule["passed"] is False}
            assert run(text, sorted(folder.iterdir())) == failed, fault
            broken |= failed
    assert len(broken) >= 6


@pytest.mark.parametrize(
    ("entry", "name", "message"),
    [
        ("{assert: a, tolerate: 1%}", "c.sch", "c.yaml:1:18: Schematron cannot express tolerate"),
        ("{reference: a, to: /other/b}", "c.sch", "Schematron cannot express the reference a"),
        ("a", "c.pmml", "a contract cannot be written as pmml"),
    ],
)
def test_what_cannot_be_exported_is_refused_by_name(write, cli, entry, name, message):
    status, _, err = cli("export", write("c.yaml", f"expect: {{/r/o: [{entry}]}}"), "-o", name)
    assert (status, message in err, Path(name).exists()) == (2, True, False), err
