import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lshsk.core.geometry.bezier import split, transform
from lshsk.core.geometry.curves import CURVE, Kind, bounds, lengths, nearest, points_at, reverse, sample
from lshsk.core.geometry.polygons import signed_area
from lshsk.core.picture import Box
from lshsk.core.secondary import merge_paths
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketch.placing import sides_of
from lshsk.core.sketch.quantize import snap_curves
from lshsk.core.sketch.render import render

TS = np.linspace(-1, 1, 33)
places = st.floats(20, 44)


def path(*rows):
    return np.array([(*ends, [*shape, 0, 0, 0, 0][:4], kind, 0, 1, 0) for ends, kind, shape in rows], CURVE)


def circle(x, y, radius):
    """Clockwise, so that the ink is inside."""
    ends = (x - radius, y, x + radius, y), (x + radius, y, x - radius, y)
    return path(*((half, Kind.ARC, (-radius, 0, 1)) for half in ends))


def polygon(points):
    return path(*(((*a, *b), Kind.LINE, ()) for a, b in zip(points, [*points[1:], points[0]], strict=True)))


@st.composite
def any_curve(draw, kinds=tuple(Kind)):
    kind, height = draw(st.sampled_from(kinds)), draw(st.floats(2, 20)) * draw(st.sampled_from([-1, 1]))
    params = {
        Kind.LINE: (),
        Kind.ARC: (height, 0, (height / 10) ** 2),
        Kind.CONIC: (height, draw(st.floats(-8, 8)), draw(st.floats(-0.7, 3))),
        Kind.POLYNOMIAL: (height / 8, *(draw(st.floats(-1, 1)) for _ in range(3))),
    }
    half = 10 * np.exp(1j * draw(st.floats(0, 6.3)))
    return path(((3 - half.real, 5 - half.imag, 3 + half.real, 5 + half.imag), kind, params[kind]))


def furthest(curve, other):
    points = points_at(curve, TS)[0]
    return abs(nearest(other, points) - points).max()


def ink(curves, size=None, region=None):
    sketch = Sketch((64, 64), np.array([[0], [255]], np.uint8), *merge_paths(curves, {})[:2])
    return render(sketch, size, region).pixels[..., 0] / 255


@given(st.floats(0.05, 1.9))
def test_an_arc_lies_on_its_circle(height):
    points = points_at(path(((-1, 0, 1, 0), Kind.ARC, (height, 0, height**2))), TS)[0]
    radius = (1 + height**2) / (2 * height)
    assert abs(points - 1j * (height - radius)) == pytest.approx(radius)


def test_each_curve_may_have_its_own_times():
    sides = polygon([(0, 0), (4, 0), (4, 2)])
    assert points_at(sides, [[-1], [0], [1]]).ravel() == pytest.approx([0, 4 + 1j, 0])
    with pytest.raises(ValueError, match="one for each curve"):
        points_at(sides, [[-1], [0]])


@given(st.floats(2, 20), st.floats(-8, 8), st.floats(-0.7, 3))
def test_a_conic_meets_its_equation(height, skew, k):
    points = points_at(path(((-10, 0, 10, 0), Kind.CONIC, (height, skew, k))), TS)[0]
    x, y = points.real, points.imag
    w = y / height
    assert ((x - skew * w) / 10) ** 2 == pytest.approx((1 - w) * (1 + k * w), abs=1e-9)


@given(any_curve(), st.floats(-1, 0.8), st.floats(0.05, 2))
def test_a_split_curve_is_that_stretch_of_the_whole(whole, first, span):
    last = min(first + span, 1)
    part = split(whole, first, last)
    assert part["kind"] == whole["kind"]
    assert points_at(part, [-1, 1]) == pytest.approx(points_at(whole, [first, last]))
    assert furthest(part, whole) < (0.03 if whole["kind"] == Kind.POLYNOMIAL else 1e-6)
    assert lengths(part) == pytest.approx(abs(np.diff(points_at(whole, np.linspace(first, last, 999)))).sum(), rel=0.03)


