"""How quickly the dashboard answers after an audit.

`python -m benchmarks.speed.dashboard CHECKOUT` times the slowest pages beside those of another
checkout, and then every page while two other users' audits run. Any package that only the
other checkout needs goes on `PYTHONPATH`.
"""

import argparse
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.markdown import heading, row
from benchmarks.speed import load
from benchmarks.speed.browser import PAGES, TimedTab, chromium
from benchmarks.speed.doors import audit_in, visit
from benchmarks.speed.inputs import Shape
from tests.pages.server import running_dashboard

_SLOWEST = ("Errors", "Threshold")
_ROUNDS, _MOVES, _PAIRED_ROUNDS = 3, 7, 5
_MOST_SLOWDOWN, _MOST_BYTES = 2, 1e6


def run(seed, folder):
    found = []
    for rows in (1000, 100_000):
        with visit(folder) as (tab, _):
            audit_in(tab, "classify", Shape(rows), seed, folder)
            rounds = [[tab.seconds_to_open(page) for page in PAGES] for _ in range(_ROUNDS)]
            seconds = {
                f"Open {page}": median(times)
                for page, times in zip(PAGES, zip(*rounds, strict=True), strict=True)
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


def beside(checkout, seed, folder):
    """The two dashboards take turns, so that both meet the same noise."""
    with ExitStack() as stack:
        browser, tabs = stack.enter_context(chromium()), []
        for name, code in (("here", Path(__file__).parents[2]), ("there", checkout.resolve())):
            (folder / name).mkdir()
            places = os.pathsep.join([str(code), *sys.path])
            server = stack.enter_context(running_dashboard(folder / name, PYTHONPATH=places))
            tabs.append(TimedTab(browser, server.url))
            audit_in(tabs[-1], "classify", Shape(100_000), seed, folder)
        times = {page: ([], []) for page in _SLOWEST}
        for _ in range(_PAIRED_ROUNDS):
            for page, sides in times.items():
                for tab, seconds in zip(tabs, sides, strict=True):
                    tab.seconds_to_open("Report")  # a light page, so that leaving it costs little
                    seconds.append(tab.seconds_to_open(page))
    heading("Dashboard: 100,000 rows", "Open", "Here", checkout.name, "Speed-up", "Target")
    for page, (here, there) in times.items():
        row(f"{page}, the first time", f"{here[0]:.2f} s", f"{there[0]:.2f} s", "", "")
        here, there = median(here), median(there)
        met = _verdict(there >= 2 * here)
        row(page, f"{here:.2f} s", f"{there:.2f} s", f"{there / here:.1f}×", f"2×: {met}")


def _move(tab):
    slider = tab.page.get_by_role("slider").first
    return tab.seconds_until("Threshold", lambda: slider.press("ArrowRight"))


def _verdict(met):
    return "met" if met else "MISSED"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of an earlier commit")
    parser.add_argument("--seed", type=int, default=5)
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        beside(options.checkout, options.seed, Path(temporary))
        load.beside_two_audits(options.seed, Path(temporary))
