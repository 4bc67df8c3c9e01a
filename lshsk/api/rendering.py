"""Rebuilding sketches as pixels or as SVG, at any size."""

from collections.abc import Sequence

from PIL import Image

from lshsk.api import sketching
from lshsk.api.cropping import clip
from lshsk.api.sources import AnySketch, Input, draw, read
from lshsk.core.picture import Box, Picture, check_size
from lshsk.core.sketch.model import Sketch
from lshsk.errors import InputError
from lshsk.files.writers.png import to_image

Size = tuple[int, int] | int


def render(
    sketch: Input, *, scale: float | None = None, size: Size | None = None, region: Sequence[float] | None = None
) -> Image.Image:
    """Rebuild a sketch, or its `region` (x, y, width, height). An image is sketched first.

    `size` is (width, height), or one number for the longer side. A label mask comes back with its own values.
    """
    return to_image(draw(*_view(sketch, scale, size, region)))


def render_svg(
    sketch: Input, *, scale: float | None = None, size: Size | None = None, region: Sequence[float] | None = None
) -> str:
    """As `render`, but as the text of an SVG with one closed path for each region."""
    from lshsk.files.writers import svg

    found, pixels, box = _view(sketch, scale, size, region)
    if not isinstance(found, Sketch):
        raise InputError("a simple sketch has no curves to write as SVG")
    return svg.dumps(found, pixels, box).decode()


def check_options(scale: float | None, size: Size | None) -> None:
    if scale is not None and size is not None:
        raise InputError("give a scale or a size, not both")
    if scale is not None and not scale > 0:
        raise InputError(f"the scale must be above 0, not {scale:g}")
    if size is not None and min([size] if isinstance(size, int) else size) < 1:
        raise InputError("the size must be at least 1 pixel each way")


def _view(
    sketch: Input, scale: float | None, size: Size | None, region: Sequence[float] | None
) -> tuple[AnySketch, tuple[int, int], Box | None]:
    check_options(scale, size)
    found = read(sketch)
    box = None if region is None else clip(region, found.size)
    sides = (box.width, box.height) if box else found.size
    if size is None or isinstance(size, int):
        zoom = size / max(sides) if size else scale or 1
        width, height = (max(1, side * zoom) for side in sides)
    else:
        width, height = size
    check_size(width, height)
    return sketching.sketch(found) if isinstance(found, Picture) else found, (round(width), round(height)), box
