"""The exceptions that Evenfold raises on purpose."""


class AuditError(Exception):
    """Bad input or options. The message names the column, row or value, and the way out."""


class NotApplicableError(Exception):
    """An analysis cannot run on this data. The message says why, and is shown in its place."""


class CancelledError(Exception):
    """Raised by a progress callback to stop the work."""
