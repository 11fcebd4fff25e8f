"""A typed model alone gives a miner's options validation, places, --set, help and a schema."""

import json
import re
from enum import Enum
from fractions import Fraction
from pathlib import Path
from typing import Literal

import jsonschema
import pytest
import yaml
from pydantic import Field, create_model, field_validator

import xarframe
from xarframe.plugin import Count, Findings, Miner, OptionError, Options, Share


class Colour(Enum):
    RED = "red"
    GREEN = "green"


class Window(Options):
    size: Count = Field(3, description="How wide it is.")
    step: Literal[1, 2] = 1


class Own(Options):
    target: str = Field(description="The field to look at.")
    colour: Colour = Field(Colour.RED, description="The shade.")
    shades: list[Colour] = Field([Colour.GREEN])
    weights: list[float] = Field(default_factory=list)
    window: Window = Window()
    windows: dict[str, Window] = Field(default_factory=dict)
    from_: int = Field(0, alias="from")

    @field_validator("target")
    @classmethod
    def _fails_on_one_value(cls, target):
        return {}[target] if target == "bug" else target


def mine(dataset, options, _run):
    if options.window.size > len(dataset):
        raise OptionError("window.size", "there are fewer records")
    return Findings(len(dataset))


SPEC = f"""source: {Path(__file__).parents[2]}/examples/shop.xml
for: {{$o: /shop/order}}
return: {{channel: $o/@channel}}
mine:
  own:
    target: channel
    colour: green
    weights: [1, 2.5]
    window:
      size: 5
      step: 2
"""


@pytest.fixture(autouse=True)
def registered():
    with xarframe.register(Miner("own", "Mine.", Own, mine)):
        yield


def test_values_come_from_the_spec_and_from_set(write, cli):
    settings = ["shades=[red, green]", "window.size=7", "from=4", "windows={a: {step: 2}}"]
    out = cli("mine", write("s.yaml", SPEC), *(f"--set={own}" for own in settings), "--format", "json").out
    assert json.loads(out)["options"] == {
        "target": "channel",
        "colour": "green",
        "shades": ["red", "green"],
        "weights": [1, 2.5],
        "window": {"size": 7, "step": 2},
        "windows": {"a": {"size": 3, "step": 2}},
        "from": 4,
    }


def test_python_values_are_taken_and_the_saved_spec_runs_again(write):
    result = xarframe.mine(write("s.yaml", SPEC), colour=Colour.RED, window=Window(size=2), **{"from": 1})
    assert (result.options["colour"], result.options["window"]) == ("red", {"size": 2, "step": 1})
    assert xarframe.mine(result.spec).options == result.options


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("green", "blue", """s.yaml:7:13: colour: this must be 'red' or 'green', not "blue\""""),
        ("2.5", "heavy", 's.yaml:8:18: weights: this must be a number, not "heavy"'),
        ("size: 5", "size: 0", "s.yaml:10:13: size: this must be greater than or equal to 1"),
        ("size: 5", "size: 99", "s.yaml:10:13: there are fewer records"),
        ("step: 2", "step: 3", 's.yaml:11:13: step: this must be 1 or 2, not "3"'),
        ("step", "stepp", 's.yaml:11:7: unknown option "stepp".*Did you mean "step"'),
        ("target: channel", "", 's.yaml:5:3: own needs the option "target".*The field to look at.*--set target='),
        ("target", "targit", 's.yaml:6:5: unknown option "targit".*Did you mean "target"'),
        ("target: channel", "target: bug", "the options of the miner own failed: KeyError"),
    ],
)
def test_errors_are_located(write, cli, old, new, error):
    status, _, err = cli("mine", write("s.yaml", SPEC.replace(old, new)))
    assert status == 2 and re.match(f"error: {error}", err, re.S), err


@pytest.mark.parametrize(
    ("setting", "error"),
    [
        ("window.size=0", "--set window.size=0: size: this must be greater"),
        ("window={size: 0}", "--set window={size: 0}: size: this must be greater"),
        ("window.size=99", "--set window.size=99: there are fewer records"),
        ("windo.size=1", '--set windo.size=1: unknown option "windo"'),
        ("shades=red", "--set shades=red: shades: this must be a list"),
    ],
)
def test_errors_name_the_setting(write, cli, setting, error):
    assert cli("mine", write("s.yaml", SPEC), "--set", setting).err.startswith(f"error: {error}")


def test_an_error_beside_a_setting_is_still_in_the_spec(write, cli):
    err = cli("mine", write("s.yaml", SPEC.replace("step: 2", "step: 3")), "--set", "window.size=1").err
    assert err.startswith("error: s.yaml:11:13")


def test_help(cli):
    lines = [" ".join(line.split()) for line in cli("plugins").out.splitlines()]
    start = lines.index("miner own (plugin miner own): Mine.")
    assert lines[start + 1 : start + 8] == [
        "target text (required) The field to look at.",
        "colour choice = red The shade. One of: red, green.",
        "shades list = [green] Any of: red, green.",
        "weights list = []",
        "window mapping = {size: 3, step: 1}",
        "window.size integer = 3 How wide it is.",
        "window.step choice = 1 One of: 1, 2.",
    ]


def test_the_schema(cli):
    out = cli("schema").out
    validator = jsonschema.Draft202012Validator(json.loads(out))
    assert "How wide it is." in out and validator.is_valid(yaml.safe_load(SPEC))
    slips = {"green": "blue", "2.5": "heavy", "size: 5": "size: 0", "step": "stepp", "target: channel": ""}
    slips[SPEC.partition("own:")[2]] = ""
    assert [old for old, new in slips.items() if validator.is_valid(yaml.safe_load(SPEC.replace(old, new)))] == []


def test_a_fraction_is_shown_as_a_user_can_write_it(cli):
    with xarframe.register(Miner("part", "", create_model("Part", __base__=Options, n=(Share, Fraction(1, 8))), mine)):
        assert "= 0.125" in cli("plugins").out
        assert json.loads(cli("schema").out)["$defs"]["Part"]["properties"]["n"]["default"] == 0.125


def test_a_model_may_share_its_name_with_another(cli):
    with xarframe.register(Miner("twin", "", create_model("SpecModel", __base__=Options, n=(int, 1)), mine)):
        jsonschema.validate(yaml.safe_load(f"{SPEC}  twin: {{n: 2}}"), json.loads(cli("schema").out))


@pytest.mark.parametrize("command", ["plugins", "schema"])
def test_a_model_that_cannot_be_built_is_named_and_stops_nothing(cli, command):
    with xarframe.register(Miner("odd", "", create_model("Odd", __base__=Options, n=(Findings | range, None)), mine)):
        status, out, err = cli(command)
    assert status == 0 and "How wide it is." in out
    assert err.startswith("warning: the options of the miner odd failed")
