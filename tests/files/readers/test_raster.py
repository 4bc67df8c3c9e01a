import io
import struct
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

import lshsk
from lshsk import InputError, LimitError
from lshsk.api.sources import as_picture
from lshsk.files.finding import find_sources
from lshsk.files.readers import raster
from lshsk.files.source import Source
from lshsk.notices import collect_notices

SHAPE = np.full((32, 48), 255, np.uint8)
SHAPE[4:20, 8:16] = SHAPE[16:24, 8:40] = 0
NOISE = np.random.default_rng(0).integers(1, 256, (9, 7, 4), np.uint8)


def saved(image, kind="PNG", **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **options)
    return file.getvalue()


def png(size, bits, color_type, rows, **chunks):
    """A PNG of a kind that Pillow cannot write."""
    header = struct.pack(">2I5B", *size, bits, color_type, 0, 0, 0)
    parts = {"IHDR": header, **chunks, "IDAT": zlib.compress(b"".join(b"\0" + row for row in rows)), "IEND": b""}
    named = [name.encode() + body for name, body in parts.items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in named)


def pixels(image):
    return as_picture(image).pixels


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        *[(mode, "PNG", {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")],
        *[(mode, "TIFF", {}) for mode in ("L", "RGB", "CMYK", "F", "I")],
        ("1", "TIFF", {"compression": "group4"}),
        ("RGB", "TIFF", {"compression": "tiff_lzw", "big_tiff": True}),
        ("RGB", "WEBP", {"lossless": True}),
        ("P", "GIF", {}),
        ("RGB", "BMP", {}),
        ("RGBA", "ICO", {"sizes": [(48, 32), (24, 16)]}),
        ("L", "PPM", {}),
        ("RGB", "TGA", {}),
    ],
)
def test_every_lossless_encoding_gives_the_same_one_channel(mode, kind, options):
    assert np.array_equal(pixels(saved(Image.fromarray(SHAPE).convert(mode), kind, **options)), SHAPE[..., None])


def test_a_cmyk_jpeg_is_not_inverted():
    red = pixels(saved(Image.new("CMYK", (16, 16), (0, 255, 255, 0)), "JPEG", quality=100))
    assert np.abs(red - np.array([255, 0, 0])).max() <= 2


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(orientation, kind, monkeypatch):
    monkeypatch.setattr("lshsk.core.picture.BAND_PIXELS", 20)
    image = Image.fromarray(NOISE[..., :3])
    image.getexif()[0x0112] = orientation
    data = saved(image, kind, exif=image.getexif(), lossless=True)
    assert np.array_equal(pixels(data), ImageOps.exif_transpose(image))


@pytest.mark.parametrize("ink", [0, 255])
def test_a_shape_held_in_alpha_is_kept_and_hidden_color_is_not(ink):
    rgba = np.random.default_rng(1).integers(0, 256, (*SHAPE.shape, 4), np.uint8)
    rgba[SHAPE == 0, :3], rgba[..., 3] = ink, 255 - SHAPE
    assert np.array_equal(pixels(saved(rgba)), np.dstack([np.where(SHAPE, 0, ink), 255 - SHAPE]))


def test_color_with_alpha_is_kept_exactly():
    assert np.array_equal(pixels(saved(NOISE)), NOISE)


@pytest.mark.parametrize("dtype", ["<u2", ">u2"])
def test_16_bits_are_scaled_not_clipped(dtype):
    ramp = np.arange(256).reshape(16, 16)
    assert np.array_equal(pixels(saved((ramp * 257).astype(dtype), "TIFF"))[..., 0], ramp)


@pytest.mark.parametrize(
    ("bits", "color_type", "row", "key", "expected"),
    [
        (2, 0, b"\x60", [1], [[0, 0], [170, 255]]),
        (4, 0, b"\xf1", [15], [[0, 0], [17, 255]]),
        (16, 0, b"\x80\x80\x80\x81", [0x8080], [[0, 0], [128, 255]]),
        (16, 2, b"\x80\x80" * 5 + b"\x80\x81", [0x8080] * 3, [[0, 0], [128, 255]]),
    ],
)
def test_a_transparency_key_is_compared_at_the_files_own_depth(bits, color_type, row, key, expected):
    data = png((2, 1), bits, color_type, [row], tRNS=struct.pack(f">{len(key)}H", *key))
    assert pixels(data).tolist() == [expected]


def test_a_palette_keeps_its_transparency():
    data = png((2, 1), 8, 3, [b"\0\1"], PLTE=bytes([9, 9, 9, 200, 0, 0]), tRNS=b"\0\x80")
    assert pixels(data).tolist() == [[[0, 0, 0, 0], [200, 0, 0, 128]]]


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_an_animation_is_its_first_frame_and_says_so(kind):
    data = saved(SHAPE, kind, save_all=True, append_images=[Image.fromarray(~SHAPE)], lossless=True)
    with collect_notices() as notices:
        assert np.array_equal(pixels(data)[..., 0], SHAPE)
    assert "first frame" in notices[0]


@pytest.mark.parametrize("options", [{}, {"compression": "tiff_lzw"}, {"big_tiff": True}])
def test_each_page_of_a_tiff_is_an_input(tmp_path, options):
    pages = [SHAPE, NOISE[..., :3], SHAPE.T]
    data = saved(pages[0], "TIFF", save_all=True, append_images=list(map(Image.fromarray, pages[1:])), **options)
    (tmp_path / "a.tif").write_bytes(data)
    sources = list(find_sources([tmp_path]))
    assert [source.page for source in sources] == [1, 2, 3]
    for source, page in zip(sources, pages, strict=True):
        assert np.array_equal(pixels(source).squeeze(), page)
        assert np.array_equal(pixels(Source("-", source.page, data)).squeeze(), page)


def test_a_file_is_judged_by_its_contents(tmp_path):
    (tmp_path / "a.jpg").write_bytes(saved(SHAPE))
    assert np.array_equal(pixels(tmp_path / "a.jpg")[..., 0], SHAPE)


def test_past_300_megapixels_is_refused_from_the_header():
    with pytest.raises(LimitError, match="300 megapixels"):
        as_picture(png((17321, 17321), 8, 0, []))
    with pytest.raises(InputError, match="cut short"):
        as_picture(png((17320, 17320), 1, 0, [b"x"])[:45])


def test_postscript_is_never_run():
    with pytest.raises(InputError, match="not run"):
        as_picture(saved(SHAPE, "EPS"))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "ICO"])
