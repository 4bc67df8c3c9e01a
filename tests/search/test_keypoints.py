"""The discs that tokens describe, and the ways to read them."""

import numpy as np
import pytest
from search.artwork import icon, mark, outline

from lshsk.search.describe.keypoints import moments_of
from lshsk.search.describe.orientation import oriented
from lshsk.search.describe.variants import variants_of
from lshsk.search.records import POSE


def whole_disc(edge_map):
    x, y, spread = moments_of(edge_map.edges)
    return np.array([(1.7 * spread, 0, x, y, 1)], POSE)


def test_a_circle_has_its_center_and_its_radius_as_moments():
    edge_map = next(variants_of(outline('<circle cx="100" cy="140" r="60"/>')))
    assert moments_of(edge_map.edges) == pytest.approx((100, 140, 60), abs=0.2)


@pytest.mark.parametrize(("angle", "flip"), [(180, 1), (0, -1), (180, -1)])
def test_a_turned_or_mirrored_copy_is_read_the_same_way(angle, flip):
    maps = [next(variants_of(icon(mark(3), **pose))) for pose in ({}, {"angle": angle, "flip": flip})]
    (_, _, (plain,)), (_, (keypoint,), (other,)) = (oriented(one, whole_disc(one), 0, 1) for one in maps)
    assert np.linalg.norm(plain - other) < 0.1 * np.linalg.norm(plain)
    assert keypoint["flip"] == flip * oriented(maps[0], whole_disc(maps[0]), 0, 1)[1]["flip"]


def test_a_symmetric_outline_is_probed_in_all_four_readings():
    edge_map = next(variants_of(outline('<ellipse cx="128" cy="128" rx="90" ry="40"/>')))
    wholes, keypoints, _ = oriented(edge_map, whole_disc(edge_map), 0.025, 1)
    assert wholes == len({(one["a"] > 0, one["flip"]) for one in keypoints}) == 4
