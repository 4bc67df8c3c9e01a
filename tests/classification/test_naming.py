import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from shape_specs import circle, drawing, polygon, regular, star

import lshsk
from lshsk.api.sources import as_picture
from lshsk.core.picture import premultiply

SHAPES = {
    "circle": {"center": [45.3, 50.6], "radius": 30.2},
    "ellipse": {"center": [48.4, 46.1], "radii": [36.0, 17.5], "angle": 130.0},
    "parabola": {"vertex": [40.0, 55.0], "focal_length": 7.0, "angle": 320.0},
    "hyperbola": {"center": [47.0, 50.0], "radii": [13.0, 16.0], "angle": 25.0},
    "halfplane": {"point": [48.0, 48.0], "angle": 200.0},
    "triangle": {"points": [[50.0, 10.0], [85.0, 70.0], [15.0, 80.0]]},
    "rectangle": {"center": [48.5, 47.0], "size": [60.0, 28.0], "angle": -20.0},
    "quadrilateral": {"points": [[18.0, 28.0], [68.0, 28.0], [83.0, 68.0], [13.0, 68.0]]},
    "polygon": {"points": [[45.0, 8.0], [85.0, 35.0], [75.0, 82.0], [25.0, 85.0], [10.0, 40.0]]},
}
LOOKS = {
    "dark on light": ("black", {}),
    "light on dark": ("white", {"background": "#123"}),
    "transparent": ("#ffffff", {"background": "transparent"}),
    "hard": ("black", {"antialias": False}),
}


def assert_parameters(found, expected, pixels):
    assert found.keys() == expected.keys()
    for key, value in expected.items():
        np.testing.assert_allclose(found[key], value, atol=pixels * (4 if key == "angle" else 1), err_msg=key)


@pytest.mark.parametrize("label", SHAPES)
def test_a_shape_is_named_and_measured(label):
    found = lshsk.classify(drawing({"type": label, **SHAPES[label]}))
    assert (found.label, found.confidence > 0.9) == (label, True)
    assert_parameters(found.parameters, SHAPES[label], 0.1)


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize("label", SHAPES)
def test_the_spec_redraws_the_image(label, look):
    fill, options = LOOKS[look]
    spec = drawing({"type": label, **SHAPES[label], "fill": fill}, **options)
    found = lshsk.classify(spec)
    assert found.label == label
    original, redrawn = (premultiply(as_picture(each).pixels) for each in (spec, found.spec))
    assert abs(original - redrawn).mean() < (2 if look == "hard" else 0.3)


@pytest.mark.parametrize("label", SHAPES)
def test_noise_and_jpeg_do_not_change_the_name(label):
    clean = as_picture(drawing({"type": label, **SHAPES[label]})).pixels[..., 0]
    noisy = 50 + 0.6 * clean + np.random.default_rng(0).normal(0, 8, clean.shape)
    packed = io.BytesIO()
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(packed, "JPEG")
    assert lshsk.classify(packed.getvalue()).label == label


@given(st.floats(14, 40), st.floats(0.35, 0.9), st.floats(5, 175))
def test_any_ellipse_is_measured(major, ratio, angle):
    ellipse = {"center": [48.2, 47.7], "radii": [major, major * ratio], "angle": angle}
    assert_parameters(lshsk.classify(drawing({"type": "ellipse", **ellipse})).parameters, ellipse, 0.2)


@pytest.mark.parametrize(
    "shapes",
    [
        pytest.param([], id="blank"),
        pytest.param([polygon(regular(200, 44)[:101])], id="half disk"),
        pytest.param(
            [circle(48, 48, 30, stroke_width=12), polygon([-4 - 32j, 12 - 46j, 4 - 32j])], id="ring with a spur"
        ),
        pytest.param([polygon(regular(400) * (1 + 0.03 * np.cos(np.pi * np.arange(400) / 10)))], id="gear"),
        pytest.param([circle(48, 48, 35), circle(48, 48, 20, fill="white"), circle(58, 48, 18)], id="a crescent hole"),
        pytest.param([circle(48, 48, 35), circle(60, 48, 30, fill="white")], id="crescent"),
        pytest.param([polygon(regular(200) * (1 + 0.06 * np.cos(np.pi * 3 * np.arange(200) / 100)))], id="blob"),
        pytest.param([polygon(star(0.45)), circle(30, 48, 14)], id="star with a round bump"),
    ],
)
@pytest.mark.parametrize("antialias", [True, False])
def test_anything_else_is_other(shapes, antialias):
    found = lshsk.classify(drawing(*shapes, antialias=antialias))
    assert (found.label, found.parameters, found.spec) == ("other", {}, None)


@pytest.mark.parametrize(("points", "corners"), [(star(0.45), 10), (regular(12), 12)])
def test_a_polygon_may_be_concave_or_nearly_round(points, corners):
    assert len(lshsk.classify(drawing(polygon(points, turn=7))).parameters["points"]) == corners


@pytest.mark.parametrize(
    ("label", "parameters"),
    [
        ("circle", {"center": [10, 30], "radius": 40}),
        ("circle", {"center": [48, 48], "radius": 48}),
        ("triangle", {"points": [[50, -15], [85, 70], [15, 80]]}),
        ("triangle", {"points": [[48, 0], [96, 96], [0, 96]]}),
        ("rectangle", {"center": [20, 48], "size": [40, 50], "angle": 0}),
        ("rectangle", {"center": [48, 48], "size": [70, 3], "angle": 30}),
    ],
)
def test_shapes_that_are_cropped_or_thin(label, parameters):
    found = lshsk.classify(drawing({"type": label, **parameters}))
    assert found.label == label
    assert_parameters(found.parameters, parameters, 0.6)


def test_separate_shapes_are_listed_in_reading_order():
    square = {"type": "rectangle", "center": [70, 70], "size": [24, 24], "fill": "#0000ff"}
    ring = circle(25, 72, 15), circle(25, 72, 8, fill="white")
    found = lshsk.classify(drawing(square, *ring, circle(30, 25, 15, fill="red")))
    assert found.label == "other"
    assert [(each.label, each.fill) for each in found.shapes] == [
        ("circle", "#ff0000"),
        ("circle", None),
        ("rectangle", "#0000ff"),
    ]
    assert found.shapes[0].box == pytest.approx((15, 10, 30, 30), abs=0.2)


def test_dust_is_passed_over():
    assert (
        lshsk.classify(drawing(circle(48, 48, 35), circle(5, 5, 1), circle(40, 40, 1, fill="white"))).label == "circle"
    )


def test_a_stored_sketch_is_as_good_as_its_image():
    spec = drawing({"type": "ellipse", **SHAPES["ellipse"]})
    assert lshsk.classify(lshsk.dumps(lshsk.sketch(spec))).parameters == lshsk.classify(spec).parameters
