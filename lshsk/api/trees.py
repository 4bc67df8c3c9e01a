"""The paper's LSH-DAG, of images and of volumes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.api.cropping import crop, whole_pixels
from lshsk.api.sketching import Sketcher, Summary
from lshsk.api.sources import Input, as_picture, as_source, named, read
from lshsk.core.picture import Picture, bands, check_size, premultiply
from lshsk.core.tree.boxes import Extent, Point
from lshsk.core.tree.drawing import level_step
from lshsk.core.tree.model import TreeSketch
from lshsk.core.tree.nodes import MAX_CHANNELS
from lshsk.core.tree.render import own_codes
from lshsk.core.tree.sketcher import DEFAULT_DEGREE, sketch_again, sketch_array, sketch_picture
from lshsk.errors import InputError
from lshsk.files.kinds import ARRAY, HEAD_BYTES, by_name, sniff
from lshsk.files.readers.npy import check_array, read_array
from lshsk.files.readers.pixels import decode_array
from lshsk.files.source import Source


@dataclass(frozen=True)
class TreeSketcher:
    """As `Sketcher`, for `tree_sketch`."""

    tolerance: float | None = None
    degree: int | None = None
    region: Sequence[float] | None = None
    volume: bool = False

    def __post_init__(self) -> None:
        Sketcher(tolerance=self.tolerance, degree=self.degree)

    def __call__(self, image: Input) -> tuple[TreeSketch, Summary]:
        made, original = self.sketch(image)
        errors = (None, None) if original is None else (0, 0) if made.hard else _errors(made, original)
        return made, Summary(made, *errors)

    def sketch(self, image: Input) -> tuple[TreeSketch, NDArray[Any] | None]:
        """With the array that it was fitted to, if any."""
        found = self._read(image)
        tolerance, degree = None if self.tolerance is None else int(self.tolerance), self.degree or DEFAULT_DEGREE
        if isinstance(found, TreeSketch):
            if self.tolerance is None and self.degree is None and self.region is None:
                return found, None
            return sketch_again(found.part(*self._extent(found.shape)), tolerance, degree), None
        if not isinstance(found, np.ndarray):
            picture = self._cropped(as_picture(found))
            return sketch_picture(picture, tolerance, degree), picture.pixels
        if self._is_picture(found):
            check_size(found.shape[1], found.shape[0])
            picture = self._cropped(Picture(np.atleast_3d(found)))
            return sketch_picture(picture, tolerance or 0, degree), picture.pixels
        found = found[self._extent(found.shape).slices]
        return sketch_array(found, tolerance, degree), found

    def _extent(self, shape: Point) -> Extent:
        """The region, in every slice."""
        if self.region is None:
            return Extent.of(shape)
        x, y, width, height = map(int, whole_pixels(self.region, (shape[-1], shape[-2])))
        return Extent((*(0 for _ in shape[:-2]), y, x), (*shape[:-2], y + height, x + width))

    def _read(self, image: Input) -> Any:
        """An array, unlike other inputs, is kept in its own values."""
        found: Any = image
        if isinstance(image, str | os.PathLike | bytes | Source):
            with named(image):
                found = self._read_array(as_source(image))
        if not isinstance(found, np.ndarray):
            found = read(image)
            if self.volume and not (isinstance(found, TreeSketch) and found.is_volume):
                raise InputError("a volume is a 3-D .npy array or a TIFF stack")
            return found
        check_array(found.shape, found.dtype)
        if not self.volume and found.dtype.kind == "f" and found.shape[2:] in ((3,), (4,)) and (found % 1).any():
            return read(found)  # Colors, as plotting libraries hold them.
        if self.volume and found.ndim != 3:
            raise InputError(f"an array of shape {found.shape} is not a volume")
        return found[..., 0] if found.shape[2:] == (1,) and not self.volume else found

    def _read_array(self, source: Source) -> NDArray[Any] | None:
        from lshsk.files.readers.volumes import read_stack

        if source.data is None and source.path.is_dir():
            return None
        with source.open() as file:
            reader = sniff(file.read(HEAD_BYTES), source.name)
            file.seek(0)
            if reader is ARRAY:
                return read_array(file)
            return read_stack(file) if self.volume and reader is by_name(".tif") else None

    def _is_picture(self, array: NDArray[Any]) -> bool:
        """Bytes, with two to four channels or of one that does not look like labels."""
        if self.volume or array.dtype != np.uint8:
            return False
        return array.shape[2] <= MAX_CHANNELS if array.ndim == 3 else not decode_array(array).picture().labels

    def _cropped(self, picture: Picture) -> Picture:
        return picture if self.region is None else crop(picture, whole_pixels(self.region, picture.size))


def tree_sketch(
    image: Input,
    *,
    tolerance: float | None = None,
    degree: int | None = None,
    region: Sequence[float] | None = None,
    volume: bool = False,
) -> TreeSketch:
    """The LSH-DAG of an image or a volume, or of the `region` (x, y, width, height) of each slice.

    Masks come back exactly, and pictures within `tolerance` levels. `volume` reads a TIFF's pages as slices, and
    keeps a short last axis from being taken for channels. A tree sketch with any option is drawn and sketched again.
    """
    return TreeSketcher(tolerance, degree, region, volume).sketch(image)[0]


def _errors(made: TreeSketch, original: NDArray[Any]) -> tuple[float, float]:
    """The mean and the largest, in levels."""
    codes = own_codes(made)
    gaps = []
    for rows in bands(len(codes), codes[0].size):
        if made.values is None:
            gap = np.abs(premultiply(codes[rows]) - premultiply(original[rows]))
        else:
            level = level_step(made.values[0], made.values[-1])
            gap = np.abs(made.decoded(codes[rows]) - original[rows].astype(float)) / level
        gaps.append((gap.sum(dtype=float), gap.max()))
    return float(sum(total for total, _ in gaps) / codes.size), float(max(largest for _, largest in gaps))
