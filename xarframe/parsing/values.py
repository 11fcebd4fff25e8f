"""The value of an element. XSLT holds the one definition, for both ways of evaluating."""

import threading
from typing import Any

from lxml import etree

from xarframe.columns.texts import clean
from xarframe.parsing.parser import Element
from xarframe.parsing.tags import DEEPEST
from xarframe.runtime import budget

XSI = "http://www.w3.org/2001/XMLSchema-instance"

_IS_NIL = "@xsi:nil[normalize-space() = 'true' or normalize-space() = '1']"
_HAS_TEXT = "not(*) or text()[normalize-space()]"
_CHILDREN = '<xsl:apply-templates select="*" mode="loose"/>'
_OWN = "urn:xarframe"
# libxslt counts up to four levels for each element, and by default stops at 3,000. It has no setting per stylesheet.
etree.XSLT.set_global_max_depth(5 * DEEPEST)


def spending(size: str, condition: str = "") -> str:
    """XSLT that adds a size to the budget, by default unless it is negligible: each call takes the GIL."""
    condition = condition or f"{size} > $negligible"
    return f'<xsl:if test="{condition} and own:spend({size})"/>'


# The mode `loose` gives a value and leaves its white space for the caller to collapse; amid text, that of a container
# must go at once. The mode `value` is for elements that may overlap: it keeps the budget, and skips chains of one text.
_VALUE_TEMPLATES = f"""
<xsl:param name="negligible" select="1 div 0"/>
<xsl:template match="*" mode="value">
  <xsl:choose>
    <xsl:when test="{_IS_NIL}"/>
    <xsl:when test="not(*)"><xsl:value-of select="."/></xsl:when>
    <xsl:when test="not(*/*)"><xsl:apply-templates select="." mode="loose"/></xsl:when>
    <xsl:otherwise>
      {spending(f"string-length() * {budget.BYTES_PER_CHARACTER}")}
      <xsl:choose>
        <xsl:when test="descendant::text()[2] or descendant::*/@xsi:nil">
          <xsl:apply-templates select="." mode="loose"/>
        </xsl:when>
        <xsl:otherwise><xsl:value-of select="."/></xsl:otherwise>
      </xsl:choose>
    </xsl:otherwise>
  </xsl:choose>
</xsl:template>
<xsl:template match="*" mode="loose">
  <xsl:choose>
    <xsl:when test="{_IS_NIL}"/>
    <xsl:when test="{_HAS_TEXT}"><xsl:apply-templates mode="amid-text"/></xsl:when>
    <xsl:otherwise>{_CHILDREN}</xsl:otherwise>
  </xsl:choose>
  <xsl:text> </xsl:text>
</xsl:template>
<xsl:template match="*" mode="amid-text">
  <xsl:choose>
    <xsl:when test="{_IS_NIL}"/>
    <xsl:when test="{_HAS_TEXT}"><xsl:apply-templates mode="amid-text"/></xsl:when>
    <xsl:otherwise>
      <xsl:variable name="joined">{_CHILDREN}</xsl:variable><xsl:value-of select="normalize-space($joined)"/>
    </xsl:otherwise>
  </xsl:choose>
</xsl:template>
"""
_per_thread = threading.local()


def stylesheet(templates: str, declarations: str = "") -> Element:
    """A stylesheet with text output, the given templates, and the modes for values."""
    return etree.fromstring(
        f'<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" '
        f'xmlns:xsi="{XSI}" xmlns:own="{_OWN}" {declarations}>'
        f'<xsl:output method="text" encoding="utf-8"/>{templates}{_VALUE_TEMPLATES}</xsl:stylesheet>',
        etree.XMLParser(recover=True),  # a document's namespace names need not be URIs
    )


def transform(sheet: Element | etree._ElementTree) -> etree.XSLT:
    extensions: Any = {(_OWN, "spend"): lambda _context, size: budget.spend(size)}
    return etree.XSLT(sheet, extensions=extensions, access_control=etree.XSLTAccessControl.DENY_ALL)


def element_value(element: Element) -> str:
    if not len(element) and element.get(f"{{{XSI}}}nil") is None:
        return clean(element.text or "")
    if not hasattr(_per_thread, "value"):
        template = '<xsl:template match="/"><xsl:apply-templates select="*" mode="value"/></xsl:template>'
        _per_thread.value = transform(stylesheet(template))
    return clean(str(_per_thread.value(element)))
