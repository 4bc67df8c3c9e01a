# cython kernel
"""Near codes in sorted tables, as in an LSH forest.

The postings beside a key's place in the order share the longest prefix with it, so they are its bucket at whatever
width the library's density calls for. Reading a fixed number of them costs the same in a library of any size.
"""

from collections.abc import Sequence

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil, sizeof
from cython.cimports.libc.math import sqrt
from cython.cimports.lshsk.core.types import Bytes, Doubles, Flag, Index, Longs, Real, Void
from cython.cimports.lshsk.search.types import (
    ConstLongs,
    ConstSlots,
    ConstWords,
    Cursor,
    CursorPtr,
    Longs2D,
    Pair,
    Pairs,
    Word,
)
from numpy.typing import NDArray

from lshsk.search import library
from lshsk.search.library import Table
from lshsk.search.records import PAIR, Records

LIKENESS = declare(Doubles, np.exp(-((np.arange(65) / 7) ** 2)))
"""Of two codes, by the number of bits in which they differ."""
COMMON = declare(Real, 0.6)
"""The share of the farthest kept pair's likeness that any pair might have by chance."""
RARE = declare(Real, 0.1)
"""Added to the likeness of all a probe's pairs, so that a lone poor one does not count as a fine one."""
SEEN_SHIFT = declare(Index, library.SEEN_SHIFT)


