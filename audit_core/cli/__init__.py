"""The `evenfold` command. Nothing heavy is imported until a command runs."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from audit_core.cli.parser import parse
from audit_core.cli.streams import tell
from audit_core.errors import AuditError

# 0 is done, and 1 is kept for --fail-on.
BAD_INPUT, OUR_FAULT, INTERRUPTED = 2, 3, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    try:
        options = parse(sys.argv[1:] if arguments is None else arguments)
        load = _load_for_good if arguments is None else import_module
        return int(load(f"{__name__}.commands.{options.command}").run(options))
    except AuditError as error:
        tell(f"Error: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        tell("Stopped.")
        return INTERRUPTED
    except Exception:  # noqa: BLE001
        # Left to Python, a crash would exit with 1, which a release gate reads as a verdict.
        sys.excepthook(*sys.exc_info())
        tell(
            "This is a fault in Evenfold, not in your data. Please report it with the lines above."
        )
        return OUR_FAULT


def _load_for_good(name: str) -> ModuleType:
    """Searching the libraries for garbage, on loading and at exit, is a sixth of a small audit."""
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)
