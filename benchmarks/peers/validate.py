"""Validates a document with lxml: against an XML Schema as a stream, or against Schematron. Fails if it is invalid."""

import sys

from lxml import etree, isoschematron

schema, source, record = sys.argv[1:]
if schema.endswith(".sch"):
    sys.exit(not isoschematron.Schematron(etree.parse(schema)).validate(etree.parse(source)))
for _, element in etree.iterparse(source, tag=record, schema=etree.XMLSchema(etree.parse(schema)), collect_ids=False):
    element.clear()
    while element.getprevious() is not None:
        del element.getparent()[0]
