"""Results go to stdout; progress and messages go to stderr."""

import os
import shutil
import sys
import time

from audit_core.report.literal import terminal_text

_CLEAR_LINE = "\r\x1b[K"
_QUIET_SECONDS = 3


def show(text: str) -> None:
    """Print what the stream's encoding can hold, and spell out the rest."""
    encoding = sys.stdout.encoding or "utf-8"
    send(f"{text}\n".encode(encoding, "backslashreplace"))


def send(content: bytes) -> None:
    try:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. The exit code must still be the audit's.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def tell(message: str) -> None:
    start = _CLEAR_LINE if sys.stderr.isatty() else ""
    print(start + terminal_text(message), file=sys.stderr, flush=True)


def page_width() -> int:
    return max(shutil.get_terminal_size((100, 24)).columns, 60) if sys.stdout.isatty() else 100


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


class ProgressLine:
    """Rewrites one line of a terminal. In a log, each step gets one line.

    A log's first lines are held back, so that a prompt refusal is the only message in it.
    """

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._quiet_until = time.monotonic() + _QUIET_SECONDS
        self._steps: list[str] = []
        self._logged = 0
        self._line = ""

    def __call__(self, step: str, done: float) -> None:
        if self._live:
            self._rewrite(terminal_text(f"{step} {done:.0%}" if done else step))
            return
        if step not in self._steps:
            self._steps.append(step)
        if time.monotonic() > self._quiet_until:
            self._log()

    def finish(self) -> None:
        self._rewrite("")
        self._log()

    def _rewrite(self, line: str) -> None:
        if line != self._line:
            self._line = line
            fitted = line[: shutil.get_terminal_size().columns - 1]
            print(_CLEAR_LINE + fitted, end="", file=sys.stderr, flush=True)

    def _log(self) -> None:
        waiting, self._logged = self._steps[self._logged :], len(self._steps)
        for step in waiting:
            tell(step)
