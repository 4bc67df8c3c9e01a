import io
import struct
import zlib
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import lshsk
from lshsk.api.sources import as_picture
from lshsk.files.readers.png_rows import unfilter


def png(rows, channels):
    header = struct.pack(
        ">IIBBBBB", rows.shape[1] // channels - (channels == 1), len(rows), 8, [0, 4, 2, 6][channels - 1], 0, 0, 0
    )
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


@given(st.integers(0, 10**6), st.sampled_from([1, 2, 3, 4]), st.integers(1, 40), st.sampled_from([0.02, 0.3, 1]))
def test_every_filter_is_undone_as_pillow_does(seed, channels, width, busyness):
    rng, shape = np.random.default_rng(seed), (12, 1 + width * channels)
    rows = rng.integers(0, 256, shape, np.uint8) * (rng.random(shape) < busyness)
    rows[:, 0] = rng.integers(0, 5, len(rows))
    assert unfilter(rows, channels).tobytes() == Image.open(io.BytesIO(png(rows, channels))).tobytes()


def test_an_unknown_filter_is_damage():
    with pytest.raises(lshsk.InputError, match="damaged"):
        as_picture(png(np.full((3, 7), 5, np.uint8), 3))


@pytest.mark.parametrize("mode", ["LA", "P", "clear P", "keyed P", "short P"])
def test_the_quick_way_reads_what_pillow_does(mode):
    noise = np.random.default_rng(0).integers(0, 256, (20, 30, 4), np.uint8)
    image, file = Image.fromarray(noise), io.BytesIO()
    image = image.convert("LA") if mode == "LA" else image.convert("RGB").quantize(40)
    clear = {"clear P": bytes(range(0, 240, 6)), "keyed P": 3, "short P": b"\x00\x80"}
    image.save(file, "PNG", **({"transparency": clear[mode]} if mode in clear else {}))
    with mock.patch("lshsk.files.readers.png.PngImageFile", side_effect=AssertionError):
        quick = as_picture(file.getvalue())
    assert np.array_equal(quick.pixels, as_picture(Image.open(file)).pixels)
