"""`evenfold app`: start the dashboard."""

import runpy
import socket
import sys
from pathlib import Path

from audit_core.errors import AuditError

LOOPBACK = "127.0.0.1"
# Streamlit takes the safe settings from .streamlit/config.toml beside this script.
APP = Path(__file__).resolve().parents[2] / "app.py"


def serve(port: int = 8501, address: str = LOOPBACK, behind_proxy: bool = False) -> None:
    """Serve until interrupted. Streamlit opens the browser when the machine has a display."""
    if address != LOOPBACK and not behind_proxy:
        raise AuditError(
            f"Anyone who can reach {address} could use the dashboard. Leave out --address, or "
            "add --behind-proxy if a proxy in front of it makes users log in."
        )
    _check_free(address, port)
    print(f"Evenfold is at http://{address}:{port} (Ctrl+C stops it).", flush=True)
    sys.argv = ["streamlit", "run", str(APP), *server_flags(port, address, behind_proxy)]
    runpy.run_module("streamlit", run_name="__main__")


def server_flags(port: int, address: str, behind_proxy: bool) -> list[str]:
    # Accepting any Host would let a web page reach the dashboard through DNS rebinding.
    hosts = [] if behind_proxy else [LOOPBACK, "localhost"]
    return [
        f"--server.address={address}",
        f"--server.port={port}",
        *(f"--server.allowedHosts={host}" for host in hosts),
        # To write its welcome, Streamlit may ask an outside service for this machine's address.
        "--logger.hideWelcomeMessage=true",
    ]


def _check_free(address: str, port: int) -> None:
    try:
        socket.create_server((address, port)).close()
    except OSError as error:
        raise AuditError(
            f"Cannot listen on {address}:{port} ({error.strerror}). Choose another --port."
        ) from None
