"""The DAG as the API gives it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scenes import FLAG, draw
from solids import box, lumpy, sampled, upright_rectangle

import lshsk
from lshsk import Block, Branch, InputError, Sheet, TreeSketch, render_array, tree_sketch
from lshsk.core.tree.boxes import Extent
from lshsk.core.tree.nodes import Edge, flat


@pytest.fixture(scope="module")
def sketches():
    sheet = np.tile(np.pad(sampled(lumpy(12), 40, 2), 3), (3, 3)) * 7
    solids = sampled(box, 40) + 2 * sampled(lumpy(12), 40)
    return [(sketch, render_array(sketch)) for sketch in map(tree_sketch, (sheet, solids, draw(FLAG)))]


@given(st.integers(0, 2), st.data())
def test_the_value_at_a_voxel_is_the_arrays(sketches, which, data):
    sketch, array = sketches[which]
    for _ in range(20):
        voxel = tuple(data.draw(st.integers(0, side - 1)) for side in sketch.shape)
        assert np.array_equal(sketch.value_at(*voxel), array[voxel])


def test_the_value_between_voxels_follows_the_polynomial():
    sketch = tree_sketch(np.indices((40, 40)).sum(axis=0) > 30)
    assert (sketch.value_at(15.2, 15.2), sketch.value_at(15.3, 15.3)) == (False, True)
    with pytest.raises(InputError, match="outside"):
        sketch.value_at(40, 0)


@given(st.integers(0, 2), st.data())
def test_a_part_draws_its_box_with_the_same_surfaces_and_holds_no_other_voxel(sketches, which, data):
    sketch, array = sketches[which]
    start = [data.draw(st.integers(0, side - 1)) for side in sketch.shape]
    stop = [data.draw(st.integers(at + 1, side)) for at, side in zip(start, sketch.shape, strict=True)]
    part = lshsk.load(lshsk.dumps(sketch.part(start, stop)))
    assert np.array_equal(render_array(part), array[tuple(map(slice, start, stop))])
    assert set(part.surfaces) <= set(sketch.surfaces)
    for extent, origin, node, _ in part.tiles():
        if isinstance(node, Block):
            assert node.voxels.shape[:-1] == extent.shape
        assert all(Extent.of(part.shape).holds(np.add(origin, dot.point)) for dot in getattr(node, "dots", ()))


def test_the_part_of_a_tile_is_its_subtree(sketches):
    sketch, _ = sketches[1]
    tile = [tile for tile in sketch.tiles(branches=True) if isinstance(tile.node, Branch)][-1]
    assert sketch.part(*tile.extent).root.node == tile.node


def test_edges_go_by_bucket_and_a_leaf_gives_its_polynomials():
    sketch = tree_sketch(upright_rectangle(10, 20, 50, 70))
    _, branch, top_left, *_ = [tile for tile in sketch.tiles(branches=True) if tile.kind != "flat"]
    assert list(branch.node.edges) == [(-1, -1), (-1, 0), (0, -1), (0, 0)]
    assert branch.node.edges[-1, -1].node == top_left.node and (top_left.kind, sketch.depth) == ("corner", 2)
    lines = set()
    for shift, surface in top_left.node.cuts:
        (axis,), terms = np.flatnonzero(surface.varies), surface.terms
        lines.add((axis, top_left.origin[axis] + shift[axis] - terms[0, 0] / (terms[1, 0] + terms[0, 1])))
    assert lines == {(0, 9.5), (1, 19.5)}


def test_the_inverse_maps_of_shifted_images_differ_by_the_shift():
    mask = np.pad(sampled(lumpy(9), 80, 2), 20)
    one, other = tree_sketch(mask), tree_sketch(np.roll(mask, (7, -12), (0, 1)))
    assert one.surfaces
    for surface in one.surfaces:
        here, there = ([tile.extent.start for tile in sketch.places(surface)] for sketch in (one, other))
        assert here and (np.subtract(there, here) == (7, -12)).all()


def test_a_region_is_drawn_as_in_the_whole(sketches):
    sketch, _ = sketches[0]
    region = render_array(sketch, scale=2, region=(30, 20, 50.5, 40))
    assert (region != render_array(sketch, scale=2)[40:120, 60:161]).mean() < 0.001


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("count", [2, 200])
def test_a_region_keeps_nothing_from_outside(count, channels):
    one, other = np.random.default_rng(0).integers(count, size=(2, 40, 40, *channels), dtype=np.uint8)
    other[5:25, 3:20], other[30:] = one[5:25, 3:20], 222
    cuts = [tree_sketch(tree_sketch(array), region=(3, 5, 17, 20)) for array in (one, other)]
    assert all(np.array_equal(render_array(cut), one[5:25, 3:20]) for cut in cuts)
    assert sum(leaf.voxels[..., 0].size for leaf in cuts[1].leaves if isinstance(leaf, Block)) <= 20 * 17
    assert cuts[1].values is None or 222 not in cuts[1].values


def test_a_sketch_made_anew_keeps_its_labels_colors_and_resolution():
    mask = Image.fromarray(np.uint8(2 * upright_rectangle(9, 9, 50, 60) + upright_rectangle(90, 9, 9, 9)))
    mask.putpalette([0, 0, 0, 9, 9, 9, 200, 30, 30])
    mask.info["dpi"] = 300, 300
    cut = lshsk.load(lshsk.dumps(tree_sketch(tree_sketch(mask), region=(10, 0, 50, 60), degree=1)))
    assert (cut.labels.values, list(cut.palette), cut.dpi) == ((0, 2), [0, 0, 0, 200, 30, 30], 300)
    assert lshsk.render(cut, scale=2).info["dpi"] == (600, 600)


def test_a_large_part_among_small_ones_takes_few_buckets():
    parts = [
        (Extent((0, 0), (4000, 4000)), flat(1, 2)),
        *((Extent((at, 9), (at + 5, 14)), flat(2, 2)) for at in (0, 30)),
    ]
    sheet = Sheet(flat(0, 2), tuple(parts))
    sketch = TreeSketch((4001, 4001), Edge((0, 0), sheet), True, values=np.arange(3))
    assert [sketch.value_at(*point) for point in [(4000, 5), (3999, 5), (34, 13), (35, 13)]] == [0, 1, 2, 1]
    assert sum(map(len, sheet.buckets.values())) <= 4 * len(parts)


@pytest.mark.parametrize("array", [sampled(lumpy(9), 20, 2), sampled(box, 12) * np.float32(-1.5)])
def test_pixelated_voxels_stay_squares_in_their_own_values(array):
    rebuilt = render_array(tree_sketch(array), scale=3, pixelated=True)
    assert rebuilt.dtype == array.dtype and np.array_equal(rebuilt, np.kron(array, np.ones((3,) * array.ndim)))


@pytest.mark.parametrize(("row", "grays"), [([0, 0.2, 1], [0, 51, 255]), ([True] * 3, [255] * 3)])
def test_values_that_are_no_labels_are_shown_in_proportion(row, grays):
    assert np.asarray(lshsk.render(tree_sketch(np.array([row] * 2))))[0].tolist() == grays
