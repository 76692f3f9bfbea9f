"""A real browser. A test fails on an error in its console, a breach of its policy, or a request to another site."""

import asyncio
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
_PATIENCE_MS = 120_000
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--no-proxy-server",
    "--test-third-party-cookie-phaseout",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
_REFUSED = re.compile(r"Failed to load resource: the server responded with a status of 4\d\d")


def wait(coroutine):
    """Run a coroutine from a test with a page, whose own thread has Playwright's loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def overflow(page):
    """By how many pixels the page scrolls sideways."""
    return max(page.evaluate("document.documentElement.scrollWidth") - page.viewport_size["width"], 0)


def tab_to(page, target):
    """Press Tab until the locator has the focus."""
    for _ in range(200):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The keyboard cannot reach {target}.")


def press(page, key="Enter"):
    """Press a key that loads a page, and wait until that page has placed the focus."""
    with page.expect_navigation():
        page.keyboard.press(key)
    page.wait_for_selector("body:not(:has([autofocus])), [autofocus]:focus", state="attached")


class Chromium:
    """Playwright marks its loop as running in this thread, which stops every other. Here that lasts for a `turn`."""

    def __init__(self, program):
        from playwright.sync_api import expect, sync_playwright

        expect.set_options(timeout=_PATIENCE_MS)
        self._playwright = sync_playwright().start()
        self._loop = asyncio.get_running_loop()
        with self.turn():
            self._browser = self._playwright.chromium.launch(executable_path=program, args=_FLAGS)

    @contextmanager
    def turn(self):
        asyncio._set_running_loop(self._loop)
        try:
            yield
        finally:
            asyncio._set_running_loop(None)

    def close(self):
        with self.turn():
            self._browser.close()
            self._playwright.stop()

    def open(self, site, faults, also=(), **options):
        """A page with cookies of its own, which may `also` call other sites. What goes wrong is added to `faults`."""
        context = self._browser.new_context(base_url=site, **{"viewport": {"width": 1280, "height": 800}} | options)
        context.set_default_timeout(_PATIENCE_MS)
        page, refused, sites = context.new_page(), set(), {urlsplit(one).netloc for one in (site, *also)}

        def requested(request):
            if urlsplit(request.url).scheme != "data" and urlsplit(request.url).netloc not in sites:
                faults.append(f"A request to {request.url}")

        def said(message):
            # Chromium logs a page that comes with a 4xx, such as a form with its error. That is no fault of the page.
            is_refusal = _REFUSED.match(message.text) and message.location["url"] in refused
            if message.type == "error" and not is_refusal:
                faults.append(f"{message.text} ({message.location['url']})")

        context.on("request", requested)
        context.on("request", lambda request: request.is_navigation_request() and refused.add(request.url))
        context.on("console", said)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        page.on("dialog", lambda dialog: (faults.append(f"A dialog: {dialog.message}"), dialog.dismiss()))
        return page


@pytest.fixture(scope="session")
def chromium():
    program = shutil.which("chromium")
    if not program:
        pytest.skip("The console's tests need Chromium. Install it: apt-get install chromium fonts-dejavu-extra")
    browser = Chromium(program)
    yield browser
    browser.close()


@pytest.fixture
def browse(chromium):
    """`browse(up.http)` gives a page of that site. Options are Playwright's, such as `**PHONE`."""
    pages, faults = [], []

    def opened(site, **options):
        pages.append(chromium.open(site, faults, **options))
        return pages[-1]

    opened.faults = faults
    with chromium.turn():
        yield opened
        for page in pages:
            page.context.close()
    assert not faults


@pytest.fixture
def page(running, browse):
    return browse(running.http)
