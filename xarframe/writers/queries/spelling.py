"""Reads the names, literals and excluded texts of a compiled query."""

from xarframe.columns.refinement import Refinement
from xarframe.columns.texts import clean
from xarframe.query.model import Dialect
from xarframe.query.syntax import Expr

_XML = "http://www.w3.org/XML/1998/namespace"


def literal_text(literal: Expr) -> str:
    quote = literal.name[0]
    return literal.name[1:-1].replace(quote * 2, quote)


def split_name(test: str, dialect: Dialect) -> tuple[str, str | None, str]:
    """The prefix of a name test, its namespace unless that is up to the document, and its local part."""
    if test.startswith("Q{"):
        uri, _, local = test[2:].rpartition("}")
        return "", uri, local
    prefix, _, local = test.rpartition(":")
    return prefix, dict(dialect.namespaces, xml=_XML).get(prefix), local


def separators(refinement: Refinement) -> list[str]:
    return [_folded(separator, refinement) for separator in refinement.split]


def excluded_texts(refinement: Refinement) -> list[str]:
    return [clean(_folded(text, refinement)) for text in refinement.exclude]


def _folded(text: str, refinement: Refinement) -> str:
    return text.lower() if refinement.fold_case else text
