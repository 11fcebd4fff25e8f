"""`xarframe profile`"""

import argparse
import sys

from xarframe.api.mining import profile
from xarframe.cli.console import print_notes, running

_PATHS_SHOWN = 150


def run_command(options: argparse.Namespace) -> int:
    with running(options) as how:
        found = profile(options.sources, options.encoding, **how)
    if options.output:
        found.save(options.output)
    lines = [*found.lines(options.rows or _PATHS_SHOWN), ""]
    if found.why_no_spec:
        lines.append(f"No spec: {found.why_no_spec}.")
    elif options.output:
        lines += [*found.choices, f"Run the draft with: xarframe mine {options.output}"]
    else:
        lines += ["# A draft of a spec. -o FILE saves it.", *found.spec_text().splitlines()]
    sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode(errors="backslashreplace"))
    print_notes(found.notes, options.quiet)
    return 0
