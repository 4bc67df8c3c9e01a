# cython kernel
"""The starts and curves of a sketch's paths, which are most of an icon's file. Writer and reader run the same code.

Drawn shapes repeat their coordinates, lengths and bends, often mirrored or turned. So each number is guessed from the
curves just before it. Every detail here is part of the format.
"""

from cython import address, cclass, cfunc, declare, final, inline, nogil
from cython.cimports.libc.stdlib import llabs
from cython.cimports.lshsk.core.geometry.curves import ARC, CONIC, LINE, POLYNOMIAL
from cython.cimports.lshsk.core.sketch.quantize import STEPS_PER_PIXEL, param_count
from cython.cimports.lshsk.core.types import Flag, Index, Long, LongPtr, Longs, Void
from cython.cimports.lshsk.files.stored.guesses import MISS_MODELS, Guesses
from cython.cimports.lshsk.files.stored.range_coder import RangeCoder
from cython.cimports.lshsk.files.stored.sketch_curves import (
    BEND,
    BEND_MISS,
    BEND_QUESTION,
    DIAGONAL,
    IN_LINE,
    IN_ORDER,
    KIND,
    LENGTH,
    LOOP,
    MIRRORED,
    MISS,
    PAIRED,
    QUESTION,
    RECENT,
    SAME,
    SIZES,
    STEP,
    Pair,
    Ring,
)

# How many vertices and curves are looked back over. Twice as many save an icon about one byte.
VERTICES = declare(Index, 12)
CURVES = declare(Index, 16)
# In steps of the grid: lengths that are near, and curves whose extents are alike.
NEAR = declare(Index, 4)
ALIKE = declare(Index, 12)
MODELS: int = BEND + 4 * SIZES


