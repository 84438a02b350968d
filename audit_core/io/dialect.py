"""How the cells of a text file are parted and quoted."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from audit_core.batches import batches_of, over_batches
from audit_core.config import AuditConfig
from audit_core.errors import AuditError
from audit_core.io.quoting import quotes_nothing

NO_SEPARATOR = "\x1f"  # ASCII's unit separator, which typed text does not hold
SEPARATOR_NAMES = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}

_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_BYTES = 1 << 18
_SNIFFED_CHARACTERS = 5000
_OPAQUE = re.compile(r'"[^"]*"|\[[^\[\]]*\]|[0-9]+')


@dataclass(frozen=True)
class Dialect:
    content: bytes  # UTF-8, on the same lines as the file
    separator: str
    quote: str | None  # None where nothing is quoted
    description: str


def find_dialect(name: str, content: bytes, config: AuditConfig) -> Dialect:
    declared = _SEPARATOR_LINE.match(content)
    if declared:
        content = content[declared.end() :]
    lines = _sample_lines(content, max((config.header_row or 1) - 1, 0))
    if config.separator is not None:
        separator = _given_separator(config.separator)
    elif declared and declared[1].isascii():
        separator = declared[1].decode()
    else:
        separator = _sniff(name, lines)
        if _is_one_column(name, lines, separator, config):
            separator = NO_SEPARATOR
    description = SEPARATOR_NAMES.get(separator, "none" if separator == NO_SEPARATOR else separator)
    if separator == " ":
        content, separator = _squeeze(content, lines)
    elif _pads_quotes(lines, separator):
        content = content.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    return Dialect(content, separator, _quote(content, lines, separator), description)


def _sample_lines(content: bytes, skipped: int) -> list[str]:
    """The header's neighbourhood, with enough rows to outvote any title."""
    lines = content[:_SAMPLE_BYTES].splitlines()
    if len(content) > _SAMPLE_BYTES and len(lines) > 1:
        lines.pop()
    kept = [line.decode(errors="replace") for line in lines[skipped:] if line.strip()][:60]
    return [line for line in kept if not line.startswith("#")] or kept


def _given_separator(text: str) -> str:
    words = {word: separator for separator, word in SEPARATOR_NAMES.items()}
    words |= {"\\t": "\t", "pipe": "|", "spaces": " ", "none": NO_SEPARATOR}
    separator = words.get(text.lower(), text)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise AuditError(
            f"--separator cannot be {text!r}. Give one character, or tab, space or none."
        )
    return separator


def _sniff(name: str, lines: list[str]) -> str:
    from clevercsv import Sniffer  # slow to import, and only text needs it

    # The sniffer weighs the shape of the lines, in which a quotation or a vector is one word.
    shapes = _OPAQUE.sub("1", "\n".join(line.replace("\0", "").strip(" ") for line in lines))
    # With a semicolon on every line, a comma is a decimal mark.
    candidates = "\t;| " if all(";" in line for line in lines) else "".join(SEPARATOR_NAMES)
    dialect = Sniffer().sniff(shapes[:_SNIFFED_CHARACTERS], delimiters=candidates)
    if dialect is None:
        raise AuditError(f"It is unclear what parts the cells of {name}. Give --separator.")
    return dialect.delimiter or NO_SEPARATOR


def _is_one_column(name: str, lines: list[str], separator: str, config: AuditConfig) -> bool:
    """Whether the mark is part of the values, as in a list of `East Asian` or of `0,52`."""
    if separator == " ":
        spaced = [" " in line.strip() for line in lines]
        phrases = not spaced[0] and not re.search(r"\d", "".join(lines))
        return phrases or 2 * sum(spaced) < len(lines)
    if separator != ",":
        return False
    number = re.compile(r"\s*[+-]?[0-9]+(,[0-9]+([eE][+-]?[0-9]+)?)?\s*")
    if config.decimal == "." or not all(number.fullmatch(line) for line in lines[1:]):
        return False
    if not number.fullmatch(lines[0]):
        return "," not in lines[0]
    if config.header_row:
        return False
    if config.decimal == "," or any(re.search(r",0[0-9]|^[^,]*$", line) for line in lines):
        return True
    raise AuditError(
        f"Line 1 of {name}, {lines[0].strip()!r}, could be one number or two columns. "
        "Give --decimal , for one number, or --separator , for two columns."
    )


def _squeeze(content: bytes, lines: list[str]) -> tuple[bytes, str]:
    """Aligned columns, with one separator in place of each gap."""

    def agreement(gap: str) -> int:
        widths = Counter(len(re.split(gap, line.strip())) for line in lines)
        return max((count for width, count in widths.items() if width > 1), default=0)

    # Where cells hold single spaces, as `East Asian` does, the gaps are the wider runs.
    wide_gaps = agreement(r"\s{2,}") > agreement(r"\s+") and not any('"' in line for line in lines)
    content = content.replace(b"\t", b"  ")
    gap = b"  " if wide_gaps else b" "
    if _has_blanks_in_a_row(content):  # each of these searches is slower than parsing
        while gap + b" " in content:
            content = content.replace(gap + b" " * 8, gap).replace(gap + b" ", gap)
        for end in (b"\n", b"\r") if b"\r" in content else (b"\n",):
            content = content.replace(end + gap, end).replace(gap + end, end)
    content = content.strip(b" ")
    return (content.replace(gap, b"\t"), "\t") if wide_gaps else (content, " ")


def _has_blanks_in_a_row(content: bytes) -> bool:
    text = np.frombuffer(content, np.uint8)
    first, second = text[:-1], text[1:]

    def has_some(batch: slice) -> bool:
        return bool(np.maximum(first[batch], second[batch]).min() <= ord(" "))

    return any(over_batches(has_some, batches_of(len(first))))


def _pads_quotes(lines: list[str], separator: str) -> bool:
    """Whether quoted cells start after a space, where a parser would not see the quote."""
    outside_quotes = re.sub(r'"[^"]*"', '"', "\n".join(lines))
    return f'{separator} "' in outside_quotes


def _quote(content: bytes, lines: list[str], separator: str) -> str | None:
    edge = re.escape(separator)
    single = re.compile(f"(^|{edge})'[^']+'({edge}|$)")
    quoted = sum(single.search(line) is not None for line in lines)
    if 2 * quoted > len(lines) and not any('"' in line for line in lines):
        return "'"
    return None if quotes_nothing(content, separator) else '"'
