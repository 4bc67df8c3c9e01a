# cython kernel
"""Columns of a mapped file, checked as they are read: a query pays only for the blocks that it touches."""

from typing import Any

import numpy as np
from cython import address, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.lshsk.core.types import Bytes, ConstBytes, Flag, Index
from cython.cimports.lshsk.store.checked import BLOCK, BytesIn, NewSums, Rows, Sums
from numpy.typing import NDArray

from lshsk.errors import DamagedError

BLOCK_BYTES = BLOCK


@cfunc
@nogil
def checksum(block: BytesIn, number: Index) -> uint32_t:
    """Multiply and fold, a word at a time. It starts from the block's number, so a block out of place fails too."""
    multiplier: uint64_t = 0x9E3779B97F4A7C15
    state: uint64_t = (number + 1) * multiplier
    word: uint64_t = 0
    for i in range(BLOCK // 8):
        memcpy(address(word), block + 8 * i, 8)
        state = (state ^ word) * multiplier
        state ^= state >> 32
    return state


def checksums(data: ConstBytes, first: Index) -> NDArray[np.uint32]:
    """One for each whole block, the blocks being numbered from `first`."""
    sums = np.empty(data.shape[0] // BLOCK, np.uint32)
    out: NewSums = sums
    with nogil:
        for block in range(out.shape[0]):
            out[block] = checksum(address(data[block * BLOCK]), first + block)
    return sums


@final
@cclass
class Blocks:
    """A file's bytes with their checksums. Each block is checked at most once."""

    name: str
    data: ConstBytes
    sums: Sums
    known_good: Bytes

    def __init__(self, name: str, data: ConstBytes, sums: Sums) -> None:
        self.name, self.data, self.sums = name, data, sums
        self.known_good = np.zeros(sums.shape[0], np.uint8)

    @cfunc
    @nogil
    def are_good(self, start: Index, stop: Index) -> Flag:
        for block in range(start // BLOCK, (stop + BLOCK - 1) // BLOCK):
            if not self.known_good[block]:
                if checksum(address(self.data[block * BLOCK]), block) != self.sums[block]:
                    return False
                self.known_good[block] = True
        return True

    def damage(self) -> DamagedError:
        return DamagedError(f"{self.name}: this part of the index is damaged: restore it, or build the index again")


@final
@cclass
class Column:
    """An array in a file. Its methods raise DamagedError sooner than give a row that is corrupt or out of range."""

    unchecked = declare(object, visibility="readonly")
    blocks: Blocks
    offset: Index
    rows: Index
    width: Index

    def __init__(self, blocks: Blocks, dtype: np.dtype[Any], offset: int, rows: int) -> None:
        if offset % 8 or offset + rows * dtype.itemsize > len(blocks.data):
            raise blocks.damage()
        self.blocks, self.offset, self.rows, self.width = blocks, offset, rows, dtype.itemsize
        self.unchecked = np.frombuffer(blocks.data, dtype, rows, offset)

    def __len__(self) -> int:
        return int(self.rows)

    @cfunc
    @nogil
    def holds(self, start: Index, stop: Index) -> Flag:
        if not 0 <= start <= stop <= self.rows:
            return False
        return self.blocks.are_good(self.offset + start * self.width, self.offset + stop * self.width)

    def read(self, start: Index = 0, stop: Any = None) -> NDArray[Any]:
        """A view of the rows from `start` to `stop`."""
        if not self.holds(start, self.rows if stop is None else stop):
            raise self.blocks.damage()
        return self.unchecked[start:stop]  # type: ignore[no-any-return]

    def check(self, starts: Rows, stops: Rows) -> int:
        """Check the rows of every range, and count them."""
        total: Index = 0
        for i in range(starts.shape[0]):
            if not self.holds(starts[i], stops[i]):
                raise self.blocks.damage()
            total += stops[i] - starts[i]
        return int(total)

    def gather(self, starts: Rows, stops: Rows) -> NDArray[Any]:
        """A copy of the rows of every range, end to end."""
        gathered = np.empty(self.check(starts, stops) * self.width, np.uint8)
        out: Bytes = gathered
        done: Index = 0
        for i in range(starts.shape[0]):
            size: Index = (stops[i] - starts[i]) * self.width
            memcpy(address(out[done]), address(self.blocks.data[self.offset + starts[i] * self.width]), size)
            done += size
        return np.frombuffer(gathered, self.unchecked.dtype)

    def take(self, rows: NDArray[np.int64]) -> NDArray[Any]:
        return self.gather(rows, rows + 1)
