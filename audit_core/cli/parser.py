"""The commands, their options and their help.

The settings are imported only by a command that takes them, so that `evenfold --help` does not
wait for pydantic.
"""

import argparse
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, NoReturn

from audit_core import __version__
from audit_core.errors import AuditError
from audit_core.report.signoff import FIELDS

if TYPE_CHECKING:
    from audit_core.config.options import Option

_COMMANDS = {
    "app": "Open the dashboard.",
    "inspect": "Show how files are read, and suggest the command that audits them.",
    "audit": "Audit a table and print a summary.",
    "example": "Write a built-in example table.",
    "diff": "Compare two saved results.",
    "history": "List the results in the library, oldest first.",
}
_OUTPUTS = (
    ("--json", "OUT", "the whole result; - prints it and nothing else"),
    ("--brief", "OUT.html", "the two pages to sign"),
    ("--html", "OUT", "the report, as one self-contained page"),
    ("--xlsx", "OUT", "every table, as one workbook"),
    ("--charts", "DIR", "every chart, and figures one column wide, as SVG images"),
    ("--latex", "OUT.tex", "a matcher's table for a paper"),
    ("--config-out", "OUT.toml", "the settings that repeat this audit"),
    ("--predictions-out", "OUT.csv", "each tested row's prediction, with subject ids"),
)
_SCHEDULER = "a Dask scheduler for the heavy work; the features go to its workers"
_LIBRARY = "sqlite:///FILE or postgresql://... (EVENFOLD_LIBRARY, else your own)"
_SAVING = (
    ("--save", "NAME", "keep the result in the library, under a system's name"),
    ("--notes", "TEXT", "kept with the saved result"),
    ("--library", "URL", _LIBRARY),
)
_EXIT_CODES = "Exit codes: 0 done, 1 only for --fail-on, 2 bad input or options, 3 a fault of ours."


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, formatter_class=_Help, **settings)
        self.takes_value = {"--help": False}  # by flag
        self.headings: dict[str, Any] = {}

    def option(self, flag: str, heading: str | None = None, **settings: Any) -> None:
        """`add_argument`, under a heading of the help. argparse does not tell what was added."""
        if heading is not None and heading not in self.headings:
            self.headings[heading] = self.add_argument_group(heading)
        home = self if heading is None else self.headings[heading]
        action = home.add_argument(flag, **settings)
        self.takes_value |= dict.fromkeys(action.option_strings, action.nargs != 0)

    def error(self, message: str) -> NoReturn:
        raise AuditError(f"{message[:1].upper()}{message[1:]}. See `{self.prog} --help`.")


class _Help(argparse.HelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=32)


class _Once(argparse.Action):
    """Left to argparse, a second --label would silently replace the first."""

    def __call__(
        self, _: Any, found: argparse.Namespace, value: Any, flag: str | None = None
    ) -> None:
        if getattr(found, self.dest, None) not in (None, value):
            raise AuditError(f"{flag} takes one value, and was given two. Leave one out.")
        setattr(found, self.dest, value)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """A setting that was not given is `None`."""
    top = _Parser(
        prog="evenfold",
        description="Audit biometric data and models for bias, counting people rather than rows.",
        epilog=_EXIT_CODES,
    )
    top.add_argument("--version", action="version", version=f"evenfold {__version__}")
    choices = top.add_subparsers(dest="command", required=True, metavar="COMMAND", title="commands")
    commands = {
        name: choices.add_parser(name, help=purpose, description=purpose)
        for name, purpose in _COMMANDS.items()
    }
    for name in commands.keys() & arguments:
        _ADD_OPTIONS[name](commands[name])
    if not arguments or arguments[0] not in commands:
        return top.parse_args(arguments or ["--help"])

    command = commands[arguments[0]]
    words = list(_attached(arguments[1:], command.takes_value))
    return command.parse_intermixed_args(words, argparse.Namespace(command=arguments[0]))


def _attached(arguments: Sequence[str], takes_value: dict[str, bool]) -> Iterator[str]:
    """Joins each option to its value, which argparse would refuse if it were `-1e-3`."""
    words = iter(arguments)
    for word in words:
        flag = word.partition("=")[0]
        if word == "--":
            yield from (word, *words)
        elif flag.startswith("--") and flag not in takes_value:
            nearest = get_close_matches(flag, takes_value, n=1)
            way_out = f"Did you mean {nearest[0]}?" if nearest else "--help lists the options."
            raise AuditError(f"There is no option {flag}. {way_out}")
        elif takes_value.get(word):
            value = next(words, None)
            if value is None or value in takes_value:
                raise AuditError(f"{word} needs a value. --help shows its form.")
            yield f"{word}={value}"
        else:
            yield word