def test_a_cut_file_is_refused_in_one_line(kind, capfd):
    data = saved(np.tile(NOISE[..., :3], (4, 5, 1)), kind, sizes=[(32, 32)])
    for length in (0, 5, 30, len(data) * 3 // 4):
        with pytest.raises(InputError, match=r"\A.+\Z"):
            as_picture(data[:length])
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("compression", ["group4", "tiff_lzw"])
def test_a_damaged_tiff_is_refused_in_one_line(compression, capfd):
    data = bytearray(saved(np.tile(NOISE[..., 0] > 128, (8, 8)), "TIFF", compression=compression))
    data[40:60] = b"\x02\x00\xff\xfe" * 5
    with pytest.raises(InputError, match="damaged"):
        as_picture(bytes(data))
    assert capfd.readouterr().err == ""


def test_a_png_with_a_changed_byte_is_refused(samples):
    data = (samples / "crop.png").read_bytes()
    for place in range(8, len(data) - 12, 7):
        with pytest.raises(InputError):
            as_picture(data[:place] + bytes([data[place] ^ 16]) + data[place + 1 :])


@given(st.sampled_from(["PNG", "JPEG", "GIF", "BMP", "TIFF"]), st.integers(30, 120), st.binary(min_size=1, max_size=2))
def test_damage_raises_only_our_error(kind, place, junk):
    data = saved(SHAPE, kind)
    try:
        assert pixels(data[:place] + junk + data[place + len(junk) :]).dtype == np.uint8
    except InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    "array",
    [SHAPE, SHAPE > 0, SHAPE / 255, SHAPE * 1.0, SHAPE.astype(int), SHAPE * np.uint16(257), SHAPE - 1000.0],
    ids=lambda array: f"{array.dtype}-{array.max()}",
)
def test_arrays_of_any_type_are_images(array):
    assert np.array_equal(pixels(array)[..., 0], SHAPE)
    assert np.array_equal(pixels(np.asfortranarray(array))[..., 0], SHAPE)
    if array.min() == 0:
        assert np.array_equal(pixels(np.dstack([array] * 3)), SHAPE[..., None])


@pytest.mark.parametrize("array", [np.zeros(4), np.zeros((0, 4)), np.zeros((3, 9, 9)), np.zeros((2, 2), complex)])
def test_other_arrays_are_refused(array):
    with pytest.raises(InputError):
        as_picture(array)


def test_a_paths_error_names_it(tmp_path):
    with pytest.raises(InputError, match=r"gone\.png: No such file"):
        as_picture(tmp_path / "gone.png")


