"""Files that a configuration names: the people table, embeddings and populations."""

from collections.abc import Mapping
from os import PathLike, fspath
from typing import Any, TypeAlias

from audit_core.data.table import Upload
from audit_core.errors import AuditError

Attachments: TypeAlias = Mapping[str, Upload] | None


def side_file(source: Any, option: str, attachments: Attachments) -> Any:
    """What to read for `source`. With attachments a name is never taken as a path on disk."""
    if attachments is None:
        return source
    if isinstance(source, list | tuple):
        return [side_file(part, option, attachments) for part in source]
    if not isinstance(source, str | PathLike):
        return source
    name = fspath(source)
    if name not in attachments:
        raise AuditError(f"{option} names the file {name!r}, which was not uploaded. Upload it.")
    return attachments[name]