def _app(command: _Parser) -> None:
    command.option("--scheduler", action=_Once, metavar="ADDRESS", help=_SCHEDULER)
    command.option("--port", type=_port, default=8501, metavar="N", help="the port (8501)")
    command.option("--address", default="127.0.0.1", help="where to listen (127.0.0.1)")
    command.option(
        "--behind-proxy", action="store_true", help="a proxy in front of it makes users log in"
    )
    command.option(
        "--allowed-host",
        dest="allowed_hosts",
        action="append",
        default=[],
        metavar="NAME",
        help="a name that users reach it by; others are refused (repeatable)",
    )


def _inspect(command: _Parser) -> None:
    command.add_argument("files", nargs="+", metavar="FILE", help="files, or a folder of them")
    command.option("--json", metavar="OUT", help="the same as JSON; - prints only that")
    _add_settings(command, only_reading=True)


def _audit(command: _Parser) -> None:
    command.usage = "evenfold audit FILE... [options]"
    command.epilog = (
        "Defaults are in brackets, and * marks an option that repeats. A backslash makes the next "
        f": = or , part of a name. {_EXIT_CODES}"
    )
    command.add_argument("files", nargs="+", metavar="FILE", help="several files are stacked")
    command.option(
        "--config", action=_Once, metavar="FILE.toml", help="settings; options override them"
    )
    command.option(
        "--fail-on",
        action=_Once,
        choices=("gap", "inconclusive"),
        help="exit with 1 when a verdict is that bad or worse",
    )
    command.option("--scheduler", action=_Once, metavar="ADDRESS", help=_SCHEDULER)
    for flag, value, purpose in _OUTPUTS:
        command.option(flag, "Outputs", action=_Once, metavar=value, help=purpose)
    for label, flag in FIELDS.values():
        purpose = f"fills “{label}” on the brief"
        command.option(flag, "Outputs", action=_Once, metavar="TEXT", help=purpose)
    for flag, value, purpose in _SAVING:
        command.option(flag, "Outputs", action=_Once, metavar=value, help=purpose)
    _add_settings(command)


def _example(command: _Parser) -> None:
    command.add_argument("name", nargs="?", metavar="NAME", help="leave out to list the examples")
    command.add_argument("out", nargs="?", metavar="OUT.csv", help="where to write it")


def _diff(command: _Parser) -> None:
    command.add_argument("old", metavar="OLD.json")
    command.add_argument("new", metavar="NEW.json")
    command.option(
        "--fail-on",
        choices=("worse",),
        help="exit with 1 when a rate is proved worse, or a gap is new",
    )
    command.option("--json", metavar="OUT", help="the same as JSON; - prints only that")


def _history(command: _Parser) -> None:
    command.add_argument("name", nargs="?", metavar="NAME", help="only this system's results")
    command.option("--library", action=_Once, metavar="URL", help=_LIBRARY)
    command.option("--json", metavar="OUT", help="the same as JSON; - prints only that")


_ADD_OPTIONS = {
    "app": _app,
    "inspect": _inspect,
    "audit": _audit,
    "example": _example,
    "diff": _diff,
    "history": _history,
}


def _add_settings(command: _Parser, only_reading: bool = False) -> None:
    from audit_core.config.options import options_in
    from audit_core.config.setting import Panel

    for panel in [Panel.READING] if only_reading else Panel:
        for option in options_in(panel):
            _add_setting(command, option)


def _add_setting(command: _Parser, option: Option) -> None:
    words = describe(option).replace("%", "%%")  # argparse fills its help in with %
    command.option(option.flag, option.panel, dest=option.field, help=words, **_form(option))
    if option.nested:
        flag, form = option.nested
        words = f"In place of {option.flag}. *"
        command.option(flag, option.panel, dest=flag, help=words, metavar=form, action="append")


def describe(option: Option) -> str:
    """Its help, with its choices and its default."""
    from audit_core.tasks.registry import TASKS

    words = option.help
    choices = TASKS if option.field == "task" else option.choices
    if any(choice not in words for choice in choices):
        *others, last = (f"'{c}'" if len(c) == 1 else c for c in choices)
        words += f" Give {', '.join(others)} or {last}." if others else f" Give {last}."
    if option.default:
        [default] = option.default if option.repeats else [option.default]
        words += f" ({str(default).removesuffix('.0')})"
    return words + " *" * option.repeats


def _form(option: Option) -> dict[str, Any]:
    if option.form:
        return {"metavar": option.form, "action": "append" if option.repeats else _Once}
    if option.flag.startswith("--no-"):
        return {"action": "store_const", "const": True}
    # The --no- form lets it override a configuration file.
    return {"action": argparse.BooleanOptionalAction}


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to 65535")
    return int(text)
