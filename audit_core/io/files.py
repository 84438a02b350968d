"""Getting at a file's bytes: from disk or memory, out of its archive, and within the limits."""

import gzip
import hashlib
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path, PurePosixPath

from audit_core.errors import AuditError
from audit_core.io import limits
from audit_core.io.table import Upload

type File = str | PathLike[str] | Upload

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
FORMATS = "Save the table as CSV, Excel or Parquet."
_CHUNK = 1 << 20
_NOT_TABLES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF.{4}WEBP|BM.{4}\x00{4}": "a picture",
    rb"RIFF|fLaC\x00|OggS\x00|.{3}[\x14-\x28]ftyp": "a recording",
    rb"%PDF-": "a PDF document",
    rb"\x93NUMPY": "a NumPy array, which goes in --embeddings beside a table",
    rb"\x80[\x02-\x05]": "a Python pickle, which is never opened because it can run code",
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\x00 ]": (
        "an archive other than gzip or zip"
    ),
    rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"[^"]*"\s*:': "JSON",
    rb"(\xef\xbb\xbf)?\s*<(?i:\?xml|!doctype|html|table)": "a web page or XML",
    rb"version https://git-lfs": "a Git LFS pointer; `git lfs pull` fetches the real file",
}


def load(file: File) -> Upload:
    """The whole file in memory, under its name without the folder."""
    if isinstance(file, Upload):
        _check_length(file.name, len(file.content), limits.MAX_UPLOAD_BYTES)
    elif isinstance(file, str | PathLike):
        path = Path(file)
        try:
            size = path.expanduser().stat().st_size
            _check_length(path.name, size, limits.MAX_UNPACKED_BYTES)
            with path.expanduser().open("rb") as stream:
                # A pipe has no size to check beforehand.
                chunks = iter(lambda: stream.read(_CHUNK), b"")
                content = stream.read() if size else _joined(path.name, chunks)
        except OSError as error:
            raise AuditError(f"Cannot read {path!s:.200}: {error.strerror}.") from None
        file = Upload(path.name, content)
    else:
        raise AuditError(f"Give a DataFrame or a file's path, not a {type(file).__name__}.")
    if not file.content:
        raise AuditError(f"{file.name} is empty.")
    return file


def is_parquet(start: bytes) -> bool:
    return start.startswith(b"PAR1") and not start[4:5].isalnum()


def parquet_on_disk(file: File) -> Path | None:
    """Such a file need not be loaded. `load` tells what is wrong with one that cannot be read."""
    if isinstance(file, str | PathLike) and (path := Path(file).expanduser()).is_file():
        with suppress(OSError), path.open("rb") as stream:
            return path if is_parquet(stream.read(5)) else None
    return None


def sha256(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with content.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def refuse_other_formats(name: str, content: bytes) -> None:
    for signature, what in _NOT_TABLES.items():
        if re.match(signature, content[:1024], re.DOTALL):
            raise AuditError(f"{name} is {what}. {FORMATS}")


def damaged(name: str) -> AuditError:
    return AuditError(f"{name} is cut off or damaged. Save or download it again.")


def check_unpacked(name: str, unpacked: int, packed: int, on_disk: bool = False) -> None:
    most = limits.MAX_PARQUET_BYTES if on_disk else limits.MAX_UNPACKED_BYTES
    if unpacked > most:
        raise AuditError(
            f"{name} unpacks to more than the limit of {most // limits.MEGABYTE:,} MB."
        )
    if unpacked > max(limits.ALWAYS_UNPACKED_BYTES, limits.MAX_PACKING_RATIO * packed):
        raise AuditError(
            f"{name} unpacks to more than the limit of {limits.MAX_PACKING_RATIO} times its own "
            "size. If it is a real table, save it as plain CSV."
        )


def gunzip(name: str, content: bytes) -> bytes:
    if limits.MAX_PACKING_RATIO * len(content) > limits.MAX_UNPACKED_BYTES:
        # A gzip file does not state its size, and this one could fill the memory before the limit.
        for _ in _gzip_chunks(name, content):
            pass
    return _joined(name, _gzip_chunks(name, content))


def _gzip_chunks(name: str, content: bytes) -> Iterator[bytes]:
    packed = io.BytesIO(content)
    try:
        with gzip.open(packed) as stream:
            while chunk := stream.read(_CHUNK):
                check_unpacked(name, stream.tell(), packed.tell())
                yield chunk
    except OSError, EOFError, zlib.error:
        raise damaged(name) from None


def open_zip(name: str, content: bytes) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except zipfile.BadZipFile, NotImplementedError, ValueError:
        raise damaged(name) from None
    check_unpacked(name, sum(member.file_size for member in archive.infolist()), len(content))
    return archive


def member_chunks(name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """A member's bytes. One that is longer than it claims fails its checksum."""
    if member.flag_bits & 1:
        raise AuditError(f"{name} is locked with a password. Save a copy without one.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise AuditError(f"{name} is packed in an unusual way. Unpack it first.")
    try:
        with archive.open(member) as stream:
            while chunk := stream.read(_CHUNK):
                yield chunk
    except zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError:
        raise damaged(name) from None


def only_member(name: str, archive: zipfile.ZipFile) -> bytes:
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        raise AuditError(f"{name} is an archive of {len(members):,} files, not a table. {FORMATS}")
    return _joined(name, member_chunks(name, archive, members[0]))


def _joined(name: str, chunks: Iterable[bytes]) -> bytes:
    """Unlike `bytes.join`, this never holds the content twice."""
    content = io.BytesIO()
    for chunk in chunks:
        content.write(chunk)
        _check_length(name, content.tell(), limits.MAX_UNPACKED_BYTES)
    return content.getvalue()


def _check_length(name: str, length: int, most: int) -> None:
    if length > most:
        raise AuditError(
            f"{name} is larger than the limit of {most // limits.MEGABYTE:,} MB. "
            "Audit a sample of the people."
        )
