import io
import json
from dataclasses import replace

import ezdxf
import numpy as np
import pytest
import resvg_py
import shapely
from drawn_sketches import gaps
from PIL import Image

import lshsk
from lshsk.core.geometry.paths import polyline, split_paths
from lshsk.core.picture import Labels, Picture
from lshsk.core.sketch.model import Shadow
from lshsk.core.trace.medial import _disks


def picture_of(markup, ground="white"):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="800" viewBox="0 0 200 200">{markup}</svg>'
    return Image.open(io.BytesIO(resvg_py.svg_to_bytes(svg_string=svg, background=ground))).reduce(4)


def pen(data, width, color="black"):
    rounded = 'stroke-linecap="round" stroke-linejoin="round"'
    return f'<path d="{data}" fill="none" stroke="{color}" stroke-width="{width}" {rounded}/>'


def traced(markup, **options):
    return lshsk.sketch(picture_of(markup), centerline=True, **options)


def lines_of(sketch):
    return [shapely.LineString(polyline(path).view(float).reshape(-1, 2)) for path in split_paths(sketch.strokes()[0])]


@pytest.mark.parametrize("width", [1.5, 4, 14])
@pytest.mark.parametrize(
    "truths",
    [
        [[(20, 30), (180, 170)], [(20, 160), (180, 45)]],
        [[(20, 40), (180, 50)], [(100, 45), (90, 180)]],
        [[(20, 20), (170, 30), (40, 120), (160, 175)]],
        [[(30, 30), (170, 35), (160, 170), (35, 160), (30, 30)]],
    ],
    ids=["cross", "tee", "zigzag", "ring"],
)
def test_lines_of_any_width_run_whole_through_junctions_and_corners(truths, width):
    sketch = traced("".join(pen("M" + "L".join(f"{x} {y}" for x, y in truth), width) for truth in truths))
    lines = lines_of(sketch)
    assert len(lines) == len(truths)
    for truth in map(shapely.LineString, truths):
        assert min(shapely.hausdorff_distance(truth, lines, densify=0.05)) < 0.8 + width / 20
    assert sketch.strokes()[1] == pytest.approx(width, abs=0.1)
    assert len(sketch.strokes()[0]) <= sum(len(truth) for truth in truths)
    assert not len(sketch.filled_borders())


def test_a_round_line_is_a_circle_to_a_plotter():
    sketch = traced('<circle cx="100" cy="90" r="60" fill="none" stroke="red" stroke-width="9"/>')
    (circle,) = ezdxf.read(io.StringIO(lshsk.Exporter("dxf", background=False)(sketch).decode())).modelspace()
    assert [*circle.dxf.center.vec2, circle.dxf.radius] == pytest.approx([100, 110, 60], abs=0.1)


def test_a_thin_line_and_a_thick_one_keep_their_own_widths():
    assert sorted(traced(pen("M20 100H100", 2) + pen("M100 100H180", 7)).strokes()[1]) == pytest.approx([2, 7], abs=0.1)


def test_blobs_stay_filled_and_lines_run_through_them():
    blobs = '<circle cx="80" cy="60" r="9"/><path d="M150 48L180 60L150 72zM40 120h60v40h-60z"/>'
    sketch = traced(pen("M20 60H160", 3) + blobs)
    (line,) = lines_of(sketch)
    assert line.length > 130
    assert lshsk.render_svg(sketch).count("<path") == 4
    assert (
        abs(
            np.asarray(lshsk.render(sketch).convert("L"), int) - picture_of(pen("M20 60H160", 3) + blobs).convert("L")
        ).max()
        < 128
    )


def test_a_solid_shape_with_a_neck_is_no_line():
    assert not traced(
        '<circle cx="55" cy="100" r="35"/><circle cx="145" cy="100" r="35"/>' + pen("M55 100H145", 14)
    ).widths


def test_a_scribble_is_followed_through_its_tangles():
    image = picture_of(pen("M20 100C200 20 60 190 70 90S180 150 90 100 150 90 180 160M30 150L170 85", 5))
    sketch = lshsk.sketch(image, centerline=True)
    assert 'fill="#000"' not in lshsk.render_svg(sketch)
    assert (abs(np.asarray(lshsk.render(sketch).convert("L"), int) - image.convert("L")) > 128).sum() < 100


