"""`xarframe schema`"""

import argparse
import json

from xarframe.api.schema import spec_schema
from xarframe.cli.console import print_notes
from xarframe.errors import Note


def run_command(_options: argparse.Namespace) -> int:
    schema, problems = spec_schema()
    print(json.dumps(schema, indent=2))
    print_notes(map(Note.warning, problems))
    return 0
