"""`xarframe check`"""

import argparse

from xarframe.api.checking import Check, check
from xarframe.cli.console import chosen_writer, output_stream, print_notes, running, settings_of

_VIOLATED = 1


def run_command(options: argparse.Namespace) -> int:
    chosen_writer(options, "violations")  # a wrong format fails before the work
    with running(options) as how:
        outcome = check(
            options.result,
            options.sources,
            rules=options.rules,
            min_confidence=options.min_confidence,
            min_count=options.min_count,
            tolerate=options.tolerate,
            **how,
        )
    show(outcome, options)
    return 0 if outcome.passed else _VIOLATED


def show(outcome: Check, options: argparse.Namespace) -> None:
    format_ = chosen_writer(options, "violations").name
    with settings_of(options).in_force(), output_stream(options.output, outcome.files) as stream:
        outcome.write(stream, format_)
    is_summary_shown = format_ == "text" and not options.output
    print_notes([*outcome.notes, *[outcome.summary] * (not is_summary_shown)], options.quiet)
