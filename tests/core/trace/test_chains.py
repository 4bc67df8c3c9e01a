import numpy as np
import pytest

from lshsk.core.trace.chains import count_cracks, find_junctions, follow_cracks
from lshsk.core.trace.labeling import CORE_BIT, Labeling


@pytest.mark.parametrize(("shape", "block"), [((1, 1), 1), ((9, 1), 1), ((7, 8), 1), ((12, 9), 7), ((3, 60_000), 1)])
def test_chains_run_end_to_end_over_every_crack_once(shape, block):
    rng = np.random.default_rng(0)
    paints = rng.integers(3, size=shape).repeat(block, 0).repeat(block, 1)
    labeling = Labeling((paints | CORE_BIT * rng.integers(2, size=paints.shape)).astype(np.uint16))
    total = sum(np.count_nonzero(np.diff(paints, axis=axis)) for axis in (0, 1))
    assert count_cracks(labeling) == total
    chains, cracks = follow_cracks(labeling, total)
    starts, steps = cracks["x"] + 1j * cracks["y"], cracks["dx"] + 1j * cracks["dy"]
    assert len(set(2 * starts + steps)) == len(cracks) == total
    is_last = np.isin(np.arange(1, total + 1), chains["first_crack"] + chains["cracks"])
    assert ((starts + steps == np.roll(starts, -1)) | is_last).all()
    junctions, ends = find_junctions(chains, labeling)
    places, is_open = junctions["x"] + 1j * junctions["y"], chains["closed"] == 0
    tips = np.column_stack([starts[chains["first_crack"]], (starts + steps)[is_last]])
    assert np.array_equal(places[ends[is_open]], tips[is_open])
    assert np.array_equal(tips[~is_open, 0], tips[~is_open, 1])
    assert len(set(places)) == len(places)
