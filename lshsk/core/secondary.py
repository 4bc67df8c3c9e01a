"""The secondary table (Algorithm 2): each path is centered and stored once, and its copies become pointers."""

from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.curves import CurveArray
from lshsk.core.sketch import PLACEMENT

FEWEST_COPIES = 3
MOST_TRIED = 8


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
    placements["path"] = [table.setdefault(data[a:b], len(table)) for a, b in pairwise(bounds)]
    centered["path"] = placements["path"][owner]
    if len(table) < len(starts):
        is_new = np.zeros(len(starts), bool)
        is_new[np.unique(placements["path"], return_index=True)[1]] = True
        centered = centered[is_new[owner]]
    return centered, placements[np.lexsort((placements["path"], placements["x"], placements["y"]))]


class Group(NamedTuple):
    """A subtree that repeats: every member stands at its own place plus each of the offsets."""

    members: NDArray[np.int64]
    """(members, 3): entry, x, y."""
    offsets: NDArray[np.int64]
    """(copies, 2), the first of them zero."""


def merge_subtrees(items: NDArray[np.int64]) -> list[Group]:
    """Gather (entry, x, y) rows into groups that repeat together. The first group holds whatever does not."""
    once = np.zeros((1, 2), np.int64)
    if len(items) == 0 or np.bincount(items[:, 0]).max() < FEWEST_COPIES:
        return [Group(items, once)]
    order = np.lexsort((items[:, 1], items[:, 2], items[:, 0]))
    _, starts, counts = np.unique(items[order, 0], return_index=True, return_counts=True)
    alone = np.ones(len(items), bool)
    table: dict[bytes, tuple[NDArray[np.int64], list[int]]] = {}
    for entry in sorted(np.flatnonzero(counts >= FEWEST_COPIES), key=counts.__getitem__):
        rows = order[starts[entry] : starts[entry] + counts[entry]]
        places = items[rows, 1:]
        alone[rows] = False
        pattern = places - places[0]
        same = table.get(pattern.tobytes())
        # An entry that occurs twice in a repeated shape follows that shape's pattern twice over.
        for offsets, members in [same] if same else islice(table.values(), MOST_TRIED):
            if firsts := _tile_with(places, offsets):
                members += rows[firsts].tolist()
                break
        else:
            table[pattern.tobytes()] = pattern, [int(rows[0])]
    repeated = [Group(items[members], offsets) for offsets, members in table.values()]
    return [Group(items[alone], once), *repeated]


def _tile_with(places: NDArray[np.int64], offsets: NDArray[np.int64]) -> list[int]:
    """The places from which copies of the pattern cover all of them exactly; none if they do not."""
    if len(places) % len(offsets):
        return []
    keys, pattern = ((part @ [1, 2**32]).tolist() for part in (places, offsets))
    waiting, firsts = set(keys), []
    for index, key in enumerate(keys):
        if key in waiting:
            if not all(key + offset in waiting for offset in pattern):
                return []
            waiting.difference_update(key + offset for offset in pattern)
            firsts.append(index)
    return firsts if len(firsts) * len(offsets) == len(places) else []
