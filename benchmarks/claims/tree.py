"""The claims about the LSH-DAG, measured on `tree_sketch`: its size, its repeats, its use as an index, and concepts."""

import numpy as np
from scipy import ndimage
from scipy.cluster.vq import kmeans2, vq
from scipy.optimize import linear_sum_assignment
from scipy.spatial.transform import Rotation

import lshsk
from claims import Floats, Result, mean_result, rms
from claims.recursive import COPY_COUNTS, CORNER_COUNTS, SIDES, draw, png_bytes, polygon, rectangle, sheet_of
from claims.simple import Pixels, resized

VOLUME_SIDES = (48, 96, 192)
CONCEPTS = ((1, 1), (0.4, 0.5), (-1, -0.6))
"""The range of the ratio of a conic's two curvatures, for circles, long ellipses and hyperbolas."""
CELLS, NEIGHBORHOOD = 64, 5
"""The grid laid over the space of sketches, and how many of its cells around an example count as positive."""


def flat_leaves(array: Pixels) -> int:
    """Of a quadtree or an octree that splits every tile that is not flat."""
    array = np.pad(array, (0, (1 << (len(array) - 1).bit_length()) - len(array)))
    low, high, splits, pairs = array, array, 0, tuple(range(1, 2 * array.ndim, 2))
    while len(low) > 1:
        shape = (len(low) // 2, 2) * array.ndim
        low, high = low.reshape(shape).min(axis=pairs), high.reshape(shape).max(axis=pairs)
        splits += int((low != high).sum())
    return 1 + (2**array.ndim - 1) * splits


def nodes_and_flat_leaves(mask: Pixels) -> tuple[int, int]:
    return len(lshsk.tree_sketch(mask).nodes), flat_leaves(mask)


def tree_and_png_bytes(mask: Pixels) -> tuple[int, int]:
    return len(lshsk.dumps(lshsk.tree_sketch(mask))), png_bytes(mask)


def tree_nodes(rng: np.random.Generator, trials: int) -> Result:
    """Claim 6.1: a turned rectangle's nodes at each of SIDES."""
    angles = rng.uniform(5, 40, trials)
    return mean_result([[nodes_and_flat_leaves(rectangle(side, angle) < 128) for side in SIDES] for angle in angles])


def tree_bytes(rng: np.random.Generator, trials: int) -> Result:
    """Claim 6.2: the file's size at each of SIDES."""
    angles = rng.uniform(5, 40, trials)
    return mean_result([[tree_and_png_bytes(rectangle(side, angle) < 128) for side in SIDES] for angle in angles])


def tree_polygon_bytes(rng: np.random.Generator, trials: int) -> Result:
    """Claim 6.2: the file's size at 512 px, for each of CORNER_COUNTS."""
    masks = [[draw(512, polygon(count, 256 + 256j, 240, rng)) < 128 for count in CORNER_COUNTS] for _ in range(trials)]
    return mean_result([list(map(tree_and_png_bytes, row)) for row in masks])


def tree_copies(rng: np.random.Generator, trials: int) -> Result:
    """Remark E.4: the nodes of each of COPY_COUNTS copies of a shape."""
    symbols = [draw(96, polygon(12, 48 + 48j, 44, rng)) for _ in range(trials)]
    sheets = ([sheet_of(symbol, count, rng) < 128 for count in COPY_COUNTS] for symbol in symbols)
    return mean_result([list(map(nodes_and_flat_leaves, row)) for row in sheets])


def box_nodes(rng: np.random.Generator, trials: int) -> Result:
    """Remark E.6: a turned box's nodes at each of VOLUME_SIDES."""

    def box(side: int, turn: Floats) -> Pixels:
        points = np.moveaxis(np.indices((side,) * 3, np.float32) + 0.5, 0, -1) / side - 0.5
        return (np.abs(points @ turn) < (0.3, 0.25, 0.2)).all(axis=-1)

    turns = [Rotation.from_quat(rng.normal(size=4)).as_matrix() for _ in range(trials)]
    return mean_result([[nodes_and_flat_leaves(box(side, turn)) for side in VOLUME_SIDES] for turn in turns])


def tree_lookups(rng: np.random.Generator, count: int) -> Result:
    """Claim 6.3: the share found of `count` shifted polygons, and of patches of as many ellipses.

    A polygon goes to the sketch in which most of its nodes have places. A patch's surface is never the very entry of
    its whole ellipse, so it goes to the nearest. The control takes the nearest by 16x16 block means.
    """
    polygons = [draw(256, polygon(7, 128 + 128j, 90, rng)) for _ in range(count)]
    shifted = [np.roll(pixels, rng.integers(-35, 36, 2), (0, 1)) for pixels in polygons]
    ovals = [{"radii": [115, 115 * ratio], "angle": rng.uniform(0, 180)} for ratio in np.linspace(0.3, 0.9, count)]
    ellipses = [draw(256, {"type": "ellipse", "center": [128, 128], **oval}) for oval in ovals]
    patches = [pixels[:160, :160] for pixels in ellipses]
    library = [lshsk.tree_sketch(pixels < 128) for pixels in polygons]
    queries = [lshsk.tree_sketch(pixels < 128).nodes for pixels in shifted]
    by_nodes = [np.argmax([sum(bool(one.places(node)) for node in nodes) for one in library]) for nodes in queries]
    forms = np.array([quadratic_part(pixels < 128) for pixels in ellipses])
    by_form = [np.abs(forms @ quadratic_part(pixels < 128)).argmax() for pixels in patches]
    thumbnails = [resized(pixels, 16) for pixels in polygons + ellipses]
    nearest = [np.argmin([rms(resized(query, 16) - other) for other in thumbnails]) for query in shifted + patches]
    is_right = np.stack([by_nodes + [count + found for found in by_form], nearest], 1) == np.arange(2 * count)[:, None]
    return mean_result(is_right.reshape(2, count, 2).swapaxes(0, 1))


def quadratic_part(mask: Pixels) -> Floats:
    """The terms of its tree's first conic that no shift changes, as a unit vector with a trace of 0 or more."""
    conics = [surface for surface in lshsk.tree_sketch(mask, degree=2).surfaces if surface.degree == 2]
    yy, xy, xx = (conics[0].terms[powers] for powers in ((2, 0), (1, 1), (0, 2))) if conics else (1, 0, 1)
    form = np.array([yy, xy / np.sqrt(2), xx]) * (np.sign(yy + xx) or 1)
    return form / np.linalg.norm(form)


def concepts(rng: np.random.Generator, trials: int) -> Result:
    """Claim 7.4: the share of new conics that fall in their kind's region, after 30 * `trials` of each kind.

    The examples' sketches are points in three dimensions. As in Remark F.2, the cells near one are positive, and each
    connected region is a concept. That volume is sketched as a tree, which is asked for its value at each new point.
    The control is k-means on the same points, told how many kinds there are.
    """

    def conic(ratios: tuple[float, float]) -> Floats:
        y, x = np.indices((96, 96)) - rng.uniform(44, 52, (2, 1, 1))
        turned = (x + 1j * y) * np.exp(2j * np.pi * rng.random()) / rng.uniform(18, 26)
        return (quadratic_part(turned.real**2 + rng.uniform(*ratios) * turned.imag**2 < 1) * 0.4 + 0.5) * CELLS

    known, new = (np.array([[conic(ratios) for _ in range(n * trials)] for ratios in CONCEPTS]) for n in (30, 10))
    empty = np.ones((CELLS,) * 3, bool)
    empty[tuple(np.rint(known).astype(int).T)] = False
    tree = lshsk.tree_sketch(ndimage.label(ndimage.distance_transform_edt(empty) <= NEIGHBORHOOD / 2)[0])
    regions = [[tree.value_at(*point) for point in kind] for kind in new]
    means = kmeans2(known.reshape(-1, 3), len(CONCEPTS), minit="++", seed=0)[0]
    return mean_result([[(_agreement(regions), _agreement([1 + vq(kind, means)[0] for kind in new]))]])


def _agreement(found: list[list[int]]) -> float:
    """The share that lie in the region of their kind, when each region goes to one kind at most. Region 0 is none."""
    counts = np.array([np.bincount(row, minlength=np.max(found) + 1)[1:] for row in found])
    return counts[linear_sum_assignment(counts, maximize=True)].sum() / np.size(found)
