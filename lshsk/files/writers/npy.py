"""NumPy's `.npy` arrays, in the input's own values."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.sketches import AnySketch
from lshsk.core.tree.model import TreeSketch
from lshsk.core.tree.render import render_tree
from lshsk.files.writers.png import drawn
from lshsk.files.writers.table import View


def write(sketch: AnySketch, view: View) -> bytes:
    file = io.BytesIO()
    np.save(file, to_array(sketch, view))
    return file.getvalue()


def to_array(sketch: AnySketch, view: View) -> NDArray[Any]:
    if isinstance(sketch, TreeSketch):
        return render_tree(sketch, view.size, view.region, view.depth, view.pixelated)
    return np.array(drawn(sketch, view))
