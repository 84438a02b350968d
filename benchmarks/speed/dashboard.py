"""How quickly the dashboard answers after an audit."""

from statistics import median

from benchmarks.markdown import heading, row
from benchmarks.speed.doors import audit_in, visit
from benchmarks.speed.inputs import Shape

_PAGES = ("Balance", "Validation", "Errors", "Causes", "Report", "Data", "Summary", "Threshold")
_ROUNDS, _MOVES = 3, 7
_MOST_SLOWDOWN, _MOST_BYTES = 2, 1e6


def run(seed, folder):
    found = []
    for rows in (1000, 100_000):
        with visit(folder) as (tab, _):
            audit_in(tab, "classify", Shape(rows), seed, folder)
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


def _move(tab):
    slider = tab.page.get_by_role("slider").first
    return tab.seconds_until("Threshold", lambda: slider.press("ArrowRight"))


def _verdict(met):
    return "met" if met else "MISSED"