DISC = np.clip(12.5 - np.hypot(*np.mgrid[-16:16, -16:16]), 0, 1)


@pytest.mark.parametrize(
    "samples",
    [
        (DISC * 300).astype(np.uint16),
        (DISC * 4095).astype(np.uint16),
        (30000 + DISC * 500).astype(np.uint16),
        DISC * 1.02,
        DISC * 1.8,
        DISC * 0.01,
        DISC * 2 - 1,
        np.where(DISC, DISC, np.nan),
        np.dstack([DISC * 1.02, DISC, DISC]),
        np.dstack([DISC * 4095, DISC * 4000, DISC * 4000]).astype(np.uint16),
    ],
    ids=lambda samples: f"{samples.dtype}-{samples.ndim}-{np.nanmax(samples)}",
)
def test_deep_samples_of_any_range_show_their_picture(samples):
    assert abs(pixels(samples)[..., 0] - 255 * DISC).max() <= 2


def test_a_dim_16_bit_color_png_keeps_its_low_bytes():
    rows = np.dstack([DISC * 300, DISC * 200, DISC * 0]).astype(">u2")
    assert pixels(png((32, 32), 16, 2, [row.tobytes() for row in rows]))[16, 16].tolist() == [255, 170, 0]


def test_a_dark_ink_on_nothing_stays_dark():
    ink = np.dstack([np.full((32, 32, 3), [2000, 2100, 4000]), DISC * 65535]).astype(np.uint16)
    assert pixels(ink)[16, 16].tolist() == [8, 8, 16, 255]


def linear_profile():
    """sRGB's primaries with no gamma, so that level 55 is as light as sRGB's 128."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    curve = profile.index(b"para")
    profile[curve + 8 : curve + 16] = struct.pack(">HHI", 0, 0, 1 << 16)
    return bytes(profile)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "WEBP"])
@pytest.mark.parametrize(("stored", "shown"), [((55, 0, 255), [128, 0, 255]), ((55, 55, 55), [128])])
def test_a_color_profile_is_applied(kind, stored, shown):
    data = saved(Image.new("RGB", (8, 8), stored), kind, icc_profile=linear_profile(), lossless=True, quality=100)
    assert pixels(data)[0, 0].tolist() == pytest.approx(shown, abs=2 if kind != "JPEG" else 14)


def test_a_mask_or_a_broken_profile_changes_nothing():
    mask = saved(np.dstack([SHAPE // 85] * 3), icc_profile=linear_profile())
    assert as_picture(mask).labels.values == (0, 3)
    assert np.array_equal(pixels(saved(NOISE, icc_profile=linear_profile()[:200])), NOISE)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "BMP"])
@pytest.mark.parametrize(("stated", "kept"), [(300, 300), (150, 150), (72, None), (96, None), (1, None)])
def test_the_resolution_is_kept(kind, stated, kept):
    sketch = lshsk.load(lshsk.dumps(lshsk.sketch(saved(SHAPE, kind, dpi=(stated, stated)), region=(0, 0, 30, 30))))
    assert sketch.dpi == lshsk.sketch(sketch, region=(0, 0, 9, 9)).dpi == kept
    assert as_picture(lshsk.Exporter(scale=2)(sketch)).dpi == (kept and 2 * kept)


def test_bulky_metadata_is_passed_over():
    data = png((1, 1), 8, 0, [b"\x80"], zTXt=b"history\0\0" + zlib.compress(b"step " * 10**6))
    assert pixels(data).tolist() == [[[128]]]


@pytest.mark.parametrize("width", [ord("<"), ord("["), ord("{")])
def test_a_binary_header_is_not_taken_for_text(width):
    assert as_picture(saved(np.zeros((9, width, 3), np.uint8), "TGA", rle=True)).size == (width, 9)


def test_the_hosts_settings_are_left_alone_and_heeded(monkeypatch):
    filters = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(as_picture, [saved(SHAPE, kind) for kind in ("PNG", "JPEG", "TIFF")] * 20))
    assert (warnings.filters, Image.MAX_IMAGE_PIXELS) == (filters, raster.PILLOWS_OWN_LIMIT)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    with pytest.raises(LimitError, match="MAX_IMAGE_PIXELS"):
        as_picture(saved(SHAPE))


def test_a_long_xmp_packet_still_turns_the_image():
    packet = b'XML:com.adobe.xmp\0\0\0\0\0<x tiff:Orientation="6"/>' + b" " * 4000
    assert as_picture(png((2, 1), 8, 0, [b"ab"], iTXt=packet)).size == (1, 2)
