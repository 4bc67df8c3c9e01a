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
from lshsk.search.records import POSE, Records, join
from lshsk.search.shape import Shape, centroid_of, measure, outlines_of, shape_of
from lshsk.search.subsketch import SIZE, describe

TOKEN_VERSION = 1
"""Names the frames, the sub-sketch and the hyperplanes together. Tokens of different versions cannot be compared."""
HYPERPLANES = Path(__file__).with_name(f"hyperplanes{TOKEN_VERSION}.npy")

RADII = np.array([0.75, 1.2, 2.25], np.float32)
"""Of a chord's frames, in lengths of the chord."""
TOKEN_SPACING = 0.5
FEWEST_TOKENS = 60
SMALLEST_TOKEN = 14
PROBE_SPACING = 0.14
MOST_PROBES = 450
SMALLEST_PROBE = 1 / 20
AMBIGUOUS = 0.025
PREFIX_BITS = 16
WHOLE_TURNS = 24
HAIRLINE = 0.008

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
    shape = measure(outlines, (0, 0), longest_step=2)
    parts = [_hash(shape, whole_frames(shape, 2), token_frames(shape), 0)]
    if (solids := _without_hairlines(shape)) is not None:
        parts.append(_hash(solids, np.zeros(0, POSE), token_frames(solids), 0))
    tokens = np.empty(sum(len(part.frames) for part in parts), TOKEN)
    tokens["code"] = codes_of(np.concatenate([part.margins for part in parts]))
    tokens["frame"] = pack_all(join(*(part.frames for part in parts)))
    return tokens


def _without_hairlines(shape: Shape) -> Shape | None:
    """A wire across a solid symbol cuts its chords short. None if that cannot be much of a problem here."""
    chords = shape.edges["chords"]
    solid = np.minimum(chords[:, 0], chords[:, 1]) > min(HAIRLINE * shape.radius, 6)
    return shape_of(shape.edges.compress(solid), shape.step) if 0.1 < solid.mean() < 0.9 else None


def probes_of(shape: Shape, spacing: float = 0, most: int = 0) -> Probes:
    """Much denser than tokens, so that wherever a token was taken, a probe is close to it."""
    spacing, most = spacing or PROBE_SPACING, most or MOST_PROBES
    smallest = min(SMALLEST_PROBE * shape.radius, 4 * shape.step)
    frames = thin(_frames(shape, np.full(len(shape.edges), smallest, np.float32)), spacing)
    if len(frames) > most:
        frames = thin(frames, min(spacing * len(frames) / most, 2 * spacing))
        frames = frames.take(np.argsort(-np.hypot(frames["a"], frames["b"]), kind="stable")[:most])
    return _hash(shape, whole_frames(shape, WHOLE_TURNS), frames, AMBIGUOUS)


def probes_around(surroundings: Shape, query: Shape) -> Probes:
    """The probes of a hit as it stands in its image, for finding others that stand in the same way."""
    smallest = np.full(len(surroundings.edges), 2 * SMALLEST_PROBE * query.radius, np.float32)
    frames = chord_frames(surroundings.edges, smallest, 2 * query.radius, RADII)
    x, y, width, height = query.bounds
    inside = (x < frames["x"]) & (frames["x"] < x + width) & (y < frames["y"]) & (frames["y"] < y + height)
    return _hash(surroundings, frames[:0], thin(frames.compress(inside), PROBE_SPACING)[:MOST_PROBES], AMBIGUOUS)


def whole_probes_of(shape: Shape) -> Probes:
    """Only those that look for copies of the whole outline."""
    return _hash(shape, whole_frames(shape, WHOLE_TURNS), np.zeros(0, POSE), AMBIGUOUS)


def whole_frames(shape: Shape, count: int) -> Records:
    """Discs around the whole outline, at `count` turns. An outline has no axis that it can be relied on to show."""
    x, y = centroid_of(shape.edges)
    squares = (shape.edges["x"] - x) ** 2 + (shape.edges["y"] - y) ** 2
    radius = 1.7 * np.sqrt(np.average(squares, weights=shape.edges["weight"] + np.float64(1e-9))) + shape.step
    turns = np.arange(count) * (np.pi / count if count > 2 else 0.6)
    frames = np.ones(count, POSE)
    frames["a"], frames["b"], frames["x"], frames["y"] = radius * np.cos(turns), radius * np.sin(turns), x, y
    return frames


def _hash(shape: Shape, whole: Records, parts: Records, slack: float) -> Probes:
    """The top bit keeps the whole outlines' codes apart, or a plain circle's would be lost among all the round parts."""
    which, frames, sketches = readings(shape, join(whole, parts), slack)
    found = margins(sketches, *_hyperplanes())
    found[:, 0] = np.where(which < len(whole), 1 << 29, -1 << 29)
    return Probes(frames, found)


def token_frames(shape: Shape) -> Records:
    smallest = min(SMALLEST_TOKEN, shape.radius / 10)
    candidates = _frames(shape, np.full(len(shape.edges), smallest, np.float32))
    frames = thin(candidates, TOKEN_SPACING)
    return frames if len(frames) >= FEWEST_TOKENS else thin(candidates, TOKEN_SPACING / 2)


def readings(shape: Shape, frames: Records, slack: float) -> tuple[NDArray[np.intp], Records, NDArray[np.int16]]:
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
    return which, frames, sketches.take(which[:, None] * SIZE + _READINGS[reading])


def _frames(shape: Shape, smallest: NDArray[np.float32]) -> Records:
    return chord_frames(shape.edges, smallest, 1.3 * max(shape.bounds.width, shape.bounds.height), RADII)


@cache
def _hyperplanes() -> tuple[NDArray[np.int16], NDArray[np.int32]]:
    """The file has a row for each plane: its normal, then its offset."""
    planes = np.load(HYPERPLANES)
    return planes[:, :SIZE].astype(np.int16), planes[:, SIZE].astype(np.int32)
