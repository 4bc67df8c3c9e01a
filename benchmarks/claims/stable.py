"""The claims of Appendix D, that any patch gives the same sketch, and Remark E.1's, that any shifts do."""

import numpy as np

import lshsk
from claims import Floats, Result, mean_result, rms
from claims.simple import SIDE, Pixels, cubic, resized
from lshsk.core import stable
from lshsk.core.polynomials import pixel_centers
from lshsk.core.tile_map import tile_sketches
from lshsk.files.spec.parsing import draw_spec

PATCH_SHARES = (1 / 2, 1 / 4)
ARC_PATCHES = (160, 96)
LOWPASS_ORDER = 3
NOISES = (1e-2, 1e-4, 1e-6)
SHIFT_COUNTS = (1, 4, 16)


def polynomial_patches(rng: np.random.Generator, trials: int) -> Result:
    """Claim D.1: the distance between two corner patches' sketches of a cubic, over that to another cubic's.

    The patches' sides are PATCH_SHARES of the image's. The control is the patches' 4x4 block means.
    """
    grid = np.stack(np.meshgrid(pixel_centers(SIDE), pixel_centers(SIDE)), axis=-1)

    def ratios(first: Floats, other: Floats, side: int) -> list[float]:
        near, far = (slice(side),) * 2, (slice(-side, None),) * 2
        patches = (first, near), (first, far), (other, near)
        ours = [stable.polynomial_sketch(grid[at].reshape(-1, 2), image[at].ravel(), 3) for image, at in patches]
        return [rms(a - b) / rms(a - c) for a, b, c in (ours, [resized(image[at], 4) for image, at in patches])]

    pairs = [(cubic(rng)[1] / 255, cubic(rng)[1] / 255) for _ in range(trials)]
    return mean_result([[ratios(*pair, round(share * SIDE)) for share in PATCH_SHARES] for pair in pairs])


def boundary_patches(rng: np.random.Generator, trials: int) -> Result:
    """The same ratio for an ellipse drawn at 256 px, from square patches of ARC_PATCHES pixels in opposite corners."""

    def ellipse() -> Pixels:
        center, radii = rng.uniform(123, 133, 2).tolist(), [rng.uniform(105, 120), rng.uniform(85, 100)]
        shape = {"type": "ellipse", "center": center, "radii": radii, "angle": rng.uniform(0, 180)}
        return draw_spec({"shapes": [shape]}).pixels[..., 0]

    def ratios(first: Pixels, other: Pixels, side: int) -> list[float]:
        patches = (first, 0), (first, 256 - side), (other, 0)
        ours = [lshsk.stable_sketch(image, region=(at, at, side, side)) for image, at in patches]
        control = [resized(image[at : at + side, at : at + side], 4) for image, at in patches]
        return [rms(a - b) / rms(a - c) for a, b, c in (ours, control)]

    pairs = [(ellipse(), ellipse()) for _ in range(trials)]
    return mean_result([[ratios(*pair, side) for side in ARC_PATCHES] for pair in pairs])


def lowpass_leak(rng: np.random.Generator, trials: int) -> Result:
    """Claim D.2: the largest gain above frequency l, as a share of the gain at 0. The control is a box as wide."""

    def leaks(pixels: int) -> Floats:
        kernel = stable.lowpass_kernel(np.arange(pixels) / pixels, LOWPASS_ORDER)[:, 0]
        gains = abs(np.fft.rfft([kernel, kernel > 0.5]))
        return gains[:, LOWPASS_ORDER + 1 :].max(axis=1) / gains[:, 0]

    return mean_result([[leaks(2 * half + 1)] for half in rng.integers(16, 128, trials)])


def lowpass_patches(rng: np.random.Generator, trials: int) -> Result:
    """Claim D.2: the relative distance between the sketches of a band-limited wave's two halves, with noise 1e-4."""
    halves = np.linspace(0, 1, 512).reshape(2, -1)

    def distances(buckets: Floats) -> list[float]:
        waves = [stable.lowpass_kernel(xs, LOWPASS_ORDER) @ buckets + rng.normal(0, 1e-4, len(xs)) for xs in halves]
        ours = [stable.lowpass_sketch(xs, wave, LOWPASS_ORDER) for xs, wave in zip(halves, waves, strict=True)]
        return [rms(a - b) / rms(a) for a, b in (ours, [wave.reshape(8, -1).mean(axis=1) for wave in waves])]

    return mean_result([[distances(rng.normal(size=2 * LOWPASS_ORDER + 1))] for _ in range(trials)])


def extrapolation_error(rng: np.random.Generator, trials: int) -> Result:
    """Claim D.3: the largest error on [0, 1] from 64 samples of a sine on [0, 1/4], for each of NOISES.

    The control continues the patch's straight line.
    """
    patch, whole = np.linspace(0, 0.25, 64), np.linspace(0, 1, 101)

    def errors(phase: float, noise: float) -> list[float]:
        samples = np.sin(patch + phase) + rng.normal(0, noise, len(patch))
        ours = stable.extrapolate(stable.taylor_sketch(patch, samples, noise), whole)
        control = np.polynomial.Polynomial.fit(patch, samples, 1)(whole)
        return [abs(found - np.sin(whole + phase)).max() for found in (ours, control)]

    return mean_result([[errors(phase, noise) for noise in NOISES] for phase in rng.uniform(0, 2 * np.pi, trials)])


def shift_gap(rng: np.random.Generator, trials: int) -> Result:
    """Remark E.1: the distance between two maps of a triangle from other random shifts, over that to another triangle.

    Each map has one of SHIFT_COUNTS shifts of 8 px tiles. The control is a single tiling's sketches, unsmoothed.
    """

    def triangle() -> Pixels:
        points = np.array([[20, 20], [110, 30], [60, 110]]) + rng.uniform(-15, 15, (3, 2))
        return draw_spec({"size": [128, 128], "shapes": [{"type": "triangle", "points": points.tolist()}]}).pixels[
            ..., 0
        ]

    def ratios(first: Pixels, other: Pixels, count: int) -> list[float]:
        choices = [(image, rng.integers(0, 8, (count, 2)).tolist()) for image in (first, first, other)]
        ours = [lshsk.tile_map(image, tile=8, shifts=shifts) for image, shifts in choices]
        control = [
            tile_sketches(image / 255, 8, 2)[:, shifts[0][1] :: 8, shifts[0][0] :: 8] for image, shifts in choices
        ]
        return [rms(a - b) / rms(a - c) for a, b, c in (ours, control)]

    pairs = [(triangle(), triangle()) for _ in range(trials)]
    return mean_result([[ratios(*pair, count) for count in SHIFT_COUNTS] for pair in pairs])
