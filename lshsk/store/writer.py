"""Changing an index: one writer at a time, commits that a crash cannot tear, and the choice of what to merge."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from lshsk.errors import InputError
from lshsk.files.atomic import DRAFT_SUFFIX
from lshsk.files.kinds import is_index
from lshsk.notices import notice
from lshsk.store import catalog
from lshsk.store.columns import SUFFIX
from lshsk.store.lock import LOCK_FILE, lock_on
from lshsk.store.merging import merge_segments
from lshsk.store.segment import Segment
from lshsk.store.upgrade import upgraded

SYSTEM_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}
COMMIT_SECONDS = 2.0
GROWTH = 8
"""At rest, a segment is this many times as heavy as all the later ones together. Each one costs every query time."""
LIGHTEST = 1 << 18
HEAVIEST = 1 << 31
"""Keeps a segment's offsets within 32 bits, and a merge within a few hundred megabytes of memory."""
MERGE_BYTES_A_ROW = 256
MAX_WASTE = 0.1
MAX_NEW_TIMES = 1000
"""Past this many, they move from the catalog, which every query parses, into the segment."""
MAX_UNCOMMITTED = 32


class Writer:
    """`segments` is the index as the next commit will leave it, oldest first."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.segments = catalog.open_segments(folder)
        if any(segment.has_old_tokens for segment in self.segments):
            notice(f"{folder}: this index was written by an older version of lshsk: upgrading it")
            self.segments = upgraded(folder, self.segments)
            self._publish(self._state())
        self._committed = self._state()
        self._inherited = set(self._committed)
        self._commit_time = time.monotonic()

    def append(self, segments: Iterable[Segment]) -> None:
        """Take in new segments of this folder, and commit if it is time to."""
        self.segments = [segment for segment in (*self.segments, *segments) if len(segment)]
        uncommitted = sum(segment.name not in self._committed for segment in self.segments)
        if uncommitted >= MAX_UNCOMMITTED or time.monotonic() - self._commit_time >= COMMIT_SECONDS:
            self._merge_from(len(self.segments) - uncommitted)
            self.commit()
            self._merge_from(self._first_outweighed(1 / (GROWTH - 1)))
            self.commit()

    def finish(self) -> None:
        """Commit first, for there may be no room to merge. Then leave few segments, with little waste in them."""
        self.commit()
        own = [i for i, segment in enumerate(self.segments) if segment.name not in self._inherited]
        for i, segment in enumerate(self.segments):
            if _waste(segment) > MAX_WASTE or len(segment.times) > MAX_NEW_TIMES:
                self.segments[i] = merge_segments(self.folder, [segment])
                self.commit()
        self._merge_from(min([self._first_outweighed(GROWTH), *own]))
        self.commit()

    def commit(self) -> None:
        self.segments = [segment for segment in self.segments if len(segment)]
        state = self._state()
        if state != self._committed:
            self._publish(state.keys() - self._committed)
            for name in self._committed.keys() - state:
                _discard(self.folder / name)
        self._committed, self._commit_time = state, time.monotonic()

    def _publish(self, new_names: Iterable[str]) -> None:
        for name in new_names:
            catalog.flush_to_disk(self.folder / name)
        catalog.publish(self.folder, self.segments)

    def _state(self) -> dict[str, tuple[int, int]]:
        return {segment.name: (len(segment), sum(segment.times.values())) for segment in self.segments}

    def _first_outweighed(self, ratio: float) -> int:
        """The first segment that is less than `ratio` times as heavy as those after it, and can merge with the next."""
        weights = list(map(_weight, self.segments))
        for i, weight in enumerate(weights[:-1]):
            if weight <= max(ratio * sum(weights[i + 1 :]), LIGHTEST) and weight + weights[i + 1] <= HEAVIEST:
                return i
        return len(weights)

    def _merge_from(self, first: int) -> None:
        """Merge the segments from `first` on into as few as HEAVIEST allows."""
        while first < len(self.segments):
            stop = first + 1
            while stop < len(self.segments) and sum(map(_weight, self.segments[first : stop + 1])) <= HEAVIEST:
                stop += 1
            group = self.segments[first:stop]
            if len(group) > 1:
                self.segments[first:stop] = [merge_segments(self.folder, group)]
                for name in {segment.name for segment in group} - self._committed.keys() - self._state().keys():
                    _discard(self.folder / name)
            first += 1


def create(folder: Path) -> None:
    """Make an empty index, unless there is one. A folder that holds anything else is left as it is."""
    if is_index(folder):
        return
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: not an index: an index is a folder")
    folder.mkdir(parents=True, exist_ok=True)
    names = {path.name for path in folder.iterdir() if not _is_draft(path)} - SYSTEM_LITTER - {LOCK_FILE}
    if any(name.endswith(SUFFIX) for name in names):
        catalog.open_segments(folder)  # It was made just now by another writer, or it has lost its catalog.
    elif names and not is_index(folder):
        raise InputError(f"{folder}: not an index, and not empty: give --index a new folder")
    with lock_on(folder) as try_to_lock:
        while not is_index(folder):
            if try_to_lock() and not is_index(folder):
                catalog.publish(folder, [])


@contextmanager
def writing(folder: Path) -> Iterator[Writer]:
    """Wait for any other writer. If the block raises, the index stays as of its last commit."""
    catalog.open_segments(folder)  # Put no lock file in a folder that is not a sound index.
    with lock_on(folder) as try_to_lock:
        if not try_to_lock():
            notice(f"{folder}: waiting for another writer")
            while not try_to_lock():
                pass
        with _swept(folder):
            writer = Writer(folder)
            yield writer
            writer.finish()


def upgrade(folder: Path, segments: list[Segment]) -> list[Segment]:
    """For a reader of an index with old tokens. If it is read-only, or another writer has it, a copy is upgraded."""
    with suppress(InputError, OSError), lock_on(folder) as try_to_lock:
        if try_to_lock():
            with _swept(folder):
                return Writer(folder).segments
    notice(f"{folder}: this index was written by an older version of lshsk, and is slow to open until it is writable")
    with TemporaryDirectory(prefix="lshsk-", ignore_cleanup_errors=True) as spare:  # A mapped file outlives its name.
        return upgraded(Path(spare), segments)


@contextmanager
def _swept(folder: Path) -> Iterator[None]:
    _sweep(folder)
    try:
        yield
    finally:
        _sweep(folder)


def _sweep(folder: Path) -> None:
    """Delete what a writer that failed or was killed has left behind."""
    listed = {segment.name for segment in catalog.open_segments(folder)}
    for path in folder.iterdir():
        if _is_draft(path) or (path.suffix == SUFFIX and path.name not in listed):
            _discard(path)


def _is_draft(path: Path) -> bool:
    return path.match(f"*lshsk-*{DRAFT_SUFFIX}")


def _discard(path: Path) -> None:
    with suppress(OSError):  # Windows keeps a file that a reader has open. A later sweep gets it.
        path.unlink()


def _weight(segment: Segment) -> int:
    rows = segment.slot_count + len(segment.columns["path_digests"])
    return max(segment.file.size, MERGE_BYTES_A_ROW * rows)


def _waste(segment: Segment) -> float:
    """About what share of the file belongs to removed images."""
    if not segment.removed:
        return 0.0
    costs = segment.columns["images"].read()["tokens"] + 10.0
    return float(costs[list(segment.removed)].sum() / costs.sum())
