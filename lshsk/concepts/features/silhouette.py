"""A figure's outer boundary in any pose, as a bag of arcs: each arc's polynomial is looked up in a dictionary."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lshsk.concepts.features.dictionary import Matrix, learn_entries, nearest_entries
from lshsk.concepts.features.rolling import roll
from lshsk.concepts.figure import Figure
from lshsk.core.regions import Points, contains

Contours = NDArray[np.complex64]
"""(4, POINTS): the boundary as it is and made round, then the same with cracks and with bays closed."""

POINTS = 256
HALF_LENGTHS = (4, 8, 16, 32, 64, 96)
DEGREE = 7
ENTRIES = 1024
SPACING = 0.08
TOP = 5
CRACK, BAY = 0.12, 0.3
"""The radii of the disks that close the figure, in units of its own RMS radius."""
MOST_PARTS = 64
MOST_SAMPLES = 700


def contours_of(figure: Figure) -> Contours:
    """A blank image has a square for its silhouette."""
    parts = figure.parts[:MOST_PARTS]
    loops = [part.outer.polygon for part in parts if part.outer.area > 0.01 * parts[0].outer.area]
    loops = loops or [np.array([0, 1, 1 + 1j, 1j])]
    step = sum(map(_length, loops)) / MOST_SAMPLES
    loops = [_resample(loop, 3 + int(_length(loop) / step)) for loop in loops]
    radius = float(np.concatenate(loops).std())
    plain, sealed, filled = map(_normalized, (loops[0], _closed(loops, CRACK * radius), _closed(loops, BAY * radius)))
    return np.array([plain, _rounded(plain), sealed, _rounded(filled)], np.complex64)


def learn_arcs(examples: Sequence[Contours]) -> dict[str, Matrix]:
    contours = np.concatenate(examples[:: len(examples) // 100 + 1])
    return {f"arcs{half}": learn_entries(_arcs(contours, half), ENTRIES, SPACING) for half in HALF_LENGTHS}


def encode_arcs(contours: Contours, learned: dict[str, Matrix]) -> Matrix:
    """Square roots of the entries' shares: one histogram for each length of arc, open and closed."""
    histograms = []
    for half in HALF_LENGTHS:
        for arcs in np.split(_arcs(contours, half), 2):
            weights = nearest_entries(learned[f"arcs{half}"], arcs, TOP)
            histograms.append(weights @ (1 / (weights.sum(axis=0) + 1e-9)) / len(arcs))
    return np.sqrt(np.concatenate(histograms) / (2 * len(HALF_LENGTHS)))


def _arcs(contours: Contours, half: int) -> Matrix:
    """(arcs, 2 DEGREE + 1), mirror images included: each arc's coefficients, turned so that it runs to the right."""
    spans = (np.arange(0, POINTS, 4 if half < 32 else 8)[:, None] + np.arange(-half, half + 1)) % POINTS
    c = contours[:, spans] @ _basis(half)
    c *= c[..., 1:2].conj() / (abs(c[..., 1:2]) + 1e-9)
    form = c[..., 1:] * np.arange(1, DEGREE + 1, dtype=np.float32) ** 1.5
    c[..., 1:] = form / (np.linalg.norm(form, axis=-1, keepdims=True) + 1e-9)
    c[..., 0] *= 0.3  # Where the arc lies from the centroid counts for less than its form.
    mirrored = c.conj() * -((-1) ** np.arange(DEGREE + 1)).astype(np.float32)
    c = np.concatenate([c, mirrored], axis=1).reshape(-1, DEGREE + 1)
    return np.hstack([c.real, c.imag[:, :1], c.imag[:, 2:]])


@cache
def _basis(half: int) -> NDArray[np.complex64]:
    """(points, degrees): orthogonal polynomials, scaled so that the first coefficient is the mean."""
    basis = np.linalg.qr(np.vander(np.linspace(-1, 1, 2 * half + 1), DEGREE + 1, increasing=True))[0]
    return np.asarray(basis * np.sign(basis[-1]) / np.sqrt(len(basis)), np.complex64)


def _closed(loops: list[Points], radius: float) -> Points:
    """Around the largest group of loops that a disk cannot pass between."""
    rounds = []
    while loops:
        points = np.concatenate(loops)
        owners = np.repeat(np.arange(len(loops)), [len(loop) for loop in loops])
        touched = roll(points.view(float).reshape(-1, 2), int(points.real.argmin()), radius)
        rounds.append(points[touched])
        is_done = contains(rounds[-1], np.array([loop[0] for loop in loops]))
        is_done[owners[touched]] = True
        loops = [loop for loop, done in zip(loops, is_done, strict=True) if not done]
    return max(rounds, key=lambda loop: (loop.conj() * np.roll(loop, -1)).imag.sum())


def _rounded(contour: Points) -> Points:
    """Stretched until it spreads equally in all directions."""
    stretch = complex((contour**2).mean())
    level = contour * np.exp(-0.5j * np.angle(stretch))
    return _normalized(level.real / np.sqrt(1 + abs(stretch)) + 1j * level.imag / np.sqrt(1.006 - abs(stretch)))


def _normalized(loop: Points) -> Points:
    """POINTS points at equal steps, with mean 0 and RMS 1."""
    points = _resample(loop, 4 * POINTS).reshape(POINTS, 4).mean(axis=1)
    return np.asarray((points - points.mean()) / (points.std() + 1e-9))


def _resample(loop: Points, count: int) -> Points:
    closed = np.append(loop, loop[0])
    along = np.append(0, abs(np.diff(closed)).cumsum())
    return np.asarray(np.interp(np.arange(count) * along[-1] / count, along, closed))


def _length(loop: Points) -> float:
    return float(abs(loop - np.roll(loop, 1)).sum())
