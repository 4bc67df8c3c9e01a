"""The claims that the default sketch bears on too: its size, its parts and its repeats."""

from typing import Any

import numpy as np
from PIL import Image

import lshsk
from claims import Result, mean_result
from claims.simple import Pixels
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


def png_bytes(pixels: Pixels) -> int:
    return len(encode_png(Image.fromarray(pixels)))


def sketch_and_png_bytes(pixels: Pixels) -> tuple[int, int]:
    return len(lshsk.dumps(lshsk.sketch(pixels))), png_bytes(pixels)


def sheet_of(symbol: Pixels, count: int, rng: np.random.Generator) -> Pixels:
    """Copies at random whole-pixel offsets."""
    pixels = np.full((1024, 1024), 255, np.uint8)
    for cell in range(count):
        x, y = 128 * np.array(divmod(cell, 8)) + rng.integers(0, 24, 2)
        pixels[y : y + len(symbol), x : x + len(symbol)] = symbol
    return pixels


def rectangle_bytes(rng: np.random.Generator, trials: int) -> Result:
    """Claim 6.2: the file's size at each of SIDES. The control is PNG."""
    angles = rng.uniform(5, 40, trials)
    return mean_result([[sketch_and_png_bytes(rectangle(side, angle)) for side in SIDES] for angle in angles])


def copies_bytes(rng: np.random.Generator, trials: int) -> Result:
    """Remark E.4: the file's size for each of COPY_COUNTS copies of a shape, at random whole-pixel offsets."""
    hole = {"type": "circle", "center": [48, 48], "radius": 11.3, "fill": "white"}
    symbols = [draw(96, polygon(12, 48 + 48j, 44, rng), hole) for _ in range(trials)]
    return mean_result(
        [[sketch_and_png_bytes(sheet_of(symbol, count, rng)) for count in COPY_COUNTS] for symbol in symbols]
    )


def cut_error(rng: np.random.Generator, trials: int) -> Result:
    """Proposition 1.1: mean levels between a crop and its cut sketch. The control sketches the crop anew."""

    def errors(pixels: Pixels, x: int, y: int) -> list[float]:
        crop = pixels[y : y + 128, x : x + 128]
        parts = lshsk.sketch(lshsk.sketch(pixels), region=(x, y, 128, 128)), lshsk.sketch(crop)
        return [abs(np.asarray(lshsk.render(part), float) - crop).mean() for part in parts]

    hole = {"type": "ellipse", "center": [128, 128], "radii": [50, 25], "angle": 20, "fill": "white"}
    images = [draw(256, polygon(9, 128 + 128j, 120, rng), hole) for _ in range(trials)]
    return mean_result([[errors(pixels, *rng.integers(0, 128, 2).tolist())] for pixels in images])
