"""The formats that a sketch can be exported in. To add one, write its module and give it a row in `WRITERS`."""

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


class Writer(NamedTuple):
    """Its `name` is a suffix and a module, with `write(sketch, view) -> bytes`, that is imported when first needed."""

    name: str
    needs_curves: bool = False

    def write(self, sketch: AnySketch, view: View) -> bytes:
        if self.needs_curves and not isinstance(sketch, Sketch):
            raise InputError(f"a simple sketch has no curves to write as {self.name.upper()}")
        return bytes(import_module(f"lshsk.files.writers.{self.name}").write(sketch, view))


WRITERS = {writer.name: writer for writer in (Writer("png"), Writer("svg", needs_curves=True), Writer("npy"))}
