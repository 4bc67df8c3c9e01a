"""The names under which files are stored, and which images a path on the command line stands for."""

import os
import stat
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from lshsk.store.segment import Segment, Stored
from lshsk.store.snapshot import find


class Namer:
    """Absolute paths with their folders' links resolved, so that a file has one name however it is reached.

    The file's own name stays: icon packs use links as aliases.
    """

    def __init__(self) -> None:
        self.folder = lru_cache(maxsize=1024)(os.path.realpath)

    def file(self, path: str) -> str:
        folder, name = os.path.split(path)
        return os.path.join(self.folder(folder), name)  # noqa: PTH118 (a Path is slower)


def images_at(segments: Sequence[Segment], paths: Iterable[str]) -> dict[str, list[Stored]]:
    """The images that each path names, as a file or as a folder. It need not exist any more."""
    namer = Namer()
    found = {path: find(segments, namer.file(path)) or find(segments, path) for path in paths}
    folders = {path: namer.folder(path) for path, images in found.items() if path and not images}
    under: dict[str, list[Stored]] = {folder: [] for folder in folders.values()}
    for segment, slot, _, holders in _images_under(segments, under.keys()):
        for folder in holders:
            under[folder].append(segment.stored(slot))
    return found | {path: under[folder] for path, folder in folders.items()}


def images_gone(segments: Sequence[Segment], paths: Iterable[str]) -> tuple[list[Stored], list[str]]:
    """The images under these folders whose files are gone, and the folders left alone because all of theirs are."""
    folders = {os.path.realpath(path): path for path in paths if _can_list(path)}
    present = Counter[str]()
    gone = []
    for segment, slot, name, holders in _images_under(segments, folders.keys()):
        if _is_gone(name):
            gone.append((segment.stored(slot), holders))
        else:
            present.update(holders)
    emptied = {folder for _, holders in gone for folder in holders} - present.keys()
    removable = [image for image, holders in gone if emptied.isdisjoint(holders)]
    return removable, [path for folder, path in folders.items() if folder in emptied]


def _images_under(
    segments: Sequence[Segment], folders: Collection[str]
) -> Iterator[tuple[Segment, int, str, list[str]]]:
    """Each image's segment, slot and name, and those of the folders that hold it."""

    @lru_cache(maxsize=1024)
    def holders_of(folder: str) -> list[str]:
        return [name for name in map(str, (Path(folder), *Path(folder).parents)) if name in folders]

    for segment in segments if folders else ():
        for slot, name in segment.names():
            if holders := holders_of(os.path.split(name)[0]):
                yield segment, slot, name, holders


def _can_list(folder: str) -> bool:
    try:
        os.scandir(folder).close()
    except OSError:
        return False
    return True


def _is_gone(name: str) -> bool:
    """A file that cannot be reached for any other reason may well still be there."""
    try:
        return stat.S_ISDIR(Path(name).stat().st_mode)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
