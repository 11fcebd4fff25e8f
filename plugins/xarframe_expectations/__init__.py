"""Contracts: learn what good documents look like, check new ones against that, and find the errors in a corpus."""

from argparse import ArgumentParser
from fractions import Fraction
from typing import TYPE_CHECKING, Any, cast

from xarframe.plugin import Checker, Command, Invocation, Run, hookimpl
from xarframe_expectations.model import ContractModel

if TYPE_CHECKING:
    from xarframe.plugin.nodes import Check, RunOptions, Sources, Spec
    from xarframe_expectations.auditing import Audit
    from xarframe_expectations.learning import LearntContract

_FINDINGS_SHOWN = 50


def learn(sources: "Sources", *, encoding: str | None = None, dtd: str | None = None, **how: Any) -> "LearntContract":
    """A contract from documents that are mostly right. The other keywords are those of `xarframe.load`."""
    from xarframe.plugin.nodes import require_run_options
    from xarframe_expectations.learning import learn_contract

    require_run_options("learn", options := cast("RunOptions", how))
    with Run.started(options) as run:
        return learn_contract(sources, {"encoding": encoding, "dtd": dtd}, run)


def audit(
    sources: "Sources", *, rows: int | None = None, encoding: str | None = None, dtd: str | None = None, **how: Any
) -> "Audit":
    """The likely errors in some documents, likeliest first: all, or so many `rows`. The rest is as for `learn`."""
    from xarframe.plugin.nodes import require_run_options
    from xarframe_expectations.auditing import audit_documents

    require_run_options("audit", options := cast("RunOptions", how))
    with Run.started(options) as run:
        return audit_documents(sources, {"encoding": encoding, "dtd": dtd}, rows, run)


def _add_sources(parser: ArgumentParser) -> None:
    parser.add_argument("sources", metavar="SOURCE", nargs="+", help="files, folders or globs; - is the standard input")
    parser.add_argument("--encoding", metavar="NAME", help="the true encoding, where the documents' label is wrong")
    parser.add_argument("--dtd", metavar="FILE", help="a DTD for the documents' entities and default attributes")


def _add_learning(parser: ArgumentParser) -> None:
    _add_sources(parser)
    parser.add_argument("--overwrite", action="store_true", help="replace the file of -o, and any edits in it")


def _add_auditing(parser: ArgumentParser) -> None:
    _add_sources(parser)
    parser.add_argument("--format", metavar="F", help="text, json, junit, github, gitlab or html")
    parser.add_argument(
        "--rows", metavar="N", type=int, help=f"the findings to list (default: {_FINDINGS_SHOWN} as text, or else all)"
    )


def _learn(call: Invocation) -> None:
    from xarframe_expectations.learning import refuse_to_overwrite

    given = call.arguments
    if given.output and not given.overwrite:
        refuse_to_overwrite(given.output)
    contract = learn(given.sources, encoding=given.encoding, dtd=given.dtd, **call.how)
    if given.output:
        contract.save(given.output, overwrite=given.overwrite)
    else:
        with call.output(()) as stream:
            stream.write(contract.text.encode())
    call.tell(contract.notes)


def _audit(call: Invocation) -> None:
    given = call.arguments
    is_on_screen = not given.output and given.format in (None, "text")
    rows = _FINDINGS_SHOWN if given.rows is None and is_on_screen else given.rows
    call.show(audit(given.sources, rows=rows, encoding=given.encoding, dtd=given.dtd, **call.how))


def _check(spec: "Spec", sources: "Sources", tolerate: Fraction | None, run: Run) -> "Check":
    from xarframe_expectations.checking import check_contract

    return check_contract(spec, sources, tolerate, run)


def _export(spec: "Spec", format_: str) -> bytes:
    from xarframe_expectations.exports import export_contract

    return export_contract(spec, format_)


@hookimpl
def xarframe_commands() -> list[Command]:
    return [
        Command("learn", "Learn a contract from documents that are mostly right.", _add_learning, _learn, learn),
        Command("audit", "List the likely errors in some documents.", _add_auditing, _audit, audit),
    ]


@hookimpl
def xarframe_checkers() -> list[Checker]:
    return [Checker("contract", "Assertions, keys and references, by path.", "expect", ContractModel, _check, _export)]
