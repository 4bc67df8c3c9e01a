"""PNG files, with the places where Pillow misreads or refuses them put right."""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from PIL.PngImagePlugin import MAX_TEXT_CHUNK, PngImageFile

from lshsk.core.picture import BAND_PIXELS, Picture
from lshsk.files.readers.pixels import ORIENTATION_TAG, Decoded, decode_array, stated_dpi, upright
from lshsk.files.readers.png_rows import unfilter
from lshsk.files.readers.raster import check_image, decode_first_frame, in_our_words
from lshsk.files.source import Source

SIGNATURE_BYTES = 8
DEPTH_AT, COLOR_TYPE_AT = 24, 25
LOW_DEPTH_STEPS = {2: 85, 4: 17}
COMPRESSED = (b"zTXt", b"iTXt", b"iCCP")
MAX_PROFILE = 1 << 25
PLAIN_CHUNKS = frozenset(b"IHDR PLTE tRNS IDAT IEND pHYs sRGB gAMA cHRM bKGD sBIT tIME tEXt".split())
PLAIN_LAYOUTS = {bytes([8, kind, 0, 0, 0]): channels for kind, channels in {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}.items()}
"""The ends of the headers of 8-bit images that are not interlaced."""
INDEXED = 3
TAGS = re.compile(b"exif|xmp")
"""A text under such a name may state an orientation."""
METERS_AN_INCH = 0.0254

Chunk = tuple[bytes, memoryview]
"""Its kind, and all its bytes."""


def read(file: IO[bytes], source: Source) -> Picture:
    return decode_png(file.read()).picture()


def decode_png(data: bytes) -> Decoded:
    with in_our_words():
        chunks = list(_chunks(data))
        return _decode_plain(chunks) or _decode(*_less_bulk(data, chunks))


def _decode(data: bytes, profile: bytes) -> Decoded:
    image: Any = PngImageFile(io.BytesIO(data))
    image.info["icc_profile"] = profile
    depth, is_gray = data[DEPTH_AT], data[COLOR_TYPE_AT] == 0
    if depth == 16 and not is_gray:  # Pillow would keep only the high bytes.
        from imagecodecs import png_decode

        check_image(*image.size)
        samples = upright(png_decode(data), image.getexif().get(ORIENTATION_TAG) if "exif" in image.info else 1)
        return decode_array(samples)._replace(dpi=stated_dpi(image.info.get("dpi")), profile=profile)
    if is_gray and "transparency" in image.info and (step := LOW_DEPTH_STEPS.get(depth)):
        key = image.info["transparency"]  # Pillow scales these pixels to 8 bits, but not always their key.
        image.info["transparency"] = key * step if key * step <= 255 else key
    return decode_first_frame(image)


def _decode_plain(chunks: list[Chunk]) -> Decoded | None:
    """The quick way, for a small image that is drawn just as it is stored. None for any other, or for a faulty one."""
    kinds = dict(chunks)
    has_tags = any(kind == b"tEXt" and TAGS.search(chunk) for kind, chunk in chunks)
    if chunks[0][0] != b"IHDR" or has_tags or not PLAIN_CHUNKS.issuperset(kinds):
        return None
    width, height, layout = struct.unpack_from(">II5s", chunks[0][1], 8)
    if not (channels := PLAIN_LAYOUTS.get(layout)) or not 0 < width * height <= BAND_PIXELS:
        return None
    palette, alphas = (bytes(kinds[kind][8:-4]) if kind in kinds else b"" for kind in (b"PLTE", b"tRNS"))
    is_indexed = layout[1] == INDEXED
    if (not 0 < len(palette) <= 3 * 256 or len(palette) % 3 or len(alphas) > 256) if is_indexed else alphas:
        return None
    from imagecodecs import DeflateError, deflate_decode

    check_image(width, height)
    stream, length = b"".join(chunk[8:-4] for kind, chunk in chunks if kind == b"IDAT"), 1 + width * channels
    try:
        rows = np.frombuffer(deflate_decode(stream, out=height * length), np.uint8).reshape(height, length)
        samples = unfilter(rows, channels).reshape(height, width, channels)
        across, down, is_metric = struct.unpack(">8xII?4x", kinds[b"pHYs"]) if b"pHYs" in kinds else (0, 0, False)
    except (DeflateError, ValueError, struct.error):
        return None
    dpi = stated_dpi((across * METERS_AN_INCH, down * METERS_AN_INCH)) if is_metric else None
    if alphas:
        colors = np.empty((256, 4), np.uint8)
        colors[:, :3] = np.frombuffer(palette.ljust(3 * 256, b"\0"), np.uint8).reshape(-1, 3)
        colors[:, 3] = np.frombuffer(alphas.ljust(256, b"\xff"), np.uint8)
        return Decoded(colors.view(np.uint32).take(samples).view(np.uint8), True, dpi)
    if channels == 2:
        samples = samples.take([0, 0, 0, 1], axis=2)
    return Decoded(samples[..., 0] if channels == 1 else samples, channels % 2 == 0, dpi, palette=palette * is_indexed)


def _less_bulk(data: bytes, chunks: list[Chunk]) -> tuple[bytes, bytes]:
    """The file less its bulky metadata, and its color profile."""
    kept, profile = [memoryview(data)[:SIGNATURE_BYTES]], b""
    for kind, chunk in chunks:
        unpacked = _unpacked(kind, bytes(chunk[8:-4])) if kind in COMPRESSED else b""
        if kind == b"iCCP":
            profile = unpacked
        if len(unpacked) < MAX_TEXT_CHUNK:  # Or Pillow would refuse the whole file.
            kept.append(chunk)
    return data if sum(map(len, kept)) == len(data) else b"".join(kept), profile


def _unpacked(kind: bytes, body: bytes) -> bytes:
    """Empty if it is not compressed, or is broken."""
    after_name = body.partition(b"\0")[2]
    stream = after_name[2:].split(b"\0", 2)[-1] if kind == b"iTXt" else after_name[1:]
    try:
        return zlib.decompressobj().decompress(stream, MAX_PROFILE if kind == b"iCCP" else MAX_TEXT_CHUNK)
    except zlib.error:
        return b""


def _chunks(data: bytes) -> Iterator[Chunk]:
    """Each one checked: Pillow skips the pixels' checksums, and can turn a changed byte into a changed picture."""
    start, kind = SIGNATURE_BYTES, b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, start)
        chunk = memoryview(data)[start : start + length + 12]
        if kind != b"IEND" and zlib.crc32(chunk[4:-4]) != int.from_bytes(chunk[-4:]):
            raise ValueError("a checksum is wrong")
        yield kind, chunk
        start += len(chunk)
