"""The DAG as the API gives it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import FLAG, draw
from solids import box, lumpy, sampled, upright_rectangle

import lshsk
from lshsk import Branch, InputError, render_array, tree_sketch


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
def test_a_part_draws_its_box_with_the_same_leaves(sketches, which, data):
    sketch, array = sketches[which]
    start = [data.draw(st.integers(0, side - 1)) for side in sketch.shape]
    stop = [data.draw(st.integers(at + 1, side)) for at, side in zip(start, sketch.shape, strict=True)]
    part = lshsk.load(lshsk.dumps(sketch.part(start, stop)))
    assert np.array_equal(render_array(part), array[tuple(map(slice, start, stop))])
    assert set(part.leaves) <= set(sketch.leaves)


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
