"""`xarframe plan`"""

import argparse
import json

from xarframe.api.planning import plan


def run_command(options: argparse.Namespace) -> int:
    planned = plan(options.spec)
    print(json.dumps(planned.to_dict(), indent=2) if options.format == "json" else planned)
    return 0
