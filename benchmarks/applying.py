"""Saved rules on new documents."""

from functools import partial

from lxml import etree, isoschematron

import xarframe
from documents import GRADED_ROWS, ORDERS, ROWS
from harness import Row, in_turns, measure, require_equal
from reading import MEGABYTES, load

RULES = 1000
SVRL = "{http://purl.oclc.org/dsdl/svrl}"


def mined(shape, folder):
    """Rules, the numbers of the 1,000 most confident ones, and a tree; all from a document of their own."""
    dataset = xarframe.load(shape.spec(shape.write(folder / "old.xml", 5, seed=2)))
    rules = dataset.mine("apriori", min_count=10, min_confidence=0.1, max_consequent=1)
    best = rules.rules["confidence"].to_numpy().argsort(kind="stable")[::-1][:RULES] + 1
    require_equal(len(best), RULES, "the number of rules")
    return rules, best.tolist(), dataset.mine("id3", target=next(iter(shape.fields)), max_depth=4)


def compare(name, shape, folder):
    (rules, best, tree), source = mined(shape, folder), shape.write(folder / "new.xml", MEGABYTES)
    cases = {
        f"check, {RULES:,} rules": (lambda: len(rules.check(source, rules=best, tolerate=0).violations), "violations"),
        f"predict, {RULES:,} rules": (lambda: len(rules.predict(source, rules=best)), "items"),
        "predict, a tree": (lambda: len(tree.predict(source)), "classes"),
    }
    for case, (work, noun) in cases.items():
        sides = [partial(measure, work, 3), lambda: measure(lambda: load(shape.spec(source)), 3)[0]]
        (ours, rows), reading = in_turns(sides, 3)
        yield Row(f"{name}: {case}", ours, reading, f"{rows:,} {noun}")


def against_reading(folder):
    """From 200 MB to the table with each row's file, line and path, against reading the same file to baskets."""
    yield from compare("Nested elements", ORDERS, folder)
    yield from compare("Attribute rows", GRADED_ROWS, folder)


def on_noise(folder):
    """The same on rows of independent values, where each record breaks several rules."""
    return compare("Attribute rows", ROWS, folder)


def against_schematron(folder):
    """From the file to the violations, against the exported schema, compiled beforehand. Both must flag as many."""
    rules = xarframe.mine(ORDERS.spec(ORDERS.write(folder / "old.xml", 5, seed=2)), miner="apriori", top=RULES)
    rules.save(folder / "rules.sch")
    schema = isoschematron.Schematron(file=str(folder / "rules.sch"), store_report=True)
    for megabytes in (1, 3):
        source = ORDERS.write(folder / "new.xml", megabytes)
        ours, outcome = measure(lambda source=source: rules.check(source, tolerate=0))
        theirs, _ = measure(lambda source=source: schema.validate(etree.parse(source)), repeats=1)
        require_equal(
            len(outcome.violations),
            sum(1 for _ in schema.validation_report.iter(f"{SVRL}failed-assert")),
            "the violations",
        )
        yield Row(
            f"{len(rules.rules):,} rules, {megabytes} MB", ours, theirs, f"{len(outcome.violations):,} violations"
        )
