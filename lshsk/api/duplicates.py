"""Groups of files that show the same picture, among loose files or those of an index."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from lshsk.api.sources import Strict, least_score, read
from lshsk.core.picture import Box, Picture
from lshsk.duplicates.files import Indexed
from lshsk.duplicates.grouping import Grouping
from lshsk.duplicates.thumbnails import flatten, thumbnail
from lshsk.files.finding import PathLike, find_sources
from lshsk.files.source import Source
from lshsk.run.batch import Watcher, run_batch
from lshsk.store.names import Namer
from lshsk.store.stamps import stamp_of, with_digest

if TYPE_CHECKING:
    from lshsk.store.snapshot import Snapshot

SAME = 0.85
"""The score of the least faithful copy that counts by default. Equal pixels score 1."""


class Duplicate(NamedTuple):
    """A file in a group of copies, or a page of one."""

    path: str
    page: int | None
    width: int
    height: int
    bytes: int
    """Of the whole file."""
    format: str
    page_count: int
    """Above 1, the file holds more than this picture."""
    changes: tuple[str, ...]
    """From the group's first: any of turned, mirrored, padded and recolored."""
    differs_at: Box | None
    """Where it is least like the group's first, in its own pixels. None if they are equal, or if it has changes."""


def find_duplicates(
    files: PathLike | Iterable[PathLike | Source],
    *,
    loose: bool = False,
    min_score: float | None = None,
    jobs: int | None = 1,
    watcher: Watcher | None = None,
) -> list[list[Duplicate]]:
    """As `Index.duplicates`, for files and folders that are in no index. Nothing is traced."""
    grouping, namer = _grouping(min_score, jobs, watcher), Namer()
    given = [files] if isinstance(files, str | os.PathLike) else files
    sources = (source for each in given for source in ([each] if isinstance(each, Source) else find_sources([each])))
    images = [
        image._replace(source=Source(namer.file(source.name), source.page))
        for source, image in (watcher or Strict()).successes(run_batch(sources, _glance, jobs))
    ]
    return _records(grouping, images, loose)


def duplicates_in(
    view: "Snapshot", loose: bool, min_score: float | None, jobs: int | None, watcher: Watcher | None
) -> list[list[Duplicate]]:
    images = [
        Indexed(Source(name, stored.page or None), stored.stamp, stored.size, thumbnail.tobytes())
        for segment in view.segments
        for (slot, name), thumbnail in zip(segment.names(), segment.thumbnails(segment.live_slots()), strict=True)
        for stored in [segment.stored(slot)]
    ]
    return _records(_grouping(min_score, jobs, watcher), images, loose)


def _glance(source: Source) -> Indexed:
    """What an index would keep of the file for this purpose."""
    stamp, found = stamp_of(source), read(source)
    small = thumbnail(flatten(found)).tobytes() if isinstance(found, Picture) else b""
    return Indexed(source, with_digest(source, stamp), (found.size[0], found.size[1]), small)


def _grouping(min_score: float | None, jobs: int | None, watcher: Watcher | None) -> Grouping:
    return Grouping((1 - least_score(min_score, SAME)) / (1 - SAME), jobs, watcher or Watcher())


def _records(grouping: Grouping, images: list[Indexed], loose: bool) -> list[list[Duplicate]]:
    return [
        [
            Duplicate(
                *(file.source.name, file.source.page, *file.size, file.stamp.size),
                *(file.format.name, file.format.page_count, found.changes, found.box),
            )
            for file, found in group
        ]
        for group in grouping.groups(images, loose)
    ]
