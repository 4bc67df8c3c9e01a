"""A segment: some images with their postings and their dictionary of paths. Its file never changes."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import Lists
from lshsk.search.library import REMOVED, SEEN_SHIFT, Outlines, Table
from lshsk.store.columns import ColumnFile, Schema
from lshsk.store.path_codec import PLACE, decode
from lshsk.store.stamps import Stamp

IMAGE = np.dtype(
    [
        *(("page", "u4"), ("tokens", "u4"), ("width", "u4"), ("height", "u4"), ("precision", "f4")),
        *(("file_size", "u8"), ("file_time", "i8"), ("file_digest", "u8")),
    ]
)
POSTINGS = ("codes", "keypoints", "slots")
THUMBNAIL = np.dtype("V288")
"""All zeros if there is none."""
FIRST_SCHEMA: Schema = {
    # A row for each token, as search.library.Table has them.
    **{"codes": "u8", "keypoints": "u8", "slots": "u4"},
    # A row, or a list, for each image. An image's row number is its slot.
    **{"images": IMAGE, "ranks": "u8"},
    **{"names": "u1", "names_starts": "u4"},
    **{"colors": "u4", "colors_starts": "u4"},
    **{"places": PLACE, "places_starts": "u4"},
    # The digests of the names, sorted, and the slot of each.
    **{"keys": "u8", "key_slots": "u4"},
    # The dictionary: each distinct path's bytes, and their digest.
    **{"paths": "u1", "paths_starts": "u4", "path_digests": "u8"},
}
SCHEMA: Schema = {"thumbnails": THUMBNAIL, **FIRST_SCHEMA}
LISTS_AT_ONCE = 1 << 12


class Stored(NamedTuple):
    """An image in a segment."""

    segment: "Segment"
    slot: int
    page: int
    """From 1, or 0 for a file that has no pages."""
    stamp: Stamp
    size: tuple[int, int]


def remove(images: Iterable[Stored]) -> None:
    for image in images:
        image.segment.removed.add(image.slot)


def digest_of(data: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), "little")


class Segment:
    """The catalog keeps what the file cannot: the slots that are `removed`, and new `times` of unchanged files."""

    def __init__(
        self, path: Path, removed: Iterable[int] = (), has_old_tokens: bool = False, has_thumbnails: bool = True
    ) -> None:
        self.has_old_tokens = has_old_tokens
        self.name = path.name
        self.removed = set(removed)
        self.times: dict[int, int] = {}
        self.file = ColumnFile(path, SCHEMA if has_thumbnails else FIRST_SCHEMA)
        self.columns = self.file.columns
        self.slot_count = len(self.columns["images"])
        if len({len(self.columns[name]) for name in POSTINGS}) > 1 or len(self.columns["ranks"]) != self.slot_count:
            raise self.file.damage()
        self._seen = np.zeros((len(self.columns["codes"]) >> SEEN_SHIFT) + 1, np.uint8)

    def __len__(self) -> int:
        return self.slot_count - len(self.removed)

    def live_slots(self) -> NDArray[np.int64]:
        return np.delete(np.arange(self.slot_count), list(self.removed))

    def name_of(self, slot: int) -> str:
        return os.fsdecode(self.file.lists("names").item(slot).tobytes())

    def names(self) -> Iterator[tuple[int, str]]:
        """The slot and the name of every image."""
        for slots, names in self.in_pieces("names", self.live_slots()):
            text, starts = names.values.tobytes(), names.starts.tolist()
            for i, slot in enumerate(slots.tolist()):
                yield slot, os.fsdecode(text[starts[i] : starts[i + 1]])

    def stored(self, slot: int) -> Stored:
        page, _, width, height, _, size, time, digest = self.columns["images"].read(slot, slot + 1).item()
        return Stored(self, slot, page, Stamp(size, self.times.get(slot, time), digest), (width, height))

    def live_images(self) -> NDArray[Any]:
        """The IMAGE rows of the live slots."""
        images = self.columns["images"].read().copy()
        images["file_time"][list(self.times)] = list(self.times.values())
        return images[self.live_slots()]

    def thumbnails(self, slots: NDArray[np.int64]) -> NDArray[np.void]:
        column = self.columns.get("thumbnails")
        return np.zeros(len(slots), THUMBNAIL) if column is None else column.take(slots)

    def find(self, name: str, key: np.uint64) -> list[Stored]:
        """Every page stored under a name, given the name's digest."""
        keys = self.columns["keys"]
        start, stop = int(keys.unchecked.searchsorted(key)), int(keys.unchecked.searchsorted(key, "right"))
        # A binary search is right if the keys on both sides of where it ends are, whatever it met on the way.
        keys.read(max(start - 1, 0), min(stop + 1, len(keys)))
        slots = self.columns["key_slots"].read(start, stop).tolist()
        return [self.stored(slot) for slot in slots if slot not in self.removed and self.name_of(slot) == name]

    def in_pieces(self, name: str, rows: NDArray[np.int64]) -> Iterator[tuple[NDArray[np.int64], Lists]]:
        """Some rows of a column of lists, a few at a time, beside their numbers."""
        for start in range(0, len(rows), LISTS_AT_ONCE):
            piece = rows[start : start + LISTS_AT_ONCE]
            yield piece, self.file.lists(name).take(piece)
            self.file.release()

    def table(self, first_number: int) -> Table:
        """The postings as search reads them, unchecked until `check_postings_seen`."""
        numbers = np.arange(first_number, first_number + self.slot_count)
        numbers[list(self.removed)] = REMOVED
        codes, keypoints, slots = (self.columns[name].unchecked for name in POSTINGS)
        return Table(codes, keypoints, slots, numbers, self.columns["ranks"].read(), self._seen)

    def check_postings_seen(self) -> None:
        """Search sets the low bit of a run of postings that it has used. The next bit says that they were sound."""
        runs = np.flatnonzero(self._seen == 1)
        starts = runs << SEEN_SHIFT
        stops = np.minimum(starts + (1 << SEEN_SHIFT), len(self.columns["codes"]))
        for name in POSTINGS:
            self.columns[name].check(starts, stops)
        self._seen[runs] = 3

    def outlines(self, slots: NDArray[np.int64]) -> Outlines:
        images = self.columns["images"].take(slots)
        colors = self.file.lists("colors").take(slots)
        places = self.file.lists("places").take(slots)
        if len(places.values) and self._strays(places, colors):
            raise self.file.damage()
        curves, starts = self.place(places)
        sizes = np.array([images["width"], images["height"]]).T.astype(np.float64, order="C")
        rgba = colors.values.view(np.uint8).reshape(-1, 4)
        return Outlines(curves, starts, rgba, colors.starts, sizes, images["precision"].astype(np.float64))

    def place(self, places: Lists) -> tuple[NDArray[Any], NDArray[np.int64]]:
        """The curves of each list of places, and where each list's curves start."""
        paths = self.file.lists("paths").take(places.values["path"].astype(np.int64))
        return decode(paths.values, paths.starts, places.values, places.starts)

    @staticmethod
    def _strays(places: Lists, colors: Lists) -> bool:
        """Whether a place names a paint that its image lacks. Search would look it up without a bounds check."""
        paints = np.maximum(places.values["left"].view(np.uint32), places.values["right"].view(np.uint32))
        return bool((paints >= colors.lengths.repeat(places.lengths)).any())
