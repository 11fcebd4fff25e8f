"""Rules in the query languages of XML. A file is made whole before any of it is written, as a rule may be refused."""

from typing import IO

from xarframe.plugin import Result, WriteOptions, Writer, hookimpl


def _write_schematron(result: Result, stream: IO[bytes], options: WriteOptions) -> None:
    from xarframe_queries.rules import exporting
    from xarframe_queries.schematron import schematron

    with exporting(
        result, options, "Schematron", "XQuery (.xq) can say more, and `xarframe check` applies every rule."
    ) as rules:
        stream.write(schematron(rules))


def _write_xquery(result: Result, stream: IO[bytes], options: WriteOptions) -> None:
    from xarframe_queries.rules import exporting
    from xarframe_queries.xquery import xquery

    with exporting(result, options, "XQuery", "`xarframe check` applies every rule.") as rules:
        stream.write(xquery(rules).encode())


@hookimpl
def xarframe_writers() -> list[Writer]:
    return [
        Writer(
            "schematron", "ISO Schematron that flags the records that break the rules.", (".sch",), _write_schematron
        ),
        Writer("xquery", "XQuery 3.1 that counts the rules in any documents.", (".xq", ".xquery"), _write_xquery),
    ]
