"""Groups of files that show the same picture."""

from typing import NamedTuple

from lshsk.core.picture import Box
from lshsk.duplicates.files import Indexed
from lshsk.duplicates.grouping import Grouping
from lshsk.files.source import Source
from lshsk.run.batch import Watcher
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
    view: Snapshot, loose: bool, min_score: float | None, jobs: int | None, watcher: Watcher | None
) -> list[list[Duplicate]]:
    images = [
        Indexed(Source(name, stored.page or None), stored.stamp, stored.size, thumbnail.tobytes())
        for segment in view.segments
        for (slot, name), thumbnail in zip(segment.names(), segment.thumbnails(segment.live_slots()), strict=True)
        for stored in [segment.stored(slot)]
    ]
    tolerance = 1 if min_score is None else (1 - min_score) / (1 - SAME)
    return [
        [
            Duplicate(
                *(file.source.name, file.source.page, *file.size, file.stamp.size),
                *(file.format.name, file.format.page_count, found.changes, found.box),
            )
            for file, found in group
        ]
        for group in Grouping(tolerance, jobs, watcher or Watcher()).groups(images, loose)
    ]
