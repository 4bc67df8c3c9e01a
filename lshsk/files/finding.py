"""From what the user names (files, folders, lists, standard input) to the inputs themselves, lazily and in order."""

import codecs
import io
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from lshsk.errors import InputError, LshskError
from lshsk.files.kinds import ARRAY, HEAD_BYTES, INDEX_MARKER, STORED, Reader, by_name, is_index, sniff
from lshsk.files.pages import Pages, page_ranges
from lshsk.files.source import STANDARD_STREAM, Source

PathLike = str | os.PathLike[str]
Identity = tuple[int, int]
MIN_DPI, MAX_DPI = 1, 100_000


def find_sources(
    paths: Iterable[PathLike],
    skip: Iterable[PathLike] = (),
    sketches_only: bool = False,
    *,
    dpi: float | None = None,
    pages: Pages | None = None,
    arrays: bool = False,
) -> Iterator[Source]:
    """Each file, or each of its `pages`. One that cannot be read is yielded all the same, and fails in its turn.

    Folder searches pass over whatever is in `skip`, indexes, files of other kinds, and sketches that lie beside their
    images. With `sketches_only` they find every sketch and nothing else. They take `.npy` files, which hold
    all sorts of things, only with `arrays`.
    """
    if dpi is not None and not MIN_DPI <= dpi <= MAX_DPI:
        raise InputError(f"the dpi must lie from {MIN_DPI} to {MAX_DPI:,}, not {dpi:g}")
    wanted, skipped = page_ranges(pages), [os.fspath(path) for path in skip]
    files = (file for path in paths for file in _files(os.fspath(path), skipped, sketches_only, arrays))
    return (source for file in files for source in _pages(file, dpi, wanted))


def _files(name: str, skip: list[str], sketches_only: bool, arrays: bool) -> Iterable[Source]:
    if name == STANDARD_STREAM:
        return [Source(name, data=sys.stdin.buffer.read())]
    try:
        mode = os.stat(name).st_mode
    except (OSError, ValueError):
        mode = 0
    if stat.S_ISFIFO(mode):
        return [Source(name, data=Path(name).read_bytes())]
    if stat.S_ISDIR(mode) and not is_index(name):
        return (Source(found, folder=name) for found in _FolderSearch(name, skip, sketches_only, arrays).walk(name))
    return [Source(name)]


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
        yield from filter(None, names if null else map(_as_meant, names))
    if rest := rest if null else _as_meant(rest):
        yield rest


def _as_meant(line: str) -> str:
    """Less any stray blanks, and the quotes of "Copy as path", unless a file has that very name."""
    bare = line.strip().strip('"')
    return line if bare == line or os.path.lexists(line) else bare


def identity(name: str) -> Identity | None:
    try:
        status = os.stat(name)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _pages(source: Source, dpi: float | None, wanted: list[range]) -> list[Source]:
    """A file in a folder may have none of the wanted pages, but one that was named then fails."""
    with suppress(LshskError, OSError):
        reader = by_name(source.name) if source.data is None else None
        if not reader and (source.data is not None or os.path.isfile(source.name)):
            with source.open() as file:
                reader = sniff(file.read(HEAD_BYTES), source.name)
        if dpi and reader and reader.is_drawn:
            source = source._replace(dpi=dpi)
        if reader and reader.is_paged:
            count = reader.module.count_pages(source)
            pages = [page for page in range(1, count + 1) if any(page in part for part in wanted)]
            missing = [] if source.folder else [wanted[0].start]
            return [source._replace(page=page, page_count=count) for page in pages or missing]
    return [source]


class _FolderSearch:
    """Each folder is walked once, under its own name if it lies within the root, however many links lead to it."""

    def __init__(self, root: str, skip: list[str], sketches_only: bool, arrays: bool) -> None:
        self.root, self.real_root = root, Path(os.path.realpath(root))
        self.skip = skip
        self.skipped_names = {Path(path).name for path in skip}
        self.sketches_only, self.arrays = sketches_only, arrays
        self.walked: set[Identity | None] = set()

    def walk(self, folder: str) -> Iterator[str]:
        here = identity(folder)
        if here in self.walked or (folder != self.root and (self._is_skipped(folder) or self._leads_back(folder))):
            return
        self.walked.add(here)
        try:
            with os.scandir(folder) as entries:
                # Pipes and devices would block. A broken link stays, to be reported.
                usable = [entry for entry in entries if entry.is_symlink() or entry.is_file() or entry.is_dir()]
            listed = {entry.name: os.path.isdir(entry) if entry.is_symlink() else entry.is_dir() for entry in usable}
        except OSError:
            yield folder
            return
        if INDEX_MARKER in listed:
            return
        for name in sorted(self._wanted(folder, listed)):
            path = os.path.join(folder, name)
            if listed[name]:
                yield from self.walk(path)
            elif not (name in self.skipped_names and self._is_skipped(path)):
                yield path

    def _leads_back(self, folder: str) -> bool:
        return os.path.islink(folder) and Path(os.path.realpath(folder)).is_relative_to(self.real_root)

    def _is_skipped(self, path: str) -> bool:
        return identity(path) in map(identity, self.skip)

    def _wanted(self, folder: str, listed: dict[str, bool]) -> list[str]:
        # macOS keeps the metadata of a.png in ._a.png on foreign disks and in archives.
        files = [name for name, is_folder in listed.items() if not is_folder and not name.startswith("._")]
        kinds = {name: reader for name in files if (reader := by_name(name)) and (self.arrays or reader is not ARRAY)}
        archives = [name for name in kinds if kinds[name] is STORED]
        others = [] if self.sketches_only else [name for name in kinds if kinds[name] is not STORED]
        images = [name for name in others if _is_ours(kinds[name], folder, name)]
        stems = {*images, *(name.rpartition(".")[0] for name in images)} if archives else set()
        paged = {stem for name in images if kinds[name].is_paged for stem in (name, Path(name).stem)}
        lone = [name for name in archives if name[:-4] not in stems and re.sub(r"-p\d+$", "", name[:-4]) not in paged]
        sketches = [name for name in lone if _is_ours(STORED, folder, name)]
        return [*images, *sketches, *(name for name, is_folder in listed.items() if is_folder)]


def _is_ours(reader: Reader, folder: str, name: str) -> bool:
    """True for a file that cannot be opened, which must be reported."""
    if reader.shares_suffix:
        with suppress(OSError), Path(folder, name).open("rb") as file:
            return bool(reader.module.is_ours(file))
    return True
