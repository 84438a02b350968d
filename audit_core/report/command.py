"""The command that runs an audit with given settings."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any

from audit_core.config import COST_PRESETS, AuditConfig, option_name

BOX_FIELDS = ("true_box", "predicted_box")


def command_line(
    files: Iterable[str | PathLike[str]], config: AuditConfig | Mapping[str, Any]
) -> str:
    """Quoted for a POSIX shell. Settings at their default are left out."""
    settings = config.model_dump(mode="json") if isinstance(config, AuditConfig) else config
    defaults = AuditConfig().model_dump(mode="json")
    if settings.get("costs") in list(COST_PRESETS):
        preset = AuditConfig(costs=settings["costs"])
        defaults |= preset.model_dump(include={"false_accept_cost", "false_reject_cost"})
    names = [f"./{name}" if name.startswith("-") else name for name in map(str, files)]
    options = [
        word
        for field, default in defaults.items()
        if settings.get(field) not in (default, None)
        for word in _option(field, settings[field])
    ]
    return shlex.join(["evenfold", "audit", *names, *options])


def _option(field: str, value: Any) -> Iterator[str]:
    option = option_name(field)
    if isinstance(value, bool):
        yield option if value else f"--no-{option[2:]}"
    elif isinstance(value, Mapping):
        for column, setting in value.items():
            yield from _column_option(option, column, setting)
    elif field in BOX_FIELDS:
        yield from (option, _listed(value))
    else:
        for item in value if isinstance(value, list) else [value]:
            yield from (option, _text(item))


def _column_option(option: str, column: str, setting: Any) -> Iterator[str]:
    if not isinstance(setting, Mapping):
        yield from (option, f"{_escaped(column, '=')}={_listed(setting)}")
        return
    for name, item in setting.items():
        yield "--population-share" if option == "--population" else option
        yield f"{_escaped(column, ':')}:{_escaped(name, '=')}={_listed(item)}"


def _listed(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(_escaped(_text(item), ",") for item in value)
    return _text(value)


def _text(value: Any) -> str:
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _escaped(text: str, separator: str) -> str:
    return re.sub(rf"[\\{separator}]", r"\\\g<0>", text)
