"""The commands and their arguments."""

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import xarframe
from xarframe.errors import printable

_EXIT_STATUS = "exit status: 0 done, 1 check found violations, 2 bad usage, spec or input, 3 a limit was reached"
_MOST_NUMBERS = 10_000_000
_UNITS = {"K": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}


def command_parser(make: Callable[..., argparse.ArgumentParser], name: str, summary: str) -> argparse.ArgumentParser:
    parser = make(
        prog=f"xarframe {name}", description=f"{summary[:1].upper()}{summary[1:].rstrip('.')}.", epilog=_EXIT_STATUS
    )
    parser.add_argument("--debug", action="store_true", help="show the traceback of an error")
    return parser


def parse_arguments(words: Sequence[str]) -> argparse.Namespace:
    """For a built-in command, or for none."""
    parser = argparse.ArgumentParser(
        prog="xarframe", description="Find exact rules directly in XML.", epilog=_EXIT_STATUS
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return command_parser(partial(commands.add_parser, name, help=summary), name, summary)

    mine = command("mine", "run a miner on a spec's documents, or on documents with no spec")
    _add_spec(mine, "the query, in YAML; or a document, folder or glob, to have one drafted")
    mine.add_argument("--miner", metavar="NAME", help="the miner to run (default: the spec's first)")
    mine.add_argument(
        "--set", metavar="KEY=VALUE", action="append", default=[], help="a miner's option, its value in YAML"
    )
    mine.add_argument("--format", metavar="F", help="table, json, csv, parquet, or a plugin's format")
    mine.add_argument("--table", metavar="NAME", help="the table to show, or to put in CSV or Parquet")
    mine.add_argument("--rows", metavar="N", type=_positive, help="the rows to show in the terminal (default: 20)")
    add_run(mine)

    extract = command("extract", "show the records and items that a spec gives")
    _add_spec(extract)
    extract.add_argument("--format", metavar="F", help="table, jsonl, csv, parquet, spmf or spmf-items")
    extract.add_argument("--rows", metavar="N", type=_positive, help="only the first records (default: all)")
    add_run(extract)

    plan = command("plan", "show how a spec will be read, what is slow in it, and how to avoid that")
    plan.add_argument("spec", metavar="SPEC", help="the query, in YAML; its documents are not opened")
    plan.add_argument("--format", choices=["text", "json"], help="text (the default) or json")

    explain = command("explain", "list the records that support a saved rule, and its exceptions")
    explain.add_argument("result", metavar="RESULT", help="a result that was saved as JSON")
    explain.add_argument("sources", metavar="SOURCE", nargs="*", default=[], help="the documents, if they have moved")
    explain.add_argument("--rule", metavar="N", type=_positive, required=True, help="the rule's number, from 1")
    explain.add_argument("--rows", metavar="N", type=_positive, help="the records to show of each kind (default: 10)")
    explain.add_argument("--format", choices=["table", "json"], help="json lists every record")
    explain.add_argument("-o", "--output", metavar="FILE", type=Path, help="write every record here")
    add_run(explain)

    check = command("check", "list the records that break a contract, or saved or written rules")
    _add_applying(
        check,
        "a contract, a result that was saved as JSON, or a spec with written rules",
        "text, json, junit, github, gitlab or html",
    )
    check.add_argument(
        "--tolerate", metavar="RATE", help="a fixed share of exceptions that any rule may have, such as 0 or 2%%"
    )
    add_run(check)

    predict = command("predict", "give each record its class from a tree, or its missing items from rules")
    _add_applying(predict, "a result that was saved as JSON", "text, json, csv or parquet")
    predict.add_argument("--field", metavar="NAME", help="suggest only this field's items")
    predict.add_argument("--top", metavar="N", type=_positive, help="the most items for a record (default: all)")
    add_run(predict)

    export = command("export", "write a saved result in another format")
    export.add_argument("result", metavar="RESULT", help="a result that was saved as JSON, or a contract")
    add_output(export)
    export.add_argument("--format", metavar="F", help="schematron, xquery, pmml, dot, or any format of mine")
    export.add_argument("--table", metavar="NAME", help="the table to put in CSV or Parquet")
    export.add_argument("--rows", metavar="N", type=_positive, help="only the best rules, in a text or a drawing")

    profile = command("profile", "show what is in some documents, and draft a spec for them")
    profile.add_argument(
        "sources", metavar="SOURCE", nargs="+", help="files, folders or globs; - is the standard input"
    )
    profile.add_argument("-o", "--output", metavar="SPEC", type=Path, help="save the draft here")
    profile.add_argument("--rows", metavar="N", type=_positive, help="the paths to show (default: 150)")
    for subparser in (mine, export):
        add = partial(subparser.add_argument, action="append")
        add("--having", metavar="TEST", help="only the rules that meet this, such as 'lift >= 2'")
        add("--sort-by", metavar="MEASURE", help="the order of the rules, such as lift, or 'count ascending'")
    for subparser in (mine, profile):
        subparser.add_argument(
            "--encoding", metavar="NAME", help="the true encoding, where the documents' label is wrong"
        )
    add_run(profile)

    command("plugins", "list the miners with their options, and all else that plugins bring")
    command("schema", "print the JSON Schema of a spec, for editors")

    if words and words[0] in commands.choices:
        return commands.choices[words[0]].parse_intermixed_args(words[1:], argparse.Namespace(command=words[0]))
    if "--version" not in words:  # all else shows the commands
        from xarframe.cli.summaries import plugin_summaries

        for name, written in plugin_summaries().items():
            summary = printable(written).rstrip(".").replace("%", "%%")
            command(name, summary[:1].lower() + summary[1:])
    if parser.parse_args(words).version:
        print(f"xarframe {xarframe.__version__}")
        parser.exit()
    parser.print_help(sys.stderr)
    raise SystemExit(2)


def _add_spec(parser: argparse.ArgumentParser, meaning: str = "the query, in YAML") -> None:
    parser.add_argument("spec", metavar="SPEC", help=meaning)
    parser.add_argument(
        "sources",
        metavar="SOURCE",
        nargs="*",
        default=[],
        help="files, folders or globs that replace the spec's; - is the standard input",
    )
    add_output(parser)


def _add_applying(parser: argparse.ArgumentParser, meaning: str, formats: str) -> None:
    parser.add_argument("result", metavar="RESULT", help=meaning)
    parser.add_argument("sources", metavar="SOURCE", nargs="+", help="files, folders or globs; - is the standard input")
    add_output(parser)
    parser.add_argument("--format", metavar="F", help=formats)
    parser.add_argument(
        "--rule", dest="rules", metavar="N", type=_numbers, action="extend", help="only these rules, such as 1,4-9"
    )
    parser.add_argument("--min-confidence", metavar="SHARE", help="only rules that were mined with this confidence")
    parser.add_argument("--min-count", metavar="N", type=_positive, help="only rules that were mined with this count")


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="write here, in the format of the file's ending"
    )


