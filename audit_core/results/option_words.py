"""A setting as it is typed on the command line."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from audit_core.config import option_name

BOX_FIELDS = ("true_box", "predicted_box")


def option_words(field: str, value: Any) -> Iterator[str]:
    """Not yet quoted for a shell."""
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
