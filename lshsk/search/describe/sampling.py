# cython kernel
"""Curves to edges (records.EDGE): the part of an outline that a transform brings into a window."""

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil, sizeof
from cython.cimports.libc.math import INFINITY, fabs, sqrt
from cython.cimports.lshsk.core.geometry.curves import LINE, POLYNOMIAL, Bounds, CurveIn, Point, point_at
from cython.cimports.lshsk.core.geometry.projective import (
    Transform,
    affine,
    bounds_under,
    depth_in,
    determinant,
    grown,
    including,
    inverse,
    moved,
    tangent,
)
from cython.cimports.lshsk.core.types import Bytes, Flag, Index, Real, Void
from cython.cimports.lshsk.search.describe.sampling import BoundsPtr, Summary, SummaryPtr
from cython.cimports.lshsk.search.types import DARK, LIGHT, RIM

from lshsk.core.arrays import copy_of
from lshsk.core.geometry.curves import CURVE
from lshsk.core.picture import Box
from lshsk.search.describe.rim import rim_of
from lshsk.search.library import Outlines
from lshsk.search.records import EDGE, Records

CLEAR = declare(Real, 300)
"""The lightness of no paint at all: above white's, so that white ink on nothing is still ink."""
PAPER = declare(Real, 240)
"""A paint this light is what would lie around the image, whatever runs along its frame."""
FAINT = declare(Real, 0.15)
"""Below this share of an image's strongest contrast, an edge counts for less: noise makes and unmakes such edges."""
TIGHT = declare(Real, 0.04)
"""An outline this near all four sides, as a share of their length, has only a stroke between it and the frame."""
BLOCK = declare(Index, 16)
"""Curves come along their paths, so one box around this many lets a window pass over most of a sheet."""
WAVE_HEIGHT = declare(Real, 0.4)
"""The most that a higher term of a polynomial curve adds to its height."""
ARCH = declare(Real, 5.5)
"""An arch's length squared is about its chord's, plus this times its height's."""


@cfunc
@nogil
def bulge(curve: CurveIn) -> Real:
    """At least as far as the curve strays from its chord."""
    if curve.kind == LINE:
        return 0
    if curve.kind == POLYNOMIAL:
        waves = fabs(curve.params[1]) + fabs(curve.params[2]) + fabs(curve.params[3])
        return fabs(curve.params[0]) + WAVE_HEIGHT * waves
    return fabs(curve.params[0]) + fabs(curve.params[1]) / 2


@cfunc
@nogil
def rough_length(curve: CurveIn, height: Real) -> Real:
    return sqrt((curve.x1 - curve.x0) ** 2 + (curve.y1 - curve.y0) ** 2 + ARCH * height * height)


@cfunc
@nogil
def rough_bounds(box: Bounds, curve: CurveIn) -> Bounds:
    """The box, grown to hold the curve's ends."""
    return including(including(box, Point(curve.x0, curve.y0)), Point(curve.x1, curve.y1))


