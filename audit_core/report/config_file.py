"""An audit's settings as TOML, and back."""

import re
import tomllib
from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import Any

import tomli_w

from audit_core.config import OPTIONS, AuditConfig, each_file
from audit_core.dataset.role_checks import columns_with_roles
from audit_core.errors import AuditError
from audit_core.io.limits import MEGABYTE
from audit_core.report.versioning import check_format
from audit_core.results.result import Result
from audit_core.tasks.registry import task_named

FORMAT = 2
_WROTE_FORMAT_1 = "0.1.0"
_HEADER = "# Repeat this audit with: evenfold audit FILE --config THIS_FILE\n"
_LARGEST_BYTES = 2 * MEGABYTE
# No setting has a key of over three parts, and tomllib's memory is quadratic in their number.
_KEY_PART = rb"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rb"(?m)(?:^|[{,])[ \t\[]*+(?:%s[ \t]*+\.[ \t]*+){16}" % _KEY_PART)


def to_toml(config: Mapping[str, Any]) -> str:
    """Every setting that has a value, defaults too, so that a later default changes nothing."""
    settings = {field: value for field, value in config.items() if value not in (None, [], {})}
    return _HEADER + tomli_w.dumps({"format": FORMAT, **_without_nulls(settings)})


def from_toml(content: bytes) -> dict[str, Any]:
    """The fields that the file sets, checked. No file that it names is read."""
    if len(content) > _LARGEST_BYTES or _DEEP_KEY.search(content.removeprefix(BOM_UTF8)):
        raise AuditError(
            "The configuration is far larger or more deeply nested than any audit's. "
            "Write a new one with --config-out."
        )
    try:
        fields = tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise AuditError(
            f"The configuration is not valid TOML in UTF-8 ({error}). "
            "Correct it, or write a new one with --config-out."
        ) from None
    check_format(written := fields.pop("format", FORMAT), FORMAT, "configuration")
    for field in fields:
        names = each_file(fields[field]) if field in OPTIONS and OPTIONS[field].is_file else []
        if not all(isinstance(name, str) for name in names):
            raise AuditError(f"In the configuration, {field} must be a file's name, in quotes.")
    checked = AuditConfig(**fields)
    settings = {field: getattr(checked, field) for field in fields}
    return _from_format_1(settings) if written == 1 else settings


def settings_to_repeat(result: Result) -> Mapping[str, Any]:
    """A result's settings, as today's options and files would give them."""
    version = result.provenance.get("versions", {}).get("evenfold")
    return _from_format_1(result.config) if version == _WROTE_FORMAT_1 else result.config


def _from_format_1(settings: Mapping[str, Any]) -> dict[str, Any]:
    """It wrote out a default that would now be a choice, and settings that the task ignored."""
    kept = {f: value for f, value in settings.items() if (f, value) != ("negligible", 0.001)}
    if not kept.get("task"):
        return kept
    used = task_named(kept["task"]).without_unused(kept)
    # Even a role that the task ignored kept its column out of the features.
    freed = _columns(kept) - _columns(used) - {*used.get("features", []), *used.get("ignore", [])}
    return used | {"ignore": [*used.get("ignore", []), *sorted(freed)]} if freed else used


def _columns(settings: Mapping[str, Any]) -> set[str]:
    return {name for name, _ in columns_with_roles(AuditConfig.model_construct(**settings))}


def _without_nulls(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [item for item in value if item is not None] if isinstance(value, list) else value
