"""Real browsers for tests. In a conftest.py: `from support.browser import chromium, page, tabs  # noqa: F401`.

Tests run in Chromium, and those marked `@in_both` in Firefox too. `TEST_BROWSER=firefox` runs them all in Firefox.
A test fails if one of its pages logs an error or a warning, throws, or asks for anything beyond loopback.
"""

import asyncio
import os
import re
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from support.needs import ROOT, missing, program

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}
PATIENCE_MS = 30_000
LOOPBACK = ("127.0.0.1", "localhost")
BROWSER = os.environ.get("TEST_BROWSER", "chromium")
FIREFOX_PREFERENCES = {
    # No name resolves, and nothing calls home. Playwright itself turns off updates, reports and safe browsing.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.topsites.contile.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    # One process for all pages, since starting one costs more than most tests.
    "fission.autostart": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtab.preload": False,
    "browser.chrome.site_icons": False,
    "layout.frame_rate": 30,
    # What Playwright can't set for each context over WebDriver BiDi.
    "ui.prefersReducedMotion": 1,
    "dom.events.testing.asyncClipboard": True,
}

in_both = pytest.mark.parametrize("tabs", sorted({BROWSER, "firefox"}), indirect=True)
"""For a test of something in which browsers can differ."""

expect.set_options(timeout=PATIENCE_MS)


class Browsers:
    """The browsers of a whole run. Each starts when a test first needs it."""

    def __init__(self):
        self._playwright = sync_playwright().start()
        self._loop = asyncio.get_running_loop()
        self.chromium, self._firefox = cache(self._start_chromium), cache(self._start_firefox)

    def new_context(self, name, **options):
        if name == "chromium":
            return self.chromium().new_context(**{"reduced_motion": "reduce"} | options)
        # Firefox takes these as preferences, for the whole browser.
        firefox = self._firefox(options.get("color_scheme") == "dark", options.get("has_touch", False))
        return firefox.new_context(**options | {"permissions": None})

    def _start_chromium(self):
        unreachable = "--host-resolver-rules=MAP * ~NOTFOUND, " + ", ".join(f"EXCLUDE {host}" for host in LOOPBACK)
        arguments = [unreachable, "--no-proxy-server"]
        return self._playwright.chromium.launch(executable_path=program("chromium"), args=arguments)

    def _start_firefox(self, dark, touch):
        """A stock build, which this channel drives over WebDriver BiDi."""
        device = {"ui.systemUsesDarkTheme": int(dark), "ui.primaryPointerCapabilities": 1 if touch else 6}
        environment = {
            "FIREFOX": program("firefox-esr"),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            # Without this, a release build ignores `services.settings.server`.
            "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",
        }
        return self._playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=Path(__file__).with_name("firefox_relay.py"),
            firefox_user_prefs=FIREFOX_PREFERENCES | device,
            env=os.environ | environment,
        )

    @contextmanager
    def awake(self):
        """Playwright's event loop counts as running only in here, since it keeps `asyncio.run` from working."""
        asyncio._set_running_loop(self._loop)
        try:
            yield self
        finally:
            asyncio._set_running_loop(None)

    def stop(self):
        with self.awake():
            self._playwright.stop()


_BROWSERS = pytest.StashKey()


def _browsers(config):
    # A session fixture would start again for each file that imports it.
    if _BROWSERS not in config.stash:
        config.stash[_BROWSERS] = Browsers()
        config.add_cleanup(config.stash[_BROWSERS].stop)
    return config.stash[_BROWSERS]


class Tabs:
    """Opens pages, each with storage of its own, and keeps what they complain of."""

    def __init__(self, browsers, name):
        self.browsers, self.name = browsers, name
        self.contexts, self.complaints, self.allowed = [], [], []

    def open(self, **options):
        """`options` are those of Playwright's `new_context`, such as `color_scheme="dark"` or `**PHONE`."""
        context = self.browsers.new_context(self.name, **DESKTOP | options)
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


@pytest.fixture
def chromium(request):
    with _browsers(request.config).awake() as browsers:
        yield browsers.chromium()


@pytest.fixture
def tabs(request):
    with _browsers(request.config).awake() as browsers:
        opened = Tabs(browsers, getattr(request, "param", BROWSER))
        yield opened
        complaints = opened.close()
        assert not complaints, complaints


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
