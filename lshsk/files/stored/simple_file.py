"""A simple sketch as an .npz file. docs/formats.md describes the members."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import Labels, check_size
from lshsk.core.simple.sketch import FAMILIES, MAX_PALETTE, Layout, SimpleSketch
from lshsk.errors import DamagedError, InputError, VersionError
from lshsk.files.stored import npz

KIND = "simple"
HEADER = f"{KIND}1"


def dumps(sketch: SimpleSketch) -> bytes:
    layout = sketch.layout
    header = [*sketch.size, FAMILIES.index(layout.family), layout.tables, layout.seed, layout.width, sketch.samples]
    arrays: dict[str, NDArray[Any]] = {HEADER: np.array(header, "<f8"), "vector": sketch.vector.astype("<f4")}
    if sketch.palette is not None:
        arrays["palette"] = sketch.palette
    if sketch.labels is not None:
        arrays["labels"] = np.array([sketch.labels.bits, *sketch.labels.values], "<i8")
    return npz.pack(arrays)


def from_arrays(arrays: dict[str, NDArray[Any]]) -> SimpleSketch:
    if HEADER not in arrays:
        raise VersionError("this simple sketch was written by a newer lshsk: upgrade to read it")
    try:
        sketch = _read(arrays)
        is_sound = _is_sound(sketch)
    except (InputError, ArithmeticError, LookupError, TypeError, ValueError):
        is_sound = False
    if not is_sound:
        raise DamagedError("this simple sketch is damaged: its arrays do not fit together")
    check_size(*sketch.size)
    return sketch


def _read(arrays: dict[str, NDArray[Any]]) -> SimpleSketch:
    *whole_numbers, bucket_width, samples = arrays[HEADER].tolist()
    width, height, family, tables, seed = map(int, whole_numbers)
    layout = Layout(FAMILIES[family], tables, bucket_width, seed)
    values = arrays["vector"].astype(np.float32, casting="equiv").reshape(layout.buckets, -1)
    labels = None
    if "labels" in arrays:
        bits, *numbers = map(int, arrays["labels"])
        labels = Labels(tuple(numbers), bits)
    return SimpleSketch((width, height), layout, values, arrays.get("palette"), labels, samples)


def _is_sound(sketch: SimpleSketch) -> bool:
    palette, labels = sketch.palette, sketch.labels
    return bool(
        min(sketch.size) >= 1
        and 1 <= sketch.channels <= 4
        and 0 < sketch.samples <= 1
        and np.isfinite(sketch.values).all()
        and (palette is None or (palette.dtype == np.uint8 and palette.shape[1:] == (sketch.channels,)))
        and (palette is None or 1 <= len(palette) <= MAX_PALETTE)
        and (labels is None or (1 <= len(labels.values) <= MAX_PALETTE and sketch.channels == 1))
        and (labels is None or labels.is_sound())
    )
