"""Results go to stdout; progress and messages go to stderr."""

import os
import shutil
import sys

from audit_core.report.literal import terminal_text

_CLEAR_LINE = "\r\x1b[K"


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
    """Rewrites one line of a terminal. In a log, each step gets one line."""

    # Input is checked in the first moments, so a refusal is the only message in a log.
    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._seen: set[str] = set()
        self._line = ""

    def __call__(self, step: str, done: float) -> None:
        if self._live:
            line = terminal_text(f"{step} {done:.0%}" if done else step)
            if line != self._line:
                self._line = line
                fitted = line[: shutil.get_terminal_size().columns - 1]
                print(_CLEAR_LINE + fitted, end="", file=sys.stderr, flush=True)
        elif step not in self._seen:
            self._seen.add(step)
            tell(step)

    def clear(self) -> None:
        if self._live:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
