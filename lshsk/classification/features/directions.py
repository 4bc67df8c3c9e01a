"""Direction maps: where a drawing's edges run and bend, and which way, in every pose that it may be compared in."""

import numpy as np
from PIL import Image

from lshsk.classification.features.dictionary import Matrix
from lshsk.core.tile_map import pool

CELLS = 13
SHAPE = 16, CELLS, CELLS
"""Eight planes of edges by the way that they face, then four of convex bends and four of concave ones."""
SIDE = 60
"""A drawing is resampled to this many pixels a side."""
TILTS = np.radians([0, 15, -15, 30, -30, 45])
"""With the eight symmetries of the square, these give every turn in steps of 15 degrees."""
EXTENT = 2.1
"""A map reaches this many standard deviations of the edges from their centroid."""
UNSTRETCH = 0.75
"""The power of a drawing's aspect ratio that is undone. All of it would make a dash a square."""
EDGE_BLUR, BEND_BLUR = 0.5, 1.6
"""In resampled pixels."""
SPREAD = 0.7
"""The standard deviation of a cell's reach, in cells."""
EDGE_POWER, BEND_POWER = 0.4, 0.55
"""Strengths are raised to these, so that a faint line counts nearly as much as a bold one."""
GENTLE = 0.15
"""A bend of this curvature, in radians a pixel, counts half. Sharper ones are corners and the ends of lines."""
FLAT = 0.01
"""Under this gradient, the direction of an edge is noise."""


def tilted_maps(ink: Matrix) -> Matrix:
    """(TILTS, *SHAPE), each of length 1 and half of it bends. A blank gives zeros."""
    if not ink.size:
        return np.zeros((len(TILTS), *SHAPE), np.float32)
    views = _views(ink)
    edges, bends = pool(_edges(views), CELLS, SPREAD) ** EDGE_POWER, pool(_bends(views), CELLS, SPREAD) ** BEND_POWER
    return _unit(np.concatenate([_unit(edges), _unit(bends)], axis=1))


def in_all_poses(maps: Matrix) -> Matrix:
    """(tilts, *SHAPE) -> (tilts, 8, *SHAPE): each map in four quarter turns, then its mirror image in four."""
    rings = np.split(np.arange(SHAPE[0]), [8, 12])
    mirrored = np.concatenate([np.roll(ring[::-1], len(ring) // 2 + 1) for ring in rings])
    turned = np.concatenate([np.roll(ring, -len(ring) // 4) for ring in rings])
    poses = []
    for posed in maps, maps[:, mirrored, :, ::-1]:
        for _ in range(4):
            poses.append(posed)
            posed = np.rot90(posed[:, turned], axes=(2, 3))
    return np.stack(poses, axis=1)


def _views(ink: Matrix) -> Matrix:
    """(TILTS, SIDE, SIDE): the ink turned, then centered and sized by the moments of its edges."""
    from scipy.ndimage import gaussian_filter

    ink = np.pad(np.asarray(Image.fromarray(ink).reduce(max(ink.shape) // (2 * SIDE) + 1)), 3)
    strengths = np.hypot(*np.gradient(ink)).ravel()
    places = np.indices(ink.shape)[::-1].reshape(2, -1) + 0.5
    center, spread = np.average(places, axis=1, weights=strengths), np.cov(places, aweights=strengths, ddof=0)
    turns = np.array([[np.cos(TILTS), -np.sin(TILTS)], [np.sin(TILTS), np.cos(TILTS)]]).transpose(2, 0, 1)
    deviations = np.sqrt(np.einsum("tia,ij,tja->ta", turns, spread, turns))
    widest = deviations.max(axis=1, keepdims=True)
    steps = 2 * EXTENT / SIDE * widest * (deviations / widest) ** UNSTRETCH
    source = Image.fromarray(gaussian_filter(ink, EDGE_BLUR * steps[0, ::-1], mode="constant"))
    views = []
    for axes in turns * steps[:, None]:
        affine = np.column_stack([axes, center - axes.sum(axis=1) * SIDE / 2]).ravel().tolist()
        views.append(source.transform((SIDE, SIDE), Image.Transform.AFFINE, affine, Image.Resampling.BICUBIC))
    return np.array(views)


def _edges(views: Matrix) -> Matrix:
    """Each gradient as the sum of its two nearest directions, one along an axis and one diagonal."""
    y, x = _gradient(views)
    facing = _by_facing(x, y)
    along_axes = np.maximum(facing - np.stack([abs(y), abs(x)] * 2, axis=1), 0)
    diagonal = np.minimum(facing, np.roll(facing, -1, axis=1)) * 2**0.5
    return np.stack([along_axes, diagonal], axis=2).reshape(len(views), -1, SIDE, SIDE)


def _bends(views: Matrix) -> Matrix:
    """The curvature of the lines of equal ink, times their gradient."""
    from scipy.ndimage import gaussian_filter

    y, x = _gradient(gaussian_filter(views, BEND_BLUR, mode="nearest", axes=(1, 2)))
    (yy, xy), (_, xx) = _gradient(y), _gradient(x)
    squares = x * x + y * y
    bends = (2 * xy * x * y - xx * y * y - yy * x * x) / (squares + FLAT**2)
    bends *= abs(bends) / (abs(bends) + GENTLE * np.sqrt(squares) + 1e-9)
    facing = _by_facing(x, y)
    return np.concatenate([facing * np.maximum(signed, 0)[:, None] for signed in (bends, -bends)], axis=1)


def _gradient(views: Matrix) -> tuple[Matrix, ...]:
    return tuple(np.gradient(views, axis=(1, 2)))


def _by_facing(x: Matrix, y: Matrix) -> Matrix:
    """The parts of a gradient that point right, down, left and up."""
    return np.stack([x, y, -x, -y], axis=1).clip(0)


def _unit(maps: Matrix) -> Matrix:
    return np.asarray(maps / np.sqrt(np.einsum("tpyx,tpyx->t", maps, maps) + 1e-20)[:, None, None, None])
