"""`check` with 1,000 rules and `predict`, from the file to a JSON file, against reading alone and lxml's Schematron.

usage: python benchmarks/applying.py [MEGABYTES]
"""

import sys
import tempfile
from pathlib import Path

import xarframe
from documents import ORDERS, ROWS
from harness import best_time, print_table, ratio, seconds
from reading import load

RULES = 1000
SCHEMATRON_MEGABYTES = 1


def mined(shape, folder):
    """From another document than the one that they are applied to."""
    dataset = xarframe.load(shape.spec(shape.write(folder / "old.xml", 5, seed=2)))
    rules = dataset.mine("apriori", top=RULES, max_consequent=1, min_confidence=0.5)
    return rules, dataset.mine("id3", target=next(iter(shape.fields)), max_depth=4)


def against_reading(name, shape, folder, megabytes):
    (rules, tree), source = mined(shape, folder), shape.write(folder / "new.xml", megabytes)
    reading, _ = best_time(lambda: load(shape, source), repeats=3, seconds=20)
    jobs = {
        f"check, {len(rules.rules):,} rules": lambda: rules.check(source),
        "predict, the best missing item": lambda: rules.predict(source, top=1),
        "predict, classes": lambda: tree.predict(source),
    }
    for job, apply in jobs.items():
        spent, outcome = best_time(apply, repeats=3, seconds=20)
        writing, _ = best_time(lambda outcome=outcome: outcome.save(folder / "out.json"), repeats=2)
        size = len(outcome.violations if "check" in job else outcome)
        yield (
            name,
            job,
            f"{size:,}",
            seconds(reading),
            seconds(spent),
            ratio(spent, reading),
            ratio(spent + writing, reading),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        size = float(sys.argv[1]) if sys.argv[1:] else 200
        print_table(
            ("Input", "Work", "Rows", "Reading", "Applying", "Times as long", "With a JSON file"),
            (
                row
                for name, shape in (("Nested elements", ORDERS), ("Attribute rows", ROWS))
                for row in against_reading(name, shape, Path(scratch), size)
            ),
        )
