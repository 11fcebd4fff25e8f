"""The report opens and filters in Firefox, which Playwright drives only in a build of its own."""

import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

import xarframe

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]


@pytest.fixture
def firefox():
    program, driver = shutil.which("firefox") or shutil.which("firefox-esr"), shutil.which("geckodriver")
    if not program or not driver:
        pytest.skip("there is no firefox or no geckodriver on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = str(Path(program).resolve())
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


def test_the_page_opens_and_filters(firefox, tmp_path):
    result = xarframe.mine(Path(__file__).parents[3] / "specs/shop.yaml", miner="xar")
    result.save(tmp_path / "report.html")
    wanted = sum("product=Green tea" in rule["antecedent"] + rule["consequent"] for rule in result.rules.to_pylist())

    def count(selector):
        return len(firefox.find_elements("css selector", selector))

    firefox.get((tmp_path / "report.html").as_uri())
    assert 0 < wanted < count("#rule-table tbody tr") == len(result.rules)
    assert count("#plot .point") and count("#graph .sankey-node") and count("#rule .row")
    firefox.find_element("name", "words").send_keys('"green tea"')
    WebDriverWait(firefox, 30).until(lambda _: count("#rule-table tbody tr") == wanted)