@final
@cclass
class CurveCoder:
    coder: RangeCoder
    guesses: Guesses
    frame: Pair
    vertices: Ring
    count: Index
    rows: LongPtr
    """Seven numbers for each curve: dx, dy, its kind and its parameters."""
    done: Index
    alike: Index
    """A bit for each curve whose extent is like the last one's, by how far back it lies."""

    def __init__(self, coder: RangeCoder, width: Long, height: Long) -> None:
        self.coder, self.guesses = coder, Guesses(coder)
        self.frame[0], self.frame[1] = width * STEPS_PER_PIXEL, height * STEPS_PER_PIXEL
        self.vertices[0], self.vertices[1] = self.frame[0] // 2, self.frame[1] // 2

    def code(self, starts: Longs, lengths: Longs, closed: Longs, rows: Longs) -> None:
        """Fills in `starts`, an x and y for each path, and the `rows` of `curve_steps`, if it is reading.

        Only a path with a new form has a length. One that is closed omits its last step.
        """
        self.rows = address(rows[0])
        for path in range(lengths.shape[0]):
            self.coder.make_room()
            self.code_vertex(address(starts[2 * path]), address(starts[2 * path]), -1)
            for i in range(lengths[path]):
                self.coder.make_room()
                self.code_curve(address(starts[2 * path]), closed[path] and i == lengths[path] - 1)

    @cfunc
    @nogil
    def code_curve(self, start: LongPtr, closes: Flag) -> Void:
        row, last = self.rows + 7 * self.done, self.vertex(0)
        # By the kinds of the two curves before.
        before: Index = min(row[2 - 7], CONIC) + 3 * (self.done > 1 and row[2 - 14] != LINE) if self.done else 0
        row[2] = min(self.coder.code_number(KIND + before, row[2], False), POLYNOMIAL)
        if closes:
            row[0], row[1] = start[0] - last[0], start[1] - last[1]
        else:
            end = declare(Pair)
            end[0], end[1] = last[0] + row[0], last[1] + row[1]
            self.code_vertex(end, start, row[2])
            row[0], row[1] = end[0] - last[0], end[1] - last[1]
        self.alike = 0
        for age in range(1, min(self.done, CURVES) + 1):
            self.alike |= are_alike(row - 7 * age, row) << age
        for term in range(param_count(row[2])):
            self.guess_bend(row, term)
            which: Index = min(term + (row[2] != ARC), 3)
            size = size_of(row[3] * 8 if term else llabs(row[0]) + llabs(row[1]))
            row[3 + term] = self.guesses.code(
                row[3 + term], 0, BEND_QUESTION + which, BEND_MISS, BEND + SIZES * which + size
            )
        self.done, self.alike = self.done + 1, self.alike << 1

    @cfunc
    @nogil
    def code_vertex(self, vertex: LongPtr, start: LongPtr, kind: Index) -> Void:
        """The end of a curve of this kind, or with kind -1 a path's start."""
        last, row = self.vertex(0), self.rows + 7 * self.done
        style: Index = min(kind, ARC) + 1  # A start, a line or a bend.
        size = size_of(llabs(row[-7]) + llabs(row[1 - 7])) if self.done else SIZES - 1
        for axis in range(2):
            step: Long = llabs(vertex[0] - last[0]) if axis else 0
            if not axis or step > NEAR:
                self.guesses.offer(last[axis], SAME)
            if kind >= 0:
                self.guess_steps(last[axis], step, kind)
                if llabs(start[axis] - last[axis]) > NEAR:
                    self.guesses.offer(start[axis], LOOP)
            self.guess_places(axis, vertex[0])
            is_level: Flag = self.done and llabs(row[1 - 7]) <= NEAR
            question: Index = QUESTION + 4 * style + 2 * axis + (step <= NEAR if axis else is_level)
            fallback: Index = STEP + SIZES * (2 * style + axis) + (size_of(step) if axis else size)
            vertex[axis] = self.guesses.code(vertex[axis], last[axis], question, MISS + MISS_MODELS * style, fallback)
        self.count += 1
        self.vertex(0)[0], self.vertex(0)[1] = vertex[0], vertex[1]

    @cfunc
    @inline
    @nogil
    def vertex(self, age: Index) -> LongPtr:
        return self.vertices + 2 * ((self.count - age) & (RECENT - 1))

    @cfunc
    @nogil
    def guess_steps(self, origin: Long, across: Long, kind: Index) -> Void:
        """Diagonally; as a step beside one that was like the last; or as one whose other side is like `across`."""
        row = self.rows + 7 * self.done
        if across > NEAR:
            self.offer_both(origin, across, DIAGONAL)
        for age in range(1, min(self.done, CURVES) + 1):
            other = row - 7 * age
            in_order: Flag = (other[2] == kind) & (self.alike >> (age - 1) | self.alike >> (age + 1)) & 1
            for side in range(2):
                is_paired: Flag = (across > NEAR) & (llabs(llabs(other[1 - side]) - across) <= NEAR)
                if (is_paired | in_order) and llabs(other[side]) > NEAR:
                    self.offer_both(origin, other[side], LENGTH | IN_ORDER * in_order | PAIRED * is_paired)

    @cfunc
    @inline
    @nogil
    def offer_both(self, origin: Long, step: Long, reason: Index) -> Void:
        self.guesses.offer(origin + step, reason)
        self.guesses.offer(origin - step, reason)

    @cfunc
    @nogil
    def guess_places(self, axis: Index, x: Long) -> Void:
        """In line with an earlier vertex, or with its mirror image in the frame's middle."""
        last = self.vertex(0)[axis]
        for age in range(min(self.count, VERTICES)):
            other = self.vertex(age)
            is_paired: Index = axis & (min(llabs(other[0] - x), llabs(self.frame[0] - other[0] - x)) <= NEAR)
            self.guesses.offer(other[axis], (IN_LINE | PAIRED * is_paired) * (llabs(other[axis] - last) > NEAR))
            self.guesses.offer(self.frame[axis] - other[axis], MIRRORED | PAIRED * is_paired)

    @cfunc
    @nogil
    def guess_bend(self, row: LongPtr, term: Index) -> Void:
        """That of an earlier curve of the same kind and extent."""
        for age in range(1, min(self.done, CURVES) + 1):
            other = row - 7 * age
            if self.alike >> age & 1 and other[2] == row[2]:
                is_paired: Flag = term and llabs(llabs(other[3]) - llabs(row[3])) <= NEAR
                self.guesses.offer(other[3 + term], SAME | PAIRED * is_paired)
                self.guesses.offer(-other[3 + term], MIRRORED | PAIRED * is_paired)


@cfunc
@inline
@nogil
def are_alike(one: LongPtr, other: LongPtr) -> Index:
    """Two steps, but for mirroring and quarter turns."""
    a, b, c, d = llabs(one[0]), llabs(one[1]), llabs(other[0]), llabs(other[1])
    return llabs(max(a, b) - max(c, d)) + llabs(min(a, b) - min(c, d)) <= ALIKE


@cfunc
@inline
@nogil
def size_of(length: Long) -> Index:
    """Under 1, 4 or 16 pixels, under 64, or more."""
    length = llabs(length)
    return (length >= 32) + (length >= 128) + (length >= 512) + (length >= 2048)
