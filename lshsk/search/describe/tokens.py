"""Tokens for an index, and the probes with which a query looks for them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import join
from lshsk.search.describe.descriptor import SIZE
from lshsk.search.describe.edge_map import EdgeMap
from lshsk.search.describe.keypoints import chord_keypoints, moments_of, thin
from lshsk.search.describe.orientation import oriented
from lshsk.search.describe.sampling import Sampler
from lshsk.search.describe.variants import framings, is_cluttered, likely_contours, why_unsearchable, without_hairlines
from lshsk.search.library import TOKEN, Outlines
from lshsk.search.poses import pack_all
from lshsk.search.records import POSE, Records

TOKEN_VERSION = 2
"""Names the keypoints, the descriptor and the hyperplanes together. Tokens of different versions cannot be compared."""
HYPERPLANES = Path(__file__).with_name("hyperplanes.npy")
PREFIX_BITS = 16
"""About how many of a code's top bits decide its bucket."""

RADII = np.array([0.75, 1.2, 2.25], np.float32)
"""Of a chord's keypoints, in lengths of the chord."""
TOKEN_SPACING = 0.5
MIN_TOKEN = 8
"""A radius in pixels, unless the whole outline is small."""
MIN_TOKENS = 60
TOKEN_TURNS = np.array([0, 0.6])
MAX_TOKENS, PIXELS_A_TOKEN = 450, 60
"""An image may have the first, and one more for so many pixels. Only textures come to that."""
MAX_KEYPOINT, MAX_IN_CLUTTER = 1.3, 0.33
"""Radii, in the outline's longer sides."""
WHOLE_RADIUS = 1.7
"""Of the disc around a whole outline, in its root mean square radii."""

PROBES, DENSE_PROBES = (0.2, 240), (0.14, 700)
"""Their spacing, and the most that there may be."""
MAX_THINNING = 1.7
PROBE_TURNS = np.arange(24) * np.pi / 24
PROBE_SLACK = 0.025
"""A keypoint this near a symmetry is read both ways."""

_NO_KEYPOINTS = np.zeros(0, POSE)


