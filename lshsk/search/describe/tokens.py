"""Tokens for an index, and the probes with which a query looks for them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.sketch.model import Sketch
from lshsk.search.describe.descriptor import SIZE
from lshsk.search.describe.frames import chord_frames, thin
from lshsk.search.describe.hyperplanes import codes_of, margins
from lshsk.search.describe.outline import Shape, centroid_of, measure, outlines_of, shape_of
from lshsk.search.describe.readings import readings
from lshsk.search.library import TOKEN
from lshsk.search.poses import pack_all
from lshsk.search.records import POSE, Records, join

TOKEN_VERSION = 1
"""Names the frames, the sub-sketch and the hyperplanes together. Tokens of different versions cannot be compared."""
HYPERPLANES = Path(__file__).with_name(f"hyperplanes{TOKEN_VERSION}.npy")
PREFIX_BITS = 16
"""About how many of a code's top bits decide its bucket."""

RADII = np.array([0.75, 1.2, 2.25], np.float32)
"""Of a chord's frames, in lengths of the chord."""
TOKEN_SPACING = 0.5
SMALLEST_TOKEN = 8
"""A radius in pixels, unless the whole outline is small."""
FEWEST_TOKENS = 60
TOKEN_TURNS = np.array([0, 0.6])
PIXELS_A_TOKEN = 60
"""The least, which only photographs and textures come to."""
HAIRLINE = 0.008
"""The width of a wire, at most, as a share of its sheet's radius."""

PROBE_SPACING = 0.14
MOST_PROBES = 450
PROBE_TURNS = np.arange(24) * np.pi / 24
PROBE_SLACK = 0.025

_NO_FRAMES = np.zeros(0, POSE)


