"""Takes apart the name tests of a compiled query."""

from xarframe.plugin.exporting import XML, Dialect


def split_name(test: str, dialect: Dialect) -> tuple[str, str | None, str]:
    """The prefix of a name test, its namespace unless that is up to the document, and its local part."""
    if test.startswith("Q{"):
        uri, _, local = test[2:].rpartition("}")
        return "", uri, local
    prefix, _, local = test.rpartition(":")
    return prefix, dict(dialect.namespaces, xml=XML[1]).get(prefix), local
