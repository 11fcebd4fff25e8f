"""Lists the nodes of a subtree as texts, so that whole subtrees travel as a column like any other.

A node's text is a mark, its spelling, a space and its value. An element is followed by its attributes,
its children and `END`. A spelling is the name as written. In a namespace, it goes on with each prefix
that the document lets a spec use for it, after a comma, and then `{` and the namespace.
"""

import re
from html import escape

import pyarrow as pa
import pyarrow.compute as pc

from xarframe.columns.arrays import Ints, to_numpy
from xarframe.columns.texts import Column
from xarframe.parsing.names import Names, literal
from xarframe.query.model import Dialect

# The marks. A container is an element with children and no text of its own; any other element has the mark <.
CONTAINER, ATTRIBUTE, END = "(", "@", ">"
SEPARATOR = "\x03"  # a stylesheet types it as ~

_TEMPLATES = """
<xsl:template match="@*|text()" mode="nodes"/>
<xsl:template match="*" mode="nodes">
  <xsl:choose>
    <xsl:when test="not(node())">
      <xsl:text>~&lt;</xsl:text>{element}<xsl:text> </xsl:text>{attributes}
    </xsl:when>
    <xsl:when test="text()[normalize-space()]">
      <xsl:text>~&lt;</xsl:text>{element}<xsl:text> </xsl:text>
      <xsl:apply-templates select="." mode="value"/>{attributes}<xsl:apply-templates select="*" mode="nodes"/>
    </xsl:when>
    <xsl:otherwise>
      <xsl:text>~(</xsl:text>{element}<xsl:text> </xsl:text>
      <xsl:if test="normalize-space()"><xsl:apply-templates select="." mode="value"/></xsl:if>
      {attributes}<xsl:apply-templates select="*" mode="nodes"/>
    </xsl:otherwise>
  </xsl:choose>
  <xsl:text>~&gt;</xsl:text>
</xsl:template>
"""
_ATTRIBUTES = """
<xsl:for-each select="@*"><xsl:text>~@</xsl:text>{}<xsl:text> </xsl:text><xsl:value-of select="."/></xsl:for-each>
"""
_NAME = '<xsl:value-of select="name()"/>'


def listing_templates(names: Names) -> str:
    """The mode `nodes`, which lists the element that it is applied to."""
    if names.is_uniform and not names.at_root and re.fullmatch(r"[\w:/.#-]*", names.default_uri):
        # Every element is in one namespace, so no node needs to be asked for its own.
        element, attribute = _NAME + (f"<xsl:text>{{{names.default_uri}</xsl:text>" if names.default_uri else ""), _NAME
    else:
        element = _spelling(names, (*names.at_root, ("", names.root_uri)), "namespace::*")
        attribute = _spelling(names, names.at_root, "../namespace::*")
    return _TEMPLATES.format(element=element, attributes=_ATTRIBUTES.format(attribute))


def _spelling(names: Names, at_root: tuple[tuple[str, str], ...], in_scope: str) -> str:
    prefixes = "".join(f'<xsl:if test="$uri={escape(literal(uri))}">,{prefix}</xsl:if>' for prefix, uri in at_root)
    if not names.is_uniform:
        prefixes += f'<xsl:for-each select="{in_scope}[name() and . = $uri]">,{_NAME}</xsl:for-each>'
    return (
        f'{_NAME}<xsl:if test="namespace-uri()"><xsl:variable name="uri" select="namespace-uri()"/>'
        f'{prefixes}{{<xsl:value-of select="$uri"/></xsl:if>'
    )


def listed(offsets: Ints, listings: pa.LargeStringArray) -> Column:
    """Row `r` holds the nodes of `listings[offsets[r]:offsets[r + 1]]`."""
    nodes = pc.split_pattern(listings, SEPARATOR)
    return Column.from_texts(to_numpy(nodes.offsets).astype("int64")[offsets], nodes.values)


def names_of(mark_and_spelling: str, dialect: Dialect) -> list[str]:
    """Every name that matches such a node in a spec, the most natural first."""
    is_attribute = mark_and_spelling[0] == ATTRIBUTE
    spelling, _, uri = mark_and_spelling[1:].partition("{")
    written, *declared = spelling.split(",")
    own_prefix, _, local = written.rpartition(":")
    in_spec = dict(dialect.namespaces)
    prefixes = [""] if not own_prefix or "" in declared else []
    prefixes += [prefix for prefix, meaning in in_spec.items() if uri and meaning == uri]
    prefixes += [prefix for prefix in (own_prefix, *declared) if prefix not in in_spec]
    names = [f"{prefix}:{local}" if prefix else local for prefix in prefixes] + [f"Q{{{uri}}}{local}"]
    return [ATTRIBUTE * is_attribute + name for name in dict.fromkeys(names)]
