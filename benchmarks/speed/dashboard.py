"""The dashboard through Chromium: from upload to findings, and how it answers afterwards."""

from contextlib import contextmanager
from statistics import median

import tomli_w

from benchmarks.markdown import heading, row
from benchmarks.speed.browser import MemoryWatch, TimedTab, chromium
from benchmarks.speed.inputs import Shape, write_csv
from benchmarks.speed.shapes import TASKS, sizes_of
from benchmarks.speed.timing import Measurement, apart
from tests.pages.server import running_dashboard

_PAGES = ("Balance", "Validation", "Errors", "Causes", "Report", "Data", "Summary", "Threshold")
_ROUNDS, _MOVES = 3, 7
_MOST_SLOWDOWN, _MOST_BYTES = 2, 1e6


def run(seed, folder):
    with chromium() as browser:
        responses(browser, seed, folder)
        upload_to_findings(browser, seed, folder)


def upload_to_findings(browser, seed, folder, tasks=TASKS):
    """Each task has a server of its own, warmed by one audit. The sizes follow in rising order."""
    title = "Dashboard: upload to findings, and the server's peak"
    heading(title, "Task", "Small", "Large", "Ten times", "Growth")
    for task in tasks:
        with _visit(browser, folder) as (tab, pid):
            shapes, found = sizes_of(task), []
            for shape in (shapes[0], *shapes):
                with MemoryWatch(pid) as memory:
                    seconds = _audit(tab, task, shape, seed, folder)
                found.append(Measurement(seconds, memory.peak_mb))
                tab.press("Clear my data").sees("Or try an example").settle()
        row(task, *found[1:], f"{found[3].seconds / found[2].seconds:.1f}×")


def responses(browser, seed, folder):
    found = []
    for rows in (1000, 100_000):
        with _visit(browser, folder) as (tab, _):
            _audit(tab, "classify", Shape(rows), seed, folder)
            rounds = [[tab.seconds_to_open(page) for page in _PAGES] for _ in range(_ROUNDS)]
            seconds = {
                f"Open {page}": median(times)
                for page, times in zip(_PAGES, zip(*rounds, strict=True), strict=True)
            }
            seconds["Move the threshold"] = median(_move(tab) for _ in range(_MOVES))
            found.append((seconds, tab.largest_message))
    (small, small_bytes), (large, large_bytes) = found
    heading("Dashboard: after an audit", "Action", "1,000 rows", "100,000 rows", "Target")
    for action, seconds in small.items():
        met = _verdict(large[action] <= _MOST_SLOWDOWN * seconds)
        row(action, f"{seconds:.2f} s", f"{large[action]:.2f} s", f"at most twice: {met}")
    row(
        "Largest chart or other message",
        *(f"{size / 1e3:,.0f} kB" for size in (small_bytes, large_bytes)),
        f"1 MB: {_verdict(max(small_bytes, large_bytes) <= _MOST_BYTES)}",
    )


@contextmanager
def _visit(browser, folder):
    with running_dashboard(folder) as server:
        tab = TimedTab(browser, server.url)
        yield tab, server.pid
        tab.context.close()


def _audit(tab, task, shape, seed, folder):
    """The two waits of a user, without the time spent giving the roles in between."""
    path = folder / "table.csv"
    roles = apart(write_csv, task, shape, seed, path)
    reading = tab.seconds_to_read(path)
    tab.page.get_by_text("Load settings from a TOML file").click()
    settings = "audit.toml", tomli_w.dumps(roles | {"seed": 1}).encode()
    tab.upload("toml", settings).sees("Set here").settle()
    return reading + tab.seconds_to_audit()


def _move(tab):
    slider = tab.page.get_by_role("slider").first
    return tab.seconds_until("Threshold", lambda: slider.press("ArrowRight"))


def _verdict(met):
    return "met" if met else "MISSED"
