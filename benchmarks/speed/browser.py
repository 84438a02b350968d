"""Chromium on a dashboard of its own: how long the user waits."""

import os
import shutil
import time
from contextlib import contextmanager

import tomli_w
from playwright.sync_api import sync_playwright

from tests.pages.tabs import Tab

PATIENCE_MS = 600_000
PAGES = ("Balance", "Validation", "Errors", "Causes", "Report", "Data", "Summary", "Threshold")
_COUNT_RUNS = """window.finishedRuns = 0;
new MutationObserver(changes => {
  window.finishedRuns += changes.filter(change => change.oldValue !== "notRunning").length;
}).observe(document, {
  subtree: true, attributeOldValue: true, attributeFilter: ["data-test-script-state"]
});"""
_DRAWN = """([title, runs]) => window.finishedRuns > runs
  && document.querySelector("h1")?.innerText.trim() === title
  && document.querySelector("[data-test-script-state=notRunning]")
  && !document.querySelector("[data-stale=true], [data-testid=stSkeleton]")"""
_ANSWERED = """section => document.querySelector(section)
  && !document.querySelector(section).innerText.includes("Run this analysis")"""


@contextmanager
def chromium():
    program = os.environ.get("EVENFOLD_CHROMIUM") or shutil.which("chromium")
    if not program:
        raise SystemExit("Put chromium on PATH, or its path in EVENFOLD_CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


class TimedTab(Tab):
    def __init__(self, browser, url):
        super().__init__(browser, url)
        self.url, self.largest_message = url, 0
        # Watching requests would copy each upload through this process.
        self.context.unroute_all()
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.add_init_script(_COUNT_RUNS)
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._note))
        self.restart()

    def restart(self):
        """Leave without clearing anything, and come back as a new visitor."""
        self.context.clear_cookies()
        self.page.goto(self.url)
        return self.sees("Or try an example").settle()

    def seconds_until(self, title, action):
        """From `action` until that page is drawn. Checked on every frame; `expect` backs off."""
        # A quick run may never show as running, so a new title is proof enough that one ended.
        same_page = self.page.locator("h1").first.inner_text().strip() == title
        runs = self.page.evaluate("window.finishedRuns") if same_page else -1
        start = time.perf_counter()
        action()
        self.page.wait_for_function(_DRAWN, arg=[title, runs])
        return time.perf_counter() - start

    def seconds_to_read(self, path):
        return self.seconds_until("Data", lambda: self.upload("table", path))

    def seconds_to_audit(self):
        return self.seconds_until("Summary", lambda: self.press("Run audit"))

    def seconds_to_open(self, title):
        link = self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title)
        return self.seconds_until(title, link.click)

    def seconds_to_analyse(self, name, title):
        """None where the page does not offer it."""
        section = self.page.locator(f".st-key-section-{name}")
        offer = section.get_by_role("button", name="Run this analysis")
        if not offer.count():
            return None
        start = time.perf_counter()
        offer.click()
        self.page.wait_for_function(_ANSWERED, arg=f".st-key-section-{name}")
        self.page.wait_for_function(_DRAWN, arg=[title, -1])
        return time.perf_counter() - start

    def load_settings(self, fields):
        self.page.get_by_text("Load settings from a TOML file").click()
        settings = "audit.toml", tomli_w.dumps(fields).encode()
        return self.upload("toml", settings).sees("Set here").settle()

    def _note(self, message):
        self.largest_message = max(self.largest_message, len(message))
