# cython kernel
"""Columns of whole numbers to bytes and back, by adaptive binary range coding.

A number is coded as its bit length (one yes-or-no question after another, down a tree whose odds are learned),
then its remaining bits and its sign. Writer and reader run the same code, which is why each step returns a value.
"""

from typing import Any

import numpy as np
from cython import address, cast, cclass, cfunc, declare, exceptval, final, inline, nogil
from cython.cimports.libc.stdint import int32_t
from cython.cimports.libc.string import memcpy
from cython.cimports.lshsk.core.types import ConstBytePtr, Flag, Index, Long, Longs, Void, Word
from numpy.typing import NDArray

from lshsk.errors import DamagedError

UNLEARNED = np.array([2**15, 0], np.uint16).repeat(32 * 256).reshape(2, 32, 256)
"""Even odds and no counts, for each question of 32 models."""
LONGEST = declare(Index, 46)
"""Bits in a number."""
ROOM = declare(Index, 4096)
"""In bytes: enough for a curve's numbers, with every guess at them."""
TOP_BITS = declare(Index, 128)
SIGN = declare(Index, 255)
# No question costs less than 0.01 bit, so a byte holds at most this many numbers.
MAX_PER_BYTE = 800


@final
@cclass
class RangeCoder:
    """Reads `data` if it is given, and writes otherwise. A `prior` has the odds and the counts to start from."""

    def __init__(self, data: Any = None, prior: NDArray[np.uint16] = UNLEARNED) -> None:
        self.reading = data is not None
        self.data = np.array(data, np.uint8) if self.reading else np.zeros(2 * ROOM, np.uint8)
        learned = prior.copy()
        self.odds, self.counts = learned[0], learned[1]
        self.position, self.low, self.width = 0, 0, 0xFFFFFFFF
        for _ in range(4 if self.reading else 0):
            self.low = self.low << 8 | self.next_byte()

    def write(self, model: Index, values: Any, signed: Flag = False) -> None:
        column: bytes = np.asarray(values, np.int64).tobytes()
        start: ConstBytePtr = column
        number: Long = 0
        for i in range(len(column) // 8):
            memcpy(address(number), start + 8 * i, 8)
            self.put(model, number, signed)

    @cfunc
    @exceptval(check=True)
    def put(self, model: Index, number: Long, is_signed: Flag) -> Void:
        """One number, for kernels."""
        self.make_room()
        self.code_number(model, number, is_signed)

    @cfunc
    @exceptval(check=True)
    def make_room(self) -> Void:
        """For more to be written. A reader only checks that it has not run out."""
        if self.reading and self.position > self.data.shape[0] + 4:
            raise DamagedError("the sketch is cut short")
        if not self.reading and self.position + ROOM > self.data.shape[0]:
            self.data = np.concatenate([self.data, np.zeros_like(self.data)])

    def read(self, model: Index, count: Index, signed: Flag = False) -> NDArray[np.int64]:
        if not 0 <= count <= MAX_PER_BYTE * (self.data.shape[0] - self.position + 8):
            raise DamagedError("the sketch is damaged: it claims more than it holds")
        numbers = np.zeros(count, np.int64)
        out: Longs = numbers
        with nogil:
            for i in range(count):
                out[i] = self.code_number(model, 0, signed)
        self.make_room()
        return numbers

    def finish(self) -> NDArray[np.uint8]:
        """All that was written. The reader takes missing bytes for zeros, so one more names the last interval."""
        self.low += 0xFFFFFF
        self.put_byte()
        return np.asarray(self.data)[: self.position]

    @cfunc
    @nogil
    def code_number(self, model: Index, number: Long, is_signed: Flag) -> Long:
        size: Word = -number if number < 0 else number
        if not self.code_bit(model, 0, size != 0):
            return 0
        length: Index = 0
        while size >> (length + 1):
            length += 1
        # Lengths go in fours: which four is asked in turn, and the place within them by halves.
        four: Index = 0
        while 4 * four + 4 < LONGEST and self.code_bit(model, 1 + four, length // 4 > four):
            four += 1
        upper: Index = self.code_bit(model, 16 + 4 * four, length >> 1 & 1)
        length = 4 * four + 2 * upper + self.code_bit(model, 17 + 4 * four + upper, length & 1)
        value: Long = 1
        for place in range(length - 1, -1, -1):
            bit: Flag = size >> place & 1
            is_learned: Flag = length <= 5 and value < 8
            value = 2 * value + (
                self.code_bit(model, TOP_BITS + 8 * length + value, bit) if is_learned else self.split(2**15, bit)
            )
        return -value if is_signed and self.code_bit(model, SIGN, number < 0) else value

    @cfunc
    @nogil
    def code_bit(self, model: Index, question: Index, bit: Flag) -> Flag:
        """Learn the odds as a running mean, which soon becomes a moving one."""
        odds: Index = self.odds[model, question]
        bit = self.split(odds, bit)
        # In 32 bits, which divide several times faster than 64.
        gap: int32_t = 2 * (65024 - 64512 * bit - odds)
        self.odds[model, question] = odds + gap // cast(int32_t, 2 * self.counts[model, question] + 5)
        self.counts[model, question] = min(self.counts[model, question] + 1, 60)
        return bit

    @cfunc
    @inline
    @nogil
    def split(self, odds_of_zero: Word, bit: Flag) -> Flag:
        """Narrow the interval to the bit's part. When reading, `low` is the offset of the data within it."""
        border: Word = (self.width >> 16) * odds_of_zero
        if self.reading:
            bit = self.low >= border
        # No branch on the bit: a well coded one cannot be guessed.
        passed: Word = border * bit
        self.low = self.low - passed if self.reading else self.low + passed
        self.width = (self.width - 2 * border) * bit + border
        while self.width < 2**24:
            if self.reading:
                self.low = (self.low & 0xFFFFFF) << 8 | self.next_byte()
            else:
                self.put_byte()
            self.width <<= 8
        return bit

    @cfunc
    @nogil
    def next_byte(self) -> Word:
        self.position += 1
        return self.data[self.position - 1] if self.position <= self.data.shape[0] else 0

    @cfunc
    @nogil
    def put_byte(self) -> Void:
        carry: Word = self.low >> 32
        at: Index = self.position
        while carry:
            at -= 1
            carry += self.data[at]
            self.data[at] = carry & 0xFF
            carry >>= 8
        self.data[self.position] = self.low >> 24 & 0xFF
        self.position += 1
        self.low = (self.low & 0xFFFFFF) << 8
