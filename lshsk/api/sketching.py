"""Making sketches, and storing them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from lshsk.api.cropping import crop, crop_sketch, whole_pixels
from lshsk.api.sources import Input, as_picture, read
from lshsk.core.picture import Picture
from lshsk.core.simple.sketch import Layout, SimpleSketch
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketch.quadtree import count_leaves
from lshsk.core.sketches import AnySketch, is_tree
from lshsk.core.trace.options import TraceOptions
from lshsk.core.trace.sketcher import sketch_picture
from lshsk.files.atomic import write_file
from lshsk.files.stored import sketch_file


class Summary(NamedTuple):
    """The errors are in levels of 255, against the input's pixels; None for a sketch cut from a sketch."""

    sketch: AnySketch
    mean_error: float | None
    max_error: float | None

    @property
    def curves(self) -> int:
        made = self.sketch
        return len(made.surfaces) if is_tree(made) else len(made.outline()) if isinstance(made, Sketch) else 0

    @property
    def leaves(self) -> int:
        """Counted when asked for: for curves, it takes growing their tree."""
        if isinstance(made := self.sketch, Sketch):
            return count_leaves(made.outline(), made.size) + len(made.dots) + len(made.insets)
        return len(made.leaves if is_tree(made) else made.values)


@dataclass(frozen=True)
class Sketcher(TraceOptions):
    """The options of `sketch`, checked once for a whole batch. Call it on an image for the sketch and its summary."""

    region: Sequence[float] | None = None
    centerline: bool = False

    @property
    def is_default(self) -> bool:
        return super().is_default and not self.centerline

    def __call__(self, image: Input) -> tuple[Sketch, Summary]:
        found = read(image)
        if isinstance(found, Sketch) and self.is_default:
            part = found if self.region is None else crop_sketch(found, whole_pixels(self.region, found.size))
            return part, Summary(part, None, None)
        picture = _pixels(found, self.region)
        if self.centerline:
            from lshsk.core.trace.centerlines import sketch_centerlines

            made, mean_error, max_error = sketch_centerlines(picture, self)
            return _sized_as(picture, made), Summary(made, round(mean_error, 4), round(max_error))
        made, fit = sketch_picture(picture, self)
        return _sized_as(picture, made), Summary(made, *fit)


@dataclass(frozen=True)
class SimpleSketcher:
    """As `Sketcher`, for `simple_sketch`."""

    lsh: str = Layout.family
    tables: int = Layout.tables
    bucket_width: float = Layout.width
    seed: int = Layout.seed
    samples: float = 1.0
    region: Sequence[float] | None = None

    def __post_init__(self) -> None:
        self._layout()

    def __call__(self, image: Input) -> tuple[SimpleSketch, Summary]:
        from lshsk.core.simple.fit import sketch_simple
        from lshsk.core.simple.render import errors

        picture = _pixels(image, self.region)
        made = sketch_simple(picture, self._layout(), self.samples)
        return made, Summary(made, *errors(made, picture))

    def _layout(self) -> Layout:
        return Layout(self.lsh, self.tables, self.bucket_width, self.seed)


def sketch(
    image: Input,
    *,
    tolerance: float | None = None,
    degree: int | None = None,
    region: Sequence[float] | None = None,
    colors: int | None = None,
    palette: Sequence[str | Sequence[int]] | None = None,
    despeckle: float | None = None,
    centerline: bool = False,
) -> Sketch:
    """The recursive sketch of an image, or of its `region` (x, y, width, height).

    No pixel of the rebuilt image is off by more than `tolerance` levels of 255; the default adapts to the image.
    At most so many `colors`, or only those of a `palette` (names, hex or RGB levels), make it all curves.
    Regions of under `despeckle` square pixels join their surroundings.
    With `centerline`, lines of any width become strokes along their middles.
    Given a sketch and no other option, the region is cut from its curves, without pixels.
    """
    sketcher = Sketcher(tolerance, degree, region, centerline, colors=colors, palette=palette, despeckle=despeckle)
    return sketcher(image)[0]


def simple_sketch(
    image: Input,
    *,
    lsh: str = Layout.family,
    tables: int = Layout.tables,
    bucket_width: float = Layout.width,
    seed: int = Layout.seed,
    samples: float = 1.0,
    region: Sequence[float] | None = None,
) -> SimpleSketch:
    """One value for each LSH bucket, fitted on a share `samples` of the pixels. One seed gives comparable vectors."""
    from lshsk.core.simple.fit import sketch_simple

    return sketch_simple(_pixels(image, region), Layout(lsh, tables, bucket_width, seed), samples)


def save(sketch: AnySketch, path: str | os.PathLike[str]) -> None:
    """Write the sketch as an `.npz` file, which appears whole or not at all."""
    write_file(path, dumps(sketch))


def dumps(sketch: AnySketch) -> bytes:
    """The bytes of the sketch's `.npz` file."""
    if isinstance(sketch, SimpleSketch):
        from lshsk.files.stored import simple_file

        return simple_file.dumps(sketch)
    if is_tree(sketch):
        from lshsk.files.stored import tree_file

        return tree_file.dumps(sketch)
    return sketch_file.dumps(sketch)


def _sized_as(original: Picture | Sketch, made: Sketch) -> Sketch:
    return made if made.dpi == original.dpi else replace(made, dpi=original.dpi)


def _pixels(image: Input, region: Sequence[float] | None) -> Picture:
    picture = as_picture(image)
    return picture if region is None else crop(picture, whole_pixels(region, picture.size))
