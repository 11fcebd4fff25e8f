"""Expressions give what Saxon gives, on both routes, and fail where it fails."""

import os
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import unquote

import pytest

import xarframe
from expression_worlds import World, saxons_answers
from outside_readers import saxon
from routes import general_route

IS_THOROUGH = os.environ.get("HYPOTHESIS_PROFILE") == "thorough"
NO_VALUE = "there is no value where one is needed"  # Saxon does not look at an argument that it can do without


def our_answers(expression, records):
    """The values as items and the exact text of the whole sequence, for each record; or the error."""
    fields = {"items": expression, "whole": f'encode-for-uri(string-join(({expression}), "|"))'}
    try:
        dataset = xarframe.load({"for": {"$r": "/d/r"}, "return": fields}, f"<d>{''.join(records)}</d>".encode())
    except xarframe.XarframeError as error:
        return error.message
    return [
        (
            sorted(item.removeprefix("items=") for item in items if item.startswith("items=")),
            "".join(unquote(item.removeprefix("whole=")) for item in items if item.startswith("whole=")),
        )
        for items in dataset.transactions()
    ]


def differences(expression, records, answers):
    sound = [(record, answer) for record, answer in zip(records, answers, strict=True) if answer is not None]
    for route in (nullcontext, general_route):
        with route():
            if sound and (ours := our_answers(expression, [record for record, _ in sound])) != [
                own for _, own in sound
            ]:
                for (record, answer), own in zip(
                    sound, [ours] * len(sound) if isinstance(ours, str) else ours, strict=True
                ):
                    if own not in (answer, NO_VALUE):
                        yield expression, own, answer, record
            if None in answers and not isinstance(
                ours := our_answers(expression, [record := records[answers.index(None)]]), str
            ):
                yield expression, ours, "an error", record


@pytest.mark.parametrize("seed", range(10, 14 if IS_THOROUGH else 11))
def test_random_expressions(seed):
    world = World(seed)
    for expression, answers in world.expressions(1300 if IS_THOROUGH else 150):
        assert not list(differences(expression, world.records, answers))


RECORD = (
    '<r k="v" xml:lang="de-AT"><a i="1"><b>x</b></a><a i="2"><!--c--><b>x</b><?pi data?></a>'
    '<p:n xmlns:p="urn:p" p:at="1">t</p:n><नाम>1</नाम><preț ชื่อ="2"/><a·b>3</a·b><𐐷x>4</𐐷x>'
    "<order-भाग>5</order-भाग><ifé>6</ifé><divि>7</divि></r>"
)
CALLS = [
    line for line in Path(__file__).with_name("library_calls.txt").read_text("utf-8").splitlines() if line[0] != "#"
]


@pytest.mark.parametrize("expression", CALLS)
def test_the_library_with_awkward_arguments(expression):
    document = saxon().parse_xml(xml_text=f'<?xml version="1.1"?><d>{RECORD}</d>', encoding="UTF-8")
    assert not list(differences(expression, [RECORD], saxons_answers(expression, document, 1)))
