"""The one file of an index that changes: the list of its segments, and of the images removed from each.

A commit renames a new catalog over the old one. Readers take no lock, and see all of a commit or none of it.
"""

import json
import os
import sys
import time
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from lshsk.errors import DamagedError, InputError, VersionError
from lshsk.files.atomic import draft_in
from lshsk.files.kinds import INDEX_MARKER
from lshsk.search.describe.tokens import TOKEN_VERSION
from lshsk.store.columns import SUFFIX
from lshsk.store.segment import Segment

VERSION = 1
SHARING_PAUSES = [2**step / 1000 for step in range(12)]
"""In seconds: about four in all."""
Value = TypeVar("Value")


def open_segments(folder: Path) -> list[Segment]:
    """The index as of its latest commit."""
    catalog = _read(folder)
    while True:
        try:
            return [_open_segment(folder, listed, catalog["token_version"]) for listed in catalog["segments"]]
        except FileNotFoundError as error:
            # A writer may have merged the segment away since the catalog was read.
            stale, catalog = catalog, _read(folder)
            if catalog == stale:
                raise DamagedError(f"{folder}: the index is damaged: {Path(error.filename).name} is missing") from None


def publish(folder: Path, segments: Iterable[Segment]) -> None:
    """Commit. The segments must be on the disk already."""
    listing = list(map(_listed, segments))
    catalog = {"version": VERSION, "token_version": TOKEN_VERSION, "checksum": _checksum(listing), "segments": listing}
    with draft_in(folder) as name:
        draft = Path(name)
        draft.write_text(json.dumps(catalog) + "\n")
        flush_to_disk(draft)
        flush_to_disk(folder)
        _patiently(lambda: draft.replace(folder / INDEX_MARKER))
    flush_to_disk(folder)


def _listed(segment: Segment) -> dict[str, Any]:
    return {
        "name": segment.name,
        "bytes": segment.file.size,
        "removed": sorted(segment.removed),
        "times": sorted(segment.times.items()),
        "thumbnails": "thumbnails" in segment.columns,
    }


def flush_to_disk(path: Path) -> None:
    if path.is_dir() and sys.platform == "win32":  # Windows cannot open a folder.
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # There, fsync leaves the data in the drive's cache.
            import fcntl

            with suppress(OSError):  # Not every file system can.
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def _patiently(act: Callable[[], Value]) -> Value:
    """Windows refuses to replace a file that is open, or to open one that is being replaced. Neither lasts long."""
    for pause in SHARING_PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return act()
        time.sleep(pause)
    return act()


def _read(folder: Path) -> dict[str, Any]:
    try:
        catalog: dict[str, Any] = json.loads(_patiently((folder / INDEX_MARKER).read_bytes))
        if catalog["version"] > VERSION or catalog["token_version"] > TOKEN_VERSION:
            raise VersionError(f"{folder}: this index was written by a newer version of lshsk: upgrade to use it")
        is_sound = (catalog["version"], catalog["checksum"]) == (VERSION, _checksum(catalog["segments"]))
        if is_sound and all(map(_is_well_formed, catalog["segments"])):
            return catalog
    except (FileNotFoundError, NotADirectoryError):
        if not any(folder.glob(f"*{SUFFIX}")):
            raise InputError(f"{folder}: {'not an index' if folder.exists() else 'no such index'}") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise DamagedError(f"{folder}: the index is damaged: its {INDEX_MARKER} is missing or corrupt")


def _is_well_formed(listed: dict[str, Any]) -> bool:
    """A writer deletes the segments that it has merged, so no name may lead out of the folder."""
    is_plain = listed["name"].endswith(SUFFIX) and listed["name"].removesuffix(SUFFIX).isalnum()
    numbers = [*listed["removed"], *(number for slot, moment in listed.get("times", ()) for number in (slot, moment))]
    return bool(is_plain and listed["bytes"] > 0 and all(type(number) is int and number >= 0 for number in numbers))


def _checksum(listing: list[dict[str, Any]]) -> int:
    return zlib.crc32(json.dumps(listing).encode())


def _open_segment(folder: Path, listed: dict[str, Any], token_version: int) -> Segment:
    segment = Segment(
        folder / listed["name"], listed["removed"], token_version < TOKEN_VERSION, listed.get("thumbnails", False)
    )
    segment.times = dict(listed.get("times", ()))
    if segment.file.size != listed["bytes"] or max([0, *segment.removed, *segment.times]) >= segment.slot_count:
        raise segment.file.damage()
    return segment