@cfunc
@nogil
def bits_set(word: Word) -> Index:
    ones = ~cast(Word, 0)
    word -= word >> 1 & ones // 3
    word = (word & ones // 5) + (word >> 2 & ones // 5)
    return (word + (word >> 4) & ones // 17) * (ones // 255) >> 56


@cfunc
@nogil
def seek(table: CursorPtr, keys: ConstWords, starts: Longs) -> Void:
    """Move each of `starts` from 0 to the first posting whose code is not below its key.

    All are bisected in step, so that the waits for memory overlap.
    """
    size = table.size
    while size > 1:
        half = size // 2
        for i in range(keys.shape[0]):
            starts[i] += half * (table.codes[starts[i] + half - 1] < keys[i])
        size -= half
    for i in range(keys.shape[0]):
        starts[i] += table.codes[starts[i]] < keys[i]
        table.seen[max(starts[i] - 1, 0) >> SEEN_SHIFT] |= 1
        table.seen[min(starts[i], table.size - 1) >> SEEN_SHIFT] |= 1


@cfunc
@nogil
def settle(table: CursorPtr, direction: Index) -> Void:
    """Pass over removed images. Past the table's end, `at` is -1."""
    while 0 <= table.at < table.size:
        table.seen[table.at >> SEEN_SHIFT] |= 1
        slot = table.slots[table.at]
        if slot < table.slot_count and table.images[slot] >= 0:
            return
        table.at += direction
    table.at = -1


@cfunc
@nogil
def precedes(one: CursorPtr, other: CursorPtr) -> Flag:
    if one.codes[one.at] != other.codes[other.at]:
        return one.codes[one.at] < other.codes[other.at]
    return one.ranks[one.slots[one.at]] < other.ranks[other.slots[other.at]]


@final
@cclass
class Lookup:
    """Walks several tables as if they were one, reading `reach` postings each way from a key."""

    arrays: object
    tables: CursorPtr
    table_count: Index
    reach: Index
    near: Pairs
    """The postings near the current code, with their distance in `probe`."""
    near_count: Index

    def __init__(self, tables: Sequence[Table], reach: Index) -> None:
        tables = [table for table in tables if len(table.codes) and len(table.images)]
        memory: Bytes = np.empty((len(tables) + 1) * sizeof(Cursor), np.uint8)
        self.arrays = tables, memory  # The cursors point into these.
        self.tables, self.table_count, self.reach = cast(CursorPtr, address(memory[0])), len(tables), reach
        for i, table in enumerate(tables):
            self.open(i, table)

    def open(self, i: Index, table: Table) -> None:
        codes: ConstWords = table.codes
        keypoints: ConstWords = table.keypoints
        slots: ConstSlots = table.slots
        images: ConstLongs = table.images
        ranks: ConstWords = table.ranks
        seen: Bytes = table.seen
        cursor = address(self.tables[i])
        cursor.codes, cursor.keypoints, cursor.slots = address(codes[0]), address(keypoints[0]), address(slots[0])
        cursor.images, cursor.ranks, cursor.seen = address(images[0]), address(ranks[0]), address(seen[0])
        cursor.size, cursor.slot_count = codes.shape[0], images.shape[0]

    def pairs(self, codes: ConstWords, keys: NDArray[np.uint64], keep: Index) -> Records:
        """The `keep` postings nearest to each code, among those beside its keys, which must be in order."""
        pairs = np.empty(codes.shape[0] * keep, PAIR)
        out: Pairs = pairs
        each: Index = keys.shape[1]
        self.near = np.empty(2 * self.reach * each, PAIR)
        starts: Longs2D = np.zeros((self.table_count, keys.size), np.int64)
        all_keys: ConstWords = keys.ravel()
        count: Index = 0
        with nogil:
            for i in range(self.table_count):
                seek(address(self.tables[i]), all_keys, starts[i])
            for probe in range(codes.shape[0] if self.table_count else 0):
                self.near_count = 0
                for i in range(self.table_count):
                    self.tables[i].read = 0
                for k in range(each):
                    for i in range(self.table_count):
                        self.tables[i].start = starts[i, probe * each + k]
                    self.read_bucket(codes[probe])
                count += self.elect(probe, keep, out[count:])
        return pairs[:count]

    @cfunc
    @nogil
    def read_bucket(self, code: Word) -> Void:
        self.walk(code, -1)
        self.walk(code, 1)
        for i in range(self.table_count):
            self.tables[i].read = self.tables[i].at if self.tables[i].at >= 0 else self.tables[i].size

    @cfunc
    @nogil
    def walk(self, code: Word, direction: Index) -> Void:
        """Postings before a table's `read` were in an earlier key's bucket too."""
        for i in range(self.table_count):
            self.tables[i].at = self.tables[i].start - (direction < 0)
            settle(address(self.tables[i]), direction)
        for _ in range(self.reach):
            first = self.tables
            for i in range(1, self.table_count):
                table = address(self.tables[i])
                if table.at >= 0 and (first.at < 0 or precedes(table, first) == (direction > 0)):
                    first = table
            if first.at < 0:
                return
            distance = bits_set(first.codes[first.at] ^ code)
            if first.at >= first.read:
                slot = first.slots[first.at]
                self.near[self.near_count] = Pair(
                    first.images[slot], first.ranks[slot], first.keypoints[first.at], distance, 0
                )
                self.near_count += 1
            first.at += direction
            settle(first, direction)

    @cfunc
    @nogil
    def elect(self, probe: Index, keep: Index, out: Pairs) -> Index:
        """Write the nearest pairs, and return their count.

        A pair's vote is how far it stands out from the farthest kept. A probe that is near many says less about each.
        """
        room = declare(Index[65])
        for distance in range(65):
            room[distance] = 0
        for i in range(self.near_count):
            room[self.near[i].probe] += 1
        left, total, common = keep, RARE, 0.0
        for distance in range(65):
            room[distance] = min(room[distance], left)
            left -= room[distance]
            total += room[distance] * LIKENESS[distance]
            common = COMMON * LIKENESS[distance] if room[distance] and not left else common
        count: Index = 0
        for i in range(self.near_count):
            distance = self.near[i].probe
            if room[distance]:
                room[distance] -= 1
                out[count] = self.near[i]
                out[count].probe, out[count].vote = probe, (LIKENESS[distance] - common) / sqrt(total)
                count += 1
        return count
