"""From what the user names (files, folders, lists, standard input) to the inputs themselves, lazily and in order."""

import codecs
import io
import json
import os
import re
import stat
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from lshsk.errors import InputError
from lshsk.files.readers.tiff import count_pages
from lshsk.files.source import STANDARD_STREAM, Source
from lshsk.files.stored.npz import member_names

INDEX_MARKER = "lshsk-index.json"
TIFF_SUFFIXES = (".tif", ".tiff")
IMAGE_SUFFIXES = (
    *(".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".gif", ".webp", ".avif", ".svg", ".svgz", *TIFF_SUFFIXES),
    *(".bmp", ".dib", ".ico", ".cur", ".icns", ".pbm", ".pgm", ".ppm", ".pnm", ".pfm", ".jp2", ".j2k", ".jpx"),
    *(".tga", ".pcx", ".psd", ".qoi", ".dds", ".sgi", ".ras", ".xbm", ".xpm"),
)
SKETCH_MEMBERS = ("sketch", "simple")
SPEC_SIGN = re.compile(r'"shapes"\s*:\s*\[(\s*\]|.*"type")', re.DOTALL)

PathLike = str | os.PathLike[str]
Identity = tuple[int, int]


def is_index(path: PathLike) -> bool:
    return Path(path, INDEX_MARKER).is_file()


def find_sources(
    paths: Iterable[PathLike], skip: Iterable[PathLike] = (), sketches_only: bool = False
) -> Iterator[Source]:
    """A path that cannot be read is yielded all the same, so that it fails in its turn.

    Folder searches pass over whatever is in `skip`, indexes, files of other kinds, and sketches that lie beside their
    images. With `sketches_only` they find every sketch and nothing else.
    """
    search = _FolderSearch([os.fspath(path) for path in skip], sketches_only)
    for path in paths:
        name = os.fspath(path)
        mode = _mode(name)
        if name == STANDARD_STREAM:
            yield from _pages(Source(name, data=sys.stdin.buffer.read()))
        elif stat.S_ISFIFO(mode):
            yield from _pages(Source(name, data=Path(name).read_bytes()))
        elif stat.S_ISDIR(mode) and not is_index(name):
            for found in search.walk(name):
                yield from _pages(Source(found, folder=name))
        else:
            yield from _pages(Source(name))


def read_path_list(file: IO[bytes], null: bool = False) -> Iterator[str]:
    """Paths, one a line or NUL-separated. Bytes that are not text stay as they are."""
    buffered = io.BufferedReader(file)  # type: ignore[type-var]
    is_wide = buffered.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # As PowerShell writes them.
    text = io.TextIOWrapper(buffered, "utf-16" if is_wide else "utf-8-sig", "surrogateescape", "" if null else None)
    rest = ""
    while block := text.read(8192):
        if not null and "\0" in block:
            raise InputError("the list of paths is NUL-separated: add -0")
        *names, rest = (rest + block).split("\0" if null else "\n")
        yield from filter(None, names)
    if rest:
        yield rest


def _mode(name: str) -> int:
    try:
        return os.stat(name).st_mode
    except OSError:
        return 0


def identity(name: str) -> Identity | None:
    try:
        status = os.stat(name)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _pages(source: Source) -> list[Source]:
    if source.name.lower().endswith(TIFF_SUFFIXES) or (source.data or b"").startswith((b"II", b"MM")):
        with suppress(OSError), source.open() as file:
            return [source._replace(page=page + 1) for page in range(count_pages(file))] or [source]
    return [source]


class _FolderSearch:
    def __init__(self, skip: list[str], sketches_only: bool) -> None:
        self.skip = skip
        self.skipped_names = {Path(path).name for path in skip}
        self.sketches_only = sketches_only

    def walk(self, folder: str, ancestors: Collection[Identity | None] = ()) -> Iterator[str]:
        here = identity(folder)
        if here in ancestors or (ancestors and self._is_skipped(folder)):
            return
        try:
            with os.scandir(folder) as entries:
                # Pipes and devices would block. A broken link stays, to be reported.
                listed = {e.name: _is_folder(e) for e in entries if e.is_symlink() or e.is_file() or e.is_dir()}
        except OSError:
            yield folder
            return
        if INDEX_MARKER in listed:
            return
        for name in sorted(self._wanted(folder, listed)):
            path = os.path.join(folder, name)
            if listed[name]:
                yield from self.walk(path, {*ancestors, here})
            elif not (name in self.skipped_names and self._is_skipped(path)):
                yield path

    def _is_skipped(self, path: str) -> bool:
        return identity(path) in map(identity, self.skip)

    def _wanted(self, folder: str, listed: dict[str, bool]) -> list[str]:
        # macOS keeps the metadata of a.png in ._a.png on foreign disks and in archives.
        files = [name for name, is_folder in listed.items() if not is_folder and not name.startswith("._")]
        images = [] if self.sketches_only else [name for name in files if _is_image(folder, name)]
        archives = [name for name in files if name.lower().endswith(".npz")]
        stems = {*images, *(name.rpartition(".")[0] for name in images)} if archives else set()
        paged = {stem for name in images if name.lower().endswith(TIFF_SUFFIXES) for stem in (name, Path(name).stem)}
        lone = [name for name in archives if name[:-4] not in stems and re.sub(r"-p\d+$", "", name[:-4]) not in paged]
        sketches = [name for name in lone if _may_be_sketch(Path(folder, name))]
        return [*images, *sketches, *(name for name, is_folder in listed.items() if is_folder)]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return stat.S_ISDIR(_mode(entry.path)) if entry.is_symlink() else entry.is_dir()


def _is_image(folder: str, name: str) -> bool:
    lower = name.lower()
    return lower.endswith(IMAGE_SUFFIXES) or (lower.endswith(".json") and _may_be_spec(Path(folder, name)))


def _may_be_spec(path: Path) -> bool:
    """Judged without parsing, so that a spec with a slip in it is reported and package.json is not."""
    try:
        with path.open("rb") as file:
            head = file.read(16384)
    except OSError:
        return False
    return bool(SPEC_SIGN.search(head.decode(json.detect_encoding(head), "ignore")))


def _may_be_sketch(path: Path) -> bool:
    """False for models and other programs' arrays, true for a damaged file, which must be reported."""
    try:
        with path.open("rb") as file:
            names = member_names(file)
    except OSError:
        return True
    return not names or any(name.startswith(SKETCH_MEMBERS) for name in names)
