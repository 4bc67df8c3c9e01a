"""Masks of solids with known equations, at any size."""

import numpy as np
from scipy.spatial.transform import Rotation

TURN = Rotation.from_rotvec([0.4, -0.7, 0.3]).as_matrix()
WAVES = np.random.default_rng(3).normal(size=(12, 4))


def sampled(inside, side, dimensions=3):
    turn = TURN if dimensions == 3 else Rotation.from_euler("z", 0.4).as_matrix()[:2, :2]
    axes = np.ix_(*[(np.arange(side) + 0.5) / side - 0.497] * dimensions)
    return inside(*(sum(weight * axis for weight, axis in zip(row, axes, strict=True)) for row in turn))


def rectangle(x, y):
    return (abs(x) < 0.35) & (abs(y) < 0.2)


def box(x, y, z):
    return (abs(x) < 0.3) & (abs(y) < 0.24) & (abs(z) < 0.2)


def drilled_ball(x, y, z):
    return (x * x + y * y + z * z < 0.17) & (x * x + y * y > 0.03)


def lumpy(frequency):
    def inside(x, y, z=0):
        bumps = sum(np.cos(frequency * (a * x + b * y + c * z) + 3 * d) for a, b, c, d in WAVES)
        return x * x + y * y + z * z < 0.12 + bumps / 80

    return inside


def upright_rectangle(top, left, height, width, side=128):
    mask = np.zeros((side, side), bool)
    mask[top : top + height, left : left + width] = True
    return mask
