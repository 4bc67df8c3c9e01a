"""Fit the hyperplanes that hash descriptors, on random marks, and write them into the package.

Every index depends on them: new ones need a new TOKEN_VERSION.
"""

import random

import numpy as np
from marks import draw, mark, picture_of, placed
from scipy.linalg import eigh
from scipy.stats import ortho_group

from lshsk.core.trace.sketcher import trace
from lshsk.search.describe.descriptor import describe
from lshsk.search.describe.edge_map import outlines_of
from lshsk.search.describe.orientation import oriented
from lshsk.search.describe.tokens import HYPERPLANES, token_keypoints
from lshsk.search.describe.variants import variants_of

MARKS = 600
JITTER = 0.05
"""How far a probe's keypoint is from a token's: in radii, in radians and in scale."""
PREFIX_DIMENSIONS, DIMENSIONS = 18, 32


def samples():
    """Descriptors as an index holds them, and how much they change when their keypoints move a little."""
    rng, noise = random.Random(0), np.random.default_rng(0)
    sketches, changes = [], []
    for _ in range(MARKS):
        edge_map = next(variants_of(outlines_of(trace(picture_of(draw(placed(mark(rng), 128, 128, 240), 256, 256))))))
        _, keypoints, own = oriented(edge_map, token_keypoints(edge_map), 0)
        axes = keypoints["a"] + 1j * keypoints["b"]
        growth, shift = JITTER * noise.normal(size=(2, len(keypoints), 2)) @ [1, 1j]
        moved = keypoints.copy()
        moved["a"], moved["b"] = (axes * (1 + growth)).real, (axes * (1 + growth)).imag
        moved["x"] += (axes * shift).real
        moved["y"] += (axes * shift).imag
        change = describe(edge_map.edges, edge_map.step, moved) - describe(edge_map.edges, edge_map.step, keypoints)
        sketches.append(own)
        changes.append(change)
    return np.concatenate(sketches).astype(float), np.concatenate(changes).astype(float)


def fit(sketches, changes):
    """Random planes through the mean, in the whitened directions where shapes differ most for their noise."""
    signal, noise = np.cov(sketches.T), np.cov(changes.T)
    ratios, directions = eigh(signal, noise + np.eye(64) * np.trace(noise) / 128)
    directions = (directions / ratios**0.4)[:, ::-1].T
    prefix = ortho_group.rvs(PREFIX_DIMENSIONS, random_state=0) @ directions[:PREFIX_DIMENSIONS]
    rest = [ortho_group.rvs(DIMENSIONS, random_state=seed) @ directions[:DIMENSIONS] for seed in (1, 2)]
    normals = np.concatenate([prefix, *rest])[:64]
    normals = (normals * 1000 / np.abs(normals).max(axis=1, keepdims=True)).round()
    return np.column_stack([normals, np.median(sketches @ normals.T, axis=0)]).astype(np.int32)


if __name__ == "__main__":
    np.save(HYPERPLANES, fit(*samples()))
