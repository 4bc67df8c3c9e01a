import json
import math
import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lshsk import InputError, LimitError
from lshsk.api.sources import as_picture
from lshsk.files.spec.shapes import Stroke

CIRCLE = {"type": "circle", "center": [32, 32], "radius": 20}
BOX = {"type": "rectangle", "center": [32, 32], "size": [40, 20], "angle": 20}


def ink(*shapes, **spec):
    return 1 - as_picture({"size": [64, 64], "shapes": list(shapes), **spec}).pixels[..., 0] / 255


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        (CIRCLE, math.pi * 400),
        ({**CIRCLE, "radius": 0.3}, math.pi * 0.09),
        ({"type": "ellipse", "center": [30, 33], "radii": [25, 9], "angle": 30}, math.pi * 225),
        ({"type": "rectangle", "center": [30.2, 33], "size": [40, 0.2], "angle": 17}, 8),
        ({"type": "triangle", "points": [[2, 2], [50, 2], [9, 42]]}, 960),
        ({"type": "polygon", "points": [[0, 0], [40, 0], [20, 10], [40, 40], [0, 40]]}, 1200),
        ({"type": "quadrilateral", "points": [[2, 2], [50, 2], [40, 22], [10, 22]]}, 780),
        ({**CIRCLE, "stroke_width": 3}, math.pi * 120),
        ({**CIRCLE, "stroke": "black", "fill": "black"}, math.pi * 20.5**2),
        ({**BOX, "corner_radius": 5}, 800 - (4 - math.pi) * 25),
        ({**BOX, "corner_radius": 99}, 400 + math.pi * 100),
        ({**BOX, "stroke_width": 4}, 480),
        ({**BOX, "stroke_width": 4, "corner_radius": 0}, 480 - (4 - math.pi) * 4),
        ({"type": "halfplane", "point": [32, 32], "angle": 71}, 2048),
        ({"type": "parabola", "vertex": [32, 28], "focal_length": 4, "angle": 90}, 2 / 3 * 48 * 36),
        ({"type": "hyperbola", "center": [32, 32], "radii": [16, 8]}, 256 * (2 * 3**0.5 - math.acosh(2))),
        ({"type": "ptf", "terms": {"x^3": 64**-2, "y": -1}}, 1024),
        ({"type": "ptf", "terms": {"x^20": -(40.0**-20), "1": 1}}, 40 * 64),
        ({"type": "intersection", "of": [CIRCLE, {"type": "halfplane", "point": [32, 0]}]}, math.pi * 200),
    ],
)
def test_each_shape_covers_its_area(shape, area):
    assert ink(shape).sum() == pytest.approx(area, abs=0.02 + area * 1e-4 + area**0.5 * 0.01)


def test_angles_are_clockwise_on_screen():
    bar = ink({"type": "ellipse", "center": [32, 32], "radii": [25, 4], "angle": 45})
    assert (bar[44, 44], bar[20, 44]) == (1, 0)
    lower = ink({"type": "halfplane", "point": [0, 32], "angle": 90})
    assert (lower[32].min(), lower[31].max()) == (1, 0)


@given(st.floats(0, 360), st.floats(3, 5))
def test_an_edge_pixel_is_its_covered_share(angle, x):
    found = ink({"type": "halfplane", "point": [x, 4], "angle": angle}, size=[8, 8])
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    v, u = (np.mgrid[:512, :512] + 0.5) / 64
    fine = np.clip(((u - x) * cos + (v - 4) * sin) * 64 + 0.5, 0, 1)
    assert np.abs(found - fine.reshape(8, 64, 8, 64).mean(axis=(1, 3))).max() <= 3.5 / 255


def test_shapes_that_abut_leave_no_seam():
    halves = [{"type": "triangle", "points": [[0, 0], [64, 63.3], corner]} for corner in ([200, -99], [-99, 200])]
    assert ink(*halves)[2:60, 2:60].min() == 1


def test_without_antialiasing_a_pixel_is_its_center():
    y, x = np.mgrid[:64, :64] + 0.5
    assert np.array_equal(ink(CIRCLE, antialias=False), np.hypot(x - 32, y - 32) <= 20)


