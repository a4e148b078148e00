"""Runs sweeps with the real binary and opens their pages in headless Chromium.

    pip install -r tests/browser/requirements.txt
    SWEEPGATE=target/debug/sweepgate pytest tests/browser

Chromium is found on PATH, or named by CHROMIUM.
"""

import os
import shutil
from collections.abc import Iterator

import pytest
from playwright.sync_api import Browser, Page, sync_playwright

QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.fail("no Chromium on PATH; install it, or name it in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET_FLAGS)


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """An offline page that fails its test on any request, alert or script error."""
    context = browser.new_context(offline=True)
    page = context.new_page()
    requests: list[str] = []
    problems: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("console", lambda message: problems.append(message.text))
    page.expose_function("alert", lambda text: problems.append(f"alert({text})"))
    yield page
    context.close()
    assert problems == []
    assert [url.rsplit("/", 1)[-1] for url in requests] == ["report.html"]
