"""Learning one surface, and following it beyond its bucket."""

import numpy as np
import pytest
from solids import box, lumpy, sampled

from lshsk import tree_sketch
from lshsk.core.polynomials import exponents
from lshsk.core.tree.fields import Mask
from lshsk.core.tree.merging import PATIENCE, Faces
from lshsk.core.tree.nodes import Cut, Surface
from lshsk.core.tree.surfaces import cover, fit_boundaries, fit_surface, parted

Y, X = np.indices((40, 40))


def cracks_of(mask):
    field = Mask(mask.astype(np.uint16))
    return field.cracks(field.extent)


def test_a_line_is_found_in_its_smallest_numbers():
    (cracks,) = cracks_of(X > 12).values()
    shift, surface = fit_surface(cracks, [1, 2], 0)
    assert (shift[1], surface.scale, surface.coefficients) == (12, 0, (-1, 0, 2))


def test_the_cracks_of_a_neighbor_do_not_bend_a_fit():
    (cracks,) = cracks_of((Y > 0.37 * X + 5.2) & (X < 35.5)).values()
    own = cracks[:, :, 1].max(axis=1) < 35
    near = own | (cracks[:, 0, 0] < 21)
    assert not fit_surface(cracks[near], [1], 0)
    assert parted(fit_surface(cracks[near], [1], 9), cracks[own]).all()


def test_a_hyperbola_is_not_taken_for_a_corner():
    corner = cracks_of((Y > 20 + 0.2 * X) & (X > 15 - 0.2 * Y))
    assert fit_surface(*corner.values(), [2], 0) and not fit_boundaries(corner, 2, 0)


def test_a_surface_that_repeats_another_is_not_chosen_beside_it():
    (cracks,) = cracks_of(Y > 20).values()
    tilted = [Cut((0, 0), Surface(2, 0, terms)) for terms in [(-1230, 60, -1), (-1269, 60, 1)]]
    chosen, left = cover(cracks, tilted, 3)
    assert len(chosen) == 1 and parted(tilted[1], cracks[left]).all() and left.any()


def test_two_parallel_faces_are_two_planes_and_not_one_quadric():
    slab = sampled(lambda x, y: abs(y) < 0.2, 100, 2)
    faces = Faces(Mask(slab.astype(np.uint16)), (-14, -14), 128, 2)
    assert [cut.surface.degree for cut in faces.within(128, (0, 0))] == [1, 1]


@pytest.mark.parametrize("side", [24, 28])
def test_the_faces_of_a_small_box_are_found(side):
    assert [surface.degree for surface in tree_sketch(sampled(box, side)).surfaces] == [1] * 6


def test_the_survey_gives_up_on_an_organic_shape():
    faces = Faces(Mask(sampled(lumpy(14), 64).astype(np.uint16)), (0, 0, 0), 64, 2)
    assert faces.patience == 0 and len(faces.by_bucket[64, (0, 0, 0)]) < 3 * PATIENCE


@pytest.mark.parametrize("dimensions", [2, 3])
def test_heights_slopes_and_shares_are_those_of_the_polynomial(dimensions):
    rng = np.random.default_rng(0)
    surface = Surface(dimensions, 2, tuple(rng.integers(-9, 9, len(exponents(5, dimensions))).tolist()))
    cut, pitch = Cut((1, -2, 3)[:dimensions], surface), np.array([0.5, 2, 1][:dimensions])
    axes = [rng.uniform(-3, 3, count) + at for count, at in zip((4, 5, 6), cut.shift, strict=False)]
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)

    def height(points):
        return sum(value * ((points - cut.shift) ** powers).prod(axis=-1) for powers, value in surface.terms.items())

    climbs = [(height(points + step / 64) - height(points)) * 64 * (pitch @ step) for step in np.eye(dimensions)]
    slopes, polynomial = np.linalg.norm(climbs, axis=0), cut.polynomial(pitch)
    assert polynomial.at(points) == pytest.approx(height(points))
    assert polynomial.at(points, True) == pytest.approx(slopes)
    assert np.array_equal(polynomial.shares(axes, False), height(points) > 0)
    assert polynomial.shares(axes, True) == pytest.approx((height(points) / slopes + 0.5).clip(0, 1), abs=1e-5)
