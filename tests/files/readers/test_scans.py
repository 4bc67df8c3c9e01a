import numpy as np
import pytest

from lshsk.files.readers.scans import count_steps


@pytest.mark.parametrize("shape", [(1, 1), (5, 1), (1, 2), (9, 11), (2, 100_000)])
def test_steps_and_ramps_are_counted_across_and_down(shape):
    gray = (np.random.default_rng(0).integers(4, size=shape) * 20_000).repeat(2, axis=0)[1:]
    turns = [np.sign(np.diff(plane, axis=0)) for plane in (gray, gray.T)]
    expected = sum(map(np.count_nonzero, turns)), sum((turn[1:] * turn[:-1] > 0).sum() for turn in turns)
    assert count_steps(gray.astype(np.uint16)) == expected
