import io
import math

import ezdxf
import pytest
import shapely
from drawn_sketches import BLUE, CLEAR, RED, WHITE, circle, polyline, sketch_of, split_disk, square
from ezdxf import path as paths

import lshsk
from lshsk.core.geometry.curves import Kind
from lshsk.core.geometry.paths import polyline as points_along


def read(sketch, **options):
    document = ezdxf.read(io.StringIO(lshsk.Exporter("dxf", **options)(sketch).decode()))
    audit = document.audit()
    assert not audit.has_errors
    assert not audit.has_fixes
    return document


def shape_of(entity):
    return shapely.Polygon([(point.x, point.y) for point in paths.make_path(entity).flattening(0.001)])


def test_a_circle_is_one_in_millimeters_with_y_up():
    document = read(sketch_of([CLEAR, RED], circle(16, 8, 4, 0, 1)), size="32mm")
    (entity,) = document.modelspace()
    assert (entity.dxftype(), entity.dxf.center, entity.dxf.radius) == ("CIRCLE", (8, 28, 0), 2)
    assert document.units == ezdxf.units.MM


def test_each_color_has_a_layer_of_closed_outlines_that_do_not_overlap():
    document = read(split_disk([WHITE, RED, BLUE]), background=False)
    upper, lower = document.modelspace()
    assert [document.layers.get(each.dxf.layer).rgb for each in (upper, lower)] == [RED[:3], BLUE[:3]]
    assert upper.closed
    assert [abs(bulge) for (bulge,) in upper.get_points("b")] == [1, 0]
    assert shape_of(upper).centroid.y > 32 > shape_of(lower).centroid.y
    assert shape_of(upper).area == pytest.approx(math.pi * 25**2 / 2, rel=1e-3)
    assert shape_of(upper).intersection(shape_of(lower)).area < 1e-6


@pytest.mark.parametrize(("kind", "params"), [(Kind.CONIC, (12, 3, 2, 0)), (Kind.POLYNOMIAL, (10, 3, -2, 1))])
@pytest.mark.parametrize("stretch", [1, 3])
def test_other_curves_become_a_few_arcs(kind, params, stretch):
    sketch = sketch_of([CLEAR, RED], [(20, 24, 44, 34, params, kind, 1, 0, 0), *polyline([(44, 34), (20, 24)], 1, 0)])
    (entity,) = read(sketch, size=(64 * stretch, 64)).modelspace()
    true = shapely.LinearRing(
        [(point.real * stretch, 64 - point.imag) for point in points_along(sketch.borders(), 0.1)]
    )
    assert shape_of(entity).exterior.hausdorff_distance(true) < 0.1 * stretch
    assert len(entity) < 16


def test_the_ground_is_the_frame_less_what_stands_on_it():
    areas = [shape_of(each).area for each in read(sketch_of([WHITE, RED], square(0, 0, 20, 0, 1))).modelspace()]
    assert areas == [64 * 64 - 400, 400]
