import io
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import lshsk
from lshsk import DamagedError
from lshsk.core.sketch.model import Shadow
from lshsk.files.stored import npz, sketch_writer

SAMPLE = Path(__file__).parent / "second-format" / "mask.npz"


@pytest.fixture
def icon(samples):
    return lshsk.sketch(samples / "library" / "key.png")


def test_only_a_sketch_with_extras_needs_it(icon):
    extended = replace(icon, dpi=299.5, shadow=Shadow(1.5, -2, 3.25, (0, 0, 9, 128)))
    assert [list(npz.unpack(lshsk.dumps(sketch))) for sketch in (icon, extended)] == [["sketch1"], ["sketch2"]]
    back = lshsk.load(lshsk.dumps(extended))
    assert (back.dpi, back.shadow) == (extended.dpi, extended.shadow)


def test_a_stored_sample_still_opens():
    image = lshsk.render(SAMPLE)
    assert np.array_equal(image, np.array([[0, 7], [255, 0]]).repeat(8, 0).repeat(8, 1))
    assert (image.getpalette()[21:24], image.info["dpi"]) == ([21, 22, 23], (300, 300))


@pytest.mark.parametrize(("length", "copies"), [(4, 500_000), (16000, 5000)], ids=["curves", "outline"])
def test_a_tiny_file_cannot_unfold_to_fill_the_memory(length, copies):
    bar = lshsk.sketch(np.pad(np.ones((4, length), bool), 6))
    placements = bar.placements.repeat(copies)
    sheet = replace(bar, size=(17000, 17000), placements=placements)
    with mock.patch.object(sketch_writer, "_padded", lambda code, _: code):
        tiny = lshsk.dumps(sheet)
    with pytest.raises(DamagedError):
        lshsk.load(tiny)
    assert len(lshsk.load(lshsk.dumps(sheet)).placements) == len(placements)


def test_a_zip_cannot_blow_the_code_up(icon):
    file = io.BytesIO()
    np.savez_compressed(file, sketch1=np.pad(npz.unpack(lshsk.dumps(icon))["sketch1"], (0, 10**6)))
    with pytest.raises(DamagedError, match="claims more"):
        lshsk.load(file.getvalue())
