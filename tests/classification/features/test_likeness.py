import numpy as np
import pytest
from PIL import Image
from shape_specs import scribble

from lshsk.classification.features import elastic
from lshsk.classification.features.directions import SHAPE, in_all_poses, tilted_maps
from lshsk.classification.features.ink import ink_of
from lshsk.classification.features.views import resample, split_by_facing

FLAG = scribble("flag", np.random.default_rng(0))


def maps_of(pixels):
    return tilted_maps(ink_of(np.atleast_3d(pixels).astype(np.uint8)))


@pytest.mark.parametrize("pose", range(8))
def test_posing_a_map_is_posing_its_image(pose):
    posed = np.rot90(FLAG[:, ::-1] if pose >= 4 else FLAG, pose)
    np.testing.assert_allclose(in_all_poses(maps_of(FLAG))[0, pose], maps_of(posed)[0], atol=1e-3)


def with_speck(pixels):
    wider = np.pad(pixels, 10, constant_values=255)
    wider[2:4, 2:4] = 0
    return wider


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda gray: 255 - gray, id="inverted"),
        pytest.param(lambda gray: np.dstack([gray * 0 + 250, gray * 0.9, gray * 0.5]), id="colored"),
        pytest.param(lambda gray: np.dstack([gray * 0, 255 - gray]), id="black on clear"),
        pytest.param(lambda gray: np.dstack([gray * 0 + 255, 255 - gray]), id="white on clear"),
        pytest.param(lambda gray: gray[np.ix_(gray.min(axis=1) < 255, gray.min(axis=0) < 255)], id="cropped tight"),
        pytest.param(with_speck, id="beside a speck"),
        pytest.param(lambda gray: with_speck(gray // 2 + 128), id="faint beside a speck"),
    ],
)
def test_paper_color_and_dirt_do_not_matter(change):
    assert ((maps_of(change(FLAG))[0] - maps_of(FLAG)[0]) ** 2).sum() < 0.005


def test_a_dot_within_a_drawing_is_no_dirt():
    dotted = FLAG.copy()
    dotted[42:45, 38:41] = 0
    assert ink_of(dotted[..., None]).sum() == pytest.approx(ink_of(FLAG[..., None]).sum() + 9)


def test_the_elastic_distance_is_that_of_each_patch_to_its_best_match():
    from scipy.ndimage import uniform_filter

    one, other = np.pad(
        np.random.default_rng(0).random((2, SHAPE[0], 5, 5), np.float32) / 20, [(0, 0)] * 2 + [(4, 4)] * 2
    )

    def one_way(a, b):
        costs = [
            9 * uniform_filter(((a - np.roll(b, (y, x), (1, 2))) ** 2).sum(axis=0), 3)
            + elastic.STIFFNESS * (x * x + y * y)
            for x in range(-2, 3)
            for y in range(-2, 3)
        ]
        return elastic.SCALE * np.linalg.norm(np.min(costs, axis=0).ravel(), 1.5)

    expected = (one_way(one, other) + one_way(other, one)) / 2
    pairs = np.array([[1, 0], [0, 0]], np.int32)
    found = elastic.elastic_distances(np.stack([other, one]), other[None], pairs)
    assert found == pytest.approx([expected, 0], rel=1e-4, abs=1e-4)


def test_resampling_is_pillows_bicubic():
    ink = np.pad(np.random.default_rng(0).random((9, 12), np.float32), 5)
    affine = np.array([[0.5, 0.2, 1], [-0.2, 0.5, 6]])
    expected = Image.fromarray(ink).transform(
        (30, 30), Image.Transform.AFFINE, affine.ravel(), Image.Resampling.BICUBIC
    )
    np.testing.assert_allclose(resample(ink, affine[None], 30)[0], expected, atol=1e-5)


def test_a_disk_has_edges_that_face_every_way_and_only_convex_bends():
    y, x = np.indices((60, 60), np.float32) - 29.5
    disk, planes = 1 / (1 + np.exp(np.hypot(x, y) - 15)), np.empty((16, 60, 60), np.float32)
    split_by_facing(disk, disk, planes)
    facings = np.angle(-(planes[:8] * (x + 1j * y)).sum(axis=(1, 2)))
    np.testing.assert_allclose(np.exp(1j * facings), np.exp(2j * np.pi * np.arange(8) / 8), atol=1e-4)
    assert planes[12:].sum() < 1e-3 * planes[8:12].sum()
