"""Copies that are turned, mirrored, recolored or padded.

Around the center of a picture's content, the spectrum of its edges is the same for all such copies,
and the edges' correlation gives the turn. Once they are aligned, the pixels decide.
"""

import cmath
import math
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from lshsk.duplicates.content import DIRECTIONS, Content, content_of
from lshsk.duplicates.difference import LOSSY, UNLIKE, Difference, difference
from lshsk.duplicates.files import Contents, File
from lshsk.duplicates.thumbnails import Flat

Planes = NDArray[np.float32]
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
MARGIN = 1.1
ROUGH_SIDE, MAX_SIDE = 64, 1024
ROUGH_GAP = 1.6
"""A larger Difference at the rough size rules a pose out."""
RINGS, HARMONICS = 10, 8
FAINT_EDGE = 0.3
"""Edges stronger than this share of the strongest count about alike, as recoloring changes their order."""
LENGTH, MAX_VECTOR_GAP = 1000, 200
MIN_CORRELATION = 0.95
CHANGE_COST = 0.003
"""In correlation: of a symmetric picture's poses, the plainest is tried first."""
MAX_SHORTFALL = 0.01
"""In correlation, behind the best pose."""
MAX_POSES, ALIGNING_STEPS, FITTED_PIXELS = 4, 3, 128**2
MAX_STEP = 0.1
RECOLORED = 1.5
"""A smaller Difference that a map of colors explains is only a softer edge."""
UPRIGHT = math.radians(1)
PADDING = 0.03
"""As a share of the frame's longer side."""


class Pose(NamedTuple):
    """Takes a point z of a patch, which spans -1 to 1, to center + axis * z; conjugated first, if mirrored."""

    center: complex
    axis: complex
    is_mirrored: bool = False

    def step(self, z: Any) -> Any:
        return self.axis * (z.conjugate() if self.is_mirrored else z)


def vector(contents: Contents) -> NDArray[np.int16] | None:
    """None for an animation, a mask or a blank."""
    content = content_of(contents.frames[0].image) if len(contents.frames) == 1 and not contents.labels else None
    if content is None:
        return None
    spectrum = np.abs(np.fft.rfft(_rings(content))[:, :HARMONICS]).ravel()
    return np.asarray(LENGTH * spectrum / (np.linalg.norm(spectrum) or 1), np.int16)


def compare(keeper: File, kept: Contents, copy: File, copied: Contents) -> Difference:
    ours, theirs = content_of(kept.frames[0].image), content_of(copied.frames[0].image)
    if ours is None or theirs is None:
        return UNLIKE
    side = min(round(2 * MARGIN * min(ours.radius, theirs.radius)), MAX_SIDE)
    rough = _Pair(ours, theirs, min(side, ROUGH_SIDE))
    for pose in _poses(ours, theirs):
        for _ in range(ALIGNING_STEPS):
            pose = rough.aligned(pose)
        if rough.gaps(pose)[1] > ROUGH_GAP:
            continue
        fine = _Pair(ours, theirs, side)
        pose = fine.aligned(pose)
        plain, size = fine.gaps(pose)
        if size <= 1:
            changes = _turns(pose) | {"padded": _is_padded(ours, theirs, pose), "recolored": plain > RECOLORED}
            names = tuple(name for name, is_so in changes.items() if is_so)
            return Difference(size, None, names) if names else UNLIKE
    return UNLIKE


class _Pair:
    """Two contents, seen as patches of one size. Ours stands upright."""

    def __init__(self, ours: Content, theirs: Content, side: int) -> None:
        self._ours, self._theirs, self._side = ours, theirs, side
        self._our_patch = _patch(ours, _upright(ours), side)

    def aligned(self, pose: Pose) -> Pose:
        """A Gauss-Newton step on our luma, as a function of their colors plus a small similarity."""
        first, second = self._patches(pose)
        luma = ndimage.gaussian_filter(_luma(first), 1)
        down, right = np.gradient(luma, 2 / self._side)
        x = (2 * np.arange(self._side, dtype=np.float32) + 1) / self._side - 1
        motions = [right, down, right * x + down * x[:, None], down * x - right * x[:, None]]
        terms = [*motions, *_monomials(ndimage.gaussian_filter(second, (0, 1, 1)))]
        across, along, zoom, turn = _fit(terms, luma)[: len(motions)].clip(-MAX_STEP, MAX_STEP).tolist()
        center = pose.center + pose.step(complex(across, along))
        return pose._replace(center=center, axis=pose.step(complex(1 + zoom, turn)))

    def gaps(self, pose: Pose) -> tuple[float, float]:
        """The size of their Difference as they are, and with any recoloring undone.

        Each must predict the other, or a part that one has painted out would pass.
        """
        first, second = self._patches(pose)
        if (plain := _gap(first, second)) <= 1:
            return plain, plain
        return plain, max(_gap(_luma(a), _predicted(_luma(a), b)) for a, b in [(first, second), (second, first)])

    def _patches(self, pose: Pose) -> tuple[Planes, Planes]:
        """Where either image ends, both show their grounds."""
        first, second = self._our_patch.copy(), _patch(self._theirs, pose, self._side)
        is_outside = ndimage.maximum_filter(np.minimum(first[3], second[3]) < 255, 3)
        for patch, content in (first, self._ours), (second, self._theirs):
            patch[:3, is_outside] = np.array(content.ground)[:, None]
        return first[:3], second[:3]


