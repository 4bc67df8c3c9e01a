import io
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from PIL import Image

import lshsk
from lshsk import DamagedError
from lshsk.core.geometry.curves import lines
from lshsk.core.secondary import merge_paths
from lshsk.core.sketch.model import Shadow, Sketch
from lshsk.files.stored import npz, sketch_writer
from lshsk.files.stored.sketch_columns import fitted_odds

SAMPLE = Path(__file__).parent / "second-format" / "mask.npz"


@pytest.fixture
def icon(samples):
    return lshsk.sketch(samples / "library" / "key.png")


def test_extras_come_back(icon):
    extended = replace(icon, dpi=299.5, shadow=Shadow(1.5, -2, 3.25, (0, 0, 9, 128)))
    back = lshsk.load(lshsk.dumps(extended))
    assert (back.dpi, back.shadow) == (extended.dpi, extended.shadow)


def polygon_bytes(*polygons):
    curves = np.concatenate([lines(points, np.roll(points, -1)) for points in polygons])
    curves["right"], curves["path"] = 1, np.arange(len(polygons)).repeat(list(map(len, polygons)))
    sketch = Sketch((256, 256), np.array([[255], [0]], np.uint8), *merge_paths(curves, {})[:2])
    return len(lshsk.dumps(sketch))


@pytest.mark.parametrize(
    "copy", [lambda z: 256 - z.conj(), lambda z: (1j * z + 201 + 99j)[::-1]], ids=["mirrored", "turned elsewhere"]
)
def test_a_mirrored_or_turned_copy_costs_less_than_another_shape(copy):
    shape, other = np.random.default_rng(0).integers(100 * 32, size=(2, 8, 2)) @ [1, 1j] / 32
    alone = polygon_bytes(shape)
    assert polygon_bytes(shape, copy(shape)) - alone < 0.7 * (polygon_bytes(shape, other) - alone)


def test_the_fitted_odds_shorten_an_icon(icon):
    even = np.zeros_like(fitted_odds())
    even[0] = 2**15
    with mock.patch.object(sketch_writer, "fitted_odds", lambda: even):
        unfitted = sketch_writer.to_arrays(icon)["sketch2"]
    assert len(sketch_writer.to_arrays(icon)["sketch2"]) < 0.9 * len(unfitted)


def test_stored_curves_still_draw_the_same_pixels():
    """Any change to the guesses or the odds would fail this. Never write the files again."""
    file = SAMPLE.with_name("curves.npz")
    assert np.array_equal(lshsk.render(file), Image.open(file.with_suffix(".png")))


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


@pytest.fixture(scope="module")
def wide_stroke():
    return lshsk.sketch(np.pad(np.zeros((80, 1000), bool), 60, constant_values=True), centerline=True)


def test_a_wide_stroke_comes_back_and_can_be_cut(wide_stroke):
    back = lshsk.load(lshsk.dumps(wide_stroke))
    assert list(back.widths.values()) == [80]
    assert not np.asarray(lshsk.render(lshsk.sketch(back, region=(500, 98, 5, 5)))).any()


def test_a_tiny_file_cannot_ask_for_many_strokes_as_wide_as_its_picture(wide_stroke):
    sheet = replace(wide_stroke, size=(9000, 9000), widths={0: 9000}, placements=wide_stroke.placements.repeat(100))
    with pytest.raises(DamagedError):
        lshsk.load(lshsk.dumps(sheet))


def test_a_zip_cannot_blow_the_code_up(icon):
    file = io.BytesIO()
    np.savez_compressed(file, sketch2=np.pad(npz.unpack(lshsk.dumps(icon))["sketch2"], (0, 10**6)))
    with pytest.raises(DamagedError, match="claims more"):
        lshsk.load(file.getvalue())
