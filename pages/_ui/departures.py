"""Ends the sessions of closed tabs. Nothing here calls Streamlit.

Streamlit keeps up to 128 of them, uploads and all, and expires one only when another tab closes.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from pages._ui import memory
from pages._ui.jobs import GRACE_SECONDS

# The latest few may come back from a lost connection; the rest get only a moment.
KEPT_SESSIONS, KEPT_SECONDS = 3, 120.0
_SWEEP_SECONDS = 1.0


@dataclass
class Session:
    connected: Callable[[], bool]
    close: Callable[[], None]
    left_at: float | None = None


_SESSIONS: dict[str, Session] = {}


def watch(name: str, connected: Callable[[], bool], close: Callable[[], None]) -> None:
    _SESSIONS[name] = Session(connected, close)
    _start_sweeping()


def sweep(sessions: dict[str, Session], now: float) -> bool:
    """Close the sessions that are due. True if there were any."""
    absent = []
    for name, session in sessions.copy().items():
        if session.connected():
            session.left_at = None
        else:
            session.left_at = now if session.left_at is None else session.left_at
            absent.append((now - session.left_at, name))
    due = [
        name
        for place, (away, name) in enumerate(sorted(absent))
        if away > (KEPT_SECONDS if place < KEPT_SESSIONS else GRACE_SECONDS)
    ]
    for name in due:
        sessions.pop(name).close()
    return bool(due)


@cache
def _start_sweeping() -> None:
    threading.Thread(target=_keep_sweeping, name="evenfold-sweep", daemon=True).start()


def _keep_sweeping() -> None:
    while True:
        closed = sweep(_SESSIONS, time.monotonic())
        time.sleep(_SWEEP_SECONDS)
        if closed:  # by now the server has acted on it
            memory.give_back()
