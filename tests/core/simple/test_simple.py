from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lshsk.core.picture import Box, Labels, Picture
from lshsk.core.polynomials import evaluate, pixel_centers
from lshsk.core.simple import solve
from lshsk.core.simple.coefficients import coefficients
from lshsk.core.simple.fit import sketch_simple
from lshsk.core.simple.render import errors, render_simple
from lshsk.core.simple.sketch import FAMILIES, Layout, SimpleSketch
from lshsk.errors import DamagedError, InputError, LimitError, VersionError
from lshsk.files.stored import npz, simple_file

layouts = st.builds(Layout, st.sampled_from(FAMILIES), st.integers(1, 12), st.floats(0.05, 1), st.integers(0, 99))
sizes = st.tuples(st.integers(1, 40), st.integers(1, 40))


def buckets_of_pixels(layout, size):
    """(pixels, tables), straight from Definition 2.4, with no runs or pieces."""
    xs, ys = np.meshgrid(pixel_centers(size[0], 0, 1), pixel_centers(size[1], 0, 1))
    return layout.buckets_at(np.stack([xs.ravel(), ys.ravel()], axis=-1))


def matrix_a(layout, size):
    """(buckets, pixels), as in Definition 3.1."""
    return (buckets_of_pixels(layout, size)[..., None] == np.arange(layout.buckets)).mean(axis=1).T


def disk(side=48):
    y, x = np.mgrid[:side, :side] + 0.5
    return np.hypot(x - 0.45 * side, y - 0.55 * side) < 0.3 * side


def ramp(width=40, height=30):
    return np.add.outer(np.linspace(20, 90, height), np.linspace(0, 120, width)).astype(np.uint8)[..., None]


@given(layouts, sizes)
def test_a_pixel_is_the_mean_of_its_buckets(layout, size):
    values = np.random.default_rng(0).random((layout.buckets, 1), np.float32)
    means = values[buckets_of_pixels(layout, size), 0].mean(axis=1, dtype=float)
    rebuilt = render_simple(SimpleSketch((7, 7), layout, values), size)
    assert np.array_equal(rebuilt.pixels.ravel(), (255 * means).round())


@given(layouts)
def test_pixels_share_a_bucket_just_when_they_hash_alike(layout):
    points = np.random.default_rng(1).random((60, 2))
    buckets, keys = layout.buckets_at(points), layout.hashes.keys(points)
    assert np.array_equal(buckets[:, None] == buckets, keys[:, None] == keys)
    assert buckets.min() >= 0 and buckets.max() < layout.buckets


@pytest.mark.parametrize("family", FAMILIES)
def test_gray_images_get_the_closed_form_of_lemma_b5(family):
    pixels = np.random.default_rng(2).integers(0, 256, (14, 18, 1), np.uint8)
    layout, values = Layout(family, 6, 0.4, 5), pixels.ravel() / 255
    a = matrix_a(layout, (18, 14))
    penalty = solve.RIDGE_PENALTY / layout.buckets * len(values)
    expected = values.mean() + a @ np.linalg.solve(a.T @ a + penalty * np.eye(len(values)), values - values.mean())
    assert sketch_simple(Picture(pixels), layout).vector == pytest.approx(expected, abs=5e-3)


def test_two_valued_images_minimize_the_hinge_loss():
    sketch = sketch_simple(Picture(disk()[..., None] * np.uint8(255)))
    averaging = matrix_a(sketch.layout, sketch.size).T
    z, labels = 2 * sketch.vector - 1, np.where(disk().ravel(), 1, -1)
    pull = averaging.T @ (labels * np.maximum(0, 1 - labels * (averaging @ z))) / len(labels)
    assert sketch.loss == "hinge"
    assert pull == pytest.approx(solve.HINGE_PENALTY / len(z) * z, abs=1e-7)


@pytest.mark.parametrize("colors", [[[200, 30, 30], [10, 10, 90]], [[0, 0], [0, 255]], [[0, 0, 0, 0], [9, 99, 0, 128]]])
def test_two_colors_come_back_as_themselves(colors):
    pixels = np.array(colors, np.uint8)[disk().astype(int)]
    rebuilt = render_simple(sketch_simple(Picture(pixels))).pixels
    assert np.unique(rebuilt.reshape(-1, pixels.shape[-1]), axis=0).tolist() == sorted(colors)
    assert (rebuilt != pixels).any(axis=-1).mean() < 0.02


