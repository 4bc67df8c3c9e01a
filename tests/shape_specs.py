"""Shape specs for the tests."""

import numpy as np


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
