"""An indexed file as it is now: whether it is still there, how good a copy it is, and all that it shows."""

import gzip
import io
import os
import re
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from typing import IO, NamedTuple, cast

from PIL import Image, ImageSequence

from lshsk.core.picture import Labels, Picture, check_size
from lshsk.duplicates.thumbnails import Flat, flatten
from lshsk.errors import InputError
from lshsk.files import kinds
from lshsk.files.readers import raster
from lshsk.files.readers.pixels import DEEP_MODES
from lshsk.files.source import Source, read_text
from lshsk.notices import collect_notices
from lshsk.store.stamps import Stamp, as_indexed

DRAWINGS = ("SVG", "PDF", "JSON")
SVG_SIDES = 256, 512, 1024, 2048
LOSSY_FORMATS = ("JPEG", "MPO", "AVIF", "JPEG2000")
HOLDS_PIXELS = re.compile(rb"data:im\w+/(?!svg)|/Subtype\s*/Image")
HOLDS_VECTORS = re.compile(rb"/Font|/ObjStm|<(\w+:)?(path|text|rect|circle|ellipse|line|poly\w+)[\s>]")
"""A PDF's object stream may hide its fonts."""
MOVES = re.compile(rb"<(\w+:)?(animate\w*|set|script)\s|@(-\w+-)?keyframes")


class Fidelity(IntEnum):
    LOSSY = 0
    PALETTE = 1
    LOSSLESS = 2
    VECTOR = 3


class Indexed(NamedTuple):
    source: Source
    stamp: Stamp
    size: tuple[int, int]
    thumbnail: bytes
    """All zeros if the index has none."""


class Format(NamedTuple):
    name: str
    fidelity: Fidelity
    has_alpha: bool = True
    frames: int = 1
    """0 for a drawing that moves, whose frames cannot be had."""
    page_count: int = 1
    holds_more: bool = False
    """Than the picture that is compared: more bits, other images, text beside an image, or class numbers."""


class File(NamedTuple):
    """One image: a whole file, or a page of one."""

    source: Source
    stamp: Stamp
    size: tuple[int, int]
    format: Format
    inode: tuple[int, int]
    """Its number and time. Not its device: a share that is mounted twice has two."""
    is_link: bool

    def to_compare_with(self, other: "File") -> "File":
        """An SVG is drawn at least as large as the other file, at one of a few sizes so that a drawing serves many."""
        if self.format[:2] != ("SVG", Fidelity.VECTOR):
            return self
        side = next((side for side in SVG_SIDES if side >= max(*self.size, *other.size)), SVG_SIDES[-1])
        return self._replace(source=self.source._replace(min_side=side))

    def rank(self) -> tuple[object, ...]:
        """The best one to keep sorts first. Of equals, that is the one with the plainest name."""
        fidelity, (width, height) = self.format.fidelity, self.size
        detail = self.stamp.size if fidelity is Fidelity.LOSSY else 0
        kind = (0, self.format.name == "PDF") if fidelity is Fidelity.VECTOR else (1, False)  # A PDF is an export.
        depth = fidelity is Fidelity.LOSSY, not self.format.holds_more, -fidelity
        quality = kind, -width * height, *depth, not self.format.has_alpha, -detail
        name = len(self.source.name), self.source.name, self.source.page or 0
        return *quality, self.format.page_count > 1, self.is_link, *name


class Contents(NamedTuple):
    frames: list[Flat]
    """Empty unless they are all that the file shows."""
    delays: tuple[float, ...] = ()
    """Each frame's, in milliseconds."""
    labels: Labels | None = None


def examine(indexed: Indexed) -> File | None:
    """None if the file is gone, or is not as it was indexed."""
    source = as_indexed(indexed.source, indexed.stamp)
    if source is None:
        return None
    status, kind = os.stat(source.name), _format(Source(source.name), indexed.stamp)
    inode = status.st_ino, status.st_mtime_ns
    return File(source, indexed.stamp, indexed.size, kind, inode, os.path.islink(source.name))


def contents_of(file: File) -> Contents:
    """A reader gives a notice when it leaves something out. That may be just where two files differ."""
    with file.source.open() as stream, collect_notices() as notices:
        if file.format.frames > 1:
            return _animation(stream)
        found = _reader(stream, file.source).module.read(stream, file.source)
    if notices or not file.format.frames or not isinstance(found, Picture):
        return Contents([])
    return Contents([flatten(found)], labels=found.labels)


def _reader(file: IO[bytes], source: Source) -> kinds.Reader:
    head = file.read(kinds.HEAD_BYTES)
    file.seek(0)
    return kinds.sniff(head, source.name)


@lru_cache(maxsize=1)
def _format(source: Source, stamp: Stamp) -> Format:
    """Kept for the file's next page."""
    with source.open() as file:
        reader = _reader(file, source)
        name = reader.suffixes.split()[0].upper()
        found = _drawing_format(name, file) if name in DRAWINGS else _raster_format(name, file)
    return found._replace(page_count=reader.module.count_pages(source)) if reader.is_paged else found


def _drawing_format(name: str, file: IO[bytes]) -> Format:
    """One that holds an image is no better than that image, which may be a JPEG."""
    data = file.read()
    with suppress(gzip.BadGzipFile):
        data = read_text(cast(IO[bytes], gzip.GzipFile(fileobj=io.BytesIO(data))))
    frames = 0 if name == "SVG" and MOVES.search(data) else 1
    if HOLDS_PIXELS.search(data):
        return Format(name, Fidelity.LOSSY, frames=frames, holds_more=bool(HOLDS_VECTORS.search(data)))
    return Format(name, Fidelity.VECTOR, frames=frames)


def _raster_format(name: str, file: IO[bytes]) -> Format:
    with suppress(InputError), raster.in_our_words():
        image = raster.open_image(file)
        frames = getattr(image, "n_frames", 1) if image.format in raster.ANIMATED else 1
        fidelity, holds_more = _fidelity(image, file), frames == 1 and _holds_more(image)
        return Format(str(image.format), fidelity, image.has_transparency_data, frames, holds_more=holds_more)
    return Format(name, Fidelity.LOSSLESS, holds_more=True)  # An array, or a TIFF that is beyond Pillow.


def _holds_more(image: Image.Image) -> bool:
    is_deep = image.mode in DEEP_MODES or any(";16" in str(tile.args) for tile in getattr(image, "tile", ()))
    images = len(image.info.get("sizes", ())) or (1 if image.format == "TIFF" else getattr(image, "n_frames", 1))
    may_be_mask = image.mode == "P" and not image.has_transparency_data
    return is_deep or images > 1 or (may_be_mask and raster.from_image(image).labels is not None)


def _fidelity(image: Image.Image, file: IO[bytes]) -> Fidelity:
    file.seek(0)
    is_lossy_webp = image.format == "WEBP" and b"VP8 " in file.read()
    if is_lossy_webp or image.format in LOSSY_FORMATS or "jpeg" in str(image.info.get("compression")):
        return Fidelity.LOSSY
    return Fidelity.PALETTE if image.mode in ("P", "1") else Fidelity.LOSSLESS


def _animation(file: IO[bytes]) -> Contents:
    frames, delays = [], []
    with raster.in_our_words():
        for count, frame in enumerate(ImageSequence.Iterator(raster.open_image(file)), 1):
            check_size(frame.width, count * frame.height)
            frames.append(flatten(raster.from_image(frame.convert("RGBA"))))
            delays.append(frame.info.get("duration", 0))
    return Contents(frames, tuple(delays))
