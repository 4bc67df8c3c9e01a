import pickle
from dataclasses import replace

import numpy as np
import pytest

import lshsk
from lshsk.core.sketch.model import DOT, Inset, Shading


@pytest.fixture(scope="module")
def boat(samples):
    return lshsk.sketch(samples / "library" / "sailboat.png")


def changed(array, field, value):
    copy = array.copy()
    copy[field] = value
    return copy


@pytest.mark.parametrize(
    "fault",
    [
        lambda s: {"paints": s.paints[:1]},
        lambda s: {"paints": np.tile(s.paints, 4)},
        lambda s: {"paints": s.paints[:, :0]},
        lambda s: {"paints": s.paints / 255},
        lambda s: {"paths": changed(s.paths, "left", 10**8)},
        lambda s: {"paths": changed(s.paths, "right", -1)},
        lambda s: {"paths": changed(s.paths, "kind", 4)},
        lambda s: {"paths": changed(s.paths, "x1", np.nan)},
        lambda s: {"paths": changed(s.paths, "params", np.inf)},
        lambda s: {"paths": changed(s.paths, "params", -1)},
        lambda s: {"paths": s.paths[::-1]},
        lambda s: {"placements": changed(s.placements, "path", 999)},
        lambda s: {"placements": changed(s.placements, "x", 2**31 - 1)},
        lambda s: {"size": (0, 5)},
        lambda s: {"dots": changed(np.zeros(1, DOT), "y", 256)},
        lambda s: {"dots": changed(changed(np.zeros(1, DOT), "y", 1), "x", -1)},
        lambda s: {"dots": changed(np.zeros(2, DOT), "y", [9, 8])},
        lambda s: {"shadings": {0: Shading(lshsk.Box(0, 0, 9, 9), np.zeros((3, 1)))}},
        lambda s: {"shadings": {0: Shading(lshsk.Box(0, 0, 9, 9), np.zeros((15, 3)))}},
        lambda s: {"insets": (Inset(lshsk.Box(250, 0, 9, 9), b""),)},
        lambda s: {"widths": {0: np.nan}},
    ],
)
def test_an_unsound_sketch_cannot_be_made(boat, fault):
    with pytest.raises(lshsk.InputError, match="sketch"):
        replace(boat, **fault(boat))


def test_a_sketch_is_recolored_by_replacing_its_paints(boat):
    paints = 255 - boat.paints
    inverted = replace(boat, paints=paints)
    paints[:] = 0
    assert np.asarray(lshsk.render(inverted))[0, 0].tolist() == (255 - boat.paints[0]).tolist()


def test_a_sketch_and_its_copies_cannot_be_changed(boat):
    for sketch in boat, pickle.loads(pickle.dumps(boat)):
        assert lshsk.dumps(sketch) == lshsk.dumps(boat)
        with pytest.raises(ValueError, match="read-only"):
            sketch.paths["left"] = 9
        with pytest.raises(ValueError, match="WRITEABLE"):
            sketch.paints.setflags(write=True)
        with pytest.raises(TypeError):
            sketch.widths[0] = 1
