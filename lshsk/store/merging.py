"""Several segments into one, without their removed images and with each path once. The bulk of it streams."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import Lists, join
from lshsk.store.building import Postings, sort_postings, write_keys
from lshsk.store.columns import ColumnWriter, new_column_file
from lshsk.store.segment import LISTS_AT_ONCE, POSTINGS, SCHEMA, Segment

POSTINGS_AT_ONCE = 1 << 18
DROPPED = np.iinfo(np.uint32).max


class _Part:
    """A segment on its way into a merge, and the numbers that its images get there."""

    def __init__(self, segment: Segment, first_slot: int) -> None:
        self.segment = segment
        self.live = segment.live_slots()
        self.new_slots = np.full(segment.slot_count, DROPPED, np.uint32)
        self.new_slots[self.live] = np.arange(first_slot, first_slot + len(self.live))
        self.postings_read = 0

    def lists(self, name: str) -> Iterator[Lists]:
        return (piece for _, piece in self.segment.in_pieces(name, self.live))

    def thumbnails(self) -> Iterator[NDArray[np.void]]:
        for slots in np.array_split(self.live, 1 + len(self.live) // LISTS_AT_ONCE):
            yield self.segment.thumbnails(slots)
            self.segment.file.release()

    def keys(self) -> NDArray[np.uint64]:
        keys = np.zeros(self.segment.slot_count, np.uint64)
        keys[self.segment.columns["key_slots"].read()] = self.segment.columns["keys"].read()
        return keys[self.live]

    def used_paths(self) -> NDArray[np.int64]:
        is_used = np.zeros(len(self.segment.columns["path_digests"]), bool)
        for places in self.lists("places"):
            is_used[places.values["path"]] = True
        return np.flatnonzero(is_used)

    def code_ahead(self, step: int) -> int:
        codes, row = self.segment.columns["codes"], self.postings_read + step
        return int(codes.read(row, row + 1)[0]) if row < len(codes) else np.iinfo(np.uint64).max

    def postings_through(self, code: int) -> Postings:
        """The next postings, as far as the last with this code."""
        start = self.postings_read
        self.postings_read += int(
            self.segment.columns["codes"].unchecked[start:].searchsorted(np.uint64(code), "right")
        )
        codes, keypoints, slots = (self.segment.columns[name].read(start, self.postings_read) for name in POSTINGS)
        slots = self.new_slots[slots]
        kept = slots != DROPPED
        return codes[kept], keypoints[kept], slots[kept]


def merge_segments(folder: Path, segments: Sequence[Segment]) -> Segment:
    """The images keep their order, so the result does not depend on the merges that came before."""
    firsts = np.cumsum([0, *map(len, segments)]).tolist()
    parts = [_Part(segment, first) for segment, first in zip(segments, firsts, strict=False)]
    images = join([segment.live_images() for segment in segments])
    ranks = np.concatenate([part.segment.columns["ranks"].take(part.live) for part in parts])
    try:
        with new_column_file(folder, SCHEMA) as out:
            out.write_together(POSTINGS, int(images["tokens"].sum()), _merged_postings(parts, ranks))
            out.write("images", [images])
            out.write("ranks", [ranks])
            out.write("thumbnails", (piece for part in parts for piece in part.thumbnails()))
            for name in ("names", "colors"):
                out.write_lists(name, (piece for part in parts for piece in part.lists(name)))
            write_keys(out, np.concatenate([part.keys() for part in parts]))
            _write_dictionary(out, parts)
    finally:
        for segment in segments:
            segment.file.release()
    return Segment(folder / out.name)


def _merged_postings(parts: Sequence[_Part], ranks: NDArray[np.uint64]) -> Iterator[Postings]:
    """A range of codes at a time."""
    step = max(1, POSTINGS_AT_ONCE // len(parts))
    while any(part.postings_read < len(part.segment.columns["codes"]) for part in parts):
        last_code = min(part.code_ahead(step) for part in parts)
        pieces = [part.postings_through(last_code) for part in parts]
        codes, keypoints, slots = map(np.concatenate, zip(*pieces, strict=True))
        yield sort_postings((codes, keypoints, slots), ranks)
        for part in parts:
            part.segment.file.release()


def _write_dictionary(out: ColumnWriter, parts: Sequence[_Part]) -> None:
    """Keep the first of each set of equal paths, and point the places to it."""
    used = [part.used_paths() for part in parts]
    bounds = np.cumsum(list(map(len, used)))[:-1]
    digests = np.concatenate([p.segment.columns["path_digests"].take(u) for p, u in zip(parts, used, strict=True)])
    _, firsts, groups = np.unique(digests, return_index=True, return_inverse=True)
    is_first = np.zeros(len(digests), bool)
    is_first[firsts] = True
    numbers = (is_first.cumsum(dtype=np.uint32) - 1)[firsts][groups]

    def renumbered_places() -> Iterator[Lists]:
        for part, old, new in zip(parts, used, np.split(numbers, bounds), strict=True):
            for places in part.lists("places"):
                places.values["path"] = new[old.searchsorted(places.values["path"])]
                yield places

    def first_paths() -> Iterator[Lists]:
        for part, old, kept in zip(parts, used, np.split(is_first, bounds), strict=True):
            yield from (paths for _, paths in part.segment.in_pieces("paths", old[kept]))

    out.write_lists("places", renumbered_places())
    out.write_lists("paths", first_paths())
    out.write("path_digests", [digests[is_first]])
