import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

# Chromium would otherwise call its maker's services.
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def report(browser, tmp_path):
    """Opens a result's report. The test fails if the page then complains, or asks for anything but its own file."""
    context = browser.new_context(viewport={"width": 1440, "height": 1000}, offline=True)
    context.set_default_timeout(60_000)
    path = tmp_path / "report.html"
    complaints, requests = [], []

    def open_report(result):
        result.save(path)
        page = context.new_page()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_report
    context.close()
    assert complaints == []
    assert {*requests} == {path.as_uri()}
