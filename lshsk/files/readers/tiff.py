"""TIFF files. tifffile gives a page's samples as they are stored, and its tags say what they mean."""

import logging
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, RESUNIT, TIFF, TiffFile, TiffPage

from lshsk.core.picture import Picture, bands
from lshsk.errors import InputError
from lshsk.files.readers.depth import full_scale, to_levels
from lshsk.files.readers.oblong import with_square_pixels
from lshsk.files.readers.pixels import Decoded, decode, decode_array, stated_dpi, upright
from lshsk.files.readers.profiles import from_inks
from lshsk.files.readers.raster import check_image, in_our_words
from lshsk.files.source import Edition, Source
from lshsk.notices import notice
from lshsk.run.isolation import isolated

LIBTIFF = "lshsk.files.readers.libtiff:decode_page"
CUT_OFF = 0
"""Stands for the offset of a page that is linked to but is not there. It counts, so that it is reported."""
MAX_ASPECT = 8
"""Of a pixel. Past it, the tags are likelier to be junk."""
MAX_SAMPLE_BYTES = 4 * 10**9
UNITS_AN_INCH = {RESUNIT.INCH: 1, RESUNIT.CENTIMETER: 2.54}
FAXES = (COMPRESSION.CCITTRLE, COMPRESSION.CCITT_T4, COMPRESSION.CCITT_T6)
JPEGS = (COMPRESSION.JPEG, COMPRESSION.OJPEG)
COLOR_CHANNELS = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.MASK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.CIELAB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}

_complaints: ContextVar[list[str] | None] = ContextVar("complaints", default=None)


def count_pages(source: Source) -> int:
    return len(_page_offsets(source.edition()))


def read(file: IO[bytes], source: Source) -> Picture:
    offsets = _page_offsets(source.edition())
    offset = offsets[source.page_among(len(offsets)) - 1]
    with in_our_words(), hearing(), _open(file) as tiff:
        if offset == CUT_OFF:
            raise ValueError("the page is missing")
        tiff.filehandle.seek(offset)
        page = TiffPage(tiff, index=0)
        check_image(page.imagewidth, page.imagelength)
        decoded = _decode_by_libtiff(page, source) if _needs_libtiff(page) else _decode(page)
        (across, down), unit = _resolution(page), page.resolutionunit
    picture = with_square_pixels(decoded.picture(), across / down)
    dpi = stated_dpi([max(across, down) * UNITS_AN_INCH.get(unit, 0)] * 2)
    return Picture(picture.pixels, picture.labels, dpi)


def _open(file: IO[bytes]) -> Any:
    """As a plain TIFF: some vendors' layouts would have every page parsed at once."""
    return TiffFile(file, is_lsm=False, is_ndpi=False, is_scanimage=False)


@lru_cache(maxsize=4)
def _page_offsets(edition: Edition) -> list[int]:
    """Thumbnails and the levels of a pyramid are no pages. Remembered, so that every page costs the same."""
    content = edition.content
    source = Source(content) if isinstance(content, str) else Source("", data=content)
    offsets: dict[int, bool] = {}
    with source.open() as file, in_our_words(), hearing() as complaints, _open(file) as tiff:
        try:
            for page in tiff.pages:
                if page.offset in offsets:
                    break
                offsets[page.offset] = not (page.is_reduced or page.is_mask)
        except Exception:
            complaints.append("invalid page offset")
    pages = [offset for offset, is_page in offsets.items() if is_page] or list(offsets)
    is_cut = any("invalid page offset" in text or "corrupted tag list" in text for text in complaints)
    return [*pages, CUT_OFF] if is_cut or not pages else pages


def _needs_libtiff(page: Any) -> bool:
    """tifffile would miss the damage in a fax, and cannot read subsampled color outside a JPEG."""
    return bool(page.compression in FAXES or (_is_subsampled(page) and page.compression != COMPRESSION.NONE))


def _is_subsampled(page: Any) -> bool:
    return bool(page.photometric == PHOTOMETRIC.YCBCR and page.is_subsampled and page.compression not in JPEGS)


def _decode_by_libtiff(page: Any, source: Source) -> Decoded:
    tiff, edition = page.parent, source.edition()
    tiff.filehandle.seek(0)
    header = tiff.filehandle.read(tiff.tiff.offsetsize) + struct.pack(tiff.tiff.offsetformat, page.offset)
    return decode(Image.frombytes(*isolated(LIBTIFF, edition.size, edition.content, header)))


def _decode(page: Any) -> Decoded:
    colors = _color_channels(page)
    stored = page.asarray(squeeze=False, maxworkers=1)  # Planes, depth, height, width, samples.
    if stored.shape[1] > 1:
        notice(f"only the first of its {stored.shape[1]} slices is read")
    samples = np.moveaxis(stored[:, 0], 0, -1).reshape(*stored.shape[2:4], -1)
    samples = upright(samples, page.tags.valueof("Orientation", 1))
    extras = dict(enumerate(page.extrasamples, samples.shape[2] - len(page.extrasamples)))
    if not extras and samples.shape[2] == colors + 1:
        extras = {colors: EXTRASAMPLE.UNASSALPHA}
    alpha = next((channel for channel, kind in extras.items() if kind != EXTRASAMPLE.UNSPECIFIED), None)
    if (used := colors + (alpha is not None)) < samples.shape[2]:
        notice(f"only the first {used} of its {samples.shape[2]} channels are read")
    profile = page.iccprofile or b""
    decoded = _decode_colors(page, samples[..., :colors], profile)._replace(profile=profile)
    if alpha is None:
        return decoded
    return _with_alpha(decoded, _in_whole_bytes(page, samples[..., alpha]), extras[alpha] == EXTRASAMPLE.ASSOCALPHA)


