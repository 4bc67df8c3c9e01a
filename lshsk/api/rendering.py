"""Rebuilding sketches as pixels or as files of other formats, at any size."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, TypedDict, Unpack

from numpy.typing import NDArray
from PIL import Image

from lshsk.api.cropping import clip, crop, whole_pixels
from lshsk.api.sizes import Size, parse_size
from lshsk.api.sketching import Sketcher
from lshsk.api.sources import Input, read
from lshsk.core.picture import Box, Picture, check_size
from lshsk.core.simple.sketch import SimpleSketch
from lshsk.core.sketches import AnySketch, is_tree
from lshsk.errors import InputError
from lshsk.files.writers.png import drawn
from lshsk.files.writers.table import WRITERS, View

FORMATS = tuple(WRITERS)
PRINT_DPI = 300.0
"""Of a raster with a physical size, unless another is asked for."""


class Options(TypedDict, total=False):
    """As the fields of `Exporter`."""

    scale: float | None
    size: Size | None
    region: Sequence[float] | None
    dpi: float | None
    background: bool
    cut: bool
    pixelated: bool
    sketcher: Sketcher


@dataclass(frozen=True)
class Exporter:
    """Call it on a sketch or an image for the bytes of a file in one of `FORMATS`."""

    format: str = "png"
    _: KW_ONLY
    scale: float | None = None
    size: Size | None = None
    """(width, height), or one number for the longer side; or a physical size, such as "50mm" or "2x3in"."""
    region: Sequence[float] | None = None
    """(x, y, width, height)."""
    dpi: float | None = None
    """Of a raster with a physical `size`."""
    background: bool = True
    """Without it, the ground is left clear."""
    cut: bool = False
    """Closed paths that do not overlap, in one group or layer a color."""
    pixelated: bool = False
    """Every pixel stays a square."""
    sketcher: Sketcher = field(default_factory=Sketcher)
    """How an image is sketched first. With any option set, a sketch is traced again, as by `sketch`."""

    def __post_init__(self) -> None:
        if self.format not in WRITERS:
            raise InputError(f"the format must be one of {', '.join(FORMATS)}, not {self.format}")
        if self.scale is not None and self.size is not None:
            raise InputError("give a scale or a size, not both")
        for name, value in ("scale", self.scale), ("dpi", self.dpi):
            if value is not None and not value > 0:
                raise InputError(f"the {name} must be above 0, not {value:g}")
        if self.cut and not WRITERS[self.format].needs_curves:
            raise InputError(f"--cut makes paths, which {self.format.upper()} cannot hold: choose SVG, PDF or DXF")
        if self.size is not None and parse_size(self.size).is_physical and self.format == "geojson":
            raise InputError("GeoJSON is in pixels, and has no physical size")

    def __call__(self, sketch: Input) -> bytes:
        return WRITERS[self.format].write(*self._prepare(sketch))

    def _prepare(self, sketch: Input) -> tuple[AnySketch, View]:
        found = read(sketch)
        # These have no clip to hide the rest of a pixel.
        cutting = whole_pixels if self.format in ("dxf", "geojson") else clip
        view = self._view(found, None if self.region is None else cutting(self.region, found.size))
        needs_curves = WRITERS[self.format].needs_curves or not self.background
        if needs_curves and view.region and isinstance(found, Picture):
            # What lies outside, such as a photograph, must have no say in the part's colors, ground or strokes.
            box, window = view.crop(found.size)
            found = crop(found, box)
            view = view._replace(region=None if window == (0, 0, *found.size) else window)
        if not self.sketcher.is_default:
            made = self.sketcher(found)[0]
            # Squares that are blends would bring back the colors that were taken away.
            return replace(made, hard=True) if self.pixelated and self.sketcher.limits_colors else made, view
        if isinstance(found, Picture) or (is_tree(found) and needs_curves):
            return (replace(self.sketcher, tolerance=0) if self.pixelated else self.sketcher)(found)[0], view
        return found, view

    def _view(self, found: Picture | AnySketch, box: Box | None) -> View:
        slices = found.shape[:-2] if is_tree(found) else ()
        sides: tuple[float, ...] = (*(box[2:] if box else found.size), *slices)
        is_vector, dpi = WRITERS[self.format].needs_curves, None
        if self.size is None:
            sides = tuple(side * (self.scale or 1) for side in sides)
            dpi = found.dpi if is_vector and not isinstance(found, SimpleSketch) else None
        elif (asked := parse_size(self.size)).is_physical:
            inches = asked.fitted(sides)
            # A vector file is made for the sketch's own count of pixels, however large it is printed.
            dpi = max(sides) / max(inches) if is_vector else self.dpi or PRINT_DPI
            sides = tuple(side * dpi for side in inches)
        else:
            sides = asked.fitted(sides)
        check_size(max(1, sides[0]), max(1, sides[1]))
        width, height, *depth = (max(1, round(side)) for side in sides)
        physical = (sides[0] / dpi, sides[1] / dpi) if dpi else None
        return View(
            (width, height), box, depth[0] if depth else None, physical, self.background, self.cut, self.pixelated
        )


def render(sketch: Input, **options: Unpack[Options]) -> Image.Image:
    """Rebuild a sketch, with any of `Exporter`'s options. An image is sketched first.

    A label mask comes back with its own values.
    """
    return drawn(*Exporter(**options)._prepare(sketch))


def render_array(sketch: Input, **options: Unpack[Options]) -> NDArray[Any]:
    """As `render`, but as an array. That of a tree sketch has the input's own type and values.

    A volume's `size` is (width, height, depth), and its `region` is taken from every slice.
    """
    from lshsk.files.writers.npy import to_array

    return to_array(*Exporter("npy", **options)._prepare(sketch))


def render_svg(sketch: Input, **options: Unpack[Options]) -> str:
    """As `render`, but as the text of an SVG with one closed path for each region."""
    return Exporter("svg", **options)(sketch).decode()
