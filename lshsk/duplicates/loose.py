"""Copies that are turned, mirrored, recolored or padded.

Each picture's content gets a center and a radius from its hull. Around those, the spectrum of its edges is the same for
all such copies, and the edges' correlation gives the turn. Once they are aligned, the pixels decide.
"""

import cmath
import math
from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops
from scipy import ndimage

from lshsk.duplicates.difference import LOSSY, Difference, difference
from lshsk.duplicates.files import Contents, File
from lshsk.duplicates.strict import UNLIKE
from lshsk.duplicates.thumbnails import Flat

INK = 40
"""Levels from the ground, above JPEG's ringing; or half of the contrast, in a faint picture."""
RIM = 2
"""Pixels where padding blends with what it surrounds."""
FULL_RIM = 0.9
"""With this share of its box's rim inked, the content is a picture in its own right."""
DIRECTIONS = np.exp(2j * np.pi * np.arange(128) / 128)
MARGIN = 1.1
ROUGH_SIDE, MAX_SIDE = 64, 1024
RINGS, HARMONICS = 10, 8
FAINT_EDGE = 0.3
"""Edges stronger than this share of the strongest count about alike, as recoloring changes their order."""
LENGTH, MAX_VECTOR_GAP = 1000, 150
MIN_CORRELATION = 0.8
CHANGE_COST = 0.01
"""In correlation: of a symmetric picture's poses, the plainest is tried first."""
MAX_POSES, ALIGNING_STEPS, FITTED_PIXELS = 4, 3, 128**2
MAX_STEP = 0.1
RECOLORED = 1.5
"""A smaller Difference that a map of colors explains is only a softer edge."""
UPRIGHT = math.radians(1)
PADDING = 0.03
"""As a share of the frame's longer side."""


class Content(NamedTuple):
    """A picture less its padding. `corner` and `frame` say where it stood, and in what size of image."""

    image: Image.Image
    ground: tuple[int, ...]
    center: complex
    radius: float
    corner: complex
    frame: complex


class Pose(NamedTuple):
    """Takes a point z of a patch, which spans -1 to 1, to center + axis * z; conjugated first, if mirrored."""

    center: complex
    axis: complex
    is_mirrored: bool = False

    def step(self, z: Any) -> Any:
        return self.axis * (z.conjugate() if self.is_mirrored else z)


def vector(contents: Contents) -> NDArray[np.int16] | None:
    """None for an animation, a mask or a blank."""
    content = _content(contents.frames[0].image) if len(contents.frames) == 1 and not contents.labels else None
    if content is None:
        return None
    spectrum = np.abs(np.fft.rfft(_rings(content))[:, :HARMONICS]).ravel()
    return np.asarray(LENGTH * spectrum / (np.linalg.norm(spectrum) or 1), np.int16)


def compare(keeper: File, kept: Contents, copy: File, copied: Contents) -> Difference:
    ours, theirs = _content(kept.frames[0].image), _content(copied.frames[0].image)
    assert ours
    assert theirs
    side = min(round(2 * MARGIN * min(ours.radius, theirs.radius)), MAX_SIDE)
    for pose in _poses(ours, theirs):
        pose = _align(ours, theirs, pose, ROUGH_SIDE, ALIGNING_STEPS)
        pose = _align(ours, theirs, pose, side, 1)
        first, second = _patches(ours, theirs, pose, side)
        changes = (*_turns(pose), *(["padded"] if _is_padded(ours, theirs, pose) else []))
        size = plain = _gap(first, second)
        if plain > 1:  # Each must predict the other, or a part that one has painted out would pass.
            size = max(_gap(_luma(a), _predicted(_luma(a), b)) for a, b in [(first, second), (second, first)])
        if size <= 1:
            changes = (*changes, "recolored") if plain > RECOLORED else changes
            return Difference(size, None, changes) if changes else UNLIKE
    return UNLIKE


def _content(image: Image.Image) -> Content | None:
    """Padding is peeled off for as long as it holds a whole rectangle with something in it."""
    image, corner, frame, found = image.convert("RGB"), 0j, complex(*image.size), None
    while True:
        ground = tuple(np.median(_rim(np.asarray(image)), axis=0).astype(int).tolist())
        bands = ImageChops.difference(image, Image.new("RGB", image.size, ground)).split()
        gaps = np.maximum.reduce([np.asarray(band) for band in bands])
        if gaps.max() < (INK if found else 2):
            return found
        ink = gaps >= min(INK, gaps.max() / 2)
        rows = np.flatnonzero(ink.any(axis=1))
        lefts, rights = ink[rows].argmax(axis=1), image.width - ink[rows, ::-1].argmax(axis=1)
        ends = np.concatenate([lefts, rights]) + 1j * np.tile(rows + 0.5, 2)
        reaches = (ends[:, None] * DIRECTIONS.conj()).real.max(axis=0)
        center = complex(2 * np.mean(reaches * DIRECTIONS))  # The hull's Steiner point.
        found = Content(image, ground, center, max(float(np.abs(ends - center).max()), RIM), corner, frame)
        left, top, right, bottom = lefts.min() + RIM, rows[0] + RIM, rights.max() - RIM, rows[-1] + 1 - RIM
        is_whole = (right - left, bottom - top) == (image.width - 2 * RIM, image.height - 2 * RIM)
        if is_whole or left >= right or top >= bottom or _rim(ink[top:bottom, left:right]).mean() < FULL_RIM:
            return found
        image, corner = image.crop((left, top, right, bottom)), corner + complex(left, top)


