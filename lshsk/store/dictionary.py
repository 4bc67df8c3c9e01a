"""Questions about the dictionary of paths, across all the segments."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import Lists
from lshsk.core.geometry.curves import CurveArray
from lshsk.store.path_codec import PLACE
from lshsk.store.segment import Segment


class CommonPath(NamedTuple):
    curves: CurveArray
    """One path, centered on a pixel near its start."""
    occurrences: int
    images: int


class Census:
    """How often each distinct path occurs, and in how many images. Paths are in the order of their digests."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._segments = segments
        stored = [segment.columns["path_digests"].read() for segment in segments]
        self._firsts = np.cumsum([0, *map(len, stored)])
        digests = np.concatenate([np.zeros(0, np.uint64), *stored])
        _, self._examples, groups = np.unique(digests, return_index=True, return_inverse=True)
        self.occurrences: NDArray[np.int64] = np.zeros(len(self._examples), np.int64)
        self.images = self.occurrences.copy()
        for segment, first in zip(segments, self._firsts, strict=False):
            for slots, places in segment.in_pieces("places", segment.live_slots()):
                paths = groups[first + places.values["path"]]
                np.add.at(self.occurrences, paths, 1)
                pairs = np.unique(paths * segment.slot_count + slots.repeat(places.lengths))
                np.add.at(self.images, pairs // segment.slot_count, 1)

    def commonest(self, count: int) -> list[CommonPath]:
        order = np.lexsort((-self.images, -self.occurrences))[:count]
        return [
            CommonPath(self._curves(self._examples[i]), int(self.occurrences[i]), int(self.images[i]))
            for i in order[self.occurrences[order] > 0]
        ]

    def _curves(self, example: int) -> CurveArray:
        owner = int(self._firsts.searchsorted(example, "right")) - 1
        place = np.array([(example - self._firsts[owner], 0, 0, 0, 1)], PLACE)
        return self._segments[owner].place(Lists.of(place, [1]))[0]
