"""What is sketched: a mask, whose labels must come back exactly, or a picture, whose levels must come back nearly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from itertools import product
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import premultiply, straighten
from lshsk.core.polynomials import exponents
from lshsk.core.tree.boxes import Extent, Point, plus
from lshsk.core.tree.cracks import LABELS, find_cracks, narrow
from lshsk.core.tree.drawing import pack, shade_levels, sides, soft_levels
from lshsk.core.tree.nodes import MAX_DOTS, SHADE_STEPS, Cut, Dot, Edge, Shade, centered, flat
from lshsk.core.tree.surfaces import Cracks

MAX_CROSSINGS = 4
"""A window with more cracks than this many for each line through it is texture."""
DOT_SHARE = 0.02
"""The wrong voxels that a valid bucket may have, for each of its cracks."""
LEVEL_ERROR = 4
EDGE_ERROR = 0.2
"""By default a picture's pixel may be off by LEVEL_ERROR, and on an edge by this share of the contrast too."""
SHADE_SAMPLES = 8
"""Along each axis, for fitting a Shade."""


@dataclass(frozen=True, eq=False)
class Mask:
    labels: NDArray[np.uint16]

    @cached_property
    def extent(self) -> Extent:
        return Extent.of(self.labels.shape)

    @property
    def max_cuts(self) -> int:
        """In one leaf: those of a corner, and one more."""
        return self.labels.ndim + 1

    def window(self, tile: Extent) -> Extent:
        """A tile with the voxels around it, which say where a surface runs along its sides."""
        return tile.grown(1).meet(self.extent)

    def voxels(self, extent: Extent) -> NDArray[Any]:
        """With a last axis for the channels."""
        return self.labels[extent.slices][..., None]

    def part(self, extent: Extent) -> Self:
        return replace(self, labels=self.labels[extent.slices])

    def copy(self) -> Self:
        return replace(self, labels=self.labels.copy())

    def clear(self, extent: Extent) -> None:
        """Fill it with the ground, which is label 0."""
        self.labels[extent.slices] = 0

    def ink(self) -> NDArray[Any]:
        """Nonzero where the ground does not show."""
        return self.labels

    def cracks(self, window: Extent, only: int = -1) -> dict[int, Cracks] | None:
        """By pair of labels; None if they are too many for a leaf."""
        labels = self.labels[window.slices]
        lines = sum(labels.size // side for side in labels.shape)
        return find_cracks(labels, window.start, MAX_CROSSINGS * lines, self.max_cuts, only)

    def is_plain(self, window: Extent) -> bool:
        return find_cracks(self.labels[window.slices], window.start, 0, 0) is not None

    def max_dots(self, cracks: int) -> int:
        return min(int(DOT_SHARE * cracks), MAX_DOTS)

    def smooth_leaf(self, tile: Extent, degree: int, has_cracks: bool) -> Edge | None:
        """A leaf with no threshold, if one is valid."""
        return None if has_cracks else flat(int(self.labels[tile.start]), self.labels.ndim)

    def cut_leaf(self, tile: Extent, cuts: Sequence[Cut], max_dots: int) -> Edge | None:
        """A leaf of these surfaces with the commonest label on each side, if that is valid."""
        window = self.window(tile)
        patterns = np.empty(window.shape, np.uint8)
        for slab in window.slabs():
            patterns[slab.seen_from(window.start).slices] = sides(cuts, slab.grid())
        fills = _commonest(self.labels[window.slices], patterns, 1 << len(cuts))
        dots = self.misses(tile, cuts, fills, patterns, max_dots)
        return None if dots is None else centered(cuts, [self.value_of(label) for label in fills], dots)

    def value_of(self, label: int) -> int:
        return label

    def misses(
        self, tile: Extent, cuts: Sequence[Cut], fills: list[int], patterns: NDArray[np.uint8], max_dots: int
    ) -> list[Dot] | None:
        """None for too many, or for one away from every surface: at another size, it would be lost."""
        window = self.window(tile)
        drawn, labels = np.array(fills, np.uint16)[patterns], self.labels[window.slices]
        if np.count_nonzero(wrong := drawn != labels) > max_dots:
            return None
        dots = []
        for place in _places(wrong):
            if tile.holds(point := plus(place, window.start)):
                if labels[place] not in drawn[_around(place)]:
                    return None
                dots.append(Dot(point, int(labels[place])))
        return dots


@dataclass(frozen=True, eq=False)
class Painting(Mask):
    """A picture. Its labels, which number its `paints`, only propose surfaces: the pixels judge them."""

    pixels: NDArray[np.uint8]
    paints: NDArray[np.uint8]
    tolerance: float | None

    @cached_property
    def levels(self) -> NDArray[np.float32]:
        return premultiply(self.paints)

    def voxels(self, extent: Extent) -> NDArray[Any]:
        return self.pixels[extent.slices]

    def part(self, extent: Extent) -> Self:
        return replace(self, labels=self.labels[extent.slices], pixels=self.pixels[extent.slices])

    def copy(self) -> Self:
        return replace(self, labels=self.labels.copy(), pixels=self.pixels.copy())

    def clear(self, extent: Extent) -> None:
        self.labels[extent.slices], self.pixels[extent.slices] = 0, self.paints[0]

    def ink(self) -> NDArray[Any]:
        return np.asarray((self.pixels != self.paints[0]).any(axis=-1))

    def cracks(self, window: Extent, only: int = -1) -> dict[int, Cracks] | None:
        """Each is narrowed to where its two pixels' blends put the edge."""
        found = super().cracks(window, only)
        for pair, ends in (found or {}).items():
            narrow(ends, self.pixels, self.levels[pair // LABELS], self.levels[pair % LABELS])
        return found

    def max_dots(self, cracks: int) -> int:
        """Two blends do not multiply to the blend at a corner, so even a small tile may have some."""
        return min(self.max_cuts + int(DOT_SHARE * cracks), MAX_DOTS)

    def smooth_leaf(self, tile: Extent, degree: int, has_cracks: bool) -> Edge | None:
        """The polynomial image of lowest degree that is within the tolerance."""
        window = self.window(tile)
        pixels = self.pixels[window.slices]
        if not has_cracks and (pixels == (first := self.pixels[window.start])).all():
            return flat(pack(first), self.labels.ndim)
        samples = pixels[tuple([slice(None, None, _stride(side)) for side in window.shape])]
        levels = premultiply(samples.reshape(-1, samples.shape[-1]))
        scale, fits = _shade_fits(window.shape, degree)
        terms, inverse = fits[-1]
        # What the highest degree leaves over, no lower one can explain.
        if np.square(terms @ (inverse @ levels) - levels).sum() > levels.size * (self.floor + 1 / 2) ** 2:
            return None
        if np.ptp(levels, axis=0).max() <= 2 * self.floor:
            color = straighten(np.median(levels, axis=0))
            if all(self.is_near(slab, premultiply(color), self.floor).all() for slab in window.slabs()):
                return flat(pack(color), self.labels.ndim)
        for terms, inverse in fits:
            weights = np.rint(inverse @ levels * SHADE_STEPS)
            if np.abs(terms @ weights / SHADE_STEPS - levels).max() <= self.floor + 1 / 2:
                shade = Shade(scale, tuple(map(tuple, weights.T.astype(np.int64).tolist())))
                drawn = ((slab, shade_levels(shade, slab.seen_from(window.middle).grid())) for slab in window.slabs())
                if all(self.is_near(slab, levels, self.floor).all() for slab, levels in drawn):
                    return Edge(window.middle, shade)
        return None

    def value_of(self, label: int) -> int:
        return pack(self.paints[label])

    def misses(
        self, tile: Extent, cuts: Sequence[Cut], fills: list[int], patterns: NDArray[np.uint8], max_dots: int
    ) -> list[Dot] | None:
        colors = self.levels[fills]
        dots: list[Dot] = []
        spare = EDGE_ERROR * np.ptp(colors, axis=0).max() if self.tolerance is None else 0
        window, on_edge = self.window(tile), _beside_a_change(np.array(fills, np.uint16)[patterns])
        for slab in tile.slabs():
            levels = soft_levels(cuts, colors, slab.grid(), (1,) * self.labels.ndim)
            edge = on_edge[slab.seen_from(window.start).slices]
            wrong = ~self.is_near(slab, levels, self.floor + spare * edge[..., None])
            if len(dots) + np.count_nonzero(wrong) > max_dots or (wrong & ~edge).any():
                return None
            points = (plus(place, slab.start) for place in _places(wrong))
            dots += [Dot(point, pack(self.pixels[point])) for point in points]
        return dots

    @property
    def floor(self) -> float:
        return LEVEL_ERROR if self.tolerance is None else self.tolerance

    def is_near(self, extent: Extent, levels: NDArray[Any], bound: Any) -> NDArray[np.bool_]:
        """For each pixel, once the levels are rounded as they will be when drawn."""
        drawn, pixels = straighten(levels), self.pixels[extent.slices]
        gaps = premultiply(drawn) - premultiply(pixels)
        if not self.floor:  # Even what is wholly transparent, since an array's last channel may be no alpha.
            gaps = np.where(pixels[..., -1:] == 0, drawn != pixels, gaps)
        return np.asarray(reduce(np.logical_and, np.rollaxis(np.abs(gaps) <= bound, -1)))


def _stride(side: int) -> int:
    return -(-side // SHADE_SAMPLES)


@lru_cache(maxsize=256)
def _shade_fits(shape: Point, degree: int) -> tuple[int, list[tuple[NDArray[Any], NDArray[Any]]]]:
    """For a window's samples: the scale, and each degree's terms with their inverse."""
    scale = max(shape).bit_length() - 1
    points = np.array(list(product(*(range(-(side // 2), side - side // 2, _stride(side)) for side in shape))))
    monomials = ((points[:, None] / 2**scale) ** np.array(exponents(degree, len(shape)))).prod(axis=-1)
    terms = [monomials[:, : len(exponents(lower, len(shape)))] for lower in range(1, degree + 1)]
    return scale, [(each, np.linalg.pinv(each, 1e-12)) for each in terms]


def _commonest(labels: NDArray[np.uint16], patterns: NDArray[np.uint8], count: int) -> list[int]:
    """The label on each side of the surfaces. A side that no voxel is on takes that of the nearest other."""
    found = {}
    for pattern in range(count):
        if len(own := labels[patterns == pattern]):
            guess = own[len(own) // 2]
            found[pattern] = int(guess if 2 * np.count_nonzero(own == guess) > len(own) else np.bincount(own).argmax())
    return [found[min(found, key=lambda seen: (seen ^ pattern).bit_count())] for pattern in range(count)]


def _beside_a_change(labels: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether a voxel's neighbors, diagonal ones too, are not all like it."""
    changes = np.zeros(labels.shape, bool)
    for axis in range(labels.ndim):
        turned, marks = labels.swapaxes(0, axis), changes.swapaxes(0, axis)
        reaches = (turned[1:] != turned[:-1]) | marks[1:] | marks[:-1]
        marks[1:] |= reaches
        marks[:-1] |= reaches
    return changes


def _places(mask: NDArray[np.bool_]) -> list[Point]:
    flat_places = np.flatnonzero(mask)
    return list(zip(*(axis.tolist() for axis in np.unravel_index(flat_places, mask.shape)), strict=True))


def _around(place: Point) -> tuple[slice, ...]:
    return tuple(slice(max(at - 1, 0), at + 2) for at in place)
