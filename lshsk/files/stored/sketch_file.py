"""Sketches of every method as `.npz` files. A member's name gives the kind and the format's version."""

import re
from functools import partial
from typing import IO

from lshsk.core.sketch.model import Sketch
from lshsk.core.sketches import AnySketch
from lshsk.errors import DamagedError, InputError, VersionError
from lshsk.files.source import STANDARD_STREAM, Source
from lshsk.files.stored import npz
from lshsk.files.stored.sketch_columns import MEMBERS
from lshsk.files.stored.sketch_writer import to_arrays

MAX_DEFLATION = 4
"""The curves' code is compressed already, so a zip that shrinks it further holds something else."""
METHODS = ("sketch", "simple", "tree")


def dumps(sketch: Sketch) -> bytes:
    return npz.pack(to_arrays(sketch))


def is_ours(file: IO[bytes]) -> bool:
    """False for models and other programs' arrays, true for a damaged file, which must be reported."""
    members = npz.holds(file)
    return not members or not members.isdisjoint(METHODS)


def read(file: IO[bytes], source: Source) -> AnySketch:
    return loads(file.read(), source.name if source.data is None else STANDARD_STREAM)


def loads(data: bytes, path: str = STANDARD_STREAM) -> AnySketch:
    """A shared table is looked for from the folder of `path`."""
    from lshsk.files.stored import simple_file, sketch_reader

    arrays = npz.unpack(data)
    if code := [arrays[name] for name in MEMBERS if name in arrays]:
        if code[0].nbytes > MAX_DEFLATION * len(data):
            raise DamagedError("the sketch is damaged: it claims more than it holds")
        return sketch_reader.from_arrays(arrays)
    if any(name.startswith("simple") for name in arrays):
        return simple_file.from_arrays(arrays)
    if any(re.fullmatch(r"tree\d+", name) for name in arrays):
        from lshsk.files.stored import table_file, tree_file

        return tree_file.from_arrays(arrays, partial(table_file.look_up, path))
    if any(re.fullmatch(r"table\d+", name) for name in arrays):
        raise InputError("this is a shared table, not a sketch: name the sketches that point into it")
    if any(re.fullmatch(r"sketch\d+", name) for name in arrays):
        raise VersionError("the sketch was written by a newer lshsk: upgrade to open it")
    is_model = any(name.startswith("model") for name in arrays)
    raise InputError("this is a model, not a sketch" if is_model else "this .npz holds no sketch")