def _color_channels(page: Any) -> int:
    """Or else the name of what cannot be read."""
    if page.compression not in TIFF.DECOMPRESSORS:
        feature = f"{getattr(page.compression, 'name', page.compression)} compression"
    elif page.photometric not in COLOR_CHANNELS or page.samplesperpixel < COLOR_CHANNELS[page.photometric]:
        feature = f"{getattr(page.photometric, 'name', page.photometric)} color in {page.samplesperpixel} channels"
    elif page.dtype is None or page.dtype.kind not in "buif":
        feature = "such samples"
    elif _is_subsampled(page):
        feature = "uncompressed, subsampled color"
    elif page.nbytes > MAX_SAMPLE_BYTES:
        feature = f"over {MAX_SAMPLE_BYTES // 10**9} GB in a page"
    else:
        return COLOR_CHANNELS[page.photometric]
    raise InputError(f"a TIFF with {feature} is not supported: save it as PNG, or as a plain TIFF")


def _decode_colors(page: Any, samples: NDArray[Any], profile: bytes) -> Decoded:
    if page.photometric == PHOTOMETRIC.PALETTE:
        colors = (page.colormap.T >> 8 * (page.colormap.max() > 255)).astype(np.uint8)
        if len(colors) <= 256:
            return Decoded(samples[..., 0].astype(np.uint8, copy=False), palette=colors.tobytes())
        return decode_array(colors[samples[..., 0]])
    samples = _in_whole_bytes(page, samples)
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        return decode_array(full_scale(samples) - samples if samples.dtype.kind == "f" else ~samples)
    is_coded = page.photometric == PHOTOMETRIC.YCBCR and page.compression not in JPEGS
    mode = "YCbCr" if is_coded else {PHOTOMETRIC.SEPARATED: "CMYK", PHOTOMETRIC.CIELAB: "LAB"}.get(page.photometric)
    if not mode:
        return decode_array(samples)
    levels = np.empty(samples.shape, np.uint8)
    to_levels(samples, levels, 1 if samples.dtype.kind == "f" else np.iinfo(samples.dtype).max)
    image = Image.frombytes(mode, (samples.shape[1], samples.shape[0]), levels.tobytes())
    return decode(from_inks(image, profile) if mode == "CMYK" else image)


def _in_whole_bytes(page: Any, samples: NDArray[Any]) -> NDArray[Any]:
    """Samples of 1 to 7 bits become levels, and those of 9 to 15 become 16-bit."""
    if samples.dtype == bool:
        return np.asarray(samples * np.uint8(255))
    bits = page.bitspersample
    if samples.dtype.kind != "u" or not isinstance(bits, int) or bits in (8, 16) or bits > 16:
        return samples
    scaled: NDArray[Any] = np.linspace(0, np.iinfo(samples.dtype).max, 2**bits).round().astype(samples.dtype)[samples]
    return scaled


def _with_alpha(decoded: Decoded, alpha: NDArray[Any], is_premultiplied: bool) -> Decoded:
    rgba = np.empty((*alpha.shape, 4), np.uint8)
    rgba[..., :3] = decoded._replace(profile=b"").picture(may_be_mask=False).pixels
    to_levels(alpha, rgba[..., 3], full_scale(alpha))
    for rows in bands(*alpha.shape) if is_premultiplied else ():
        rgba[rows, :, :3] = np.rint(rgba[rows, :, :3] * (255 / np.maximum(rgba[rows, :, 3:], 1))).clip(0, 255)
    return Decoded(rgba, True, profile=decoded.profile)


def _resolution(page: Any) -> tuple[float, float]:
    """Across and down, once the page is upright."""
    with suppress(TypeError, ValueError, ZeroDivisionError):
        across, down = page.resolution
        if across > 0 and 1 / MAX_ASPECT <= across / down <= MAX_ASPECT:
            return (down, across) if page.tags.valueof("Orientation", 1) > 4 else (across, down)
    return 1, 1


@contextmanager
def hearing() -> Iterator[list[str]]:
    """What tifffile logs about our file comes here, and not to standard error. Its other users are heard as before."""
    complaints: list[str] = []
    token = _complaints.set(complaints)
    try:
        yield complaints
    finally:
        _complaints.reset(token)


def _is_for_the_host(record: logging.LogRecord) -> bool:
    if (complaints := _complaints.get()) is not None:
        complaints.append(record.getMessage())
    return complaints is None


logging.getLogger("tifffile").addFilter(_is_for_the_host)