def test_color_and_alpha_are_rebuilt():
    picture = Picture(np.dstack([ramp(), 255 - ramp(), ramp()[::-1], 255 - ramp()[:, ::-1] // 2]))
    assert errors(sketch_simple(picture), picture)[0] < 0.6


def test_a_flat_image_is_exact():
    picture = Picture(np.full((1, 9, 1), 77, np.uint8))
    assert errors(sketch_simple(picture), picture) == (0, 0)


def test_a_label_mask_gets_no_new_levels():
    labels = Labels((0, 3, 20))
    rebuilt = render_simple(sketch_simple(Picture(labels.paints[:, 0][ramp() // 71], labels)), (100, 100))
    assert rebuilt.labels == labels
    assert np.array_equal(np.unique(rebuilt.pixels), labels.paints[:, 0])


def test_a_region_is_that_part_of_the_whole():
    sketch = sketch_simple(Picture(ramp()))
    whole = render_simple(sketch, (120, 90)).pixels
    assert np.array_equal(render_simple(sketch, (30, 60), Box(20, 5, 10, 20)).pixels, whole[15:75, 60:90])


def test_an_image_of_many_bands_is_fitted_as_a_small_one_is():
    large = sketch_simple(Picture(ramp(1600, 1500)))
    assert np.abs(render_simple(large, (40, 30)).pixels.astype(int) - ramp()).mean() < 1.5


@pytest.mark.parametrize("layout", [Layout(), Layout("hyperplane", 16), Layout(tables=8, width=0.05)])
def test_any_layout_gives_a_large_polynomials_coefficients(layout):
    theta = np.array([0.5, 0.1, -0.2, 0.1, 0.05, -0.1])
    pixels = (255 * evaluate(theta, pixel_centers(900), pixel_centers(600)[:, None])).round().astype(np.uint8)
    found = coefficients(sketch_simple(Picture(pixels[..., None]), layout), 2)
    assert found[:, 0] == pytest.approx(theta, abs=0.001)


@pytest.mark.parametrize("options", [{"family": "cubic"}, {"tables": 0}, {"width": 8}, {"width": np.nan}, {"seed": -1}])
def test_bad_layouts_are_refused(options):
    with pytest.raises(InputError):
        Layout(**options)


def test_limits_are_refused():
    with pytest.raises(LimitError, match="buckets"):
        Layout(width=0.001)
    with pytest.raises(LimitError, match="pieces"):
        sketch_simple(Picture(ramp(2000, 2000)), Layout(tables=256, width=0.1))
    with pytest.raises(InputError, match="no pixel"):
        sketch_simple(Picture(ramp(3, 3)), samples=1e-6)


def test_the_file_holds_the_whole_sketch(tmp_path):
    labels = Labels((0, 700), 16)
    sketch = sketch_simple(Picture(disk()[..., None] * np.uint8(255), labels), Layout("hyperplane", 5, 0.3, 8), 0.5)
    (tmp_path / "s.npz").write_bytes(data := simple_file.dumps(sketch))
    loaded = simple_file.from_arrays(npz.unpack(data))
    assert (loaded.size, loaded.layout, loaded.labels, loaded.samples) == ((48, 48), sketch.layout, labels, 0.5)
    assert np.array_equal(render_simple(loaded).pixels, render_simple(sketch).pixels)
    assert np.array_equal(np.load(tmp_path / "s.npz", allow_pickle=False)["vector"], sketch.vector)


@pytest.mark.parametrize(
    "damage",
    [
        {"vector": np.zeros(5, "f4")},
        {"vector": np.full(288, np.nan, "f4")},
        {"simple1": np.zeros(7)},
        {"simple1": np.full(7, np.inf)},
        {"simple1": np.zeros(())},
        {"palette": np.zeros((2, 3), "u1")},
        {"labels": np.array([8, 0, 256])},
    ],
)
def test_a_damaged_file_is_named_as_such(damage):
    arrays = npz.unpack(simple_file.dumps(sketch_simple(Picture(ramp()))))
    with pytest.raises(DamagedError):
        simple_file.from_arrays(arrays | damage)


def test_a_newer_or_oversized_file_is_refused():
    with pytest.raises(VersionError):
        simple_file.from_arrays({"simple2": np.zeros(7)})
    huge = replace(sketch_simple(Picture(ramp())), size=(10**6, 10**6))
    with pytest.raises(LimitError):
        simple_file.from_arrays(npz.unpack(simple_file.dumps(huge)))
