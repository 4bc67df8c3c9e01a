"""Several indexes as one, whether for a query or for a merge."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lshsk.store.catalog import open_segments
from lshsk.store.segment import Segment, Stored, remove
from lshsk.store.snapshot import find


class Overlap(NamedTuple):
    """What must go, on each side, for two indexes to become one."""

    ours: list[Stored]
    theirs: list[Stored]
    replaced: int
    """How many of `ours` have a newer self on the other side. The rest are pages that their file no longer has."""


def open_shards(folders: Sequence[Path]) -> list[Segment]:
    """The segments of them all, as merging would leave them, with this version's tokens."""
    segments: list[Segment] = []
    for folder in folders:
        shard = open_segments(folder)
        if any(segment.has_old_tokens for segment in shard):
            from lshsk.store.writer import upgrade

            shard = upgrade(folder, shard)
        overlap = find_overlap(segments, shard)
        remove(overlap.ours + overlap.theirs)
        segments += shard
    return segments


def find_overlap(our_segments: Sequence[Segment], their_segments: Sequence[Segment]) -> Overlap:
    """Of a file that both hold, the copy read from the later state of the file stays; on a tie, ours does."""
    our_losses, their_losses, replaced = [], [], 0
    for name in set(_names_perhaps_in_both(our_segments, their_segments)):
        ours, theirs = find(our_segments, name), find(their_segments, name)
        if not ours or not theirs:
            continue
        our_time, their_time = (max(stored.stamp.time for stored in side) for side in (ours, theirs))
        our_pages, their_pages = ({stored.page for stored in side} for side in (ours, theirs))
        if their_time > our_time:
            our_losses += ours
            replaced += len(our_pages & their_pages)
        else:
            their_losses += [stored for stored in theirs if their_time < our_time or stored.page in our_pages]
    return Overlap(our_losses, their_losses, replaced)


def _names_perhaps_in_both(first: Sequence[Segment], second: Sequence[Segment]) -> Iterator[str]:
    for ours in first:
        our_keys = ours.columns["keys"].read()
        for theirs in second:
            keys = theirs.columns["keys"].read()
            is_shared = our_keys.take(our_keys.searchsorted(keys), mode="clip") == keys
            yield from map(theirs.name_of, theirs.columns["key_slots"].take(np.flatnonzero(is_shared)).tolist())
        ours.file.release()
