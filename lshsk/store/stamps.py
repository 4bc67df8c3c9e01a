"""Whether a file is as it was when it was indexed."""

import hashlib
import os
import stat
from functools import lru_cache
from typing import NamedTuple

from lshsk.errors import InputError
from lshsk.files.source import Source

DPI_STEPS = 1000
MAX_SALT = 1 << 32


class Stamp(NamedTuple):
    """What a file was like when it was read. Any dpi is mixed in, so that one drawn at another counts as changed."""

    size: int
    time: int
    """Of its last change, in nanoseconds."""
    digest: int
    """0 until the file is read, and for an image that is no file."""


def stamp_of(source: Source) -> Stamp:
    """The time is the inode's too, which changes even where a program puts the old modification time back."""
    if source.data is not None:
        raise InputError("a pipe has no path for hits to give: save the image as a file")
    status = os.stat(source.name)
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        raise InputError("not a regular file")
    return Stamp(status.st_size, min(max(status.st_mtime_ns, status.st_ctime_ns) + _salt(source), 2**63 - 1), 0)


def with_digest(source: Source, stamp: Stamp) -> Stamp:
    return stamp._replace(digest=_file_digest(source.name, stamp.size, stamp.time) ^ _salt(source))


def as_indexed(source: Source, stamp: Stamp) -> Source | None:
    """The source at the dpi that it was read at. None if the file is gone or holds other bytes."""
    if not stamp.digest or not os.path.isfile(source.name):
        return None
    now = stamp_of(source)
    if now.size != stamp.size:
        return None
    salt = 0 if now.time == stamp.time else with_digest(source, now).digest ^ stamp.digest
    return source._replace(dpi=salt / DPI_STEPS or None) if salt < MAX_SALT else None


def _salt(source: Source) -> int:
    return round(DPI_STEPS * (source.dpi or 0))


@lru_cache(maxsize=1)
def _file_digest(name: str, size: int, time: int) -> int:
    """Kept for the file's next page."""
    digest = hashlib.blake2b(digest_size=8)
    with open(name, "rb", buffering=0) as file:  # `hashlib.file_digest` would clear a large buffer for each icon.
        while block := file.read(1 << 16):
            digest.update(block)
    return int.from_bytes(digest.digest(), "little")
