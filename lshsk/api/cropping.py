"""The part of an image that `region` names."""

from collections.abc import Sequence

from lshsk.core.picture import Box, Picture
from lshsk.errors import InputError
from lshsk.notices import notice


def clip(region: Sequence[float], size: tuple[int, int]) -> Box:
    """The part of (x, y, width, height) that lies in an image of this size."""
    if len(region) != 4:
        raise InputError(f"a region is (x, y, width, height), not {region}")
    x, y, width, height = region
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + width, size[0]), min(y + height, size[1])
    if not (left < right and top < bottom):
        raise InputError(f"the region {x:g},{y:g},{width:g},{height:g} lies outside the {size[0]}x{size[1]} image")
    if (left, top, right, bottom) != (x, y, x + width, y + height):
        notice(f"the region is cut to the {size[0]}x{size[1]} image")
    return Box(left, top, right - left, bottom - top)


def whole_pixels(region: Sequence[float], size: tuple[int, int]) -> Box:
    """The pixels of the image that the region touches."""
    x, y, width, height = clip(region, size).touched()
    return Box(x, y, min(width, size[0] - x), min(height, size[1] - y))


def crop(picture: Picture, box: Box) -> Picture:
    """`box` is in whole pixels."""
    x, y, width, height = map(int, box)
    return Picture(picture.pixels[y : y + height, x : x + width].copy(), picture.labels)