def test_a_sliver_on_a_border_has_its_middle_there():
    """Its circumcenter lies 500 px outside, and a line that wound through that would cross the whole picture."""
    centers, radii, _ = _disks(np.array([[0, 1 + 0.001j, 2]]), np.full((1, 3), 1j))
    assert [centers[0], radii[0]] == pytest.approx([1, 0], abs=0.01)


def test_a_margin_is_no_line_but_a_ruled_frame_is():
    badge = '<rect x="6" y="6" width="188" height="188" rx="30" fill="blue"/>' + pen("M50 50L150 140", 9, "white")
    assert traced(badge).strokes()[1] == pytest.approx([9], abs=0.1)
    assert traced(pen("M0 0H200V200H0z", 12)).strokes()[1] == pytest.approx([6], abs=0.1)


def test_a_narrow_fill_is_no_line_but_a_line_on_a_fill_is():
    box = '<rect x="20" y="20" width="150" height="10" fill="gold" stroke="black" stroke-width="2"/>'
    sketch = traced(
        box + '<rect x="20" y="80" width="150" height="90" fill="blue"/>' + pen("M50 100L140 150", 5, "red")
    )
    assert sorted(sketch.strokes()[1]) == pytest.approx([2, 5], abs=0.1)
    assert lshsk.render(replace(sketch, widths=dict.fromkeys(sketch.widths, 0.1))).getpixel((96, 123))[:3] == (
        0,
        0,
        255,
    )


def test_a_line_runs_on_to_the_frame_and_to_another_ink():
    (left, right) = sorted(
        line.bounds[::2] for line in lines_of(traced(pen("M-9 60H100", 8) + pen("M100 10V190", 8, "red")))
    )
    assert left == pytest.approx((0, 96), abs=0.5)
    assert right == pytest.approx((100, 100), abs=0.5)


@pytest.fixture(scope="module")
def crossing():
    return traced(pen("M20 30L180 170", 6, "#c00") + pen("M20 160Q100 40 180 45", 6, "#c00"))


@pytest.mark.parametrize("kind", ["svg", "pdf"])
@pytest.mark.parametrize("options", [{}, {"cut": True}, {"background": False}, {"region": (10, 60, 100, 120)}])
def test_every_format_draws_the_round_pen_as_the_png_does(crossing, kind, options):
    assert np.quantile(gaps(crossing, kind, scale=2, **options), 0.9995) < 85


def test_a_part_is_still_strokes_and_holds_nothing_else(crossing):
    part = lshsk.sketch(crossing, region=(0, 100, 70, 100))
    (line,) = lines_of(part)
    assert shapely.box(0, 0, 70, 100).covers(line)


def test_strokes_cast_a_shadow(crossing):
    assert np.quantile(gaps(replace(crossing, shadow=Shadow(9, 0, 2, (0, 0, 0, 200)))), 0.99) < 30


def test_strokes_are_stored(crossing):
    assert lshsk.render_svg(lshsk.dumps(crossing)) == lshsk.render_svg(crossing)


def test_a_tolerance_still_bounds_the_picture():
    image = picture_of('<path d="M20 30H180V170" fill="none" stroke="black" stroke-width="9"/>').convert("L")
    sketch = lshsk.sketch(image, centerline=True, tolerance=10)
    assert len(sketch.widths) == 1
    assert abs(np.asarray(lshsk.render(sketch), int) - image).max() <= 10


def test_a_masks_roads_become_labeled_lines():
    labels = Labels((0, 5), 8)
    roads = np.asarray(picture_of(pen("M20 30L180 170", 9)).convert("L")) < 128
    sketch = lshsk.sketch(Picture(labels.paints[roads.astype(int)], labels), centerline=True)
    (road,) = json.loads(lshsk.Exporter("geojson", background=False)(sketch))["features"]
    assert road["properties"] == {"label": 5, "width": pytest.approx(9, abs=0.2)}
    assert shapely.geometry.shape(road["geometry"]).hausdorff_distance(shapely.LineString([(20, 30), (180, 170)])) < 1.5
