import io
from unittest import mock

import numpy as np
import pytest
import tifffile
from PIL import Image

import lshsk
from lshsk import InputError, find_sources
from lshsk.api.sources import as_picture
from lshsk.files.writers.png import to_image
from lshsk.notices import collect_notices
from lshsk.store import update

INK = np.hypot(*np.mgrid[-16:16, -16:32]) < 10
GRAY = np.where(INK, 51, 221).astype(np.uint8)
RGB = np.dstack([GRAY, 255 - GRAY, GRAY])
ALPHA = np.where(INK, 255, 85).astype(np.uint8)
RGBA = np.dstack([RGB, ALPHA])
PREMULTIPLIED = np.dstack([np.rint(RGB * (ALPHA[..., None] / 255)), ALPHA]).astype(np.uint8)
CMYKA = np.dstack([255 - RGB, 0 * GRAY, ALPHA])
COLORMAP = np.pad(RGB[[0, 16], [0, 16]].T * np.uint16(257), ((0, 0), (0, 254)))


def tiff(*pages, **options):
    """Each page is its samples and its own options."""
    file = io.BytesIO()
    with tifffile.TiffWriter(file, **options) as writer:
        for samples, own in pages:
            writer.write(samples, metadata=None, **own)
    return file.getvalue()


def planes(samples):
    return np.moveaxis(samples, -1, 0)


def fax(ink, **options):
    file = io.BytesIO()
    Image.fromarray(~ink).save(file, "TIFF", compression="group3", **options)
    return file.getvalue()


@pytest.mark.parametrize("layout", [{}, {"compression": "lzw", "tile": (16, 16)}, {"compression": "zlib"}], ids=str)
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("samples", "options", "shown"),
    [
        (GRAY.astype(np.float32), {}, GRAY),
        (~(GRAY * np.uint16(257)), {"photometric": "miniswhite"}, GRAY),
        (1 - GRAY / 255, {"photometric": "miniswhite"}, GRAY),
        (INK, {"photometric": "miniswhite"}, ~INK),
        (planes(RGB * np.uint16(257)), {"photometric": "rgb", "planarconfig": "separate"}, RGB),
        (planes(RGBA[..., 2:]), {"planarconfig": "separate", "extrasamples": ["unassalpha"]}, RGBA[..., 2:]),
        (PREMULTIPLIED, {"photometric": "rgb", "extrasamples": ["assocalpha"]}, RGBA),
        (CMYKA, {"photometric": "separated", "extrasamples": ["unassalpha"], "planarconfig": "contig"}, RGBA),
        (INK.astype(np.uint8), {"colormap": COLORMAP}, RGB),
    ],
    ids=["float", "inverted", "inverted-float", "bits", "planar", "planar-alpha", "premultiplied", "inks", "palette"],
)
def test_samples_mean_what_their_tags_say(samples, options, shown, order, layout):
    picture = as_picture(tiff((samples, options | layout), byteorder=order))
    got, wanted = (np.asarray(image.convert("RGBA"), int) for image in (to_image(picture), Image.fromarray(shown)))
    assert abs(got - wanted).max() <= 1


def test_thumbnails_are_no_pages(tmp_path):
    small = GRAY[::4, ::4], {"subfiletype": 1}
    (tmp_path / "a.tif").write_bytes(tiff(small, (GRAY, {}), small, (GRAY.T, {})))
    assert [(each.page, as_picture(each).size) for each in find_sources([tmp_path])] == [(1, (48, 32)), (2, (32, 48))]


def test_a_page_that_is_cut_off_is_reported(tmp_path, capfd):
    whole = tiff((GRAY, {}), (GRAY, {}))
    (tmp_path / "a.tif").write_bytes(whole[: tifffile.TiffFile(io.BytesIO(whole)).pages[1].offset])
    first, second = find_sources([tmp_path])
    assert as_picture(first).size == (48, 32)
    with pytest.raises(InputError, match="cut short"):
        as_picture(second)
    assert capfd.readouterr().err == ""


def test_a_late_page_is_reached_without_those_before_it(tmp_path):
    (tmp_path / "a.tif").write_bytes(tiff(*[(GRAY, {})] * 50))
    *_, last = find_sources([tmp_path])
    with mock.patch.object(
        tifffile.TiffPage, "__init__", side_effect=tifffile.TiffPage.__init__, autospec=True
    ) as parse:
        as_picture(last)
    assert parse.call_count == 2


def test_what_cannot_be_read_is_named_and_not_called_damaged():
    with pytest.raises(InputError, match=r"CFA color .* not supported"):
        as_picture(tiff((GRAY, {"photometric": "cfa"})))
    with collect_notices() as notices:
        as_picture(tiff((np.dstack([GRAY] * 5), {"photometric": "minisblack", "planarconfig": "contig"})))
    assert notices == ["only the first 1 of its 5 channels are read"]


@pytest.mark.parametrize("is_turned", [False, True])
def test_a_faxs_oblong_pixels_are_made_square(is_turned):
    y, x = np.mgrid[-50:50, -100:100]
    disc = np.hypot(x / 204, y / 98) < 0.33
    data = fax(disc.T, dpi=(98, 204)) if is_turned else fax(disc, dpi=(204, 98))
    assert lshsk.classify(data).label == "circle"
    assert as_picture(data).dpi == 204


def test_specks_and_level_lines_keep_their_shape_in_a_fax():
    ink = np.zeros((20, 80), bool)
    ink[3, 5] = ink[10, 10:70] = ink[5:15, 10] = True
    assert np.array_equal(as_picture(fax(ink, dpi=(200, 100))).pixels[..., 0] == 0, ink.repeat(2, axis=0))


def test_indexing_does_not_look_up_every_page_for_each_page(tmp_path):
    (tmp_path / "a.tif").write_bytes(tiff(*[(GRAY[:2, :2], {})] * 120))
    with mock.patch.object(update, "find", side_effect=update.find) as find:
        assert lshsk.Index.create(tmp_path / "db").add(tmp_path / "a.tif").added == 120
    assert find.call_count < 60
