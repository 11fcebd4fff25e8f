"""`xarframe compare`, and `xarframe.compare`. What they need is imported only when they run."""

from argparse import ArgumentParser
from typing import TYPE_CHECKING, Any, cast

from xarframe.plugin import Command, InputError, Invocation

if TYPE_CHECKING:
    from xarframe.plugin.nodes import RunOptions, Sources
    from xarframe_subgroups.compare.comparison import Comparison


def compare(
    old: "Sources", new: "Sources", spec: Any = None, *, encoding: str | None = None, dtd: str | None = None, **how: Any
) -> "Comparison":
    """What changed from some documents to others. The other keywords are those of `xarframe.load`."""
    from xarframe.plugin.nodes import require_run_options
    from xarframe_subgroups.compare import compare_documents

    require_run_options("compare", options := cast("RunOptions", how))
    if old is None or new is None:
        raise InputError("name both the old documents and the new")
    if spec is not None and (encoding or dtd):
        raise InputError("with a spec, give `encoding` and `dtd` in the spec")
    return compare_documents(old, new, spec, {"encoding": encoding, "dtd": dtd}, options)


def _add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="the earlier documents: a file, a folder or a glob in quotes")
    parser.add_argument("new", metavar="NEW", help="the later documents")
    parser.add_argument(
        "--spec", metavar="SPEC", help="compare this spec's records and fields, and of all else the paths"
    )
    parser.add_argument("--format", metavar="F", choices=("text", "json"), help="text or json")
    parser.add_argument("--encoding", metavar="NAME", help="the true encoding, where the documents' label is wrong")
    parser.add_argument("--dtd", metavar="FILE", help="a DTD for the documents' entities and default attributes")


def _run(call: Invocation) -> None:
    from xarframe_subgroups.compare.comparison import format_for

    given = call.arguments
    comparison = compare(given.old, given.new, given.spec, encoding=given.encoding, dtd=given.dtd, **call.how)
    with call.output(comparison.files) as stream:
        comparison.write(stream, given.format or format_for(given.output))
    call.tell(comparison.notes)


COMPARE = Command("compare", "Show what changed between two sets of documents.", _add_arguments, _run, compare)
