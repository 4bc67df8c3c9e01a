import json
from dataclasses import replace

import numpy as np
import pytest
import shapely
from drawn_sketches import BLUE, RED, WHITE, circle, dots, sketch_of, split_disk, square
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import lshsk
from lshsk.core.picture import Labels, Picture


def read(sketch, **options):
    features = json.loads(lshsk.Exporter("geojson", **options)(sketch))["features"]
    shapes = np.array([shapely.geometry.shape(feature["geometry"]) for feature in features])
    assert shapely.is_valid(shapes).all()
    assert all(shape.exterior.is_ccw for shape in shapes)
    return shapes, [feature["properties"] for feature in features]


def mask_of(values):
    found, numbers = np.unique(values, return_inverse=True)
    labels = Labels(tuple(found.tolist()), 16)
    return Picture(labels.paints[numbers.reshape(values.shape)], labels)


def drawn_again(shapes, properties, shape):
    ys, xs = np.indices(shape) + 0.5
    insides = np.array([shapely.contains_xy(each, xs, ys) for each in shapes])
    assert (insides.sum(axis=0) == 1).all()
    return np.array([each["label"] for each in properties])[insides.argmax(axis=0)]


@given(st.integers(0, 1000), st.sampled_from([0, 0.7, 2]), st.booleans())
def test_a_masks_polygons_tile_it_and_give_its_labels_back(seed, blur, pixelated):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random((4, 18, 23)), (0, blur, blur))
    values = np.array([0, 3, 700, 26001])[noise.argmax(axis=0)]
    shapes, properties = read(mask_of(values), pixelated=pixelated)
    assert np.array_equal(drawn_again(shapes, properties, values.shape), values)
    assert len(shapes) == sum(ndimage.label(values == value)[1] for value in np.unique(values))
    assert shapely.coverage_is_valid(shapes)
    assert shapely.area(shapes).sum() == values.size


def test_a_black_and_white_mask_comes_back_too():
    is_white = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(60, 60)), 1.5) > 0
    shapes, properties = read(is_white.astype(np.uint8) * 255)
    labels = [{"label": each["color"] == "#ffffff"} for each in properties]
    assert np.array_equal(drawn_again(shapes, labels, is_white.shape), is_white)


def test_a_round_label_needs_far_fewer_points_than_its_stairs():
    ys, xs = np.indices((100, 100))
    mask = mask_of(7 * (np.hypot(xs - 50, ys - 50) < 40))
    (disk,), properties = read(mask, background=False)
    (stairs,), _ = read(mask, background=False, pixelated=True)
    assert properties == [{"label": 7}]
    assert len(disk.exterior.coords) < len(stairs.exterior.coords) / 2


def test_a_region_of_a_mask_is_scaled_and_has_only_its_own_labels():
    values = np.arange(4).repeat(8)[None].repeat(16, axis=0)
    shapes, properties = read(mask_of(values), region=(8, 0, 16, 8), scale=2)
    assert [shape.bounds for shape in shapes] == [(0, 0, 16, 16), (16, 0, 32, 16)]
    assert properties == [{"label": 1}, {"label": 2}]


def test_neighbors_share_their_points():
    shapes, properties = read(split_disk([WHITE, RED, BLUE]))
    assert [each["color"] for each in properties] == ["#ffffff", "#c80000", "#0000c8"]
    assert shapely.coverage_is_valid(shapes)
    assert shapely.area(shapes) == pytest.approx([64 * 64 - np.pi * 625, np.pi * 625 / 2, np.pi * 625 / 2], rel=0.01)


def test_curves_that_cross_by_a_hair_still_make_valid_polygons():
    shapes, _ = read(sketch_of([WHITE, RED, BLUE], circle(32, 32, 20, 0, 1), circle(42.1, 32, 10, 1, 2)))
    assert shapely.coverage_is_valid(shapes)
    assert shapely.area(shapes).sum() == pytest.approx(64 * 64)


@pytest.mark.parametrize("paint", [0, 128])
def test_only_label_0_is_the_ground_of_a_mask_that_is_kept_as_pixels(paint):
    values, labels = np.random.default_rng(0).integers(0, 256, (64, 64)), Labels(tuple(range(256)), 8)
    sketch = replace(lshsk.sketch(Picture(labels.paints[values], labels)), paints=labels.paints[[paint]])
    assert sketch.insets
    assert {each["label"] for each in read(sketch, background=False)[1]} == set(range(1, 256))


def test_a_dot_on_the_frame_leaves_its_region_whole():
    sketch = replace(sketch_of([WHITE, RED], square(0, 0, 20, 0, 1)), dots=dots((0, 9, *np.subtract(WHITE, RED))))
    features = json.loads(lshsk.Exporter("geojson")(sketch))["features"]
    assert sorted(shapely.geometry.shape(each["geometry"]).area for each in features) == [400, 64 * 64 - 400]


def test_nothing_lies_beyond_a_region_of_fractions():
    shapes, _ = read(sketch_of([WHITE, RED], circle(32, 32, 20, 0, 1)), region=(10.5, 20.25, 30, 20), scale=4)
    assert shapely.total_bounds(shapes).tolist() == [0, 0, 4 * 31, 4 * 21]