def test_a_polynomial_is_the_gray_level_and_terms_have_many_spellings():
    y, x = np.mgrid[:64, :64] + 0.5
    found = ink({"type": "polynomial", "terms": {"1": 20, "x * y": 0.02, "yx": 0.02, "x**2": 0.03, "y^2": 0}})
    assert np.abs(255 * (1 - found) - np.clip(20 + 0.04 * x * y + 0.03 * x * x, 0, 255)).max() <= 0.5001


def test_shapes_are_painted_in_order_over_the_background():
    shapes = [{**CIRCLE, "fill": "red"}, {"type": "halfplane", "point": [32, 0], "fill": [0, 0, 255, 51]}]
    pixels = as_picture({"background": "transparent", "shapes": shapes}).pixels
    assert pixels.shape == (256, 256, 4)
    assert pixels[32, [0, 20, 40, 99]].tolist() == [[0] * 4, [255, 0, 0, 255], [204, 0, 51, 255], [0, 0, 255, 51]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_spec_saved_on_windows_is_the_same_spec(encoding):
    text = json.dumps({"size": [64, 64], "shapes": [CIRCLE]}, indent=2).replace("\n", "\r\n")
    assert np.array_equal(1 - as_picture(text.encode(encoding)).pixels[..., 0] / 255, ink(CIRCLE))


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ({**CIRCLE, "type": "circel"}, 'shapes[1].type: unknown type "circel"; did you mean "circle"?'),
        ({**CIRCLE, "centre": [0, 0]}, 'shapes[1]: unknown key "centre"; did you mean "center"?'),
        ({"type": "circle", "radius": 1}, 'shapes[1]: "center" is missing'),
        ({**CIRCLE, "radius": -2}, "shapes[1].radius: expected a number above 0, not -2"),
        ({**CIRCLE, "radius": math.nan}, "shapes[1].radius: expected a number"),
        ({**CIRCLE, "center": [1, "2"]}, 'shapes[1].center[1]: expected a number, not "2"'),
        ({**CIRCLE, "fill": "reddish"}, "shapes[1].fill: expected a color"),
        ({"type": "polygon", "points": [[0, 0], [1, 1]]}, "shapes[1].points: expected three or more points"),
        ({"type": "intersection", "of": [CIRCLE, 3]}, "shapes[1].of[1]: expected an object, not 3"),
        ({"type": "ptf", "terms": {"z": 1}}, 'shapes[1].terms: "z" is not a term'),
        ({"type": "ptf", "terms": {"x^999": 1}}, 'shapes[1].terms: "x^999" is past the limit'),
    ],
)
def test_a_mistake_is_named_with_its_place(shape, message):
    with pytest.raises(InputError, match=re.escape(message)):
        ink(CIRCLE, shape)


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"shapes": [\n{},]}', "line 2, column"), ('{"shapes": [], "shapes": []}', "twice"), ("[" * 9999, "nested")],
)
def test_bad_json_is_named(text, message):
    with pytest.raises(InputError, match=message):
        as_picture(text.encode())


def test_a_size_past_the_limit_is_refused():
    with pytest.raises(LimitError):
        ink(size=[20000, 20000])


def test_a_number_of_thousands_of_digits_is_named():
    with pytest.raises(InputError, match=r"size\[0\]: expected a number under"):
        as_picture(b'{"shapes": [], "size": [%s, 9]}' % (b"1" * 5000))


def test_a_stroke_of_many_corners_miters_only_the_sharp_ones_and_one_at_a_time():
    ring = 100 * np.exp(2j * np.pi * np.arange(400) / 400)
    assert not Stroke(ring, 3, True).miters
    jagged, xs = Stroke(ring * np.tile([1, 1.01], 200), 3, True), np.zeros(20_000)
    assert len(jagged.miters) == 400
    tracemalloc.start()
    try:
        jagged.contains(xs, xs), jagged.is_edge_near(xs, xs, 1)
        assert tracemalloc.get_traced_memory()[1] < 50 * len(xs)
    finally:
        tracemalloc.stop()
