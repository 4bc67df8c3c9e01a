"""The secondary table (Algorithm 2): whatever repeats is centered and stored once, and its copies point to it.

Paths that are nearly alike are made exactly alike, paths that are alike share one entry, and entries that repeat
together form one subtree.
"""

from collections.abc import Mapping
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import join
from lshsk.core.geometry.curves import CurveArray, sample, shifted
from lshsk.core.geometry.paths import gaps, path_starts, polyline, split_paths
from lshsk.core.geometry.polygons import Points
from lshsk.core.lsh import axis_aligned
from lshsk.core.sketch.placing import center
from lshsk.core.sketch.quantize import STEPS

MIN_COPIES = 3
MAX_TRIED = 8
TABLES = 3
BUCKET_WIDTH = 0.1


def merge_near_copies(curves: CurveArray, tolerance: float) -> CurveArray:
    """A loop that lies within `tolerance` pixels of a shifted earlier one is replaced by that."""
    bounds = path_starts(curves)
    first, last = curves.take(bounds[:-1]), curves.take(bounds[1:] - 1)
    loops = np.flatnonzero((first["x0"] == last["x1"]) & (first["y0"] == last["y1"]) & (np.diff(bounds) > 2))
    if len(loops) < 2:
        return curves
    centroids, moments = _centered_moments(curves, bounds)
    keys = axis_aligned(moments.shape[1], TABLES, BUCKET_WIDTH).keys(moments[loops]).tolist()
    paths = split_paths(curves)
    centered = center(curves, bounds)[0]
    table: dict[tuple[int, ...], list[int]] = {}
    originals: dict[bytes, int | None] = {}
    line_of = lru_cache(4096)(lambda loop: polyline(paths[loop]) - centroids[loop])
    for loop, own_keys in zip(loops.tolist(), keys, strict=True):
        form = centered[bounds[loop] : bounds[loop + 1]].tobytes()
        if form not in originals:
            paints = first["left"][loop], first["right"][loop]
            buckets = [table.setdefault((number, key, *paints), []) for number, key in enumerate(own_keys)]
            near = islice(dict.fromkeys(entry for bucket in buckets for entry in bucket[:MAX_TRIED]), MAX_TRIED)
            originals[form] = next(
                (entry for entry in near if _run_together(line_of(loop), line_of(entry), tolerance)), None
            )
            for bucket in buckets if originals[form] is None else ():
                bucket.append(loop)
        if (original := originals[form]) is not None:
            shift = np.round((centroids[loop] - centroids[original]) * STEPS) / STEPS
            paths[loop] = shifted(paths[original], complex(shift))
            paths[loop]["path"] = first["path"][loop]
    return join(paths)


def _centered_moments(curves: CurveArray, bounds: NDArray[np.int64]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each path's centroid, and its spread in four directions: a sketch of it that no shift changes (Remark E.4)."""
    samples = sample(curves, 1.0)
    owner = np.searchsorted(bounds, samples["curve"], "right") - 1
    weights = samples["length"] / np.bincount(owner, samples["length"])[owner]
    centroids = np.bincount(owner, weights * samples["x"]) + 1j * np.bincount(owner, weights * samples["y"])
    x, y = samples["x"] - centroids.real[owner], samples["y"] - centroids.imag[owner]
    return centroids, np.sqrt([np.bincount(owner, weights * along**2) for along in (x, y, x + y, x - y)]).T


def _run_together(one: Points, other: Points, tolerance: float) -> bool:
    there = gaps(one, other, 3 * tolerance)
    return bool(
        there.max() < 3 * tolerance
        and there.mean() < tolerance / 2
        and gaps(other, one, 3 * tolerance).max() < 3 * tolerance
    )


def merge_paths(curves: CurveArray) -> tuple[CurveArray, NDArray[Any]]:
    """A Sketch's `paths` and `placements`, from placed curves whose `path` changes from one path to the next."""
    return merge_stroked_paths(curves, {})[:2]


def merge_stroked_paths(
    curves: CurveArray, widths: Mapping[int, float]
) -> tuple[CurveArray, NDArray[Any], dict[int, float]]:
    """The same with the Sketch's `widths`, given the width of each `path` that is a stroke."""
    bounds = path_starts(curves)
    centered, placements = center(curves, bounds)
    data, size = centered.tobytes(), centered.itemsize
    pens = [widths.get(path) for path in curves["path"][bounds[:-1]].tolist()]
    keys = zip((data[start * size : stop * size] for start, stop in pairwise(bounds.tolist())), pens, strict=True)
    table: dict[tuple[bytes, float | None], int] = {}
    placements["path"] = [table.setdefault(key, len(table)) for key in keys]
    paths = np.frombuffer(bytearray().join(path for path, _ in table), curves.dtype)
    paths["path"] = np.repeat(np.arange(len(table)), [len(path) // size for path, _ in table])
    in_order = placements.take(np.lexsort((placements["path"], placements["x"], placements["y"])))
    return paths, in_order, {entry: width for (_, width), entry in table.items() if width}


class Group(NamedTuple):
    """A subtree that repeats: every member stands at its own place plus each of the offsets."""

    members: NDArray[np.int64]
    """(members, 3): entry, x, y."""
    offsets: NDArray[np.int64]
    """(copies, 2), the first of them zero."""


def merge_subtrees(items: NDArray[np.int64]) -> list[Group]:
    """Gather (entry, x, y) rows into groups that repeat together. The first group holds whatever does not."""
    once = np.zeros((1, 2), np.int64)
    if len(items) == 0 or np.bincount(items[:, 0]).max() < MIN_COPIES:
        return [Group(items, once)]
    order = np.lexsort((items[:, 1], items[:, 2], items[:, 0]))
    _, starts, counts = np.unique(items[order, 0], return_index=True, return_counts=True)
    alone = np.ones(len(items), bool)
    table: dict[bytes, tuple[NDArray[np.int64], list[int]]] = {}
    for entry in sorted(np.flatnonzero(counts >= MIN_COPIES), key=counts.__getitem__):
        rows = order[starts[entry] : starts[entry] + counts[entry]]
        places = items[rows, 1:]
        alone[rows] = False
        pattern = places - places[0]
        if pattern.tobytes() in table:
            table[pattern.tobytes()][1].append(int(rows[0]))
            continue
        # An entry that occurs twice in a repeated shape follows that shape's pattern twice over.
        for offsets, members in islice(table.values(), MAX_TRIED):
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
    if len(waiting) < len(keys) or len(set(pattern)) < len(pattern):
        return []
    for index, key in enumerate(keys):
        if key in waiting:
            if not all(key + offset in waiting for offset in pattern):
                return []
            waiting.difference_update(key + offset for offset in pattern)
            firsts.append(index)
    return firsts
