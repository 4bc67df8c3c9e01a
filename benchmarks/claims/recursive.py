"""The claims about the recursive sketch: its size, its parts, its repeats and its use as an index."""

import tempfile
from typing import Any

import numpy as np
from PIL import Image

import lshsk
from claims import Result, mean_result, rms
from claims.simple import Pixels, resized
from lshsk.core.sketch.quadtree import leaves
from lshsk.files.spec.parsing import draw_spec
from lshsk.files.writers.png import encode_png

Shape = dict[str, Any]
SIDES = (128, 512, 2048)
CORNER_COUNTS = (4, 8, 16)
COPY_COUNTS = (1, 16, 64)


def draw(side: int, *shapes: Shape) -> Pixels:
    return draw_spec({"size": [side, side], "shapes": shapes}).pixels[..., 0]


def rectangle(side: int, angle: float) -> Pixels:
    center, size = [0.49 * side, 0.52 * side], [0.7 * side, 0.4 * side]
    return draw(side, {"type": "rectangle", "center": center, "size": size, "angle": angle})


def polygon(corners: int, center: complex, radius: float, rng: np.random.Generator) -> Shape:
    """Uneven and star-shaped."""
    turns = (np.arange(corners) + rng.uniform(-0.3, 0.3, corners)) / corners + rng.random()
    points = center + radius * rng.uniform(0.55, 1, corners) * np.exp(2j * np.pi * turns)
    return {"type": "polygon", "points": points.view(float).reshape(-1, 2).tolist()}


def quadtree_leaves(pixels: Pixels) -> int:
    """Of a tree that splits every tile that is not flat. The side is a power of two."""
    low, high, splits = pixels, pixels, 0
    while len(low) > 1:
        shape = len(low) // 2, 2, len(low) // 2, 2
        low, high = low.reshape(shape).min(axis=(1, 3)), high.reshape(shape).max(axis=(1, 3))
        splits += int((low != high).sum())
    return 1 + 3 * splits


def sketch_and_png_bytes(pixels: Pixels) -> tuple[int, int]:
    return len(lshsk.dumps(lshsk.sketch(pixels))), len(encode_png(Image.fromarray(pixels)))


def rectangle_leaves(rng: np.random.Generator, trials: int) -> Result:
    """Claim 6.1: a turned rectangle's leaves at each of SIDES. The control is a quadtree of flat tiles."""

    def counts(pixels: Pixels) -> tuple[int, int]:
        return len(leaves(lshsk.sketch(pixels))), quadtree_leaves(pixels)

    return mean_result([[counts(rectangle(side, angle)) for side in SIDES] for angle in rng.uniform(5, 40, trials)])


def rectangle_bytes(rng: np.random.Generator, trials: int) -> Result:
    """Claim 6.2: the file's size at each of SIDES. The control is PNG."""
    angles = rng.uniform(5, 40, trials)
    return mean_result([[sketch_and_png_bytes(rectangle(side, angle)) for side in SIDES] for angle in angles])


def polygon_bytes(rng: np.random.Generator, trials: int) -> Result:
    """Claim 6.2: the file's size at 512 px, for each of CORNER_COUNTS."""
    images = [[draw(512, polygon(count, 256 + 256j, 240, rng)) for count in CORNER_COUNTS] for _ in range(trials)]
    return mean_result([list(map(sketch_and_png_bytes, row)) for row in images])


def copies_bytes(rng: np.random.Generator, trials: int) -> Result:
    """Remark E.4: the file's size for each of COPY_COUNTS copies of a shape, at random whole-pixel offsets."""

    def sheet(symbol: Pixels, count: int) -> Pixels:
        pixels = np.full((960, 960), 255, np.uint8)
        for cell in range(count):
            x, y = 120 * np.array(divmod(cell, 8)) + rng.integers(0, 24, 2)
            pixels[y : y + 96, x : x + 96] = symbol
        return pixels

    hole = {"type": "circle", "center": [48, 48], "radius": 11.3, "fill": "white"}
    symbols = [draw(96, polygon(12, 48 + 48j, 44, rng), hole) for _ in range(trials)]
    return mean_result([[sketch_and_png_bytes(sheet(symbol, count)) for count in COPY_COUNTS] for symbol in symbols])


def cut_error(rng: np.random.Generator, trials: int) -> Result:
    """Proposition 1.1: mean levels between a crop and its cut sketch. The control sketches the crop anew."""

    def errors(pixels: Pixels, x: int, y: int) -> list[float]:
        crop = pixels[y : y + 128, x : x + 128]
        parts = lshsk.sketch(lshsk.sketch(pixels), region=(x, y, 128, 128)), lshsk.sketch(crop)
        return [abs(np.asarray(lshsk.render(part), float) - crop).mean() for part in parts]

    hole = {"type": "ellipse", "center": [128, 128], "radii": [50, 25], "angle": 20, "fill": "white"}
    images = [draw(256, polygon(9, 128 + 128j, 120, rng), hole) for _ in range(trials)]
    return mean_result([[errors(pixels, *rng.integers(0, 128, 2).tolist())] for pixels in images])


def lookups(rng: np.random.Generator, count: int) -> Result:
    """Claim 6.3: the share found first, of `count` shifted polygons and of patches of as many ellipses, in one index.

    A patch is the top-left 160 px of a 256 px image. The control takes the nearest by 16x16 block means.
    """
    polygons = [draw(256, polygon(7, 128 + 128j, 90, rng)) for _ in range(count)]
    shifted = [np.roll(pixels, rng.integers(-35, 36, 2), (0, 1)) for pixels in polygons]
    flattenings = np.linspace(0.3, 0.9, count).tolist()
    ovals = [{"radii": [115, 115 * ratio], "angle": rng.uniform(0, 180)} for ratio in flattenings]
    ellipses = [draw(256, {"type": "ellipse", "center": [128, 128], **oval}) for oval in ovals]
    library, queries = polygons + ellipses, shifted + [pixels[:160, :160] for pixels in ellipses]
    thumbnails = [resized(pixels, 16) for pixels in library]
    nearest = [np.argmin([rms(resized(query, 16) - other) for other in thumbnails]) for query in queries]
    is_right = np.stack([_first_hits(library, queries), nearest], axis=1) == np.arange(2 * count)[:, None]
    return mean_result(is_right.reshape(2, count, 2).swapaxes(0, 1))


def _first_hits(library: list[Pixels], queries: list[Pixels]) -> list[int]:
    with tempfile.TemporaryDirectory() as folder, lshsk.Index.create(folder) as index:
        index.add_images({str(number): pixels for number, pixels in enumerate(library)})
        answers = [index.search(query, top=1) for query in queries]
    return [int(hits[0].path) if hits else -1 for hits in answers]
