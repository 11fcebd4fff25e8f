"""`xarframe predict`"""

import argparse

from xarframe.api.classes import predict
from xarframe.cli.console import chosen_writer, output_stream, print_notes, running, settings_of


def run_command(options: argparse.Namespace) -> int:
    format_ = chosen_writer(options, "predictions").name
    with running(options) as how:
        predictions = predict(
            options.result,
            options.sources,
            rules=options.rules,
            min_confidence=options.min_confidence,
            min_count=options.min_count,
            field=options.field,
            top=options.top,
            **how,
        )
    with settings_of(options).in_force(), output_stream(options.output, predictions.files) as stream:
        predictions.write(stream, format_)
    print_notes(predictions.notes, options.quiet)
    return 0
