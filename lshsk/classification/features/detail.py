"""Every edge of a figure, inner ones too, as a vector that no shift, scale, turn or mirror changes."""

import numpy as np
from numpy.typing import NDArray

from lshsk.core.geometry.curves import lengths, sample
from lshsk.core.geometry.ellipses import ellipse_within
from lshsk.core.sketch.figure import Figure

SAMPLES = 1500
MIN_STEP = 0.05
FAINT_SUM = 0.003
"""The phase of a smaller sum than this is mostly noise."""
RINGS = np.linspace(0.1, 1.7, 9)
"""In units of the edges' RMS radius."""
RING_WIDTH = 0.16
HARMONICS = np.arange(11)
FULL_CONTRAST = 0.2
SIZE = 3 * len(HARMONICS) * (2 * len(RINGS) - 1)


def edge_spectrum(figure: Figure, unstretch: bool = False) -> NDArray[np.float32]:
    """A unit vector of SIZE numbers, or zeros for a blank image. With `unstretch`, no affine map changes it.

    The edges are summed in rings around their centroid against exp(i (m θ + 2 k φ)), where θ is the polar angle and φ
    the edge's angle to the radius. A turn only multiplies the sums by a phase, and a mirror conjugates them.
    """
    points, steps, weights = _edge_samples(figure)
    if not len(points):
        return np.zeros(SIZE, np.float32)
    if unstretch and figure.parts:
        skew = _skew(figure)
        points, steps = points - skew * points.conj(), steps - skew * steps.conj()
    weights = weights * abs(steps) / (weights @ abs(steps))
    points = points - weights @ points
    radii = abs(points) / np.sqrt(weights @ abs(points) ** 2 + 1e-12)
    outward = points / (abs(points) + 1e-12)
    slant = (steps / abs(steps) * outward.conj()) ** 2
    rings = np.exp(-0.5 * ((np.minimum(radii, RINGS[-1]) - RINGS[:, None]) / RING_WIDTH) ** 2) * weights
    # Near the center θ means little, so fast harmonics fade out there.
    waves = np.vander(outward * np.tanh(3 * radii), len(HARMONICS), increasing=True)
    sums = np.array([rings, rings * slant, rings * slant.conj()]) @ waves
    products = np.concatenate([abs(sums) ** 2, (sums[:, 1:] * sums[:, :-1].conj()).real], axis=1)
    sizes = np.concatenate([abs(sums), np.sqrt(abs(sums[:, 1:] * sums[:, :-1]))], axis=1)
    vector = (products / (sizes + FAINT_SUM)).ravel()
    return np.asarray(vector / np.linalg.norm(vector), np.float32)


def _edge_samples(figure: Figure) -> tuple[NDArray[np.complex128], NDArray[np.complex128], NDArray[np.float64]]:
    """Each sample's place, its piece of curve as a vector, and its weight, which is less on a faint edge."""
    curves = np.concatenate([figure.edges, figure.cropped])
    contrasts = np.append(figure.contrast(figure.edges["left"], figure.edges["right"]), np.ones(len(figure.cropped)))
    samples = sample(curves, lengths(curves).sum() / SAMPLES + MIN_STEP)
    samples = samples[samples["length"] > 1e-6]
    steps = (samples["ny"] - 1j * samples["nx"].astype(float)) * samples["length"]
    weights = np.minimum(contrasts.astype(float) / FULL_CONTRAST, 1)[samples["curve"]]
    return samples["x"] + 1j * samples["y"].astype(float), steps, weights


def _skew(figure: Figure) -> complex:
    """The s for which z - s conj(z) gives the figure's area the same second moment in every direction."""
    ellipses, areas = zip(*(ellipse_within(part.outer.polygon) for part in figure.parts), strict=True)
    center, major, minor, angle = map(np.array, zip(*ellipses, strict=True))
    offsets = center - np.average(center, weights=areas)
    stretch = np.average(offsets**2 + (major**2 - minor**2) / 4 * np.exp(2j * np.radians(angle)), weights=areas)
    spread = np.average(abs(offsets) ** 2 + (major**2 + minor**2) / 4, weights=areas)
    return complex(stretch / (spread + np.sqrt(max(spread**2 - abs(stretch) ** 2, 0)) + 1e-12))