def _upright(content: Content) -> Pose:
    return Pose(content.center, MARGIN * content.radius)


def _patch(content: Content, pose: Pose, side: int) -> Planes:
    """(4, side, side): the colors, and an alpha that is 0 outside the image."""
    image = content.image
    zoom = min(1, side / 2 / abs(pose.axis))
    small = image.resize((math.ceil(zoom * image.width), math.ceil(zoom * image.height)), Image.Resampling.BICUBIC)
    terms = np.array([pose.step(2 / side), pose.step(2j / side), pose.center - pose.step(1 + 1j)])
    affine = [*terms.real * small.width / image.width, *terms.imag * small.height / image.height]
    patch = small.convert("RGBX").transform(
        (side, side), Image.Transform.AFFINE, affine, Image.Resampling.BICUBIC, fillcolor=(*content.ground, 0)
    )
    return np.asarray(patch).transpose(2, 0, 1).astype(np.float32, order="C")


def _rings(content: Content) -> NDArray[np.float32]:
    """(RINGS, DIRECTIONS): how strong the edges are, weighted by the area that each ring stands for."""
    colors = _patch(content, _upright(content), ROUGH_SIDE)[:3]
    edges = np.sqrt(np.square(np.gradient(colors, axis=(1, 2))).sum(axis=(0, 1)))
    edges = ndimage.gaussian_filter(edges / (edges + FAINT_EDGE * edges.max() + 1), ROUGH_SIDE / RINGS / 4)
    radii = (np.arange(RINGS)[:, None] + 0.5) / RINGS
    points = ROUGH_SIDE / 2 * (radii * DIRECTIONS + 1 + 1j) - (0.5 + 0.5j)
    return np.asarray(ndimage.map_coordinates(edges, [points.imag, points.real], order=1) * np.sqrt(radii), np.float32)


def _poses(ours: Content, theirs: Content) -> list[Pose]:
    """The turns at which their rings agree best with ours."""
    first, second = (np.fft.fft(rings / (np.linalg.norm(rings) or 1)) for rings in map(_rings, (ours, theirs)))
    scored = []
    for is_mirrored in (False, True):
        fits = np.fft.ifft((second * (first if is_mirrored else first.conj())).sum(axis=0)).real
        is_tried = (fits >= np.roll(fits, 1)) & (fits >= np.roll(fits, -1))
        is_tried[0] = True
        for turn in np.flatnonzero(is_tried & (fits > MIN_CORRELATION)):
            pose = Pose(theirs.center, MARGIN * theirs.radius * DIRECTIONS[turn], is_mirrored)
            scored.append((fits[turn] - CHANGE_COST * sum(_turns(pose).values()), pose))
    scored.sort(key=lambda pair: -pair[0])
    return [pose for fit, pose in scored[:MAX_POSES] if fit > scored[0][0] - MAX_SHORTFALL]


def _predicted(luma: Planes, colors: Planes) -> Planes:
    """The luma, as far as a quadratic in the other's colors can give it."""
    monomials = _monomials(colors)
    return np.asarray(np.tensordot(_fit(monomials, luma), monomials, 1), np.float32)


def _monomials(colors: Planes) -> list[Planes]:
    return [a * b for a, b in combinations_with_replacement([np.ones_like(colors[0]), *(colors / 128 - 1)], 2)]


def _fit(terms: list[Planes], values: Planes) -> Planes:
    stride = 1 + values.size // FITTED_PIXELS | 1
    rows = np.array([term.ravel()[::stride] for term in terms], float)
    return np.asarray(np.linalg.lstsq(rows @ rows.T, rows @ values.ravel()[::stride])[0], np.float32)


def _luma(colors: Planes) -> Planes:
    return np.tensordot(LUMA, colors, 1)


def _gap(*pictures: Planes) -> float:
    levels = ((picture + 0.5).clip(0, 255).astype(np.uint8) for picture in pictures)
    first, second = (Flat(each.reshape(-1, *each.shape[-2:])) for each in levels)
    return difference(first, second, LOSSY).size


def _turns(pose: Pose) -> dict[str, bool]:
    """A mirror about either axis needs no turn."""
    turn = math.remainder(cmath.phase(pose.axis), math.pi if pose.is_mirrored else math.tau)
    return {"turned": abs(turn) > UPRIGHT, "mirrored": pose.is_mirrored}


def _is_padded(ours: Content, theirs: Content, pose: Pose) -> bool:
    """Unless the frames have one middle and are alike, or one has just grown to hold the other's turned corners."""
    zoom, turn = cmath.polar(pose.axis / _upright(ours).axis)
    middle = theirs.corner + pose.center + pose.step((ours.frame / 2 - ours.corner - ours.center) / _upright(ours).axis)
    first, second = zoom * ours.frame, theirs.frame
    across = abs(math.cos(turn)), abs(math.sin(turn))

    def grown(frame: complex) -> complex:
        return across[0] * frame + across[1] * complex(frame.imag, frame.real)

    misfit = min(abs(first - second), abs(grown(first) - second), abs(first - grown(second)))
    return max(misfit, abs(2 * middle - second)) > PADDING * max(second.real, second.imag)
