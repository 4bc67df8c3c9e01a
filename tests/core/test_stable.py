import numpy as np
import pytest

import lshsk
from lshsk.core import stable
from lshsk.core.polynomials import evaluate

CIRCLE = {"size": [200, 200], "shapes": [{"type": "circle", "center": [100, 100], "radius": 80}]}


def unit(*coefficients):
    return np.array(coefficients) / np.linalg.norm(coefficients)


def test_a_tiny_patch_of_exact_values_gives_the_coefficients():
    rng = np.random.default_rng(0)
    theta, points = rng.normal(size=10), rng.uniform(0.5, 0.6, (30, 2))
    assert stable.polynomial_sketch(points, evaluate(theta, *points.T), 3) == pytest.approx(theta, abs=1e-7)


@pytest.mark.parametrize("start", [0, 2, 4])
def test_any_arc_gives_its_ellipse(start):
    turns = np.linspace(start, start + 0.5, 20)
    points = np.stack([np.cos(turns) / 2, np.sin(turns)], axis=1)
    assert stable.boundary_sketch(points) == pytest.approx(unit(-1, 0, 0, 4, 0, 1), abs=1e-6)


def test_a_line_needs_degree_one():
    points = np.linspace([0, 0.5], [0.25, 0], 20)
    assert stable.boundary_sketch(points, 1) == pytest.approx(unit(-0.5, 2, 1))
    with pytest.raises(lshsk.InputError, match="degree below 2"):
        stable.boundary_sketch(points, 2)


def test_too_few_samples_are_refused():
    with pytest.raises(lshsk.InputError, match="at least 6 samples"):
        stable.polynomial_sketch(np.eye(2), [0, 1], 2)


def test_the_lowpass_sketch_of_a_patch_rebuilds_the_whole_image():
    def wave(points):
        return np.cos(2 * np.pi * (2 * points[:, 0] - points[:, 1]))

    patch, whole = np.random.default_rng(1).random((2, 200, 2)) * [[[0.5]], [[1]]]
    sketch = stable.lowpass_sketch(patch, wave(patch), 2)
    assert stable.lowpass_kernel(whole, 2) @ sketch == pytest.approx(wave(whole), abs=1e-8)


def test_a_taylor_sketch_holds_the_derivatives():
    xs = np.linspace(0.6, 1, 50)
    assert stable.taylor_sketch(xs, np.exp(xs - 0.5), 1e-12)[:4] == pytest.approx([1, 1, 1, 1], abs=1e-4)


@pytest.mark.parametrize("region", [None, (0, 0, 110, 110), (90, 80, 110, 120)])
def test_any_patch_of_an_image_gives_its_circle(region):
    assert lshsk.stable_sketch(CIRCLE, region=region) == pytest.approx(unit(-0.64, 0, 0, 1, 0, 1), abs=0.005)


def test_a_patch_with_no_curve_is_refused():
    with pytest.raises(lshsk.InputError, match="no curve"):
        lshsk.stable_sketch(CIRCLE, region=(80, 80, 30, 30))


def test_ink_held_in_alpha_has_a_tile_map():
    opaque, clear = (lshsk.tile_map(CIRCLE | {"background": ground}) for ground in ("white", "transparent"))
    assert clear.shape == (9, 9, 10)
    assert np.corrcoef(opaque.ravel(), clear.ravel())[0, 1] > 0.99
