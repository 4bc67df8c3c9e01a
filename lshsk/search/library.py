"""What search reads from an index: sorted tables of tokens, and the outlines that they point to."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import Lists
from lshsk.core.geometry.curves import CURVE, CurveArray

TOKEN = np.dtype([("code", "u8"), ("keypoint", "u8")])
"""A centered descriptor: its locality-sensitive hash, and where it stands in its image (packed)."""
REMOVED = -1
SEEN_SHIFT = 6


class Table(NamedTuple):
    """Postings, one a token, sorted by (code, rank of the image, keypoint). Arrays may be read-only memory maps.

    Search walks all of a library's tables as if they were merged, so hits do not depend on how images are spread
    over tables.
    """

    codes: NDArray[np.uint64]
    keypoints: NDArray[np.uint64]
    slots: NDArray[np.uint32]
    """Each posting's image, as an index into `images` and `ranks`."""
    images: NDArray[np.int64]
    """The library's number for the image in each slot, or REMOVED."""
    ranks: NDArray[np.uint64]
    """From `rank_of`. It breaks every tie between images, so it must not depend on when an image was added."""
    seen: NDArray[np.uint8]
    """Search sets seen[i >> SEEN_SHIFT] for each posting i that it relies on, so that only those need a checksum."""


class Outlines(NamedTuple):
    """The `Sketch.outline()` and `Sketch.colors` of several images, end to end.

    Image i has curves[starts[i]:starts[i + 1]], whose `left` and `right` count from colors[color_starts[i]].
    """

    curves: CurveArray
    starts: NDArray[np.int64]
    colors: NDArray[np.uint8]
    color_starts: NDArray[np.int64]
    sizes: NDArray[np.float64]
    """(images, 2): width and height."""
    precisions: NDArray[np.float64]

    @classmethod
    def join(cls, images: Sequence["Outlines"]) -> "Outlines":
        """Batches of one as one batch."""
        if not images:
            start = np.zeros(1, np.int64)
            return cls(np.zeros(0, CURVE), start, np.zeros((0, 4), np.uint8), start, np.zeros((0, 2)), np.zeros(0))
        curves, _, colors, _, sizes, precisions = zip(*images, strict=True)
        return cls(*Lists.of_arrays(curves), *Lists.of_arrays(colors), np.vstack(sizes), np.concatenate(precisions))

    def one(self, i: int) -> "Outlines":
        """Image i as a batch of one."""
        starts, color_starts = self.starts[i : i + 2], self.color_starts[i : i + 2]
        curves = self.curves[slice(*starts)], starts - starts[0]
        colors = self.colors[slice(*color_starts)], color_starts - color_starts[0]
        return Outlines(*curves, *colors, self.sizes[i : i + 1], self.precisions[i : i + 1])


class Library(Protocol):
    """One unchanging view of an index. Several threads may read it at once."""

    def tables(self) -> Sequence[Table]: ...

    def outlines(self, images: NDArray[np.int64]) -> Outlines:
        """In the order asked. A query asks for some hundred images, in a few calls."""
        ...

    def sizes(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Every image's number; and its width and height."""
        ...

    def identify(self, image: int) -> tuple[str, int]:
        """An image's name, and its page or 0."""
        ...


def rank_of(token_count: int, name_hash: int) -> int:
    """Plain images come first: where a bucket is cut short, they have no other tokens to be found by."""
    return min(token_count, 0xFFFF) << 48 | name_hash & (1 << 48) - 1


def posting_order(
    codes: NDArray[np.uint64], ranks: NDArray[np.uint64], keypoints: NDArray[np.uint64]
) -> NDArray[np.intp]:
    """The permutation that sorts postings as a Table holds them. `ranks` has one entry a posting."""
    return np.lexsort((keypoints, ranks, codes))
