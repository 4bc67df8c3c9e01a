# cython kernel
"""Similarity transforms (records.POSE), and their 64-bit form in an index."""

import numpy as np
from cython import cast, cfunc, declare, nogil
from cython.cimports.libc.math import M_PI, atan2, cos, exp2, llround, log2, sin, sqrt
from cython.cimports.lshsk.core.types import Doubles, Index, Real, Words
from cython.cimports.lshsk.search.types import Pose, Poses, Word
from numpy.typing import NDArray

# From the top: x and y in 22 bits each, log2(radius) in 10, the angle in 9, the mirror in 1.
STEPS_A_PIXEL = declare(Real, 4)
STEPS_AN_OCTAVE = declare(Real, 48)
STEPS_A_RADIAN = declare(Real, 256 / M_PI)
MIN_RADIUS = declare(Real, 0.5)
RADII = declare(Doubles, np.array([MIN_RADIUS * exp2(step / STEPS_AN_OCTAVE) for step in range(1024)]))
COSINES = declare(Doubles, np.array([cos(step / STEPS_A_RADIAN) for step in range(512)]))
SINES = declare(Doubles, np.array([sin(step / STEPS_A_RADIAN) for step in range(512)]))


@cfunc
@nogil
def scale_of(pose: Pose) -> Real:
    return sqrt(pose.a * pose.a + pose.b * pose.b)


@cfunc
@nogil
def compose(outer: Pose, inner: Pose) -> Pose:
    """First `inner`, then `outer`."""
    b, y = outer.flip * inner.b, outer.flip * inner.y
    return Pose(
        outer.a * inner.a - outer.b * b,
        outer.b * inner.a + outer.a * b,
        outer.a * inner.x - outer.b * y + outer.x,
        outer.b * inner.x + outer.a * y + outer.y,
        outer.flip * inner.flip,
    )


@cfunc
@nogil
def invert(pose: Pose) -> Pose:
    square = pose.a * pose.a + pose.b * pose.b
    a, b = pose.a / square, pose.b / square
    return Pose(a, -pose.flip * b, -a * pose.x - b * pose.y, pose.flip * (b * pose.x - a * pose.y), pose.flip)


@cfunc
@nogil
def field(value: Real, bits: Index) -> Word:
    return min(max(llround(value), 0), (1 << bits) - 1)


@cfunc
@nogil
def pack(keypoint: Pose) -> Word:
    x, y = field(keypoint.x * STEPS_A_PIXEL, 22), field(keypoint.y * STEPS_A_PIXEL, 22)
    radius = field(log2(scale_of(keypoint) / MIN_RADIUS) * STEPS_AN_OCTAVE, 10)
    angle = cast(Word, llround(atan2(keypoint.b, keypoint.a) * STEPS_A_RADIAN)) & 511
    return x << 42 | y << 20 | radius << 10 | angle << 1 | (keypoint.flip < 0)


@cfunc
@nogil
def unpack(word: Word) -> Pose:
    radius, angle = RADII[word >> 10 & 1023], word >> 1 & 511
    x, y = (word >> 42) / STEPS_A_PIXEL, (word >> 20 & 0x3FFFFF) / STEPS_A_PIXEL
    return Pose(radius * COSINES[angle], radius * SINES[angle], x, y, -1.0 if word & 1 else 1.0)


def pack_all(keypoints: Poses) -> NDArray[np.uint64]:
    words = np.empty(keypoints.shape[0], np.uint64)
    out: Words = words
    for i in range(keypoints.shape[0]):
        out[i] = pack(keypoints[i])
    return words
