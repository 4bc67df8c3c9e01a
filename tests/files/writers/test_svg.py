import io
import re
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
import resvg_py
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from lshsk.core.geometry.curves import CURVE, Kind
from lshsk.core.geometry.polygons import contains
from lshsk.core.picture import Box
from lshsk.core.secondary import merge_paths
from lshsk.core.sketch.faces import regions_of
from lshsk.core.sketch.model import Inset, Shading, Sketch
from lshsk.core.sketch.render import render
from lshsk.files.writers import svg
from lshsk.files.writers.png import encode_png, to_image
from lshsk.files.writers.svg_paths import number

WHITE, RED, BLUE, CLEAR = (255, 255, 255, 255), (200, 0, 0, 255), (0, 0, 200, 255), (0, 0, 0, 0)


def polyline(points, left, right):
    return [(*a, *b, (0, 0, 0, 0), Kind.LINE, left, right, 0) for a, b in pairwise(points)]


def circle(x, y, radius, outside, inside):
    ends = (x - radius, y), (x + radius, y)
    return [(*a, *b, (-radius, 0, 1, 0), Kind.ARC, outside, inside, 0) for a, b in (ends, ends[::-1])]


def square(x, y, side, outside, inside):
    return polyline([(x, y), (x + side, y), (x + side, y + side), (x, y + side), (x, y)], outside, inside)


def sketch_of(paints, *paths):
    curves = np.array([(*curve[:-1], number) for number, path in enumerate(paths) for curve in path], CURVE)
    return Sketch((64, 64), np.array(paints, np.uint8), *merge_paths(curves))


def split_disk(paints):
    """Paint 1 above a slanting diameter and paint 2 below it."""
    left, right = (8, 25), (56, 39)
    upper, lower = (
        [(*left, *right, (-25, 0, 1, 0), Kind.ARC, 0, 1, 0)],
        [(*right, *left, (-25, 0, 1, 0), Kind.ARC, 0, 2, 0)],
    )
    return sketch_of(paints, upper, lower, polyline([left, right], 1, 2))


def drawn(sketch, size=None, region=None):
    png = resvg_py.svg_to_bytes(svg_string=svg.dumps(sketch, size, region).decode(), skip_system_fonts=True)
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"), int)


def paths_of(sketch, **view):
    return [path.get("d") for path in ElementTree.fromstring(svg.dumps(sketch, **view)).findall("{*}path")]


def gaps(sketch, size, region=None):
    """Between resvg's picture of the SVG and our own of the sketch, premultiplied."""
    ours = np.asarray(to_image(render(sketch, size, region)).convert("RGBA"), int)
    a, b = (np.dstack([p[..., :3] * p[..., 3:] / 255, p[..., 3]]) for p in (drawn(sketch, size, region), ours))
    return abs(a - b).max(axis=-1)


shapes = st.one_of(
    st.tuples(st.just(Kind.ARC), st.floats(0.01, 20).map(lambda height: (height, 0, (height / 13) ** 2, 0))),
    st.tuples(st.just(Kind.CONIC), st.tuples(st.floats(0.5, 18), st.floats(-6, 6), st.floats(-0.9, 5), st.just(0))),
    st.tuples(st.just(Kind.POLYNOMIAL), st.tuples(st.floats(9, 12), *[st.floats(-3, 3)] * 3)),
)


@given(shapes)
def test_every_kind_of_curve_is_drawn_where_the_sketch_has_it(shape):
    lens = [(20, 24, 44, 34, shape[1], shape[0], 1, 0, 0), *polyline([(44, 34), (20, 24)], 1, 0)]
    # A third of a pixel at 4x: resvg's own anti-aliasing has steps of a quarter.
    assert gaps(sketch_of([WHITE, (0, 0, 0, 255)], lens), (256, 256)).max() < 85


def test_lines_are_lines_and_circles_are_arcs():
    sketch = sketch_of([WHITE, RED, BLUE], square(4, 4.5, 20, 0, 1), circle(45, 40, 10, 0, 2))
    assert paths_of(sketch) == ["m4 4.5h20v20h-20z", "m35 40a10 10 0 0 1 20 0 10 10 0 0 1-20 0z"]


def test_an_ellipse_keeps_its_radii_and_angle():
    ends = (12, 17), (52, 47)
    halves = [(*a, *b, (-10, 0, 1, 0), Kind.CONIC, 0, 1, 0) for a, b in (ends, ends[::-1])]
    assert paths_of(sketch_of([WHITE, RED], halves)) == ["m12 17a25 10 36.87 0 1 40 30 25 10 36.87 0 1-40-30z"]


@pytest.mark.parametrize("ground", [WHITE, CLEAR])
def test_a_hole_is_a_true_hole_and_an_island_a_path_of_its_own(ground):
    rings = circle(32, 32, 30, 0, 1), circle(32, 32, 22, 1, 0), circle(32, 32, 14, 0, 1), circle(32, 32, 6, 1, 0)
    sketch = sketch_of([ground, RED], *rings)
    assert [re.findall(r"a(\d+)", path) for path in paths_of(sketch)] == [["30", "22"], ["14", "6"]]
    assert drawn(sketch)[32, [32, 42, 50, 58]].tolist() == [list(color) for color in (ground, RED, ground, RED)]


