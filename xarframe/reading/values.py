"""The value of an element. XSLT holds the one definition, for both ways of evaluating."""

import threading

from lxml import etree

from xarframe.columns.texts import clean
from xarframe.reading.parsing import Element

XSI = "http://www.w3.org/2001/XMLSchema-instance"

_VALUE_TEMPLATE = """
<xsl:template match="*" mode="value">
  <xsl:choose>
    <xsl:when test="@xsi:nil[normalize-space() = 'true' or normalize-space() = '1']"/>
    <xsl:when test="not(*) or text()[normalize-space()]"><xsl:apply-templates mode="value"/></xsl:when>
    <xsl:otherwise>
      <xsl:variable name="joined">
        <xsl:for-each select="*"><xsl:apply-templates select="." mode="value"/><xsl:text> </xsl:text></xsl:for-each>
      </xsl:variable>
      <xsl:value-of select="normalize-space($joined)"/>
    </xsl:otherwise>
  </xsl:choose>
</xsl:template>
"""
_per_thread = threading.local()


def stylesheet(templates: str, declarations: str = "") -> Element:
    """A stylesheet with text output, the given templates, and the mode `value`."""
    return etree.fromstring(
        f'<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" '
        f'xmlns:xsi="{XSI}" {declarations}>'
        f'<xsl:output method="text" encoding="utf-8"/>{templates}{_VALUE_TEMPLATE}</xsl:stylesheet>',
        etree.XMLParser(recover=True),  # a document's namespace names need not be URIs
    )


def transform(sheet: Element | etree._ElementTree) -> etree.XSLT:
    return etree.XSLT(sheet, access_control=etree.XSLTAccessControl.DENY_ALL)


def element_value(element: Element) -> str:
    if not len(element) and element.get(f"{{{XSI}}}nil") is None:
        return clean(element.text or "")
    if not hasattr(_per_thread, "value"):
        template = '<xsl:template match="/"><xsl:apply-templates select="*" mode="value"/></xsl:template>'
        _per_thread.value = transform(stylesheet(template))
    return clean(str(_per_thread.value(element)))
