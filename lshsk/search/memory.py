"""A library that is held in memory."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lshsk.core.sketch.model import Sketch
from lshsk.search.describe.edge_map import outlines_of
from lshsk.search.describe.tokens import tokens_of
from lshsk.search.library import SEEN_SHIFT, Outlines, Table, posting_order, rank_of


class MemoryLibrary:
    """Image i is images[i], and its name is that number."""

    def __init__(self, images: Sequence[Sketch | Outlines]) -> None:
        self._outlines = [outlines_of(image) if isinstance(image, Sketch) else image for image in images]
        tokens = [tokens_of(outlines) for outlines in self._outlines]
        counts = [len(own) for own in tokens]
        ranks = np.array([rank_of(count, image) for image, count in enumerate(counts)], np.uint64)
        slots = np.repeat(np.arange(len(images), dtype=np.uint32), counts)
        codes, keypoints = (np.concatenate([own[field] for own in tokens]) for field in ("code", "keypoint"))
        order = posting_order(codes, ranks[slots], keypoints)
        seen = np.zeros((len(order) >> SEEN_SHIFT) + 1, np.uint8)
        self._table = Table(codes[order], keypoints[order], slots[order], np.arange(len(images)), ranks, seen)

    def tables(self) -> Sequence[Table]:
        return [self._table]

    def outlines(self, images: NDArray[np.int64]) -> Outlines:
        return Outlines.join([self._outlines[image] for image in images])

    def sizes(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        return np.arange(len(self._outlines)), np.vstack([one.sizes for one in self._outlines]).astype(np.int64)

    def identify(self, image: int) -> tuple[str, int]:
        return str(image), 0
