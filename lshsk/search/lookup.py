# cython kernel
"""Near codes in sorted tables, as in an LSH forest.

The postings beside a key's place in the order share the longest prefix with it, so they are its bucket at whatever
width the library's density calls for. Reading a fixed number of them costs the same in a library of any size.
"""

import numpy as np
from cython import address, cast, cclass, cfunc, declare, final, nogil, sizeof
from cython.cimports.libc.math import exp, sqrt
from cython.cimports.lshsk.core.types import Bytes, Flag, Index, Ints, Real, Void
from cython.cimports.lshsk.search.types import (
    ConstLongs,
    ConstSlots,
    ConstWords,
    Cursor,
    CursorPtr,
    Pair,
    PairPtr,
    Pairs,
    Word,
    Words2D,
)

from lshsk.search import library
from lshsk.search.library import Table
from lshsk.search.records import PAIR, Records

FARTHEST = declare(Index, 16)
"""Codes that differ in more bits than this are not near."""
SPREAD = declare(Real, 7)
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
def seek(table: CursorPtr, key: Word) -> Void:
    """Set `start` to the first posting whose code is not below the key."""
    low: Index = 0
    size = table.size
    while size > 1:
        half = size // 2
        low += half if table.codes[low + half - 1] < key else 0
        size -= half
    table.start = low + (table.codes[low] < key)
    table.seen[max(table.start - 1, 0) >> SEEN_SHIFT] |= 1
    table.seen[min(table.start, table.size - 1) >> SEEN_SHIFT] |= 1


@cfunc
@nogil
def settle(table: CursorPtr, direction: Index) -> Flag:
    """Pass over removed images. False at the table's end."""
    while 0 <= table.at < table.size:
        table.seen[table.at >> SEEN_SHIFT] |= 1
        slot = table.slots[table.at]
        if slot < table.slot_count and table.images[slot] >= 0:
            return True
        table.at += direction
    table.at = -1
    return False


@cfunc
@nogil
def precedes(one: CursorPtr, other: CursorPtr) -> Flag:
    if one.codes[one.at] != other.codes[other.at]:
        return one.codes[one.at] < other.codes[other.at]
    return one.ranks[one.slots[one.at]] < other.ranks[other.slots[other.at]]


@final
@cclass
class Lookup:
    """Walks several tables as if they were one. `reach` postings are read each way from a key, and `keep` kept."""

    arrays: object
    tables: CursorPtr
    table_count: Index
    reach: Index
    keep: Index
    distances: Ints
    nearest: PairPtr
    found: Index

    def __init__(self, tables: list[Table], reach: Index, keep: Index) -> None:
        tables = [table for table in tables if len(table.codes) and len(table.images)]
        memory: Bytes = np.empty((len(tables) + 1) * sizeof(Cursor), np.uint8)
        self.arrays = tables, memory
        self.tables, self.table_count = cast(CursorPtr, address(memory[0])), len(tables)
        self.reach, self.keep, self.distances = reach, keep, np.empty(keep, np.int32)
        for i, table in enumerate(tables):
            self.open(address(self.tables[i]), table)

    @cfunc
    def open(self, cursor: CursorPtr, table: Table) -> object:
        codes: ConstWords = table.codes
        frames: ConstWords = table.frames
        slots: ConstSlots = table.slots
        images: ConstLongs = table.images
        ranks: ConstWords = table.ranks
        seen: Bytes = table.seen
        cursor.codes, cursor.frames, cursor.slots = address(codes[0]), address(frames[0]), address(slots[0])
        cursor.images, cursor.ranks, cursor.seen = address(images[0]), address(ranks[0]), address(seen[0])
        cursor.size, cursor.slot_count = codes.shape[0], images.shape[0]
        return None

    def pairs(self, codes: ConstWords, flips: Words2D) -> Records:
        """The postings nearest to each code, among those beside `code ^ flip` for each of its flips."""
        pairs = np.empty(codes.shape[0] * self.keep, PAIR)
        out: Pairs = pairs
        count: Index = 0
        probe: Index
        k: Index
        with nogil:
            for probe in range(codes.shape[0]):
                self.nearest, self.found = address(out[count]), 0
                for k in range(flips.shape[1]):
                    for i in range(self.table_count):
                        seek(address(self.tables[i]), codes[probe] ^ flips[probe, k])
                    self.walk(codes[probe], 1)
                    self.walk(codes[probe], -1)
                self.vote(probe)
                count += self.found
        return pairs[:count]

    @cfunc
    @nogil
    def walk(self, code: Word, direction: Index) -> Void:
        for i in range(self.table_count):
            self.tables[i].at = self.tables[i].start - (direction < 0)
            settle(address(self.tables[i]), direction)
        for _ in range(self.reach):
            first = self.tables
            for i in range(1, self.table_count):
                table = address(self.tables[i])
                if table.at >= 0 and (first.at < 0 or precedes(table, first) == (direction > 0)):
                    first = table
            if not self.table_count or first.at < 0:
                return
            distance = bits_set(first.codes[first.at] ^ code)
            if distance <= FARTHEST:
                self.offer(first, distance)
            first.at += direction
            settle(first, direction)

    @cfunc
    @nogil
    def offer(self, table: CursorPtr, distance: Index) -> Void:
        """Keep the nearest postings in order of distance, each once."""
        if self.found == self.keep and distance >= self.distances[self.keep - 1]:
            return
        slot = table.slots[table.at]
        pair = Pair(table.images[slot], table.ranks[slot], table.frames[table.at], 0, 0)
        place = self.found
        while place and self.distances[place - 1] > distance:
            place -= 1
        twin = place - 1
        while twin >= 0 and self.distances[twin] == distance:
            if self.nearest[twin].frame == pair.frame and self.nearest[twin].image == pair.image:
                return
            twin -= 1
        self.found = min(self.found + 1, self.keep)
        for i in range(self.found - 1, place, -1):
            self.nearest[i], self.distances[i] = self.nearest[i - 1], self.distances[i - 1]
        self.nearest[place], self.distances[place] = pair, distance

    @cfunc
    @nogil
    def vote(self, probe: Index) -> Void:
        """A near code votes more, as far as it stands out from the farthest kept. A probe near many says less."""
        total: Real = 0.1
        for i in range(self.found):
            self.nearest[i].probe, self.nearest[i].vote = probe, exp(-((self.distances[i] / SPREAD) ** 2))
            total += self.nearest[i].vote
        common = 0.6 * self.nearest[self.keep - 1].vote if self.found == self.keep else 0
        for i in range(self.found):
            self.nearest[i].vote = (self.nearest[i].vote - common) / sqrt(total)
