"""From a text file's bytes to UTF-8."""

import codecs
import re

import chardet
import numpy as np

from audit_core.errors import AuditError
from audit_core.io.files import FORMATS

# Each further candidate misreads some Western tables: `don’t` is valid Japanese too.
_CANDIDATES = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "cp1251"]
_WORD = re.compile(rb"[^\t-\r -?|]+")
# Python has codecs of these names too. The first two take time quadratic in the file's length.
_NOT_CHARACTER_SETS = ("punycode", "idna", "unicode-escape", "raw-unicode-escape")


def to_utf8(name: str, content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The content in UTF-8, and the encoding that it had."""
    plain = content.isascii()
    if encoding is None:
        words = b"" if plain else _accented_words(content)
        found = chardet.detect(words, include_encodings=_CANDIDATES, empty_input_encoding="ascii")
        encoding = found["encoding"]
    if encoding is None:
        raise AuditError(f"{name} is not a text table. {FORMATS} Or give its --encoding.")
    try:
        encoding = codecs.lookup(encoding.replace("\0", "?")).name
        if encoding in _NOT_CHARACTER_SETS:
            raise LookupError(encoding)
        if not (encoding == "ascii" and plain):  # which spares two copies
            content = content.decode(encoding).encode()
    except LookupError:
        raise AuditError(f"--encoding cannot be {encoding!r}. Try utf-8 or cp1252.") from None
    except UnicodeError:
        raise AuditError(
            f"{name} is not a text table written in {encoding}. Name its encoding with --encoding."
        ) from None
    return content.removeprefix(codecs.BOM_UTF8), encoding


def _accented_words(content: bytes) -> bytes:
    """The detector expects prose. Among a table's digits, it takes `José` for Russian."""
    first = int((np.frombuffer(content, np.uint8) > 127).argmax())
    words = _WORD.findall(content, max(first - 100, 0), first + 200_000)
    return b" ".join(dict.fromkeys(word for word in words if not word.isascii()))
