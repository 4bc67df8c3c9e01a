import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from drawn_sketches import BLUE, CLEAR, RED, WHITE, circle, dots, drawn, gaps, polyline, sketch_of, split_disk, square

from lshsk import render, render_svg
from lshsk.core.geometry.curves import Kind
from lshsk.core.picture import Box
from lshsk.core.sketch.model import Shading
from lshsk.files.writers.spelling import number
from lshsk.notices import collect_notices


def paths_of(sketch, **options):
    return [path.get("d") for path in ElementTree.fromstring(render_svg(sketch, **options)).findall(".//{*}path")]


def test_lines_are_lines_and_circles_are_arcs():
    sketch = sketch_of([WHITE, RED, BLUE], square(4, 4.5, 20, 0, 1), circle(45, 40, 10, 0, 2))
    assert paths_of(sketch) == ["m4 4.5h20v20h-20z", "m35 40a10 10 0 0 1 20 0 10 10 0 0 1-20 0z"]


def test_an_ellipse_keeps_its_radii_and_angle():
    ends = (12, 17), (52, 47)
    halves = [(*a, *b, (-10, 0, 1, 0), Kind.CONIC, 0, 1, 0) for a, b in (ends, ends[::-1])]
    assert paths_of(sketch_of([WHITE, RED], halves)) == ["m12 17a25 10 36.87 0 1 40 30 25 10 36.87 0 1-40-30z"]


def test_rounding_does_not_add_up():
    sketch = sketch_of([WHITE, RED], square(4.125, 4.03125, 20.46875, 0, 1))
    assert paths_of(sketch) == ["m4.13 4.03h20.46v20.47h-20.46z"]


@pytest.mark.parametrize("ground", [WHITE, CLEAR])
def test_a_hole_is_a_true_hole_and_an_island_a_path_of_its_own(ground):
    rings = circle(32, 32, 30, 0, 1), circle(32, 32, 22, 1, 0), circle(32, 32, 14, 0, 1), circle(32, 32, 6, 1, 0)
    sketch = sketch_of([ground, RED], *rings)
    assert [re.findall(r"a(\d+)", path) for path in paths_of(sketch)] == [["30", "22"], ["14", "6"]]
    assert drawn(sketch)[32, [32, 42, 50, 58]].tolist() == [list(color) for color in (ground, RED, ground, RED)]


def test_a_region_goes_on_under_what_fills_its_hole_unless_it_is_to_be_cut():
    sketch = sketch_of([CLEAR, RED, BLUE], square(4, 4, 50, 0, 1), circle(30, 30, 12, 1, 2))
    assert paths_of(sketch)[0] == "m4 4h50v50h-50z"
    assert paths_of(sketch, cut=True)[0] == "m4 4h50v50h-50zm38 26a12 12 0 0 0-24 0 12 12 0 0 0 24 0z"


def test_cut_strokes_lie_over_every_region_and_no_group_repeats():
    sketch = sketch_of([WHITE, RED, BLUE], square(4, 4, 50, 0, 2), polyline([(10, 30), (40, 30)], 2, 1))
    stroked = replace(sketch, widths={int(sketch.placements["path"][-1]): 4.0}, centerline=True)
    assert tuple(drawn(stroked, cut=True)[30, 25]) == RED
    twins = sketch_of([WHITE, RED, BLUE, RED], *(square(20 * n - 16, 4, 9, 0, n) for n in (1, 2, 3)))
    assert [len(group) for group in ElementTree.fromstring(render_svg(twins, cut=True))] == [1, 2, 1]


def test_cut_shapes_share_their_border_in_one_group_a_color():
    sketch = split_disk([WHITE, RED, BLUE])
    groups = ElementTree.fromstring(render_svg(sketch, cut=True))
    assert [group.get("id") for group in groups] == ["color-ffffff", "color-c80000", "color-0000c8"]
    assert paths_of(sketch, cut=True, background=False) == [
        "m8 25a25 25 0 0 1 48 14z",
        "m8 25l48 14a25 25 0 0 1-48-14z",
    ]


@pytest.mark.parametrize(
    ("terms", "tolerance", "element", "gap"),
    [
        ([0, 40, 25], None, "linearGradient", 4),
        ([-60, 10, 0, 50, 0, 50], None, "radialGradient", 4),
        ([0, 40, 0, 0, 10, 0], None, "Gradient", 15),
        ([0, 40, 0, 0, 10, 0], 5, "pattern", 3),
        ([0, 0, 0, 90, 0, -90], None, "pattern", 4),
    ],
)
@pytest.mark.parametrize("paint", [0, 1])
def test_a_shading_becomes_a_gradient_where_one_is_close_enough(terms, tolerance, element, gap, paint):
    shading = Shading(Box(0, 0, 64, 64), np.outer(terms, [1, 0.5, -0.3, 0]))
    plain = sketch_of([(120, 130, 140, 255), (130, 120, 110, 255)], square(8, 8, 48, 0, 1))
    sketch = replace(plain, shadings={paint: shading}, tolerance=tolerance)
    with collect_notices() as notices:
        server = ElementTree.fromstring(render_svg(sketch))[0][0]
    assert server.tag.endswith(element)
    assert len(server) == 2 or element != "linearGradient"
    assert any("--colors" in each for each in notices) == (element == "pattern")
    assert gaps(sketch, scale=2).max() <= gap


@pytest.mark.parametrize(("ink", "is_stroke"), [(RED, True), ((200, 0, 0, 100), False)])
def test_a_thin_line_is_a_stroke_unless_it_lets_the_ground_through_or_is_to_be_cut(ink, is_stroke):
    sketch = replace(sketch_of([WHITE, ink], polyline([(20, 30), (32, 24), (44, 34)], 0, 1)), widths={0: 1.5})
    assert ('stroke-width="1.5"' in render_svg(sketch)) == is_stroke
    assert "stroke" not in render_svg(sketch, cut=True)


def test_numbers_are_short():
    assert [number(value, 2) for value in (0.5, -0.004, -0.25, 100, 10.1)] == [".5", "0", "-.25", "100", "10.1"]


@pytest.mark.parametrize(("toward_white", "is_shown"), [(50, False), (200, True)])
def test_a_seam_between_two_shapes_is_no_mark(toward_white, is_shown):
    sketch = sketch_of([(0, 0, 0, 255), RED, WHITE], square(8.5, 8.5, 20, 0, 1), square(40, 40, 9, 0, 2))
    under = np.asarray(render(sketch))[12, 8, :3]
    sketch = replace(sketch, dots=dots((8, 12, *((255 - under) * (toward_white / 255)).astype(int))))
    assert ('id="dots"' in render_svg(sketch)) == is_shown


def test_a_faint_veil_is_no_gradient_unless_its_opacity_is_one():
    saddle = Shading(Box(0, 0, 64, 64), np.outer([0, 0, 0, 60.0, 0, -60], [0, 0, 0, 1]))
    sketch = replace(sketch_of([(0, 0, 0, 60), RED], square(28, 28, 8, 0, 1)), shadings={0: saddle})
    assert gaps(sketch, scale=2)[:40].max() <= 8
