import numpy as np
import pytest
from drawn_sketches import RED, WHITE, circle, polyline, sketch_of

from lshsk.core.geometry.polygons import contains
from lshsk.core.sketch.faces import regions_of
from lshsk.core.sketch.lattice import pixel_borders
from lshsk.errors import LimitError


def test_squares_that_touch_at_a_corner_are_two_regions():
    first = polyline([(20, 20), (10, 20), (10, 10)], 0, 1), polyline([(10, 10), (20, 10), (20, 20)], 0, 1)
    second = polyline([(30, 30), (20, 30), (20, 20)], 0, 1), polyline([(20, 20), (30, 20), (30, 30)], 0, 1)
    regions = regions_of(sketch_of([WHITE, RED], *first, *second).borders(), (64, 64))
    assert [region.outer.area for region in regions] == pytest.approx([64 * 64, 100, 100])


def test_a_hole_belongs_to_the_smallest_loop_of_its_paint_around_it():
    rings = (circle(32, 32, 30 - 4 * depth, depth % 2, 1 - depth % 2) for depth in range(7))
    regions = regions_of(sketch_of([WHITE, RED], *rings).borders(), (64, 64))
    assert [len(region.holes) for region in regions] == [1] * 7 + [0]
    assert [-region.holes[0].area for region in regions[:-1]] == pytest.approx([r.outer.area for r in regions[1:]])


def test_a_band_across_the_picture_parts_the_ground():
    paints = np.array([0, 0, 1, 0])[None].repeat(3, axis=0)
    regions = regions_of(pixel_borders(paints, False, 100), (4, 3))
    assert [(region.paint, region.outer.area, region.holes) for region in regions] == [
        (0, 6, []),
        (0, 3, []),
        (1, 3, []),
    ]


def test_pixels_that_make_too_many_edges_are_refused():
    with pytest.raises(LimitError, match="--colors"):
        pixel_borders(np.indices((20, 20)).sum(axis=0) % 2, False, 100)


def test_containment_matches_the_disk():
    points = np.random.default_rng(0).uniform(-2, 2, (500, 2)).view(complex).ravel()
    assert np.array_equal(contains(np.exp(1j * np.linspace(0, 2 * np.pi, 2000)), points), abs(points) < 1)
