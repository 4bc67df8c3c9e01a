"""Each of the paper's claims in docs/benchmarks.md, on a seed other than the page's."""

import numpy as np
import pytest
from claims import recursive, simple, stable, tree


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def test_4_4_a_few_samples_rebuild_a_polynomial_image(rng):
    ours, control = simple.reconstruction_error(rng, 2)
    assert ours[0] < control[0] / 2
    assert ours[-1] < min(0.55, ours[0])


def test_4_5_other_samples_give_nearly_the_same_sketch(rng):
    assert simple.resampling_gap(rng, 3).ours < 0.25


def test_5_4_narrower_buckets_get_fewer_pixels_wrong(rng):
    ours, _ = simple.wrong_pixels(rng, 1)
    assert ours[2] < ours[1] < ours[0] < 0.025
    assert ours[2] < 0.01


@pytest.mark.parametrize(("shape", "most"), [("ellipse", 0.6), ("hyperbola", 0.6), ("rectangle", 0.95)])
def test_5_5_the_sketch_is_smoother_than_the_pixels(rng, shape, most):
    found = simple.smoothness(shape, rng, 1)
    assert (found["sketch"] < most * found["pixels"]).all()
    assert found["blur"][0] < found["sketch"][0]


def test_b_14_a_linear_map_recovers_the_coefficients(rng):
    assert (simple.coefficient_error(rng, 3).ours < [0.005, 0.02]).all()


def test_6_1_a_rectangles_nodes_grow_no_faster_than_log_n(rng):
    ours, control = tree.tree_nodes(rng, 1)
    assert (ours <= 2 * np.log2(recursive.SIDES)).all()
    assert control[-1] > 10 * control[0]


def test_6_2_bytes_follow_the_curves_and_not_the_pixels(rng):
    for by_side in tree.tree_bytes(rng, 1).ours, recursive.rectangle_bytes(rng, 1).ours:
        assert by_side[-1] < 1.2 * by_side[0]
    by_corners = tree.tree_polygon_bytes(rng, 1).ours
    assert 0 < by_corners[-1] - by_corners[0] < 30 * np.ptp(recursive.CORNER_COUNTS)


def test_e_6_a_boxs_edges_do_not_add_nodes_as_it_grows(rng):
    ours, control = tree.box_nodes(rng, 1)
    assert ours[-1] <= ours[0] and control[-1] > 10 * control[0]


def test_7_4_regions_of_sketches_are_concepts(rng):
    ours, control = tree.concepts(rng, 4)
    assert ours > 0.9 > control


def test_e_4_a_shifted_copy_costs_only_a_pointer(rng):
    ours, _ = recursive.copies_bytes(rng, 1)
    assert ours[-1] - ours[0] < 4 * recursive.COPY_COUNTS[-1]
    assert np.ptp(tree.tree_copies(rng, 1).ours) == 0


def test_1_1_a_cut_sketch_is_as_good_as_the_crops_own(rng):
    ours, control = recursive.cut_error(rng, 4)
    assert ours < 1.5 * control < 0.2


def test_6_3_shifted_copies_and_patches_of_curves_are_found(rng):
    ours, control = tree.tree_lookups(rng, 6)
    assert ours.tolist() == [1, 1]
    assert control.mean() < 0.7


def test_d_1_large_patches_give_the_same_sketch(rng):
    assert stable.polynomial_patches(rng, 4).ours[0] < 0.1
    assert stable.boundary_patches(rng, 4).ours[0] < 0.1


def test_d_2_the_kernel_passes_low_frequencies_only(rng):
    ours, control = stable.lowpass_leak(rng, 3)
    assert ours < 1e-12 and control > 0.1
    assert stable.lowpass_patches(rng, 3).ours < 0.005


def test_d_3_the_error_is_a_power_of_the_noise(rng):
    assert (stable.extrapolation_error(rng, 10).ours < 1.5 * np.array(stable.NOISES) ** 0.4).all()


def test_e_1_more_shifts_make_the_tile_map_agree(rng):
    ours, _ = stable.shift_gap(rng, 3)
    assert ours[2] < ours[0] / 2
    assert ours[2] < 0.2
