"""Shape specs and drawings for the tests."""

import numpy as np
from PIL import Image, ImageDraw


def drawing(*shapes, side=96, **options):
    return {"size": [side, side], "shapes": list(shapes), **options}


def polygon(points, center=48 + 48j, turn=0.0, scale=1.0, **options):
    placed = center + scale * np.exp(1j * np.radians(turn)) * np.asarray(points)
    return {"type": "polygon", "points": [[point.real, point.imag] for point in placed.tolist()], **options}


def circle(x, y, radius, **options):
    return {"type": "circle", "center": [x, y], "radius": radius, **options}


def regular(sides, radius=35):
    return radius * np.exp(2j * np.pi * np.arange(sides) / sides)


def star(inner):
    return regular(10) * np.tile([1, inner], 5)


def arrow(width=8):
    return np.array([-35 - width * 1j, 5 - width * 1j, 5 - 22j, 36, 5 + 22j, 5 + width * 1j, -35 + width * 1j])


def posed(points, rng):
    mirrored = np.conj(points) if rng.random() < 0.5 else points
    return drawing(polygon(mirrored, complex(*rng.uniform(44, 52, 2)), rng.uniform(0, 360), rng.uniform(0.7, 1.1)))


BOOT = np.array([-20 - 30j, -30j, 12j, 30 + 20j, 30 + 30j, -20 + 30j]) * 0.9

GLYPHS = {
    "zigzag": [[-4, -3 - 2j, -1.5 + 2j, -2j, 1.5 + 2j, 3 - 2j, 4]],
    "ground": [[-4j, 0], [-4, 4], [-2.5 + 2j, 2.5 + 2j], [-1 + 4j, 1 + 4j]],
    "diode": [[-2 - 3j, 2, -2 + 3j, -2 - 3j], [2 - 3j, 2 + 3j], [-4, -2], [2, 4]],
    "flag": [[-2 + 4j, -2 - 4j, 3 - 4j, 3 - 1j, -2 - 1j]],
}


def scribble(name, rng, turn=0, mirrored=False):
    """One of the GLYPHS by an unsteady hand, with any pen."""
    image, pen, stretch = Image.new("L", (256, 256), 255), int(rng.integers(5, 12)), rng.uniform(0.85, 1.15)
    for line in map(np.array, GLYPHS[name]):
        points = (
            line.real * stretch * (-1 if mirrored else 1)
            + 1j * line.imag
            + rng.normal(0, 0.2, (len(line), 2)) @ [1, 1j]
        )
        placed = 128 + 128j + 17 * np.exp(1j * np.radians(turn)) * points
        ImageDraw.Draw(image).line(placed.view(float).tolist(), 0, pen, "curve")
    return np.array(image.reduce(4))