class Probes(NamedTuple):
    """Frames, and how far each one's sub-sketch lies on the positive side of each hyperplane."""

    frames: Records
    margins: NDArray[np.int32]

    def keys(self) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
        """The codes, and two keys for each, in order: itself, and itself with the prefix's weakest bit flipped."""
        codes = codes_of(self.margins)
        weakest = np.abs(self.margins[:, :PREFIX_BITS]).argmin(axis=1).astype(np.uint64)
        bit = np.uint64(1 << 63) >> weakest
        return codes, np.column_stack([codes & ~bit, codes | bit])

    def at_most(self, count: int) -> "Probes":
        stride = max(1, -(-len(self.frames) // count))
        return Probes(np.ascontiguousarray(self.frames[::stride]), self.margins[::stride])


def tokens_of(sketch: Sketch) -> Records:
    """The TOKEN records that an image adds to an index."""
    outlines = outlines_of(sketch)
    if not len(outlines.curves):
        return np.zeros(0, TOKEN)
    shape = measure(outlines, (0, 0), longest_step=2)
    most = MOST_PROBES + sketch.size[0] * sketch.size[1] // PIXELS_A_TOKEN
    tokens = _tokens(shape, _whole_frames(shape, TOKEN_TURNS), _largest(token_frames(shape), most))
    solids = _without_hairlines(shape)
    if solids is None or not len(tokens):
        return tokens
    more = _tokens(solids, _NO_FRAMES, _largest(token_frames(solids, 2 * SMALLEST_TOKEN), most // 2))
    return join(tokens, more.compress(~_repeats(more, tokens)))


def token_frames(shape: Shape, smallest: float = SMALLEST_TOKEN) -> Records:
    candidates = _chord_frames(shape, min(smallest, shape.radius / 12))
    frames = thin(candidates, TOKEN_SPACING)
    return frames if len(frames) >= FEWEST_TOKENS else thin(candidates, TOKEN_SPACING / 2)


def probes_of(shape: Shape) -> Probes:
    """Much denser than tokens, so that wherever a token was taken, a probe is close to it."""
    frames = thin(_chord_frames(shape, min(shape.radius / 20, 4 * shape.step)), PROBE_SPACING)
    if len(frames) > MOST_PROBES:
        frames = _largest(thin(frames, PROBE_SPACING * min(len(frames) / MOST_PROBES, 2)), MOST_PROBES)
    return _hash(shape, _whole_frames(shape, PROBE_TURNS), frames, PROBE_SLACK)


def probes_around(surroundings: Shape, query: Shape) -> Probes:
    """The probes of a hit as it stands in its image, for finding others that stand in the same way."""
    frames = chord_frames(surroundings.edges, query.radius / 10, 2 * query.radius, RADII)
    x, y, width, height = query.bounds
    inside = (x < frames["x"]) & (frames["x"] < x + width) & (y < frames["y"]) & (frames["y"] < y + height)
    return _hash(surroundings, _NO_FRAMES, thin(frames.compress(inside), PROBE_SPACING)[:MOST_PROBES], PROBE_SLACK)


def whole_probes_of(shape: Shape) -> Probes:
    """Only those that look for copies of the whole outline."""
    return _hash(shape, _whole_frames(shape, PROBE_TURNS), _NO_FRAMES, PROBE_SLACK)


def _tokens(shape: Shape, whole: Records, parts: Records) -> Records:
    hashed = _hash(shape, whole, parts)
    tokens = np.empty(len(hashed.frames), TOKEN)
    tokens["code"], tokens["frame"] = codes_of(hashed.margins), pack_all(hashed.frames)
    return tokens


def _repeats(tokens: Records, known: Records) -> NDArray[np.bool_]:
    """Which tokens have the frame of a known one, and nearly its code."""
    known = known.take(known["frame"].argsort())
    nearest = known.take(known["frame"].searchsorted(tokens["frame"]), mode="clip")
    alike = np.bitwise_count(nearest["code"] ^ tokens["code"]) <= 6
    return np.asarray(alike & (nearest["frame"] == tokens["frame"]), bool)


def _without_hairlines(shape: Shape) -> Shape | None:
    """A wire across a solid symbol cuts its chords short. None unless the image has both hairlines and solids."""
    solid = shape.widths() > min(HAIRLINE * shape.radius, 6)
    return shape_of(shape.edges.compress(solid), shape.step) if 0.1 < solid.mean() < 0.9 else None


def _chord_frames(shape: Shape, smallest: float) -> Records:
    return chord_frames(shape.edges, smallest, 1.3 * max(shape.bounds.width, shape.bounds.height), RADII)


def _whole_frames(shape: Shape, turns: NDArray[np.float64]) -> Records:
    """Discs around the whole outline. No axis of an outline is reliable, so a query tries every turn."""
    x, y = centroid_of(shape.edges)
    squares = (shape.edges["x"] - x) ** 2 + (shape.edges["y"] - y) ** 2
    radius = 1.7 * np.sqrt(np.average(squares, weights=shape.edges["weight"] + np.float64(1e-9))) + shape.step
    frames = np.ones(len(turns), POSE)
    frames["a"], frames["b"], frames["x"], frames["y"] = radius * np.cos(turns), radius * np.sin(turns), x, y
    return frames


def _largest(frames: Records, most: int) -> Records:
    if len(frames) <= most:
        return frames
    return frames.take(np.argsort(-np.hypot(frames["a"], frames["b"]), kind="stable")[:most])


def _hash(shape: Shape, whole: Records, parts: Records, slack: float = 0) -> Probes:
    """The top bit keeps whole outlines apart, or a plain circle would be lost among all the round parts of others."""
    which, frames, sketches = readings(shape, join(whole, parts), slack)
    found = margins(sketches, *_hyperplanes())
    found[:, 0] = np.where(which < len(whole), 1 << 30, -1 << 30)
    return Probes(frames, found)


@cache
def _hyperplanes() -> tuple[NDArray[np.int16], NDArray[np.int32]]:
    """The file has a row for each plane: its normal, then its offset."""
    planes = np.load(HYPERPLANES)
    return planes[:, :SIZE].astype(np.int16), planes[:, SIZE].astype(np.int32)
