import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lshsk.duplicates.shortlist import NONE, families, nearest_earlier


@given(st.integers(2, 900), st.integers(1, 300))
def test_each_copy_leads_to_the_first_of_its_kind_and_to_no_other(count, kinds):
    rng = np.random.default_rng(count)
    owners = rng.integers(kinds, size=count)
    vectors = rng.integers(0, 255, (kinds, 40))[owners] + rng.integers(0, 2, (count, 1))
    nearest = nearest_earlier(vectors.astype(np.int16), np.full(count, 20), 3)
    assert (nearest < np.arange(count)[:, None]).all()
    assert ((owners[nearest] == owners[:, None]) | (nearest == NONE)).all()
    assert len(set(families(nearest))) == len(set(owners))