def add_run(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("running")
    group.add_argument("--jobs", metavar="N", type=_positive, help="workers (default: one per core)")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    group.add_argument("--cache", metavar="DIR", help="skip the reading while documents and query stay the same")
    group.add_argument("--skip-bad-files", action="store_true", help="leave out unreadable documents, and list them")
    group.add_argument("--strict", action="store_true", help="refuse XML with flaws that would be read past")
    group.add_argument("--max-rows", metavar="N", type=_positive, help="the most rows in a table (default: 50 million)")
    group.add_argument("--max-memory", metavar="SIZE", type=_size, help="such as 4G (default: 3/4 of the memory)")
    group.add_argument("--max-seconds", metavar="S", type=float, help="the longest that the work may take")
    group.add_argument("-q", "--quiet", action="store_true", help="no progress and no notes, only warnings")


def _positive(text: str) -> int:
    if not text.replace("_", "").isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        first, _, last = part.strip().partition("-")
        span = range(_positive(first), _positive(last or first) + 1)
        if not 0 < span.stop - span.start <= _MOST_NUMBERS:
            raise argparse.ArgumentTypeError(f"{part!r} is not a range such as 4-9")
        numbers += span
    return numbers


def _size(text: str) -> int:
    if not (size := re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])B?", text.upper())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 500M or 4G")
    return int(float(size[1]) * _UNITS[size[2]])
