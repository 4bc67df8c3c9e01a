"""PNG files, with the places where Pillow misreads or refuses them put right."""

import io
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from PIL.PngImagePlugin import PngImageFile

from lshsk.core.picture import Picture
from lshsk.files.readers.pixels import ORIENTATION_TAG, Decoded, decode_array, stated_dpi, upright
from lshsk.files.readers.raster import check_image, decode_first_frame, in_our_words
from lshsk.files.source import Source

SIGNATURE_BYTES = 8
DEPTH_AT, COLOR_TYPE_AT = 24, 25
LOW_DEPTH_STEPS = {2: 85, 4: 17}
COMPRESSED = (b"zTXt", b"iTXt", b"iCCP")
MAX_COMPRESSED = 1000
"""Pillow refuses a whole file if such a chunk unpacks to over a megabyte, which one of this size cannot."""
MAX_PROFILE = 1 << 25


def read(file: IO[bytes], source: Source) -> Picture:
    with in_our_words():
        decoded = _decode(*_checked(file.read()))
    return decoded.picture()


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


def _checked(data: bytes) -> tuple[bytes, bytes]:
    """The file less its bulky metadata, and its color profile."""
    kept, profile = [memoryview(data)[:SIGNATURE_BYTES]], b""
    for kind, chunk in _chunks(data):
        if kind == b"iCCP":
            with suppress(zlib.error):
                profile = zlib.decompressobj().decompress(bytes(chunk[8:]).partition(b"\0")[2][1:], MAX_PROFILE)
        if kind not in COMPRESSED or len(chunk) <= MAX_COMPRESSED or _tells_orientation(chunk):
            kept.append(chunk)
    return data if sum(map(len, kept)) == len(data) else b"".join(kept), profile


def _tells_orientation(chunk: memoryview) -> bool:
    """ImageMagick keeps EXIF as text, and EXIF is at most 64 kB."""
    return bytes(chunk[8:32]).startswith(b"Raw profile type exif")


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Each one checked: Pillow skips the pixels' checksums, and can turn a changed byte into a changed picture."""
    start, kind = SIGNATURE_BYTES, b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, start)
        chunk = memoryview(data)[start : start + length + 12]
        if kind != b"IEND" and zlib.crc32(chunk[4:-4]) != int.from_bytes(chunk[-4:]):
            raise ValueError("a checksum is wrong")
        yield kind, chunk
        start += len(chunk)
