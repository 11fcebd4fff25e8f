"""Runs the examples of the manual, in a copy of the project's specs and documents."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

import xarframe
from xarframe.registry import registry

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(language):
    return [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, block in enumerate(re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
    ]


@pytest.fixture(autouse=True)
def project(write):
    for folder in ("specs", "examples"):
        shutil.copytree(ROOT / folder, folder)


@pytest.mark.parametrize("block", blocks("console"))
def test_commands_print_what_the_page_shows(cli, block):
    for command, shown in re.findall(r"^\$ xarframe (.*)\n((?:(?!\$ ).*\n)*)", block, re.M) or pytest.fail(
        "no command"
    ):
        status, out, _ = cli(*shlex.split(command))
        assert status in ((0, 1) if command.startswith("check") else (0,))
        assert doctest.OutputChecker().check_output(shown, out, doctest.ELLIPSIS | doctest.DONT_ACCEPT_BLANKLINE), out


@pytest.mark.parametrize("block", blocks("python"))
def test_python_examples_run(block):
    exec(block, {"__name__": "example"})


@pytest.mark.parametrize("block", blocks("yaml"))
def test_specs_run(write, block):
    if block.startswith("source:"):
        assert len(xarframe.mine(write("specs/from-the-page.yaml", block)).table())
    elif shown := re.search(r"\Afor:.*^# (.*)\n\Z", block, re.M | re.S):
        records = xarframe.load(write("recipe.yaml", block), "examples/games.xml").transactions()
        assert "; ".join(map(", ".join, records)) == shown[1]
    elif block.startswith("expect:"):
        assert block in Path("examples/orders/contract.yaml").read_text("utf-8")
    else:
        specs = [" ".join(path.read_text("utf-8").split()) for path in ROOT.glob("specs/*.yaml")]
        assert any(" ".join(block.split()) in spec for spec in specs), "a fragment must be from a spec in specs/"


@pytest.mark.parametrize("miner", ["xar", "apriori", "tku", "constrainarm", "id3"])
def test_each_miner_runs_the_shop_spec_and_has_its_options_documented(miner):
    assert len(xarframe.mine("specs/shop.yaml", miner=miner).rules)
    page = "".join(
        (ROOT / f"docs/miners/{name}.md").read_text("utf-8") for name in [miner, *["apriori"] * (miner == "xar")]
    )
    assert [option for option in registry().miners[miner].options.model_fields if f"`{option}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*$", PAGES[0].read_text("utf-8"), re.M)
    assert command in (ROOT / ".ci/run").read_text()
