"""A pixel grid cut along every table's bucket borders.

A simple sketch is constant on each piece, so fitting and rendering work on pieces and touch a pixel only once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.lsh import keys_of
from lshsk.core.polynomials import pixel_centers
from lshsk.core.simple.sketch import Layout
from lshsk.errors import LimitError

BAND_ENTRIES = 1 << 20
MAX_ENTRIES = 1 << 25


class Band(NamedTuple):
    """Some rows of the grid as runs of pixels that share all their buckets."""

    rows: slice
    starts: NDArray[np.intp]
    """Where each run starts among the band's pixels, row after row."""
    pieces: NDArray[np.intp]
    """The piece that each run lies in."""


@dataclass(frozen=True, eq=False)
class Partition:
    bands: list[Band]
    buckets: NDArray[np.int32]
    """(pieces, tables), in the order in which the rows of pixels meet them."""


@lru_cache(maxsize=1)
def partition(layout: Layout, size: tuple[int, int]) -> Partition:
    """The pieces of a whole image. The last is kept, since the images of a batch mostly have one size."""
    if min(size[0] * size[1], np.prod(layout.spans.sum(axis=0))) * layout.tables > MAX_ENTRIES:
        raise LimitError(
            f"{layout.tables} tables of width {layout.width:g} cut {size[0]}x{size[1]} pixels into too many pieces: "
            "use fewer tables or wider buckets"
        )
    bands, buckets, count = [], [], 0
    for band, own in cut_grid(layout, pixel_centers(size[0], 0, 1), pixel_centers(size[1], 0, 1)):
        bands.append(band._replace(pieces=band.pieces + count))
        buckets.append(own)
        count += len(own)
    repeated = np.concatenate(buckets)
    first, merged = _distinct(keys_of(repeated))
    return Partition([band._replace(pieces=merged[band.pieces]) for band in bands], repeated[first])


def cut_grid(
    layout: Layout, xs: NDArray[np.float64], ys: NDArray[np.float64]
) -> Iterator[tuple[Band, NDArray[np.int32]]]:
    """Band after band of the grid of ascending `xs` and `ys`, each with the buckets of its own pieces."""
    across, down, level = _border_lines(layout)
    marks = np.random.default_rng(0).integers(1 << 63, size=len(level), dtype=np.uint64)
    runs_in_row = min(len(xs), int(np.count_nonzero(across)) + 1)
    height = max(1, BAND_ENTRIES // max(len(xs), len(level), runs_in_row * layout.tables // 4))
    for top in range(0, len(ys), height):
        rows = slice(top, top + height)
        with np.errstate(divide="ignore", invalid="ignore"):
            columns = np.searchsorted(xs, (level - down * ys[rows, None]) / across)
        starts, names = _runs(columns, marks, len(xs))
        first, pieces = _distinct(names)
        row, column = np.divmod(starts[first], len(xs))
        yield Band(rows, starts, pieces), layout.buckets_at(np.stack([xs[column], ys[rows][row]], axis=-1))


def _border_lines(layout: Layout) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """(a, b, c) of every line a x + b y = c that parts two buckets inside the unit square."""
    counts = layout.spans.ravel() - 1
    plane = np.repeat(np.arange(len(counts)), counts)
    cell = layout.first_cells.ravel()[plane] + np.arange(len(plane)) - (counts.cumsum() - counts)[plane] + 1
    across, down = layout.hashes.directions.reshape(-1, 2)[plane].T
    return across, down, cell - layout.hashes.offsets.ravel()[plane]


def _runs(
    columns: NDArray[np.intp], marks: NDArray[np.uint64], width: int
) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
    """Where runs start, given the column at which each row crosses each line, and a name for each run's piece.

    The name is the sum of the random marks of the lines crossed so far. A level line is crossed at -inf or +inf.
    """
    order = np.argsort(columns, axis=1, kind="stable")
    starts = np.pad(np.take_along_axis(columns, order, axis=1), ((0, 0), (1, 0)))
    names = np.pad(marks[order].cumsum(axis=1), ((0, 0), (1, 0)))
    has_pixels = np.diff(starts, axis=1, append=width) > 0
    return (starts + width * np.arange(len(starts))[:, None])[has_pixels], names[has_pixels]


def _distinct(names: NDArray[np.uint64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Where each distinct name first stands, in that order; and for every name, its number among those."""
    _, first, inverse = np.unique(names, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[inverse]
