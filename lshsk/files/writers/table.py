"""The formats that a sketch can be exported in. To add one, write its module and name it below."""

from importlib import import_module
from typing import NamedTuple

from lshsk.core.picture import Box
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketches import AnySketch
from lshsk.errors import InputError


class View(NamedTuple):
    """What to write of a sketch, and how."""

    size: tuple[int, int]
    region: Box | None = None
    depth: int | None = None
    """The slices of a volume."""
    inches: tuple[float, float] | None = None
    """The physical size, if there is one."""
    background: bool = True
    cut: bool = False
    pixelated: bool = False

    def crop(self, size: tuple[int, int]) -> tuple[Box, Box]:
        """The whole pixels of a sketch that the region touches, and the region's place among them."""
        region = self.region or Box(0, 0, *size)
        box = region.touched()
        return box, region._replace(x=region.x - box.x, y=region.y - box.y)


class Writer(NamedTuple):
    """Its `name` is a suffix and a module, with `write(sketch, view) -> bytes`, that is imported when first needed."""

    name: str
    needs_curves: bool = False

    def write(self, sketch: AnySketch, view: View) -> bytes:
        if self.needs_curves and not isinstance(sketch, Sketch):
            raise InputError(f"a simple sketch has no curves to write as {self.name.upper()}")
        return bytes(import_module(f"lshsk.files.writers.{self.name}").write(sketch, view))


RASTERS, VECTORS = ("png", "npy"), ("svg", "pdf", "dxf", "geojson")
WRITERS = {name: Writer(name, needs_curves=name in VECTORS) for name in (*RASTERS, *VECTORS)}
