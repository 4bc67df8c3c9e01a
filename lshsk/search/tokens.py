"""Tokens for an index, and the probes with which a query looks for them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.sketch import Sketch
from lshsk.search.frames import chord_frames, thin
from lshsk.search.hyperplanes import codes_of, likely_flips, margins
from lshsk.search.library import TOKEN
from lshsk.search.poses import pack_all
from lshsk.search.records import Records
from lshsk.search.shape import Shape, measure, outlines_of
from lshsk.search.subsketch import SIZE, describe

TOKEN_VERSION = 1
"""Names the frames, the sub-sketch and the hyperplanes together. Tokens of different versions cannot be compared."""
HYPERPLANES = Path(__file__).with_name(f"hyperplanes{TOKEN_VERSION}.npy")

RADII = np.array([1, 2.25], np.float32)
"""Of a chord's frames, in lengths of the chord."""
TOKEN_SPACING = 0.5
FEWEST_TOKENS = 60
SMALLEST_TOKEN = 14
PROBE_SPACING = 0.14
MOST_PROBES = 600
SMALLEST_PROBE = 1 / 20
AMBIGUOUS = 0.04
PREFIX_BITS = 16

SIGNS = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1)])
"""A chord has no direction and no side, so each frame has four readings: u and v as they are, or negated."""
_BUCKETS = np.arange(SIZE).reshape(4, 4, 4)
_READINGS = np.array([_BUCKETS[::v, ::u, np.arange(4) * u * v].ravel() for u, v in SIGNS])
_CENTERS = np.array([np.arange(SIZE) // 4 % 4, np.arange(SIZE) // 16]) * 0.4 - 0.6


class Probes(NamedTuple):
    frames: Records
    margins: NDArray[np.int32]

    def keys(self, count: int) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
        """The codes, and for each the `count` likeliest ways in which its token's bucket differs."""
        return codes_of(self.margins), likely_flips(self.margins, PREFIX_BITS, count)


def tokens_of(sketch: Sketch) -> Records:
    """The TOKEN records that an image adds to an index."""
    outlines = outlines_of(sketch)
    if not len(outlines.curves):
        return np.zeros(0, TOKEN)
    shape = measure(outlines, longest_step=2)
    frames, sketches = readings(shape, token_frames(shape), 0)
    tokens = np.empty(len(frames), TOKEN)
    tokens["code"], tokens["frame"] = codes_of(_margins(sketches)), pack_all(frames)
    return tokens


def probes_of(shape: Shape, spacing: float = 0, most: int = 0) -> Probes:
    """Much denser than tokens, so that wherever a token was taken, a probe is close to it."""
    spacing, most = spacing or PROBE_SPACING, most or MOST_PROBES
    smallest = min(SMALLEST_PROBE * shape.radius, 4 * shape.step)
    frames = thin(_frames(shape, np.full(len(shape.edges), smallest, np.float32)), spacing)
    if len(frames) > most:
        frames = thin(frames, min(spacing * len(frames) / most, 2 * spacing))
        frames = frames.take(np.argsort(-np.hypot(frames["a"], frames["b"]), kind="stable")[:most])
    frames, sketches = readings(shape, frames, AMBIGUOUS)
    return Probes(frames, _margins(sketches))


def token_frames(shape: Shape) -> Records:
    smallest = min(SMALLEST_TOKEN, shape.radius / 10)
    candidates = _frames(shape, np.full(len(shape.edges), smallest, np.float32))
    frames = thin(candidates, TOKEN_SPACING)
    return frames if len(frames) >= FEWEST_TOKENS else thin(candidates, TOKEN_SPACING / 2)


def readings(shape: Shape, frames: Records, slack: float) -> tuple[Records, NDArray[np.int16]]:
    """Each frame turned or mirrored so that its outline's centroid has u, v > -slack, with its sub-sketch.

    With no slack that is one reading for each frame.
    """
    sketches = describe(shape.edges, shape.step, frames)
    centroids = np.einsum("nk,ck->nc", np.square(sketches, dtype=np.float64), _CENTERS) / 255**2 + 1e-9
    which, reading = np.nonzero((centroids[:, None] * SIGNS > -slack).all(axis=2))
    frames = frames.take(which)
    u, v = SIGNS[reading].T
    frames["a"] *= u
    frames["b"] *= u
    frames["flip"] = u * v
    return frames, sketches.take(which[:, None] * SIZE + _READINGS[reading])


def _frames(shape: Shape, smallest: NDArray[np.float32]) -> Records:
    return chord_frames(shape.edges, smallest, 1.3 * max(shape.bounds.width, shape.bounds.height), RADII)


def _margins(sketches: NDArray[np.int16]) -> NDArray[np.int32]:
    return margins(sketches, *_hyperplanes())


@cache
def _hyperplanes() -> tuple[NDArray[np.int16], NDArray[np.int32]]:
    """The file has a row for each plane: its normal, then its offset."""
    planes = np.load(HYPERPLANES)
    return planes[:, :SIZE].astype(np.int16), planes[:, SIZE].astype(np.int32)
