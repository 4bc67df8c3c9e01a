"""Rebuilding sketches as pixels or as files of other formats, at any size."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from numpy.typing import NDArray
from PIL import Image

from lshsk.api.cropping import clip
from lshsk.api.sketching import Sketcher
from lshsk.api.sources import Input, read
from lshsk.core.picture import Picture, check_size
from lshsk.core.sketches import AnySketch, draw
from lshsk.core.tree.model import TreeSketch
from lshsk.errors import InputError
from lshsk.files.writers.png import to_image
from lshsk.files.writers.table import WRITERS, View

Size = tuple[int, ...] | int
FORMATS = tuple(WRITERS)


@dataclass(frozen=True)
class Exporter:
    """Call it on a sketch or an image for the bytes of a file in one of `FORMATS`. The options are `render`'s."""

    format: str = "png"
    _: KW_ONLY
    scale: float | None = None
    size: Size | None = None
    region: Sequence[float] | None = None
    sketcher: Sketcher = field(default_factory=Sketcher)
    """How an image is sketched first. With any option set, a sketch is traced again, as by `sketch`."""

    def __post_init__(self) -> None:
        if self.format not in WRITERS:
            raise InputError(f"the format must be one of {', '.join(FORMATS)}, not {self.format}")
        if self.scale is not None and self.size is not None:
            raise InputError("give a scale or a size, not both")
        if self.scale is not None and not self.scale > 0:
            raise InputError(f"the scale must be above 0, not {self.scale:g}")
        if self.size is not None and min([self.size] if isinstance(self.size, int) else self.size) < 1:
            raise InputError("the size must be at least 1 pixel each way")

    def __call__(self, sketch: Input) -> bytes:
        return WRITERS[self.format].write(*self._view(sketch))

    def _view(self, sketch: Input) -> tuple[AnySketch, View]:
        found = read(sketch)
        box = None if self.region is None else clip(self.region, found.size)
        slices = found.shape[:-2] if isinstance(found, TreeSketch) else ()
        sides = (*((box.width, box.height) if box else found.size), *slices)
        if self.size is None or isinstance(self.size, int):
            zoom = self.size / max(sides) if self.size else self.scale or 1
            width, height, *depth = (max(1, side * zoom) for side in sides)
        elif len(self.size) == len(sides):
            width, height, *depth = map(float, self.size)
        else:
            raise InputError("a volume's size is WxHxD, or one number" if slices else "an image's size has no depth")
        check_size(width, height)
        view = View((round(width), round(height)), box, round(depth[0]) if depth else None)
        needs_curves = isinstance(found, TreeSketch) and WRITERS[self.format].needs_curves
        if isinstance(found, Picture) or needs_curves or not self.sketcher.is_default:
            return self.sketcher(found)[0], view
        return found, view


def render(
    sketch: Input, *, scale: float | None = None, size: Size | None = None, region: Sequence[float] | None = None
) -> Image.Image:
    """Rebuild a sketch, or its `region` (x, y, width, height). An image is sketched first.

    `size` is (width, height), or one number for the longer side. A label mask comes back with its own values.
    """
    found, view = Exporter(scale=scale, size=size, region=region)._view(sketch)
    return to_image(draw(found, view.size, view.region))


def render_array(
    sketch: Input, *, scale: float | None = None, size: Size | None = None, region: Sequence[float] | None = None
) -> NDArray[Any]:
    """As `render`, but as an array. That of a tree sketch has the input's own type and values.

    A volume's `size` is (width, height, depth), and its `region` is taken from every slice.
    """
    from lshsk.files.writers.npy import to_array

    return to_array(*Exporter(scale=scale, size=size, region=region)._view(sketch))


def render_svg(
    sketch: Input, *, scale: float | None = None, size: Size | None = None, region: Sequence[float] | None = None
) -> str:
    """As `render`, but as the text of an SVG with one closed path for each region."""
    return Exporter("svg", scale=scale, size=size, region=region)(sketch).decode()
