"""Learns what always held last month, and fails if this month's documents break it.

usage: python gate.py LAST_MONTH THIS_MONTH OUTPUT_FOLDER
"""

import sys
from pathlib import Path

import xarframe


def gate(last_month: str, this_month: str, output: Path) -> bool:
    output.mkdir(parents=True, exist_ok=True)
    rules = xarframe.mine(Path(__file__).with_name("shipments.yaml"), last_month)
    rules.save(output / "rules.json")

    outcome = rules.check(this_month)
    outcome.save(output / "junit.xml")
    print(outcome)
    return outcome.passed


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    try:
        sys.exit(0 if gate(sys.argv[1], sys.argv[2], Path(sys.argv[3])) else 1)
    except xarframe.XarframeError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
