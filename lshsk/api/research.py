"""The paper's other constructions, on anything that `lshsk.sketch` takes. The stable sketches are in `core.stable`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lshsk.api.cropping import crop, whole_pixels
from lshsk.api.sources import Input, as_picture, as_sketch, read
from lshsk.core import stable
from lshsk.core import tile_map as tiles
from lshsk.core.geometry.curves import sample
from lshsk.core.picture import Picture
from lshsk.core.simple.levels import to_values
from lshsk.core.simple.sketch import SimpleSketch
from lshsk.errors import InputError


def coefficients(sketch: Input, degree: int = 3) -> NDArray[np.float64]:
    """A polynomial image's coefficients, as a linear map of its simple sketch. An image is sketched first.

    The result is (terms, channels) on 1, u, v, u², uv, v², ...; u and v run from -1 to 1 across the image; white is 1.
    """
    from lshsk.core.simple import coefficients, fit

    found = read(sketch)
    simple = found if isinstance(found, SimpleSketch) else fit.sketch_simple(as_picture(found))
    return coefficients.coefficients(simple, degree)


def stable_sketch(image: Input, *, degree: int = 2, region: Sequence[float] | None = None) -> NDArray[np.float64]:
    """The polynomial that is zero on the one curve seen in `region`. Any patch of that curve gives about the same.

    It is a unit vector on the same terms as `coefficients`, with u and v across the whole image.
    """
    if not 1 <= degree <= stable.MAX_DEGREE:
        raise InputError(f"the degree must be from 1 to {stable.MAX_DEGREE}, not {degree}")
    picture = as_picture(image)
    box = whole_pixels(region or (0, 0, *picture.size), picture.size)
    edge = sample(as_sketch(crop(picture, box)).outline(), 0.5)
    if not len(edge):
        raise InputError("there is no curve in this region")
    points = np.stack([edge["x"], edge["y"]], axis=1).astype(float) + np.array(box[:2])
    return stable.boundary_sketch(2 * points / picture.size - 1, degree)


def tile_map(
    image: Input, *, tile: int = 3, cells: int = 9, shifts: Sequence[tuple[int, int]] | None = None
) -> NDArray[np.float32]:
    """(cells, cells, 10): the quadratic fitted to each tile of the image in gray, split by sign and smoothed.

    `shifts` are the (x, y) shifts of the tilings to use. The default is all of them, which a few approximate.
    """
    if tile < 3 or cells < 1 or (shifts is not None and not len(shifts)):
        raise InputError("a tile map needs tiles of at least 3 pixels, a cell and a shift")
    return tiles.tile_map(_gray(as_picture(image)), tile, cells=cells, shifts=shifts)


def _gray(picture: Picture) -> NDArray[np.float64]:
    """Laid on mid-gray, so that both black and white ink show where the image is transparent."""
    values = to_values(picture.pixels)
    if picture.channels % 2:
        return np.asarray(values.mean(axis=-1))
    return np.asarray(values[..., :-1].mean(axis=-1) + (1 - values[..., -1]) / 2)
