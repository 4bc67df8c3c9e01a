"""One run of changes to an index: which inputs need reading, and what replaces what."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from lshsk.errors import InputError, LshskError, WorkerError, explain
from lshsk.files.kinds import is_index
from lshsk.files.source import Source
from lshsk.run.batch import Outcome, Result, Watcher, run_chunks
from lshsk.store.catalog import open_segments
from lshsk.store.merging import merge_segments
from lshsk.store.names import Namer, images_at, images_gone
from lshsk.store.segment import Segment, Stored, remove
from lshsk.store.shards import find_overlap
from lshsk.store.snapshot import find
from lshsk.store.stamps import Stamp, stamp_of
from lshsk.store.tasks import Sketcher, Task, builder, in_batches
from lshsk.store.upgrade import upgraded
from lshsk.store.writer import Writer

NO_PAGES = range(1)


class Failure(NamedTuple):
    input: str
    page: int | None
    error: str


@dataclass
class Changes:
    """Counts of images. Each page of a TIFF is one."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    removed: int = 0
    failures: list[Failure] = field(default_factory=list)

    @property
    def failed(self) -> int:
        return len(self.failures)


class Update:
    """The watcher sees each input that is read, or that fails."""

    def __init__(self, writer: Writer, watcher: Watcher | None) -> None:
        self.changes = Changes()
        self._writer, self._watcher = writer, watcher
        self._namer = Namer()
        self._being_read: set[tuple[str, int]] = set()
        self._done = 0

    def remove(self, paths: Iterable[str]) -> None:
        found = images_at(self._writer.segments, paths)
        self._remove({image for images in found.values() for image in images})
        for path, images in found.items():
            if not images:
                self._fail(Source(path), InputError("not in the index"))

    def remove_gone(self, paths: Iterable[str]) -> None:
        gone, emptied = images_gone(self._writer.segments, paths)
        self._remove(set(gone))
        for path in emptied:
            self._fail(
                Source(path), InputError("all its files are gone, so none is removed: mount it, or use --remove")
            )

    def file_tasks(self, found: Iterable[Source]) -> Iterator[Task]:
        """The new and changed files among the inputs. An input that is an index is merged in as it is met."""
        for _, same_file in groupby(found, lambda source: source.name):
            sources = list(same_file)
            if sources[0].folder is None and is_index(sources[0].name):
                self._merge_in(sources[0])
                continue
            try:
                stamp = stamp_of(sources[0])
            except (InputError, OSError) as error:
                self._fail(sources[0], error)
            else:
                yield from self._page_tasks(sources, stamp)

    def image_tasks(self, images: Iterable[tuple[str, Any]]) -> Iterator[Task]:
        return (Task(Source(name), name, NO_PAGES, Stamp(0, time.time_ns(), 0), image) for name, image in images)

    def read(self, tasks: Iterator[Task], sketcher: Sketcher, jobs: int | None, scheduler: str | None) -> None:
        with closing(run_chunks(in_batches(tasks), builder(self._writer.folder, sketcher), jobs, scheduler)) as answers:
            for batch, answer in answers:
                if isinstance(answer, WorkerError):
                    self._fail(batch[0].source, answer)
                    continue
                built, fault, _ = answer
                if fault:
                    raise fault
                self._take_in(batch, *built)

    def _page_tasks(self, sources: list[Source], stamp: Stamp) -> Iterator[Task]:
        name = self._namer.file(sources[0].name)
        pages = range(1, count + 1) if (count := sources[0].page_count) else NO_PAGES
        held = {image.page: image.stamp for image in find(self._writer.segments, name)}
        for source in sources:
            page = source.page or 0
            old = held.get(page, Stamp(0, 0, 0))
            if (old.size, old.time) == (stamp.size, stamp.time) or (name, page) in self._being_read:
                self.changes.unchanged += 1
            else:
                self._being_read.add((name, page))
                yield Task(source, name, pages, stamp._replace(digest=old.digest))

    def _take_in(self, tasks: list[Task], segment: str | None, results: list[Result]) -> None:
        """An image that fails to be read keeps the entry that it had."""
        pages_of = cache(self._pages_held)  # Once a file: a long one would otherwise take quadratic time.
        for task, result in zip(tasks, results, strict=True):
            outcome = Outcome(task.source, *result)
            self._being_read.discard((task.name, task.page))
            self._record(outcome)
            if outcome.value:
                self._replace(task, pages_of(task.name))
            elif outcome.error is None:
                self._restamp(task, pages_of(task.name))
        self._writer.append([Segment(self._writer.folder / segment)] if segment else [])

    def _pages_held(self, name: str) -> dict[int, Stored]:
        return {image.page: image for image in find(self._writer.segments, name)}

    def _restamp(self, task: Task, held: dict[int, Stored]) -> None:
        """The file has the same bytes, as after a chmod. With its new time, the next run need not hash it again."""
        self.changes.unchanged += 1
        if image := held.get(task.page):
            image.segment.times[image.slot] = task.stamp.time

    def _replace(self, task: Task, held: dict[int, Stored]) -> None:
        if held and (min(held) not in task.pages or max(held) not in task.pages):
            self._remove({held.pop(page) for page in list(held) if page not in task.pages})
        replaced = [held.pop(task.page)] if task.page in held else []
        remove(replaced)
        self.changes.updated += bool(replaced)
        self.changes.added += not replaced

    def _merge_in(self, source: Source) -> None:
        """All of the other index, or none of it."""
        try:
            theirs = open_segments(Path(source.name))
            overlap = find_overlap(self._writer.segments, theirs)
            remove(overlap.theirs)
            if any(segment.has_old_tokens for segment in theirs):
                copies = upgraded(self._writer.folder, theirs)
            else:
                copies = [merge_segments(self._writer.folder, [segment]) for segment in theirs if len(segment)]
        except LshskError as error:
            self._fail(source, type(error)(str(error).removeprefix(f"{Path(source.name)}: ")))
            return
        remove(overlap.ours)
        self.changes.added += sum(map(len, copies)) - overlap.replaced
        self.changes.updated += overlap.replaced
        self.changes.unchanged += len(overlap.theirs)
        self.changes.removed += len(overlap.ours) - overlap.replaced
        self._writer.append(copies)

    def _remove(self, images: set[Stored]) -> None:
        remove(images)
        self.changes.removed += len(images)

    def _fail(self, source: Source, error: Exception) -> None:
        self._record(Outcome(source, None, error, []))

    def _record(self, outcome: Outcome[Source, Any]) -> None:
        if outcome.error:
            self.changes.failures.append(Failure(outcome.item.name, outcome.item.page, explain(outcome.error)))
        self._done += 1
        if self._watcher:
            self._watcher.see(outcome)
            self._watcher.progress(self._done, None)
