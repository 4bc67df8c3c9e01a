"""Segments with an older version's tokens get new ones from their stored outlines. No image is read."""

from collections.abc import Sequence
from pathlib import Path

from lshsk.store.building import entry_of, write_segment
from lshsk.store.merging import merge_segments
from lshsk.store.segment import Segment

IMAGES_AT_ONCE = 1024


def upgraded(folder: Path, segments: Sequence[Segment]) -> list[Segment]:
    """The same images in the same order, as new segments in `folder`."""
    return [merge_segments(folder, _retokenized(folder, segment)) for segment in segments if len(segment)]


def _retokenized(folder: Path, segment: Segment) -> list[Segment]:
    live, pieces = segment.live_slots(), []
    for start in range(0, len(live), IMAGES_AT_ONCE):
        entries = []
        for slots in live[start : start + IMAGES_AT_ONCE, None]:
            _, slot, page, stamp, _ = segment.stored(slots.item())
            thumbnail = segment.thumbnails(slots).tobytes()
            entries.append(entry_of(segment.name_of(slot), page, stamp, segment.outlines(slots), thumbnail))
        pieces.append(Segment(folder / write_segment(folder, entries)))
    return pieces
