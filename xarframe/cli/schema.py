"""`xarframe schema`"""

import argparse
import json

from xarframe.api.schema import spec_schema


def run_command(_options: argparse.Namespace) -> int:
    print(json.dumps(spec_schema(), indent=2))
    return 0