class Probes(NamedTuple):
    """Keypoints, and how far each one's descriptor lies on the positive side of each hyperplane."""

    keypoints: Records
    margins: NDArray[np.int32]

    def keys(self) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
        """The codes, and two keys for each, in order: itself, and itself with the prefix's weakest bit flipped."""
        codes = codes_of(self.margins)
        weakest = np.abs(self.margins[:, :PREFIX_BITS]).argmin(axis=1).astype(np.uint64)
        bit = np.uint64(1 << 63) >> weakest
        return codes, np.column_stack([codes & ~bit, codes | bit])

    def at_most(self, count: int) -> "Probes":
        stride = max(1, -(-len(self.keypoints) // count))
        return Probes(np.ascontiguousarray(self.keypoints[::stride]), self.margins[::stride])


def tokens_of(outlines: Outlines) -> Records:
    """The TOKEN records that an image adds to an index. They depend only on what the index keeps of it."""
    if why_unsearchable(outlines):
        return np.zeros(0, TOKEN)
    sampler, most = Sampler(outlines), MAX_TOKENS + int(outlines.sizes.prod()) // PIXELS_A_TOKEN
    first, *others = likely_contours(outlines, sampler) if is_cluttered(outlines, sampler) else framings(sampler, 2)
    tokens = _tokens(first, _whole_keypoints(first, TOKEN_TURNS), _largest(token_keypoints(first), most))
    more = [_tokens(one, _whole_keypoints(one, TOKEN_TURNS), _largest(token_keypoints(one), most)) for one in others]
    if not first.is_cluttered and (solids := without_hairlines(first)):
        more.append(_tokens(solids, _NO_KEYPOINTS, _largest(token_keypoints(solids, 2 * MIN_TOKEN), most // 2)))
    return join([tokens, *(some.compress(~_repeats(some, tokens)) for some in more)])


def token_keypoints(edge_map: EdgeMap, smallest: float = MIN_TOKEN) -> Records:
    candidates = _chord_keypoints(edge_map, min(smallest, edge_map.radius / 12))
    keypoints = thin(candidates, TOKEN_SPACING)
    return keypoints if len(keypoints) >= MIN_TOKENS else thin(candidates, TOKEN_SPACING / 2)


def probes_of(edge_map: EdgeMap, dense: bool = False) -> Probes:
    """Much denser than tokens, so that wherever a token was taken, a probe is close to it.

    A mark in clutter, or under wires, has few tokens that are unspoiled, and it takes `dense` probes to find those.
    """
    spacing, most = DENSE_PROBES if dense or edge_map.is_cluttered else PROBES
    keypoints = thin(_chord_keypoints(edge_map, min(edge_map.radius / 20, 3 * edge_map.step)), spacing)
    if len(keypoints) > most:
        keypoints = _largest(thin(keypoints, spacing * min(len(keypoints) / most, MAX_THINNING)), most)
    return _hash(edge_map, _whole_keypoints(edge_map, PROBE_TURNS), keypoints, PROBE_SLACK)


def probes_within(surroundings: EdgeMap) -> Probes:
    """Of a hit as it stands on its sheet: they lie within its bounds, and see what is around it."""
    keypoints, (x, y, width, height) = _chord_keypoints(surroundings, surroundings.radius / 12), surroundings.bounds
    across, down = keypoints["x"] - x, keypoints["y"] - y
    keypoints = keypoints.compress((across > 0) & (across < width) & (down > 0) & (down < height))
    spacing, most = PROBES
    return _hash(surroundings, _NO_KEYPOINTS, _largest(thin(keypoints, spacing), most), PROBE_SLACK)


def _tokens(edge_map: EdgeMap, whole: Records, parts: Records) -> Records:
    hashed = _hash(edge_map, whole, parts)
    tokens = np.empty(len(hashed.keypoints), TOKEN)
    tokens["code"], tokens["keypoint"] = codes_of(hashed.margins), pack_all(hashed.keypoints)
    return tokens


def _repeats(tokens: Records, known: Records) -> NDArray[np.bool_]:
    """Which tokens have the keypoint of a known one, and nearly its code."""
    known = known.take(known["keypoint"].argsort())
    nearest = known.take(known["keypoint"].searchsorted(tokens["keypoint"]), mode="clip")
    alike = np.bitwise_count(nearest["code"] ^ tokens["code"]) <= 6
    return np.asarray(alike & (nearest["keypoint"] == tokens["keypoint"]), bool)


def _chord_keypoints(edge_map: EdgeMap, smallest: float) -> Records:
    largest = max(edge_map.bounds[2:]) * (MAX_IN_CLUTTER if edge_map.is_cluttered else MAX_KEYPOINT)
    return chord_keypoints(edge_map.edges, smallest, largest, RADII)


def _whole_keypoints(edge_map: EdgeMap, turns: NDArray[np.float64]) -> Records:
    """Discs around the whole outline. No axis of an outline is reliable, so a query tries every turn."""
    x, y, spread = moments_of(edge_map.edges)
    radius = WHOLE_RADIUS * spread + edge_map.step
    keypoints = np.empty((len(turns), 5))
    keypoints[:, 0], keypoints[:, 1], keypoints[:, 2:] = radius * np.cos(turns), radius * np.sin(turns), (x, y, 1)
    return keypoints.view(POSE).ravel()


def _largest(keypoints: Records, most: int) -> Records:
    if len(keypoints) <= most:
        return keypoints
    return keypoints.take(np.argsort(-np.hypot(keypoints["a"], keypoints["b"]), kind="stable")[:most])


def _hash(edge_map: EdgeMap, whole: Records, parts: Records, slack: float = 0) -> Probes:
    """The top bit keeps whole outlines apart, or a plain circle would be lost among all the round parts of others."""
    wholes, keypoints, descriptors = oriented(edge_map, join([whole, parts]), slack, len(whole))
    normals, offsets = _hyperplanes()
    found = (descriptors @ normals - offsets).astype(np.int32)
    found[:wholes, 0], found[wholes:, 0] = 1 << 30, -1 << 30
    return Probes(keypoints, found)


@cache
def _hyperplanes() -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The file has a row for each plane: its normal, then its offset.

    They and the descriptors are small whole numbers, whose sums of products stay under 2^24: exact on every machine.
    """
    planes = np.load(HYPERPLANES).astype(np.float32)
    return planes[:, :SIZE].T.copy(), planes[:, SIZE]


def codes_of(margins: NDArray[np.int32]) -> NDArray[np.uint64]:
    """The locality-sensitive hash of each descriptor: its side of each plane, the first giving the top bit."""
    return np.packbits(margins > 0, axis=1).view(">u8").ravel().astype(np.uint64)
