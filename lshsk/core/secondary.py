"""The secondary table (Algorithm 2): whatever repeats is centered and stored once, and its copies point to it.

A tree sketch puts its surfaces, leaves and subtrees into it. The default sketch puts in its paths: those that are
nearly alike are made exactly alike, those that are alike share an entry, and entries that repeat together form a group.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import islice, pairwise
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import join
from lshsk.core.geometry.curves import CurveArray, shifted
from lshsk.core.geometry.paths import gaps, path_starts, polyline, split_paths
from lshsk.core.lsh import Hashes, axis_aligned
from lshsk.core.sketch.loops import candidate_loops
from lshsk.core.sketch.placing import center
from lshsk.core.sketch.quantize import STEPS

MIN_COPIES = 3
MAX_TRIED = 8
TABLES = 3
BUCKET_WIDTH = 1.7
MAX_GAP = 3
"""In tolerances: the width of a bucket of moments, and the most that a near copy may stray anywhere."""

Entry = TypeVar("Entry", bound=Hashable)


class SecondaryTable(Generic[Entry]):
    """Holds each entry once. An entry's number is the pointer that stands for all its copies."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.numbers: dict[Entry, int] = {}
        self._buckets: dict[Hashable, list[int]] = defaultdict(list)

    def add(self, entry: Entry) -> int:
        number = self.numbers.setdefault(entry, len(self.entries))
        if number == len(self.entries):
            self.entries.append(entry)
        return number

    def add_near(self, entry: Entry, keys: Sequence[Hashable], is_alike: Callable[[int], bool]) -> int:
        """An earlier entry stands for this one if it shares one of its LSH buckets and its number passes the test."""
        if entry not in self.numbers:
            buckets = [self._buckets[key] for key in keys]
            near = islice(dict.fromkeys(number for bucket in buckets for number in bucket[:MAX_TRIED]), MAX_TRIED)
            if (twin := next(filter(is_alike, near), None)) is not None:
                self.numbers[entry] = twin
            else:
                for bucket in buckets:
                    bucket.append(self.add(entry))
        return self.numbers[entry]

    def add_tree(self, root: Entry, children: Callable[[Entry], Iterable[Entry]]) -> int:
        """Leaves first, and then the subtrees that point to them."""
        if root not in self.numbers:
            for child in children(root):
                self.add_tree(child, children)
        return self.add(root)


def merge_near_copies(curves: CurveArray, tolerance: float) -> CurveArray:
    """A loop that lies within `tolerance` pixels of a shifted earlier one is replaced by that."""
    starts = path_starts(curves)
    if not len(rows := candidate_loops(curves, starts, tolerance)):
        return curves
    loops, moments = rows[:, 0].astype(int).tolist(), rows[:, 4:]
    centroids = dict(zip(loops, rows[:, 2] + 1j * rows[:, 3], strict=True))
    keys = _moment_hashes().cells(moments / tolerance).tolist()
    paths, centered = split_paths(curves), center(curves, starts)[0]
    line_of = lru_cache(4096)(lambda loop: polyline(paths[loop]) - centroids[loop])
    table: SecondaryTable[bytes] = SecondaryTable()
    originals: dict[int, int] = {}

    def run_together(loop: int, number: int) -> bool:
        one, other, reach = line_of(loop), line_of(originals[number]), MAX_GAP * tolerance
        there = gaps(one, other, reach)
        return bool(there.max() < reach and there.mean() < tolerance / 2 and gaps(other, one, reach).max() < reach)

    for loop, own_keys in zip(loops, keys, strict=True):
        left, right, path = paths[loop][0][["left", "right", "path"]].tolist()
        form = centered[starts[loop] : starts[loop + 1]]
        buckets = [(left, right, tiling, *cell) for tiling, cell in enumerate(own_keys)]
        original = originals.setdefault(table.add_near(form.tobytes(), buckets, partial(run_together, loop)), loop)
        if original != loop:
            shift = np.round((centroids[loop] - centroids[original]) * STEPS) / STEPS
            paths[loop] = shifted(paths[original], complex(shift))
            paths[loop]["path"] = path
    return join(paths)


@cache
def _moment_hashes() -> Hashes:
    return axis_aligned(4, TABLES, BUCKET_WIDTH)


def merge_paths(curves: CurveArray, widths: Mapping[int, float]) -> tuple[CurveArray, NDArray[Any], dict[int, float]]:
    """A Sketch's `paths`, `placements` and `widths`, from placed curves and their strokes' widths."""
    starts = path_starts(curves)
    centered, placements = center(curves, starts)
    data, cuts = centered.tobytes(), (starts * centered.itemsize).tolist()
    pens = map(widths.get, curves["path"][starts[:-1]].tolist())
    table: SecondaryTable[tuple[bytes, float | None]] = SecondaryTable()
    placements["path"] = list(
        map(table.add, zip([data[start:stop] for start, stop in pairwise(cuts)], pens, strict=True))
    )
    forms = [form for form, _ in table.entries]
    paths = np.frombuffer(bytearray().join(forms), curves.dtype)
    paths["path"] = np.arange(len(forms)).repeat([len(form) // paths.itemsize for form in forms])
    in_order = placements.take(np.lexsort((placements["path"], placements["x"], placements["y"])))
    return paths, in_order, {entry: width for (_, width), entry in table.numbers.items() if width}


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
