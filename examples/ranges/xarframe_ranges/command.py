"""A command: `xarframe span SPEC FIELD` gives a field's lowest and highest number."""

from argparse import ArgumentParser

import xarframe
from xarframe import plugin

from .condition import plain


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("spec", help="the spec that names the documents")
    parser.add_argument("field", help="a field of numbers")


def run(invocation: plugin.Invocation) -> None:
    spec, field = invocation.arguments.spec, invocation.arguments.field
    dataset = xarframe.load(spec, **invocation.how)
    invocation.tell(dataset.notes)
    numbers = [number for row in dataset.column(field, "decimal").lists() for number in row]
    line = f"{field}: {plugin.counted(len(numbers), 'number')}"
    if numbers:
        line += f" from {plain(min(numbers))} to {plain(max(numbers))}"
    # Naming the inputs keeps -o from overwriting one of them.
    with invocation.output([spec, *dataset.files]) as stream:
        stream.write(f"{line}\n".encode())


SPAN = plugin.Command("span", "Show the lowest and the highest number of a field.", add_arguments, run)
