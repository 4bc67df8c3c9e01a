import contextlib
import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import BELL, FLAG, draw, photograph, picture, scan

import lshsk
from lshsk.core.geometry.curves import shifted
from lshsk.core.sketch.quadtree import leaves
from lshsk.core.sketch.render import render
from lshsk.core.trace.options import TraceOptions
from lshsk.core.trace.sketcher import sketch_picture
from lshsk.errors import DamagedError, InputError, LimitError, LshskError, VersionError
from lshsk.files.stored import npz, sketch_file
from lshsk.files.stored.range_coder import RangeCoder

FIRST = [Path(__file__).with_name("first-format") / f"{name}.npz" for name in ("shaded", "strokes-and-repeats")]
RING = '<circle cx="64" cy="64" r="40" fill="none" stroke="black" stroke-width="1.5"/>'
DOTS = "".join(f'<circle cx="{12 + 20 * i}" cy="{9 + 30 * j}" r="5"/>' for i in range(5) for j in range(4))


@pytest.fixture(scope="module")
def sketches():
    images = draw(BELL), draw(FLAG), draw(RING), draw(DOTS), scan(draw(BELL)), photograph(24)
    return [
        *(sketch_picture(picture(image))[0] for image in images),
        sketch_picture(picture(draw(FLAG)), TraceOptions(3, 4))[0],
    ]


@given(st.lists(st.lists(st.integers(-(2**45), 2**45) | st.integers(-3, 3), max_size=300), max_size=6))
def test_the_range_coder_gives_back_its_columns(columns):
    writer = RangeCoder()
    for model, column in enumerate(columns):
        writer.write(model, column, True)
    reader = RangeCoder(writer.finish())
    assert [reader.read(model, len(column), True).tolist() for model, column in enumerate(columns)] == columns


def test_a_long_dull_column_is_small_and_still_readable():
    writer = RangeCoder()
    writer.write(0, np.zeros(100_000))
    data = writer.finish()
    assert len(data) < 250
    assert not RangeCoder(data).read(0, 100_000).any()


def test_a_sketch_comes_back_from_its_file_unchanged(sketches):
    for sketch in sketches:
        data = sketch_file.dumps(sketch)
        loaded = sketch_file.loads(data)
        assert np.array_equal(loaded.borders(), sketch.borders())
        assert np.array_equal(render(loaded, (200, 200)).pixels, render(sketch, (200, 200)).pixels)
        assert sketch_file.dumps(loaded) == data


def test_paths_may_be_unplaced_or_off_center(sketches):
    dots = sketches[3]
    moved = shifted(dots.paths, 3 - 2j)
    for sketch in replace(sketches[1], placements=sketches[1].placements[1:]), replace(dots, paths=moved):
        assert np.array_equal(sketch_file.loads(sketch_file.dumps(sketch)).borders(), sketch.borders())


def test_a_path_may_stand_beyond_the_frame(sketches):
    placements = sketches[3].placements.copy()
    placements["x"] -= 100
    sketch = replace(sketches[3], placements=placements)
    assert np.array_equal(sketch_file.loads(sketch_file.dumps(sketch)).borders(), sketch.borders())


def test_numpy_opens_it_and_it_names_its_version(sketches):
    with np.load(io.BytesIO(sketch_file.dumps(sketches[0])), allow_pickle=False) as arrays:
        assert arrays.files == ["sketch2"]
        assert arrays["sketch2"].dtype == np.uint8


@pytest.mark.parametrize(
    ("name", "error"), [("sketch3", VersionError), ("weights", InputError), ("model1", InputError)]
)
def test_other_files_are_named_for_what_they_are(name, error):
    with pytest.raises(error):
        sketch_file.loads(npz.pack({name: np.zeros(9, np.uint8)}))


def test_a_sketch_past_the_pixel_limit_is_refused():
    writer = RangeCoder()
    writer.write(0, [20_000, 20_000, 0, 0, 1, 0, 1, 0, 0, 0])
    with pytest.raises(LimitError):
        sketch_file.loads(npz.pack({"sketch1": writer.finish()}))


def test_a_file_that_is_cut_short_is_called_damaged(sketches):
    data = sketch_file.dumps(sketches[1])
    for length in range(4, len(data), 7):
        with pytest.raises(DamagedError):
            sketch_file.loads(data[:length])


@settings(max_examples=600)
@given(st.integers(0, 8), st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=3))
def test_damage_behind_a_good_checksum_is_refused_or_harmless(sketches, which, damage):
    arrays = npz.unpack(FIRST[which - 7].read_bytes() if which >= 7 else sketch_file.dumps(sketches[which]))
    code = arrays["sketch1" if which >= 7 else "sketch2"]
    for place, byte in damage:
        code[int(place * len(code))] = byte
    with contextlib.suppress(LshskError):
        sketch = sketch_file.loads(npz.pack(arrays))
        assert render(sketch, (32, 32)).pixels.shape == (32, 32, sketch.channels)
        assert len(leaves(sketch))
        assert lshsk.render_svg(sketch).startswith("<svg")
