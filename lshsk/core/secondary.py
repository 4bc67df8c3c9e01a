"""The secondary table (Algorithm 2): each path is centered and stored once, and its copies become pointers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.curves import CurveArray
from lshsk.core.sketch import PLACEMENT


def merge_paths(curves: CurveArray) -> tuple[CurveArray, NDArray[Any]]:
    """A Sketch's `paths` and `placements`, from placed curves whose `path` changes from one path to the next."""
    is_first = np.ones(len(curves), bool)
    is_first[1:] = curves["path"][1:] != curves["path"][:-1]
    starts, owner = np.flatnonzero(is_first), is_first.cumsum() - 1
    placements = np.zeros(len(starts), PLACEMENT)
    centered = curves.copy()
    for axis in "xy":
        placements[axis] = anchors = np.floor(curves[f"{axis}0"][starts])
        centered[f"{axis}0"] -= anchors[owner]
        centered[f"{axis}1"] -= anchors[owner]
    centered["path"] = 0
    data, bounds = centered.tobytes(), [*(starts * centered.itemsize).tolist(), centered.nbytes]
    table: dict[bytes, int] = {}
    placements["path"] = [table.setdefault(data[a:b], len(table)) for a, b in zip(bounds, bounds[1:], strict=False)]
    centered["path"] = placements["path"][owner]
    if len(table) < len(starts):
        is_new = np.zeros(len(starts), bool)
        is_new[np.unique(placements["path"], return_index=True)[1]] = True
        centered = centered[is_new[owner]]
    return centered, placements
