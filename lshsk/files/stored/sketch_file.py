"""Sketches of either method as `.npz` files. A member's name gives the kind and the format's version."""

import re
from typing import TYPE_CHECKING

from lshsk.core.sketch.model import Sketch
from lshsk.errors import InputError, VersionError
from lshsk.files.stored import npz
from lshsk.files.stored.sketch_columns import MEMBER
from lshsk.files.stored.sketch_writer import to_arrays

if TYPE_CHECKING:
    from lshsk.core.simple.sketch import SimpleSketch


def dumps(sketch: Sketch) -> bytes:
    return npz.pack(to_arrays(sketch))


def loads(data: bytes) -> "Sketch | SimpleSketch":
    from lshsk.files.stored import simple_file, sketch_reader

    arrays = npz.unpack(data)
    if MEMBER in arrays:
        return sketch_reader.from_arrays(arrays)
    if any(name.startswith("simple") for name in arrays):
        return simple_file.from_arrays(arrays)
    if any(re.fullmatch(r"sketch\d+", name) for name in arrays):
        raise VersionError("the sketch was written by a newer lshsk: upgrade to open it")
    raise InputError(
        "this is a model, not a sketch"
        if any(name.startswith("model") for name in arrays)
        else "this .npz holds no sketch"
    )
