"""What a simple sketch holds: how its tables hash the unit square, and the value in each bucket."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lshsk.core import lsh
from lshsk.core.picture import Labels
from lshsk.errors import InputError, LimitError

MAX_PALETTE = 256
FAMILIES = ("axis", "hyperplane")
MAX_TABLES = 1024
MAX_BUCKETS = 1 << 20
MAX_SEED = 1 << 32
CORNERS = ((0, 0), (0, 1), (1, 0), (1, 1))


@dataclass(frozen=True)
class Layout:
    """The hash functions. Sketches with equal layouts have comparable vectors."""

    family: str = "axis"
    tables: int = 32
    width: float = 0.5
    """Of a bucket, as a share of the image's side."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.family not in FAMILIES:
            raise InputError(f"the LSH family must be {' or '.join(FAMILIES)}, not {self.family!r}")
        if not 1 <= self.tables <= MAX_TABLES:
            raise InputError(f"the number of tables must be from 1 to {MAX_TABLES}, not {self.tables}")
        if not 0.001 <= self.width <= 1:
            raise InputError(f"the bucket width is a share of the image's side, from 0.001 to 1, not {self.width:g}")
        if not 0 <= self.seed < MAX_SEED:
            raise InputError(f"the seed must be from 0 to {MAX_SEED - 1}, not {self.seed}")
        if self.buckets > MAX_BUCKETS:
            raise LimitError(f"{self.buckets:,} buckets is past the limit of {MAX_BUCKETS:,}: use fewer or wider ones")

    @cached_property
    def hashes(self) -> lsh.Hashes:
        if self.family == "axis":
            return lsh.axis_aligned(2, self.tables, self.width, self.seed)
        return lsh.hyperplanes(2, self.tables, self.width, 2, self.seed)

    @cached_property
    def first_cells(self) -> NDArray[np.int64]:
        """(tables, planes): the lowest cell that the unit square reaches."""
        return np.asarray(self.hashes.cells(CORNERS).min(axis=0))

    @cached_property
    def spans(self) -> NDArray[np.int64]:
        """(tables, planes): how many cells the unit square reaches."""
        return np.asarray(self.hashes.cells(CORNERS).max(axis=0) - self.first_cells + 1)

    @property
    def buckets(self) -> int:
        return int(self.spans.prod(axis=1).sum())

    def buckets_at(self, points: NDArray[np.float64]) -> NDArray[np.int32]:
        """(..., xy) in the unit square -> (..., tables): each point's buckets, numbered table by table."""
        cells = self.hashes.cells(points) - self.first_cells
        sizes = self.spans.prod(axis=1)
        return np.asarray(sizes.cumsum() - sizes + cells[..., 0] * self.spans[:, 1] + cells[..., 1], np.int32)


@dataclass(frozen=True, eq=False)
class SimpleSketch:
    """A point of the image is the mean of its buckets' values, one from each table."""

    size: tuple[int, int]
    layout: Layout
    values: NDArray[np.float32]
    """(buckets, channels): 0 is black and 1 is white, premultiplied by alpha. Single buckets go well beyond both."""
    palette: NDArray[np.uint8] | None = None
    """(colors, channels) of a two-valued image or a label mask: the mean is then rounded to the nearest of these."""
    labels: Labels | None = None
    samples: float = 1.0
    """The share of the pixels that it was fitted on."""

    @property
    def vector(self) -> NDArray[np.float32]:
        return self.values.ravel()

    @property
    def channels(self) -> int:
        return int(self.values.shape[1])

    @property
    def loss(self) -> str:
        return "hinge" if self.palette is not None and len(self.palette) == 2 else "ridge"
