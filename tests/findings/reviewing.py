"""Galleries in a browser that keeps its storage from tab to tab, opened as files or from a server."""

import os
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser import CHROMIUM
from tests.findings.albums import CLASSES, album

FIREFOX = os.environ.get("LNLBENCH_TEST_FIREFOX")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture(scope="package")
def browser():
    """Chromium, unless LNLBENCH_TEST_FIREFOX names an ordinary Firefox, which Playwright drives by WebDriver BiDi."""
    if not (FIREFOX or CHROMIUM):
        pytest.skip("needs Chromium: apt-get install chromium")
    with sync_playwright() as playwright:
        kind, channel = (playwright.firefox, "moz-firefox") if FIREFOX else (playwright.chromium, None)
        with kind.launch(executable_path=FIREFOX or CHROMIUM, channel=channel) as launched:
            yield launched


class Reviewer:
    """One person's browser. Leaving it fails the test after a script's error or a request to another site."""

    def __init__(self, browser, root, **options):
        self._context, self._root, self._errors = browser.new_context(**options), root, []
        self._context.on("weberror", lambda failure: self._errors.append(str(failure.error)))
        self._context.on("request", self._check)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._context.close()
        assert self._errors == []

    def open(self, folder="audit", view="labels"):
        page = self._context.new_page()
        page.goto(f"{self._root}/{folder}/gallery.html#view={view}")
        return page

    def _check(self, request):
        if not request.url.startswith((self._root, "data:", "blob:", "about:")):
            self._errors.append(f"asked for {request.url}")


@pytest.fixture
def reviewer(browser, tmp_path):
    with Reviewer(browser, tmp_path.as_uri()) as person:
        yield person


def noisy_album(root, count=30):
    """`count` images are misfiled, five under each pair of classes by default."""
    wrong = {f"{CLASSES[n % 3]}/wrong{n}.png": CLASSES[(n + 1 + n // 3 % 2) % 3] for n in range(count)}
    album(root, each=40, wrong=wrong)
    return wrong


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def names(page):
    return page.locator(".suspect").evaluate_all("cards => cards.map(card => card.ariaLabel)")


def expect_reviewed(page, count):
    expect(page.locator("#view-decided .count")).to_have_text(str(count))


def download(page, button, folder):
    with page.expect_download() as event:
        page.click(button)
    event.value.save_as(file := folder / "Downloads" / event.value.suggested_filename)
    return file