def test_a_region_goes_on_under_what_fills_its_hole():
    sketch = sketch_of([CLEAR, RED, BLUE], square(4, 4, 50, 0, 1), circle(30, 30, 12, 1, 2))
    assert paths_of(sketch)[0] == "m4 4h50v50h-50z"


def test_a_clear_hole_in_an_opaque_ground_stays_clear():
    pixels = drawn(sketch_of([WHITE, CLEAR, RED], circle(32, 32, 20, 0, 1), square(28, 28, 8, 1, 2)))
    assert pixels[32, [2, 20, 32]].tolist() == [list(WHITE), list(CLEAR), list(RED)]


@pytest.mark.parametrize("side", [32, 64, 100, 512])
def test_no_gap_shows_between_neighbors(side):
    y, x = (np.mgrid[:side, :side] + 0.5) * 64 / side
    inside = np.hypot(x - 32, y - 32) < 25 - 128 / side
    assert drawn(split_disk([CLEAR, RED, BLUE]), (side, side))[inside, 3].min() >= 254


@pytest.mark.parametrize(
    "paints", [[CLEAR, (200, 0, 0, 100), BLUE], [CLEAR, RED, (0, 0, 200, 100)], [WHITE, RED, BLUE]]
)
def test_traps_stay_hidden(paints):
    assert gaps(split_disk(paints), (512, 512)).max() < 85


def test_a_trap_stays_inside_a_thin_wedge():
    tip, upper, lower = (4, 30), (60, 30), (60, 31.5)
    block = polyline([tip, (4, 4), (60, 4), upper], 0, 1)
    sketch = sketch_of(
        [WHITE, (0, 0, 0, 255), WHITE], block, polyline([tip, upper], 1, 2), polyline([upper, lower, tip], 0, 2)
    )
    assert drawn(sketch, (512, 512))[241:].min() == 255


def test_squares_that_touch_at_a_corner_are_two_regions():
    first = polyline([(20, 20), (10, 20), (10, 10)], 0, 1), polyline([(10, 10), (20, 10), (20, 20)], 0, 1)
    second = polyline([(30, 30), (20, 30), (20, 20)], 0, 1), polyline([(20, 20), (30, 20), (30, 30)], 0, 1)
    regions = regions_of(sketch_of([WHITE, RED], *first, *second).borders(), (64, 64))
    assert [region.outer.area for region in regions] == pytest.approx([64 * 64, 100, 100])


def test_containment_matches_the_disk():
    points = np.random.default_rng(0).uniform(-2, 2, (500, 2)).view(complex).ravel()
    assert np.array_equal(contains(np.exp(1j * np.linspace(0, 2 * np.pi, 2000)), points), abs(points) < 1)


def test_any_size_and_region():
    sketch = sketch_of([WHITE, RED, BLUE], square(4, 4, 20, 0, 1), circle(45, 40, 10, 0, 2))
    assert gaps(sketch, (300, 100), Box(30, 28, 20, 24)).mean() < 0.5
    assert len(paths_of(sketch, region=Box(30, 28, 20, 24))) == 1


@pytest.mark.parametrize(
    ("terms", "element"),
    [
        ([0, 40, 25], "linearGradient"),
        ([-60, 10, 0, 50, 0, 50], "radialGradient"),
        ([0, 0, 0, 40, 30, -40], "pattern"),
    ],
)
@pytest.mark.parametrize("paint", [0, 1])
def test_a_shading_becomes_a_gradient_where_one_fits(terms, element, paint):
    shading = Shading(Box(0, 0, 64, 64), np.outer(terms, [1, 0.5, -0.3, 0]))
    plain = sketch_of([(120, 130, 140, 255), (130, 120, 110, 255)], square(8, 8, 48, 0, 1))
    sketch = replace(plain, shadings={paint: shading})
    assert ElementTree.fromstring(svg.dumps(sketch))[0][0].tag.endswith(element)
    assert gaps(sketch, (128, 128)).max() <= 4


@pytest.mark.parametrize(("ink", "is_stroke"), [(RED, True), ((200, 0, 0, 100), False)])
def test_a_thin_line_is_a_stroke_unless_it_lets_the_ground_through(ink, is_stroke):
    lines = sketch_of([WHITE, ink], circle(32, 32, 20, 0, 1), polyline([(20, 30), (32, 24), (44, 34)], 0, 1))
    sketch = replace(lines, widths={0: 1.5, 1: 1})
    assert (b'stroke-width="1.5"' in svg.dumps(sketch)) == is_stroke
    assert gaps(sketch, (512, 512)).max() < 85


def test_an_inset_replaces_what_lies_beneath():
    pixels = np.random.default_rng(0).integers(0, 2, (16, 24, 1), np.uint8).repeat(4, axis=2) * 255
    inset = Inset(Box(10, 20, 24, 16), encode_png(Image.fromarray(pixels)))
    sketch = replace(sketch_of([CLEAR, RED], square(4, 4, 50, 0, 1)), insets=(inset,))
    assert gaps(sketch, (64, 64)).max() <= 1


def test_a_blank_sketch_is_just_its_color():
    assert (drawn(Sketch((3, 2), np.array([[90]], np.uint8))) == [90, 90, 90, 255]).all()


def test_numbers_are_short():
    assert [number(value, 2) for value in (0.5, -0.004, -0.25, 100, 10.1)] == [".5", "0", "-.25", "100", "10.1"]
