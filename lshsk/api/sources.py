"""Whatever a caller has in hand (a path, bytes, an image, an array, a spec or a sketch) as pixels or as curves."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import Box, Picture
from lshsk.core.simple.sketch import SimpleSketch
from lshsk.core.sketch.model import Sketch
from lshsk.errors import InputError, LshskError
from lshsk.files.finding import is_index
from lshsk.files.readers.pixels import from_array
from lshsk.files.readers.raster import from_image
from lshsk.files.readers.reading import read_picture
from lshsk.files.source import STANDARD_STREAM, Source
from lshsk.files.stored.npz import ZIP_MAGIC, is_npz

AnySketch = Sketch | SimpleSketch
File = str | os.PathLike[str] | bytes | Source
Input = File | Image.Image | NDArray[Any] | Mapping[str, Any] | Picture | AnySketch


def read(image: Input) -> Picture | AnySketch:
    """The input as it is: pixels, or a stored sketch."""
    if isinstance(image, Picture | Sketch | SimpleSketch):
        return image
    if isinstance(image, Source):
        return _read_source(image)
    if isinstance(image, bytes):
        return _read_source(Source(STANDARD_STREAM, data=image))
    if isinstance(image, str | os.PathLike):
        with _naming(image):
            return _read_source(Source(os.fspath(image)))
    if isinstance(image, Image.Image):
        return from_image(image)
    if isinstance(image, np.ndarray):
        return from_array(image)
    if isinstance(image, Mapping):
        from lshsk.files.spec.parsing import draw_spec

        return draw_spec(image)
    raise InputError(f"a {type(image).__name__} is not a path, an image, an array, a shape spec or a sketch")


def load(file: File) -> AnySketch:
    """Open a stored sketch."""
    found = read(file)
    if isinstance(found, Picture):
        raise InputError("this is an image, not a sketch: sketch it first")
    return found


def as_picture(image: Input) -> Picture:
    """A sketch is rendered at its own size."""
    found = read(image)
    return found if isinstance(found, Picture) else draw(found)


def as_sketch(image: Input) -> Sketch:
    """The input's curves and paints, which is all that search and classification need."""
    from lshsk.core.trace.sketcher import trace

    found = read(image)
    return found if isinstance(found, Sketch) else trace(as_picture(found))


def draw(sketch: AnySketch, size: tuple[int, int] | None = None, region: Box | None = None) -> Picture:
    if isinstance(sketch, SimpleSketch):
        from lshsk.core.simple.render import render_simple

        return render_simple(sketch, size, region)
    from lshsk.core.sketch.render import render

    return render(sketch, size, region)


def _read_source(source: Source) -> Picture | AnySketch:
    with _open(source) as file:
        is_sketch = is_npz(file.read(len(ZIP_MAGIC)))
        file.seek(0)
        if not is_sketch:
            return read_picture(source, file)
        from lshsk.files.stored.sketch_file import loads

        return loads(file.read())


def _open(source: Source) -> IO[bytes]:
    try:
        return source.open()
    except IsADirectoryError:
        raise InputError(f"this is {'an index' if is_index(source.name) else 'a folder'}, not an image") from None


@contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except LshskError as error:
        raise type(error)(f"{path}: {error}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
