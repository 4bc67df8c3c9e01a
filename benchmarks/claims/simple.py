"""The claims about the simple sketch. The control stores about as many numbers, as a grid of block means."""

import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter

import lshsk
from claims import Floats, Result, mean_result, rms
from lshsk.core.picture import Picture
from lshsk.core.polynomials import evaluate, monomials, pixel_centers
from lshsk.core.simple.fit import sketch_simple

Pixels = NDArray[np.uint8]
BLOCKS = 17
SIDE = 136
SAMPLE_COUNTS = (100, 400, 1600, 6400)
BUCKET_WIDTHS = (0.5, 0.25, 0.125)
SHAPES = {
    "ellipse": lambda u, v: u**2 + v**2 < 1,
    "hyperbola": lambda u, v: u**2 - v**2 > 1,
    "rectangle": lambda u, v: (abs(u) < 1) & (abs(v) < 1),
}


def cubic(rng: np.random.Generator) -> tuple[Floats, Pixels]:
    """Random coefficients around mid-gray, and their 8-bit image."""
    theta = rng.uniform(-0.05, 0.05, 10) + 0.5 * np.eye(10)[0]
    centers = pixel_centers(SIDE)
    return theta, (255 * evaluate(theta, centers, centers[:, None])).round().astype(np.uint8)


def threshold_image(shape: str, theta: Floats, side: int = 56) -> Pixels:
    """The paper's images: a center and two radii on a 28x28 square."""
    centers = pixel_centers(side, 0, 28)
    inside = SHAPES[shape]((centers - theta[0]) / theta[2], (centers[:, None] - theta[1]) / theta[3])
    return np.asarray(255 * inside, np.uint8)


def random_shape(rng: np.random.Generator) -> Floats:
    return rng.uniform([11, 11, 6, 6], [17, 17, 9, 9])


def resized(values: NDArray[np.generic], side: int, method: Image.Resampling = Image.Resampling.BOX) -> Floats:
    return np.asarray(Image.fromarray(values.astype(np.float32)).resize((side, side), method), float)


def sampled_block_means(pixels: Pixels, share: float, rng: np.random.Generator) -> Floats:
    """A block with no sample gets the mean of all."""
    chosen = rng.random(pixels.shape) < share
    counts, sums = resized(chosen, BLOCKS), resized(pixels * chosen, BLOCKS)
    return np.where(counts > 0, sums / counts.clip(1e-9), pixels[chosen].mean())


def reconstruction_error(rng: np.random.Generator, trials: int) -> Result:
    """Theorem 4.4: RMS levels over all pixels of a cubic, for each of SAMPLE_COUNTS."""

    def errors(pixels: Pixels, share: float) -> tuple[float, float]:
        sketch = lshsk.simple_sketch(pixels, samples=share, seed=int(rng.integers(1000)))
        control = resized(sampled_block_means(pixels, share, rng), SIDE, Image.Resampling.BILINEAR)
        return rms(np.asarray(lshsk.render(sketch), float) - pixels), rms(control.round() - pixels)

    images = [cubic(rng)[1] for _ in range(trials)]
    return mean_result([[errors(pixels, count / SIDE**2) for count in SAMPLE_COUNTS] for pixels in images])


def resampling_gap(rng: np.random.Generator, trials: int) -> Result:
    """Remark 4.5: the distance between two sketches of a cubic from different tenths, over that to another cubic."""

    def ratio(first: NDArray[np.floating], again: NDArray[np.floating], other: NDArray[np.floating]) -> float:
        return rms(first - again) / rms(first - other)

    def trial(first: Pixels, other: Pixels) -> tuple[float, float]:
        images = first, first, other
        sketches = [sketch_simple(Picture(p[..., None]), samples=0.1, sample_seed=n) for n, p in enumerate(images)]
        return ratio(*(s.vector for s in sketches)), ratio(*(sampled_block_means(p, 0.1, rng) for p in images))

    return mean_result([[trial(cubic(rng)[1], cubic(rng)[1])] for _ in range(trials)])


def wrong_pixels(rng: np.random.Generator, trials: int) -> Result:
    """Theorem 5.4: the share of pixels on the wrong side when enlarged 4x, for each of BUCKET_WIDTHS."""

    def shares(shape: str, theta: Floats, width: float) -> tuple[float, float]:
        pixels, truth = threshold_image(shape, theta), threshold_image(shape, theta, 224) > 127
        sketch = lshsk.simple_sketch(pixels, bucket_width=width)
        blocks = resized(pixels, min(56, round(math.sqrt(len(sketch.vector)))))
        rebuilt = np.asarray(lshsk.render(sketch, scale=4)), resized(blocks, 224, Image.Resampling.BILINEAR)
        return float(np.mean((rebuilt[0] > 127) != truth)), float(np.mean((rebuilt[1] > 127.5) != truth))

    cases = [(shape, random_shape(rng)) for shape in SHAPES for _ in range(trials)]
    return mean_result([[shares(*case, width) for width in BUCKET_WIDTHS] for case in cases])


def walk(shape: str, rng: np.random.Generator, steps: int = 17) -> dict[str, Floats]:
    """(steps, numbers) of each representation, as the shape's four parameters move 4 units along a straight line."""
    way = rng.normal(size=4)
    thetas = random_shape(rng) + np.linspace(-2, 2, steps)[:, None] * way / np.linalg.norm(way)
    images = [threshold_image(shape, theta) for theta in thetas]
    return {
        "pixels": np.array([pixels.ravel() / 255 for pixels in images]),
        "sketch": np.array([lshsk.simple_sketch(pixels).vector for pixels in images], float),
        "block means": np.array([resized(pixels, BLOCKS).ravel() / 255 for pixels in images]),
        "blur": np.array([gaussian_filter(pixels / 255, 4).ravel() for pixels in images]),
    }


def smoothness(shape: str, rng: np.random.Generator, trials: int) -> dict[str, Floats]:
    """Lemma 5.5: for each representation, (roughness, Table 1's derivative).

    Roughness is the walk's length over the distance between its ends, and does not depend on the vectors' scale.
    The derivative is the mean change of a standard Gaussian projection for a unit change of the parameters.
    """

    def figures(vectors: Floats) -> tuple[float, float]:
        length = np.linalg.norm(np.diff(vectors, axis=0), axis=1).sum()
        return length / np.linalg.norm(vectors[-1] - vectors[0]), math.sqrt(2 / math.pi) * length / 4

    walks = [walk(shape, rng) for _ in range(trials)]
    return {name: np.mean([figures(each[name]) for each in walks], axis=0) for name in walks[0]}


def coefficient_error(rng: np.random.Generator, trials: int) -> Result:
    """Lemma B.14: the relative error of a cubic's coefficients, mid-gray aside; from all pixels and from a tenth."""
    centers = pixel_centers(SIDE)
    terms = np.moveaxis(monomials(centers, centers[:, None], 3), -1, 0)
    from_blocks = np.linalg.pinv(np.array([resized(term, BLOCKS).ravel() for term in terms]).T)

    def errors(theta: Floats, pixels: Pixels, share: float) -> list[float]:
        ours = lshsk.coefficients(lshsk.simple_sketch(pixels, samples=share))[:, 0]
        control = from_blocks @ sampled_block_means(pixels, share, rng).ravel() / 255
        return [rms(found - theta) / rms(theta - 0.5 * np.eye(10)[0]) for found in (ours, control)]

    cubics = [cubic(rng) for _ in range(trials)]
    return mean_result([[errors(*case, share) for share in (1, 0.1)] for case in cubics])
