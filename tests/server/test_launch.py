import socket
import tomllib

import pytest

from audit_core import AuditError
from audit_core.io.limits import MAX_UPLOAD_BYTES, MEGABYTE
from audit_core.server.launch import APP, serve, server_flags


def test_the_dashboard_listens_on_loopback_for_its_own_names_only():
    flags = server_flags(8501, "127.0.0.1", behind_proxy=False)
    assert "--server.address=127.0.0.1" in flags
    hosts = [flag.partition("=")[2] for flag in flags if flag.startswith("--server.allowedHosts")]
    assert hosts == ["127.0.0.1", "localhost"]


def test_a_port_in_use_is_refused_naming_the_option():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(AuditError, match="--port"):
        serve(taken.getsockname()[1])


def test_the_settings_beside_the_app_are_the_safe_ones():
    settings = tomllib.loads((APP.parent / ".streamlit" / "config.toml").read_text())
    assert settings["browser"]["gatherUsageStats"] is False
    assert settings["runner"]["postScriptGC"] is False
    assert settings["client"]["showErrorDetails"] == "none"
    assert settings["server"]["showEmailPrompt"] is False
    assert settings["server"]["maxUploadSize"] * MEGABYTE == MAX_UPLOAD_BYTES
    # Community Cloud sets these itself.
    assert not {"address", "port", "allowedHosts"} & set(settings["server"])
