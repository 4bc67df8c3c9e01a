# cython kernel
"""Curves to edges (records.EDGE): the part of an outline that a pose brings into a window."""

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import INFINITY, fabs, sqrt
from cython.cimports.lshsk.core.geometry.curves import LINE, POLYNOMIAL, CurveIn, point_at
from cython.cimports.lshsk.core.types import Flag, Index, Real
from cython.cimports.lshsk.search.poses import invert, scale_of
from cython.cimports.lshsk.search.types import DARK, LIGHT, EdgeList, EdgePtr, Pose, Poses, Window

from lshsk.search.library import Outlines
from lshsk.search.records import EDGE, Records

CLEAR = declare(Real, 300)
"""The lightness of no paint at all: above white's, so that white ink on nothing is still ink."""
FAINT = declare(Real, 0.15)
"""Below this share of an image's strongest contrast, an edge counts for less: noise makes and unmakes such edges."""


@cfunc
@nogil
def bulge(curve: CurveIn) -> Real:
    """At least as far as the curve strays from its chord."""
    if curve.kind == LINE:
        return 0
    if curve.kind == POLYNOMIAL:
        return fabs(curve.params[0]) + 0.4 * (fabs(curve.params[1]) + fabs(curve.params[2]) + fabs(curve.params[3]))
    return fabs(curve.params[0]) + 0.5 * fabs(curve.params[1])


@cfunc
@nogil
def rough_length(curve: CurveIn, height: Real) -> Real:
    return sqrt((curve.x1 - curve.x0) ** 2 + (curve.y1 - curve.y0) ** 2 + 5.5 * height * height)


@final
@cclass
class Sampler:
    """Reads the images of one batch of outlines. It keeps state while it samples: one for each thread."""

    def __init__(self, outlines: Outlines) -> None:
        self.curves, self.starts, self.colors, self.color_starts, self.sizes, self.precisions = outlines

    def edges(self, image: Index, step: Real) -> Records:
        """The whole of one image's outline."""
        room: Index = 0
        for i in range(self.starts[image], self.starts[image + 1]):
            curve = address(self.curves[i])
            room += cast(Index, rough_length(curve, bulge(curve)) / step) + 1
        edges = np.empty(room, EDGE)
        everywhere = Window(-INFINITY, -INFINITY, INFINITY, INFINITY)
        return edges[: self.sample(image, Pose(1, 0, 0, 0, 1), everywhere, step, edges)]

    def part(self, image: Index, poses: Poses, reach: Real, step: Real, room: Index) -> Records:
        """The square of half-side `reach` about the origin, in the coordinates that poses[0] takes to the image's."""
        edges = np.empty(room, EDGE)
        return edges[: self.sample(image, invert(poses[0]), Window(-reach, -reach, reach, reach), step, edges)]

    def total_length(self, image: Index) -> float:
        return float(self.length(image))

    @cfunc
    @nogil
    def length(self, image: Index) -> Real:
        total: Real = 0
        for i in range(self.starts[image], self.starts[image + 1]):
            curve = address(self.curves[i])
            total += rough_length(curve, curve.params[0] if curve.kind != LINE else 0)
        return total

    @cfunc
    @nogil
    def sample(self, image: Index, pose: Pose, window: Window, step: Real, out: EdgeList) -> Index:
        """Write edges about `step` apart, as many as fit, and return their count.

        `pose` takes the image's coordinates to those of `window`, `step` and `out`.
        """
        self.image, self.pose, self.window, self.step = image, pose, window, step
        strongest: Real = 1  # Of the first curves only, which bounds the cost on a sheet.
        for i in range(self.starts[image], min(self.starts[image + 1], self.starts[image] + 256)):
            strongest = max(strongest, self.contrast(address(self.curves[i])))
        self.full_contrast = FAINT * strongest
        back = invert(pose)
        far = sqrt(max(window.left**2, window.right**2) + max(window.top**2, window.bottom**2)) * scale_of(back)
        count: Index = 0
        for i in range(self.starts[image], self.starts[image + 1]):
            curve = address(self.curves[i])
            reach = far + fabs(curve.x1 - curve.x0) + fabs(curve.y1 - curve.y0) + 2 * bulge(curve)
            if (curve.x0 - back.x) ** 2 + (curve.y0 - back.y) ** 2 <= reach * reach:
                count += self.sample_curve(curve, address(out[count]), out.shape[0] - count)
        return count

    @cfunc
    @nogil
    def sample_curve(self, curve: CurveIn, out: EdgePtr, room: Index) -> Index:
        """Pieces far outside the window are stepped over, so a long wall costs little."""
        pose, window = self.pose, self.window
        pieces = cast(Index, rough_length(curve, bulge(curve)) * scale_of(pose) / self.step) + 1
        right_is_light: Flag = self.lightness(curve.right) >= self.lightness(curve.left)
        facing = pose.flip if right_is_light else -pose.flip
        salience = min(1.0, self.contrast(curve) / self.full_contrast)
        count: Index = 0
        i: Index = 0
        start = point_at(curve, -1)
        while i < pieces and count < room:
            middle = point_at(curve, (2.0 * i + 1) / pieces - 1)
            x = pose.a * middle.x - pose.b * pose.flip * middle.y + pose.x
            y = pose.b * middle.x + pose.a * pose.flip * middle.y + pose.y
            outside = max(window.left - x, x - window.right, window.top - y, y - window.bottom)
            i += 1 + (cast(Index, outside / (2 * self.step)) if outside > 0 else 0)
            end = point_at(curve, 2.0 * min(i, pieces) / pieces - 1)
            dx, dy = end.x - start.x, pose.flip * (end.y - start.y)
            dx, dy = pose.a * dx - pose.b * dy, pose.b * dx + pose.a * dy
            length = sqrt(dx * dx + dy * dy)
            start = end
            if outside <= 0 and length > 1e-6:
                edge = address(out[count])
                edge.x, edge.y, edge.nx, edge.ny = x, y, -dy * facing / length, dx * facing / length
                edge.length, edge.weight = length, length * salience
                edge.paints[DARK] = curve.left if right_is_light else curve.right
                edge.paints[LIGHT] = curve.right if right_is_light else curve.left
                count += 1
        return count

    @cfunc
    @nogil
    def lightness(self, paint: Index) -> Real:
        rgba = address(self.colors[self.color_starts[self.image] + paint, 0])
        return CLEAR + (0.3 * rgba[0] + 0.59 * rgba[1] + 0.11 * rgba[2] - CLEAR) * rgba[3] * (1 / 255.0)

    @cfunc
    @nogil
    def contrast(self, curve: CurveIn) -> Real:
        left = address(self.colors[self.color_starts[self.image] + curve.left, 0])
        right = address(self.colors[self.color_starts[self.image] + curve.right, 0])
        most: Real = 0
        for channel in range(4):
            most = max(most, fabs(cast(Real, left[channel]) - right[channel]))
        return most
