"""One dashboard under many users. The browser shares the server's cores."""

import time
from statistics import mean, median

from benchmarks.markdown import heading, row
from benchmarks.speed.browser import PAGES, PATIENCE_MS, TimedTab, chromium
from benchmarks.speed.doors import audit_in
from benchmarks.speed.inputs import Shape, write_csv
from benchmarks.speed.timing import MemoryWatch, apart
from tests.pages.server import running_dashboard

USERS, VISITS = 10, 50
_SHAPE = Shape(50_000)
_LONG_AUDIT = {"repeats": 20, "analyses": ["all"]}
_ROUNDS, _MOST_SLOWDOWN = 3, 2
_MOST_GROWTH = 1.05  # of the last ten visits over the ten before


def run(seed, folder):
    beside_two_audits(seed, folder)
    path = folder / "table.csv"
    apart(write_csv, "classify", _SHAPE, seed, path)
    with chromium() as browser:
        together(browser, path, folder)
        in_a_row(browser, path, folder)


def beside_two_audits(seed, folder):
    """Every page, on an idle server and while two other users train and analyse."""
    with running_dashboard(folder) as server, chromium() as browser:
        reader = TimedTab(browser, server.url)
        audit_in(reader, "classify", _SHAPE, seed, folder)
        idle = {page: [] for page in PAGES}
        for page in PAGES * (1 + _ROUNDS):
            idle[page].append(reader.seconds_to_open(page))
        path, busy, waiting = folder / "table.csv", {page: [] for page in PAGES}, [*PAGES * _ROUNDS]
        roles = apart(write_csv, "classify", _SHAPE, seed, path)
        users = [TimedTab(browser, server.url) for _ in range(2)]
        while waiting:
            for user in users:
                user.restart().seconds_to_read(path)
                user.load_settings(roles | _LONG_AUDIT)
            for user in users:
                user.press("Run audit").page.get_by_role("button", name="Cancel").wait_for()
                # Their tabs go on polling, but real users would paint on their own machines.
                user.page.add_style_tag(content="html { display: none; }")
            while waiting:
                seconds = reader.seconds_to_open(waiting[0])
                assert not any(map(_has_failed, users))
                if any(map(_has_findings, users)):  # so that time does not count
                    reader.seconds_to_open(PAGES[PAGES.index(waiting[0]) - 1])
                    break
                busy[waiting.pop(0)].append(seconds)
    heading("While two other users' audits run", "Open", "Idle", "Meanwhile", "Slow-down", "Target")
    for page in PAGES:
        before, meanwhile = median(idle[page][1:]), median(busy[page])
        met = "met" if meanwhile <= _MOST_SLOWDOWN * before else "MISSED"
        times = f"{before:.2f} s", f"{meanwhile:.2f} s", f"{meanwhile / before:.1f}×"
        row(page, *times, f"at most twice: {met}")


def together(browser, path, folder):
    """Ten users train on a table each, while an eleventh keeps switching pages."""
    with running_dashboard(folder) as server, MemoryWatch(server.pid) as memory:
        reader = TimedTab(browser, server.url)
        reader.seconds_until("Summary", lambda: reader.press("Run no-gap"))
        idle = [seconds for _ in range(3) for seconds in _switches(reader)]
        users = [TimedTab(browser, server.url) for _ in range(USERS)]
        for user in users:
            user.seconds_to_read(path)
        buttons = [user.page.get_by_role("button", name="Run audit").first for user in users]
        start, busy, waiting = time.perf_counter(), [], users
        for button in buttons:
            button.dispatch_event("click")
        while waiting and time.perf_counter() - start < PATIENCE_MS / 1000:
            busy += _switches(reader)
            waiting = [user for user in waiting if not (_has_findings(user) or _has_failed(user))]
        seconds = time.perf_counter() - start
        failed = sum(not _has_findings(user) for user in users)
        for tab in (reader, *users):
            tab.context.close()
    heading(f"{USERS} users at once, {_SHAPE.rows:,} rows each", "Measure", "Found")
    row("Audits that failed", f"{failed} (none: {'MISSED' if failed else 'met'})")
    row("Until all had their findings", f"{seconds:.1f} s")
    for name, times in (("idle", idle), ("meanwhile", busy)):
        found = f"median {median(times):.2f} s, slowest {max(times):.2f} s of {len(times)}"
        row(f"Page switch, {name}", found)
    row("The server's peak", f"{memory.peak_mb:,.0f} MB")


def in_a_row(browser, path, folder):
    """Each visitor uploads, audits, looks at the errors, and leaves without clearing anything."""
    heading(f"{VISITS} visits in a row", "Visits", "The server's mean memory after each")
    means = []
    with running_dashboard(folder) as server:
        tab, memory = TimedTab(browser, server.url), MemoryWatch(server.pid)
        for first in range(1, VISITS, 10):
            held = []
            for _ in range(10):
                tab.seconds_to_read(path)
                tab.seconds_to_audit()
                tab.seconds_to_open("Errors")
                tab.restart()
                held.append(memory.now_mb)
            means.append(mean(held))
            row(f"{first} to {first + 9}", f"{means[-1]:,.0f} MB")
        tab.context.close()
    growth = means[-1] / means[-2]
    row(
        "Last growth", f"{growth - 1:+.0%} (level: {'met' if growth <= _MOST_GROWTH else 'MISSED'})"
    )


def _switches(tab):
    return [tab.seconds_to_open(page) for page in ("Errors", "Balance")]


def _has_findings(tab):
    return tab.page.get_by_role("heading", name="Summary", level=1, include_hidden=True).count() > 0


def _has_failed(tab):
    return tab.page.get_by_role("button", name="Dismiss", include_hidden=True).count() > 0
