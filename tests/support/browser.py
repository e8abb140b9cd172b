"""A real Chromium for tests. In a conftest.py: `from support.browser import chromium, page, tabs  # noqa: F401`.

A test fails if one of its pages logs an error or a warning, throws, or asks for anything beyond loopback.
"""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from support.needs import ROOT, missing, program

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
PATIENCE_MS = 30_000
LOOPBACK = ("127.0.0.1", "localhost")

expect.set_options(timeout=PATIENCE_MS)


class Tabs:
    """Opens pages, each with storage of its own, and keeps what they complain of."""

    def __init__(self, chromium):
        self.chromium = chromium
        self.contexts, self.complaints, self.allowed = [], [], []

    def open(self, **options):
        """`options` are those of Playwright's `new_context`, such as `color_scheme="dark"` or `**PHONE`."""
        context = self.chromium.new_context(**DESKTOP | {"reduced_motion": "reduce"} | options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", self._logged)
        context.on("weberror", lambda thrown: self.complaints.append(f"uncaught: {thrown.error}"))
        context.on("request", self._requested)
        self.contexts.append(context)
        return context.new_page()

    def allow(self, pattern):
        """Lets complaints that match pass, such as "status of 401" in a test of a refusal."""
        self.allowed.append(pattern)

    def close(self):
        for context in self.contexts:
            context.close()
        return [text for text in self.complaints if not any(re.search(allowed, text) for allowed in self.allowed)]

    def _logged(self, message):
        # Chromium asks every site for an icon of its own accord.
        if message.type in ("error", "warning") and not message.location["url"].endswith("/favicon.ico"):
            self.complaints.append(f"{message.text} ({message.location['url']})")

    def _requested(self, request):
        address = urlsplit(request.url)
        if address.scheme not in ("data", "blob") and address.hostname not in LOOPBACK:
            self.complaints.append(f"a request left loopback: {request.url}")


@pytest.fixture(scope="module")
def chromium():
    """One for each module: while Playwright lives, its event loop keeps `asyncio.run` from working in this thread."""
    path = program("chromium")
    unreachable = "--host-resolver-rules=MAP * ~NOTFOUND, " + ", ".join(f"EXCLUDE {host}" for host in LOOPBACK)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[unreachable, "--no-proxy-server"])
        yield browser
        browser.close()


@pytest.fixture
def tabs(chromium):
    opened = Tabs(chromium)
    yield opened
    assert opened.close() == []


@pytest.fixture
def page(tabs):
    return tabs.open()


def axe(page, within=None):
    """What axe finds wrong with the page, or `within` a CSS selector, one line an element. Expect `[]`."""
    script = ROOT / "node_modules/axe-core/axe.min.js"
    if not script.exists():
        missing("axe-core is not installed: run npm ci")
    if not page.evaluate("'axe' in window"):
        # Evaluated, not added as a script, so that it runs under a strict Content Security Policy too.
        page.evaluate(f"() => {{ {script.read_text(encoding='utf-8')} }}")
    found = page.evaluate(
        "async within => (await axe.run(within ?? document, {resultTypes: ['violations'], preload: false})).violations",
        within,
    )
    return [f"{rule['id']} {node['target']}: {node['failureSummary']}" for rule in found for node in rule["nodes"]]
