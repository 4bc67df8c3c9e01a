"""A worker's share of an update: read a batch of images and write them as one segment, here or on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lshsk.errors import InputError
from lshsk.files.source import Source
from lshsk.notices import notice
from lshsk.run.batch import Result, attempt
from lshsk.search.describe.tokens import TOKEN_VERSION
from lshsk.search.describe.variants import why_unsearchable
from lshsk.search.library import Outlines
from lshsk.store.building import Entry, entry_of, write_segment
from lshsk.store.stamps import Stamp, with_digest

Sketcher = Callable[[Any], tuple[Outlines, bytes]]
"""Gives the thumbnail too."""
BATCH_IMAGES = 128
BATCH_BYTES = 1 << 20
BATCH_SHARE = 8


class Task(NamedTuple):
    """One image to read."""

    source: Source
    """As the user knows it."""
    name: str
    pages: range
    """All that its file has."""
    stamp: Stamp
    """With the digest that the index holds, or 0."""
    image: Any = None
    """What to sketch, if it is not a file."""

    @property
    def page(self) -> int:
        return self.source.page or 0


def in_batches(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    """Each batch is a small share of the work so far, so that the workers finish together however short the run."""
    batch: dict[tuple[str, int], Task] = {}
    size = 0
    for count, task in enumerate(tasks):
        batch[task.name, task.page] = task  # Of two images with one name, the later stays.
        size += task.stamp.size // len(task.pages)
        if len(batch) >= min(BATCH_IMAGES, count // BATCH_SHARE) or size >= BATCH_BYTES:
            yield list(batch.values())
            batch, size = {}, 0
    if batch:
        yield list(batch.values())


def builder(folder: Path, sketcher: Sketcher) -> Callable[[list[Task]], Result]:
    """What a worker is sent. It needs to see the files, and the folder, at the same paths."""
    return partial(attempt, partial(_build, folder, sketcher, TOKEN_VERSION))


def _build(folder: Path, sketcher: Sketcher, token_version: int, tasks: list[Task]) -> tuple[str | None, list[Result]]:
    """The new segment's name, and for each task whether it is in there. If not, it failed or has the same bytes."""
    if token_version != TOKEN_VERSION:
        raise InputError("a worker runs another version of lshsk")
    attempts = [attempt(partial(_read, sketcher), task) for task in tasks]
    entries = [entry for entry, *_ in attempts if entry]
    results = [(bool(entry), error, notices) for entry, error, notices in attempts]
    return write_segment(folder, entries) if entries else None, results


def _read(sketcher: Sketcher, task: Task) -> Entry | None:
    image, stamp = task.image, task.stamp
    if image is None:
        image = task.source._replace(name=task.name)
        stamp = with_digest(image, stamp)
        if stamp == task.stamp:
            return None
    outlines, thumbnail = sketcher(image)
    entry = entry_of(task.name, task.page, stamp, outlines, thumbnail)
    if not len(entry.tokens):
        notice(f"no search will find it, as {why_unsearchable(outlines)}")
    return entry
