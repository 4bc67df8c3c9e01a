import numpy as np
import pytest

from lshsk.core import lsh, polynomials


def collision_rate(hashes, a, b):
    return np.mean(hashes.keys(a) == hashes.keys(b))


def test_axis_aligned_points_collide_by_the_triangle_law():
    hashes = lsh.axis_aligned(2, 987, width=0.5, seed=1)
    assert collision_rate(hashes, [0.3, 0.3], [0.4, 0.55]) == pytest.approx(0.8 * 0.5, abs=0.01)
    assert collision_rate(hashes, [0.3, 0.3], [0.81, 0.3]) == 0


@pytest.mark.parametrize("dimensions", [2, 40])
def test_hyperplanes_collide_by_distance_alone(dimensions):
    hashes = lsh.hyperplanes(dimensions, 4000, width=1.0, planes=1, seed=2)
    for way in np.eye(dimensions)[0], np.ones(dimensions) / dimensions**0.5:
        # The mean of max(0, 1 - |g| / 4) for a standard Gaussian g.
        assert collision_rate(hashes, way, 1.25 * way) == pytest.approx(0.8005, abs=0.02)


def test_keys_tell_cells_apart():
    cells = np.stack(np.meshgrid(*[np.arange(-20, 20)] * 3), axis=-1)
    assert len(np.unique(lsh.keys_of(cells))) == 40**3


def test_a_seed_means_the_same_functions_in_every_release():
    assert lsh.axis_aligned(2, 32, 0.5, seed=0).offsets[1] == pytest.approx([0.87567185, 0.1642044])
    assert lsh.hyperplanes(2, 1, 1.0, 1, seed=0).directions.ravel() == pytest.approx([-1.6937, -0.0943], abs=1e-4)


def test_monomials_come_in_order_of_degree():
    assert polynomials.monomials(2, 3, 3).tolist() == [1, 2, 3, 4, 6, 9, 8, 12, 18, 27]
    assert [polynomials.degree_of(len(polynomials.exponents(degree))) for degree in range(9)] == list(range(9))


def test_the_tile_basis_is_orthonormal():
    basis = polynomials.orthonormal_basis(5, 3).reshape(10, -1)
    assert basis @ basis.T == pytest.approx(np.eye(10), abs=1e-12)