@given(any_curve((Kind.LINE, Kind.ARC, Kind.CONIC)), st.floats(0.5, 2), st.floats(-1, 1), st.floats(-0.01, 0.01))
def test_a_projective_map_takes_a_conic_exactly_to_a_conic(curve, stretch, shear, tilt):
    matrix = np.array([[stretch, shear, 4], [0, 1, -7], [tilt, tilt / 2, 1]])
    points = points_at(curve, TS)[0]
    x, y, w = matrix @ [points.real, points.imag, np.ones(len(TS))]
    assert nearest(transform(curve, matrix), (x + 1j * y) / w)[0] == pytest.approx((x + 1j * y) / w, abs=1e-6)


@given(any_curve())
def test_a_mirror_keeps_the_kind_and_swaps_the_paints(curve):
    mirrored = transform(curve, [[2, 0, 1], [0, -2, 0]])
    assert points_at(mirrored, TS) == pytest.approx(2 * points_at(curve, TS).conj() + 1)
    assert mirrored[["kind", "left", "right"]].tolist() == curve[["kind", "right", "left"]].tolist()


@given(any_curve())
def test_bounds_touch_the_curve_on_all_four_sides(curve):
    points = points_at(curve, np.linspace(-1, 1, 4001))[0]
    expected = [points.real.min(), points.imag.min(), points.real.max(), points.imag.max()]
    assert bounds(curve)[0] == pytest.approx(expected, abs=1e-3)


@given(any_curve())
def test_a_reversed_curve_has_the_same_points_and_paints(curve):
    assert points_at(reverse(curve), TS)[0, ::-1] == pytest.approx(points_at(curve, TS)[0])
    assert reverse(curve)[["left", "right"]].tolist() == [(1, 0)]


@given(st.floats(0.1, 3), st.floats(1, 60))
def test_the_nearest_point_of_a_circle_lies_on_the_same_ray(angle, distance):
    ray = np.exp(-1j * np.array([angle]))
    assert nearest(circle(0, 0, 30)[:1], distance * ray)[0] == pytest.approx(30 * ray, abs=1e-4)


def test_samples_have_the_length_and_the_right_hand_normals_of_a_circle():
    samples = sample(circle(0, 0, 30), 0.5)
    assert samples["length"].sum() == pytest.approx(60 * np.pi, rel=1e-4)
    assert samples["nx"] == pytest.approx(-samples["x"] / 30, abs=1e-4)


@given(places, places, st.floats(2, 18), st.sampled_from([0.5, 1, 2.5]))
def test_a_disc_is_drawn_with_its_area_at_any_scale(x, y, radius, scale):
    drawn = ink(circle(x, y, radius), (int(64 * scale),) * 2)
    assert drawn.sum() / scale**2 == pytest.approx(np.pi * radius**2, abs=0.12 * radius)


@given(st.lists(st.tuples(places, places), min_size=3, max_size=3))
def test_a_triangle_is_drawn_with_its_area(points):
    area = signed_area(np.array(points) @ [1, 1j])
    assert ink(polygon(points if area > 0 else points[::-1])).sum() == pytest.approx(abs(area), abs=0.2)


@given(st.integers(0, 50), st.integers(0, 50), st.integers(1, 14), st.integers(1, 14))
def test_a_region_is_that_part_of_the_whole(x, y, width, height):
    part = ink(circle(30.3, 33.1, 21), (2 * width, 2 * height), Box(x, y, width, height))
    whole = ink(circle(30.3, 33.1, 21), (128, 128))
    assert part == pytest.approx(whole[2 * y : 2 * (y + height), 2 * x : 2 * (x + width)], abs=1.1 / 255)


@given(st.floats(2, 20), st.floats(-8, 8), st.floats(-0.7, 3))
def test_the_storage_grid_moves_a_curve_by_less_than_a_twentieth_of_a_pixel(height, skew, k):
    exact = path(((-10.01, 0.3, 10.02, 0.3), Kind.CONIC, (height, skew, k)))
    snapped = exact.copy()
    snap_curves(snapped)
    assert furthest(snapped, exact) < 0.05


def test_strokes_cover_their_length_times_their_width():
    assert ink(sides_of(circle(32, 32, 20), np.array([1.5]), 0)).sum() == pytest.approx(60 * np.pi, rel=0.003)
    bend = polygon([(10, 10), (40, 10), (40, 50)])[:2]
    assert ink(sides_of(bend, np.array([2.0]), 0)).sum() == pytest.approx(140)