def _rim(pixels: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])


def _upright(content: Content) -> Pose:
    return Pose(content.center, MARGIN * content.radius)


def _patch(content: Content, pose: Pose, side: int) -> NDArray[np.float32]:
    """(side, side, 4): the colors, and an alpha that is 0 outside the image."""
    image = content.image
    zoom = min(1, side / abs(pose.axis))  # Twice as fine as the patch.
    small = image.resize((math.ceil(zoom * image.width), math.ceil(zoom * image.height)), Image.Resampling.BILINEAR)
    terms = np.array([pose.step(1 / side), pose.step(1j / side), pose.center - pose.step(1 + 1j)])
    affine = [*terms.real * small.width / image.width, *terms.imag * small.height / image.height]
    fine = small.convert("RGBX").transform(
        (2 * side, 2 * side), Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR, fillcolor=(*content.ground, 0)
    )
    return np.asarray(fine.reduce(2), np.float32)


def _patches(ours: Content, theirs: Content, pose: Pose, side: int) -> list[NDArray[np.float32]]:
    """Where either image ends, both show their grounds."""
    patches = _patch(ours, _upright(ours), side), _patch(theirs, pose, side)
    is_outside = ndimage.binary_dilation(np.minimum(patches[0][..., 3], patches[1][..., 3]) < 255)
    for patch, content in zip(patches, (ours, theirs), strict=True):
        patch[is_outside, :3] = content.ground
    return [patch[..., :3] for patch in patches]


def _rings(content: Content) -> NDArray[np.float32]:
    """(RINGS, DIRECTIONS): how strong the edges are, weighted by the area that each ring stands for."""
    colors = _patch(content, _upright(content), ROUGH_SIDE)[..., :3]
    edges = np.sqrt(np.square(np.gradient(colors, axis=(0, 1))).sum(axis=(0, 3)))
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
            scored.append((fits[turn] - CHANGE_COST * len(list(_turns(pose))), pose))
    return [pose for _, pose in sorted(scored, key=lambda pair: -pair[0])[:MAX_POSES]]


def _align(ours: Content, theirs: Content, pose: Pose, side: int, steps: int) -> Pose:
    """Gauss-Newton on our luma, as a function of their colors plus a small similarity."""
    z = np.add.outer(1j * (axis := (2 * np.arange(side) + 1) / side - 1), axis)
    for _ in range(steps):
        first, second = _patches(ours, theirs, pose, side)
        luma = ndimage.gaussian_filter(_luma(first)[..., 0], 1)
        down, right = np.gradient(luma, 2 / side)
        slope = right + 1j * down
        motions = np.stack([right, down, (slope * z.conj()).real, (slope * z.conj()).imag], axis=2)
        colors = ndimage.gaussian_filter(second, (1, 1, 0))
        x, y, zoom, turn = _fit(np.dstack([motions, _monomials(colors)]), luma)[:4].clip(-MAX_STEP, MAX_STEP)
        pose = pose._replace(center=pose.center + pose.step(complex(x, y)), axis=pose.step(complex(1 + zoom, turn)))
    return pose


def _predicted(luma: NDArray[np.float32], colors: NDArray[np.float32]) -> NDArray[np.float32]:
    """The luma, as far as a quadratic in the other's colors can give it."""
    monomials = _monomials(colors)
    return np.asarray(monomials @ _fit(monomials, luma)[:, None], np.float32)


def _monomials(colors: NDArray[np.float32]) -> NDArray[np.float32]:
    factors = [np.ones(colors.shape[:2], np.float32), *np.moveaxis(colors / 128 - 1, 2, 0)]
    return np.dstack([a * b for a, b in combinations_with_replacement(factors, 2)])


def _fit(terms: NDArray[Any], values: NDArray[Any]) -> NDArray[np.float64]:
    stride = 1 + values.size // FITTED_PIXELS | 1
    rows = terms.reshape(values.size, -1)[::stride].astype(float)
    return np.asarray(np.linalg.lstsq(rows.T @ rows, rows.T @ values.ravel()[::stride])[0])


def _luma(colors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(_image(colors).convert("L"), np.float32)[..., None]


def _image(levels: NDArray[np.float32]) -> Image.Image:
    return Image.fromarray((levels[..., 0] if levels.shape[2] == 1 else levels).round().clip(0, 255).astype(np.uint8))


def _gap(first: NDArray[np.float32], second: NDArray[np.float32]) -> float:
    return difference(Flat(_image(first), None), Flat(_image(second), None), LOSSY).size


def _turns(pose: Pose) -> Iterator[str]:
    """A mirror about either axis needs no turn."""
    if abs(math.remainder(cmath.phase(pose.axis), math.pi if pose.is_mirrored else math.tau)) > UPRIGHT:
        yield "turned"
    if pose.is_mirrored:
        yield "mirrored"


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