@final
@cclass
class Sampler:
    """Reads the images of one batch of outlines. It keeps state while it samples: one for each thread.

    After `load`, the edges are items[:count], and they are a `share` of their image's outline.
    """

    def __init__(self, outlines: Outlines) -> None:
        self.curves, self.starts, self.sizes = outlines.curves, outlines.starts, outlines.sizes
        self.colors, self.color_starts, self.precisions = outlines.colors, outlines.color_starts, outlines.precisions
        images: Index = self.sizes.shape[0]
        blocks: Index = self.curves.shape[0] // BLOCK + 1
        self.memory = np.empty(images * sizeof(Summary) + blocks * sizeof(Bounds), np.uint8)
        memory: Bytes = self.memory
        self.summaries = cast(SummaryPtr, address(memory[0]))
        self.blocks = cast(BoundsPtr, address(self.summaries[images]))
        self.items = self.buffer = np.empty(4096, EDGE)
        for i in range(blocks):
            self.blocks[i] = Bounds(INFINITY, INFINITY, -INFINITY, -INFINITY)
        rims: list[tuple[object, ...]] = []
        for image in range(images):
            self.summarize(image)
            self.summaries[image].first_rim = len(rims)
            rims += self.find_rim(image)
            self.summaries[image].last_rim = len(rims)
        self.rims = np.array(rims, CURVE)
        for image in range(images):
            for i in range(self.summaries[image].first_rim, self.summaries[image].last_rim):
                self.summaries[image].bounds = rough_bounds(self.summaries[image].bounds, address(self.rims[i]))

    @cfunc
    @nogil
    def summarize(self, image: Index) -> Void:
        own = Summary(Bounds(INFINITY, INFINITY, -INFINITY, -INFINITY), 1e-9, 1, 0, 0, 0)
        for i in range(self.starts[image], self.starts[image + 1]):
            curve = address(self.curves[i])
            height = bulge(curve)
            own.length += rough_length(curve, height)
            own.contrast = max(own.contrast, self.contrast(image, curve))
            own.bounds = rough_bounds(own.bounds, curve)
            for quarter in range(-1, 2 if height > 1 else -1):
                own.bounds = including(own.bounds, point_at(curve, quarter / 2.0))
            box, block = grown(rough_bounds(Bounds(curve.x0, curve.y0, curve.x0, curve.y0), curve), height), i // BLOCK
            self.blocks[block] = including(self.blocks[block], Point(box.left, box.top))
            self.blocks[block] = including(self.blocks[block], Point(box.right, box.bottom))
        for paint in range(self.color_starts[image + 1] - self.color_starts[image]):
            if self.lightness(image, paint) > max(PAPER, self.lightness(image, own.paper)):
                own.paper = paint
        self.summaries[image] = own

    def find_rim(self, image: Index) -> list[tuple[object, ...]]:
        own, width, height = self.summaries[image], self.sizes[image, 0], self.sizes[image, 1]
        gaps = own.bounds.left, own.bounds.top, width - own.bounds.right, height - own.bounds.bottom
        is_tight: bool = max(gaps) < 2 + TIGHT * max(width, height)
        if min(gaps) > 1 and not (is_tight and own.paper):
            return []
        return rim_of(self.curves[self.starts[image] : self.starts[image + 1]], width, height, own.paper, is_tight)

    def length(self, image: Index) -> float:
        """Of the outline, roughly, without its rim."""
        return float(self.summaries[image].length)

    def bounds(self, image: Index) -> Box:
        box = self.summaries[image].bounds
        return Box(box.left, box.top, box.right - box.left, box.bottom - box.top)

    def is_on_clear(self, image: Index) -> bool:
        return bool(self.lightness(image, self.summaries[image].paper) == CLEAR)

    def edges(self, image: Index, step: Real, xx: Real = 1, xy: Real = 0, yy: Real = 1) -> Records:
        """The whole of one image's outline, and then its rim, under a symmetric linear map."""
        self.load(image, affine(xx, xy, 0, xy, yy, 0), grown(self.frame(image), 1e9), step)
        return self.loaded()

    def edges_near(self, image: Index, step: Real, box: Box, margin: Real) -> Records:
        """The part of one image's outline that is within `margin` of a box."""
        window: Bounds = Bounds(box.x, box.y, box.x + box.width, box.y + box.height)
        self.load(image, affine(1, 0, 0, 0, 1, 0), grown(window, margin), step)
        return self.loaded()

    def loaded(self) -> Records:
        return copy_of(self.buffer[: self.count])

    @cfunc
    def load(self, image: Index, transform: Transform, window: Bounds, step: Real) -> object:
        """Sample edges about `step` apart. `transform` takes the image's coordinates to those of the window."""
        self.image, self.transform, self.window, self.step = image, transform, window, step
        back = inverse(transform)
        self.source = bounds_under(back, window)
        area = determinant(tangent(back, Point((window.left + window.right) / 2, (window.top + window.bottom) / 2)))
        self.scale, self.flip = 1 / sqrt(fabs(area)), 1 if area > 0 else -1
        self.sample()
        if self.count > self.items.shape[0]:
            self.items = self.buffer = np.empty(2 * self.count, EDGE)
            self.sample()
        return None

    @cfunc
    @nogil
    def sample(self) -> Void:
        """Count all the edges, and write those that fit."""
        self.count, self.share = 0, 0
        source, i, stop = self.source, self.starts[self.image], self.starts[self.image + 1]
        while i < stop:
            box, next_block = self.blocks[i // BLOCK], min((i // BLOCK + 1) * BLOCK, stop)
            if (
                min(box.right - source.left, source.right - box.left, box.bottom - source.top, source.bottom - box.top)
                > 0
            ):
                for k in range(i, next_block):
                    self.sample_curve(address(self.curves[k]))
            i = next_block
        self.share /= self.summaries[self.image].length
        for i in range(self.summaries[self.image].first_rim, self.summaries[self.image].last_rim):
            self.sample_curve(address(self.rims[i]))

    @cfunc
    @nogil
    def sample_curve(self, curve: CurveIn) -> Void:
        """Pieces far outside the window are stepped over, so a long wall costs little."""
        transform, whole = address(self.transform), rough_length(curve, bulge(curve))
        if depth_in(self.source, Point(curve.x0, curve.y0)) < -whole:
            return
        pieces = cast(Index, whole * self.scale / self.step) + 1
        right_is_light: Flag = self.lightness(self.image, curve.right) >= self.lightness(self.image, curve.left)
        facing = self.flip if right_is_light else -self.flip
        salience = min(1.0, self.contrast(self.image, curve) / (FAINT * self.summaries[self.image].contrast))
        i: Index = 0
        start = moved(transform, curve.x0, curve.y0)
        while i < pieces:
            middle = point_at(curve, (2.0 * i + 1) / pieces - 1)
            middle = moved(transform, middle.x, middle.y)
            outside = -depth_in(self.window, middle)
            i += 1 + (cast(Index, min(outside / (2 * self.step), pieces)) if outside > 0 else 0)
            end = point_at(curve, 2.0 * i / pieces - 1) if i < pieces else Point(curve.x1, curve.y1)
            end = moved(transform, end.x, end.y)
            dx, dy = end.x - start.x, end.y - start.y
            length = sqrt(dx * dx + dy * dy)
            start = end
            if outside <= 0 and length > 1e-6:
                edge = address(self.items[min(self.count, self.items.shape[0] - 1)])
                edge.x, edge.y, edge.nx, edge.ny = middle.x, middle.y, -dy * facing / length, dx * facing / length
                edge.length, edge.weight, edge.path = length, length * salience, curve.path
                edge.paints[DARK] = curve.left if right_is_light else curve.right
                edge.paints[LIGHT] = curve.right if right_is_light else curve.left
                self.count += 1
                self.share += 0 if curve.path == RIM else whole / pieces

    @cfunc
    @nogil
    def frame(self, image: Index) -> Bounds:
        return Bounds(0, 0, self.sizes[image, 0], self.sizes[image, 1])

    @cfunc
    @nogil
    def lightness(self, image: Index, paint: Index) -> Real:
        rgba = address(self.colors[self.color_starts[image] + paint, 0])
        return CLEAR + ((30 * rgba[0] + 59 * rgba[1] + 11 * rgba[2]) / 100.0 - CLEAR) * rgba[3] / 255.0

    @cfunc
    @nogil
    def contrast(self, image: Index, curve: CurveIn) -> Real:
        left = address(self.colors[self.color_starts[image] + curve.left, 0])
        right = address(self.colors[self.color_starts[image] + curve.right, 0])
        most: Real = 0
        for channel in range(4):
            most = max(most, fabs(cast(Real, left[channel]) - right[channel]))
        return most
