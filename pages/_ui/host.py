"""What the dashboard needs from the server that Streamlit's public commands do not offer."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

from pages._ui import departures


def on_community_cloud() -> bool:
    # Community Cloud serves apps under streamlit.app, from a checkout in /mount/src.
    name = urlsplit(st.context.url or "").hostname or ""
    return name.endswith(".streamlit.app") or Path(__file__).is_relative_to("/mount/src")


def tab_watcher() -> Callable[[], bool]:
    """Tells any thread whether this user's tab is still connected.

    Polling would not do: browsers slow the timers of a hidden tab to one a minute.
    """
    server, session = runtime.get_instance(), _context().session_id
    return lambda: server.is_active_session(session)


def end_session_when_left() -> None:
    server, session = runtime.get_instance(), _context().session_id

    def close() -> None:
        # Sessions may be closed only from the server's own thread.
        server._get_async_objs().eventloop.call_soon_threadsafe(server.close_session, session)

    departures.watch(session, tab_watcher(), close)


def stop_polling() -> None:
    """Forget this page's fragments. A poll that arrived after leaving it would blank the next."""
    _context().fragment_storage.clear()


def release_uploads() -> None:
    """Drop the server's own copies of this user's files, which outlive the upload box."""
    _context().uploaded_file_mgr.remove_session_files(_context().session_id)


def release_downloads() -> None:
    """Mark finished downloads as unused; the sweep that ends this run then deletes them."""
    runtime.get_instance().media_file_mgr.remove_orphaned_files()


def _context() -> ScriptRunContext:
    context = get_script_run_ctx()
    assert context is not None
    return context
