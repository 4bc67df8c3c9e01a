# cython kernel
"""Measure how a mark and the sheet under it differ, both ways.

The sheet's ink is of two kinds. What is *attached* to the mark's body is part of the symbol there, or a wire. The rest
is *stray*, and mostly text: it is erased before the bodies are compared, and counted apart.
"""

import numpy as np
from cython import NULL, address, cast, cclass, cfunc, declare, final
from cython.cimports.libc.math import fabs, fabsf, log, sqrt
from cython.cimports.lshsk.core.types import Flag, FloatPtr, Floats, Index, Ints, Real, Single, Void
from cython.cimports.lshsk.search.detect.align import FAINT, INKED, Aligner
from cython.cimports.lshsk.search.detect.evidence import Evidence, EvidencePtr
from cython.cimports.lshsk.search.detect.planes import blur, clear, copy, dilate, dot, find_directions, peak, total
from numpy.typing import NDArray

_NOTHING = declare(Evidence)
MEASURES = tuple(cast(dict, _NOTHING))
SOLID = declare(Single, 0.6)
"""Ink this strong is the middle of a stroke, not its soft side."""
SLACK = declare(Single, 1.25)
"""An edge is explained by one that is this much weaker."""
EDGE_NOISE = declare(Single, 0.01)
INK_NOISE = declare(Single, 0.001)
"""Mean squared errors that even a copy has."""
CLOSER = declare(Index, 6)
"""Levels of a pyramid: four times as near."""
PEN_SWEEPS = declare(Index, 60)
PEN_RIDGE = declare(Real, 1e-3)
"""Keeps the blend of pens finite where two of them are alike."""


@final
@cclass
class Witness:
    """Reads the evidence off an aligner that has just aligned its mark."""

    patch: Aligner
    ink: FloatPtr
    clean: FloatPtr
    attached: FloatPtr
    inside: FloatPtr
    pens: FloatPtr
    whole_maps: FloatPtr
    error: FloatPtr
    spare: FloatPtr
    stack: Ints
    record: object
    found: EvidencePtr

    def __init__(self, patch: Aligner) -> None:
        self.patch = patch
        self.ink, self.clean, self.attached, self.inside = patch.take(1), patch.take(1), patch.take(1), patch.take(1)
        self.pens, self.whole_maps, self.error, self.spare = patch.take(4), patch.take(4), patch.take(1), patch.take(1)
        self.record = np.zeros(len(MEASURES), np.float32)
        values: Floats = self.record
        self.found = cast(EvidencePtr, address(values[0]))
        self.stack = np.empty(patch.store.shape[1], np.int32)

    def measure(self) -> NDArray[np.float32]:
        """In the order of MEASURES. The next call writes over it."""
        patch = self.patch
        size = patch.plane.size
        self.found.fit = patch.look(NULL)
        self.found.bent_fit = patch.bend()
        across, down = patch.flow, patch.flow + size
        bends = dot(patch.near, across, across, size) + dot(patch.near, down, down, size)
        self.found.bend = sqrt(bends / (total(patch.near, size) + 1)) / patch.side
        self.found.side = patch.side
        self.find_ink()
        self.compare_texture()
        self.find_attached()
        self.compare_wholes()
        self.compare_edges()
        self.fit_pen()
        self.compare_ink()
        self.look_around()
        return np.asarray(self.record)

    @cfunc
    def find_ink(self) -> Void:
        """The sheet in the mark's units: 0 for the ground, which is the median beside the mark, and 1 for its ink."""
        patch, size = self.patch, self.patch.plane.size
        counts = declare(Index[256])
        for level in range(256):
            counts[level] = 0
        blank: Index = 0
        for i in range(size):
            if patch.near[i] > 0 and fabsf(patch.body[i]) + fabsf(patch.loose[i]) < FAINT / 2:
                counts[cast(Index, patch.seen[i] + 0.5)] += 1
                blank += 1
        ground: Index = 0
        below = counts[0]
        while 2 * below < blank:
            ground += 1
            below += counts[ground]
        for i in range(size):
            self.ink[i] = patch.seen[i] - ground
        own = dot(patch.weights, patch.body, patch.body, size) + 1e-6
        contrast = dot(patch.weights, self.ink, patch.body, size) / own
        self.found.contrast, self.found.inverted = fabs(contrast) / 255, contrast * patch.level < 0
        copy(self.ink, self.ink, size, 1 / contrast if fabs(contrast) > 1 else 1)

    @cfunc
    def find_attached(self) -> Void:
        """Flood the sheet's ink from where the mark's body lies on it."""
        patch, size, width = self.patch, self.patch.plane.size, self.patch.plane.width
        waiting: Index = 0
        for i in range(size):
            self.attached[i] = fabsf(patch.body[i]) > SOLID and fabsf(self.ink[i]) > INKED
            if self.attached[i]:
                self.stack[waiting], waiting = i, waiting + 1
        while waiting:
            waiting -= 1
            here: Index = self.stack[waiting]
            for k in range(3):
                row: Index = here + (k - 1) * width
                for i in range(max(row - 1, 0), min(row + 2, size)):
                    if not self.attached[i] and fabsf(self.ink[i]) > INKED:
                        self.attached[i], self.stack[waiting], waiting = 1, i, waiting + 1
        for i in range(size):
            self.spare[i] = max(self.attached[i], fabsf(patch.body[i]) > INKED)
        dilate(self.spare, patch.plane, 1)
        for i in range(size):
            is_stray: Flag = not self.attached[i] and fabsf(self.ink[i]) > INKED
            self.clean[i] = 0 if is_stray else self.ink[i] * self.spare[i]
        self.span_inside()

    @cfunc
    def span_inside(self) -> Void:
        """What has the mark's ink on both sides, along both a row and a column, and what lies near its core."""
        patch, width, height = self.patch, self.patch.plane.width, self.patch.plane.height
        clear(self.inside, patch.plane.size)
        for row in range(height):
            self.span(row * width, 1, width)
        for column in range(width):
            self.span(column, width, height)
        for i in range(patch.plane.size):
            self.spare[i] = not patch.is_cut and fabsf(patch.loose[i]) > INKED
        dilate(self.spare, patch.plane, 2)
        for i in range(patch.plane.size):
            self.inside[i] = max(self.inside[i] > patch.is_cut, patch.near[i], self.spare[i])

    @cfunc
    def span(self, start: Index, stride: Index, count: Index) -> Void:
        first: Index = count
        last: Index = -1
        for k in range(count):
            if fabsf(self.patch.core[start + k * stride]) > INKED:
                first, last = min(first, k), k
        for k in range(first, last + 1):
            self.inside[start + k * stride] += 1

    @cfunc
    def compare_wholes(self) -> Void:
        """With nothing set aside on either side."""
        patch, size = self.patch, self.patch.plane.size
        for i in range(size):
            self.spare[i] = patch.body[i] + patch.loose[i]
        find_directions(self.spare, self.whole_maps, patch.plane, FAINT)
        find_directions(self.ink, patch.seen_maps, patch.plane, FAINT)
        self.found.whole_fit = self.fit_of_whole(self.inside)
        loose = dot(patch.ones, patch.loose, patch.loose, size)
        self.found.loose_share = loose / (loose + dot(patch.ones, patch.core, patch.core, size) + 1e-6)
        for i in range(size):
            self.spare[i] = fabsf(patch.loose[i]) > INKED
        blur(self.spare, patch.plane, 1)
        self.found.loose_missing = 1 - self.fit_of_whole(self.spare) if loose else 0
        clear(self.error, size)
        for direction in range(4):
            own, seen = self.whole_maps + direction * size, patch.seen_maps + direction * size
            for i in range(size):
                self.error[i] += self.inside[i] * (own[i] - seen[i]) * (own[i] - seen[i])
        self.found.worst_whole = self.worst()

    @cfunc
    def fit_of_whole(self, weights: FloatPtr) -> Real:
        return self.patch.agreement(weights, self.whole_maps, self.patch.moments(weights, self.whole_maps))

    @cfunc
    def compare_texture(self) -> Void:
        """From afar, a line of text is a bar. Seen closer it is rough, where the mark is not."""
        patch, size = self.patch, self.patch.plane.size
        patch.sheet.sample(patch.to_sheet, patch.flow, patch.plane, self.spare, CLOSER)
        for i in range(size):
            self.spare[i] -= patch.seen[i]
        theirs = dot(patch.weights, self.spare, self.spare, size) / (255 * self.found.contrast + 1) ** 2
        patch.layer.sample(patch.to_mark, NULL, patch.plane, self.spare, CLOSER)
        patch.layer.sample(patch.to_mark, NULL, patch.plane, self.error, 0)
        for i in range(size):
            self.spare[i] -= self.error[i]
        ours = dot(patch.weights, self.spare, self.spare, size) / (patch.level * patch.level)
        self.found.rough = max(theirs - ours, 0) / patch.area

    @cfunc
    def compare_edges(self) -> Void:
        patch, size = self.patch, self.patch.plane.size
        find_directions(self.clean, patch.seen_maps, patch.plane, FAINT)
        self.found.clean_fit = patch.agreement(patch.weights, patch.maps, patch.own)
        copy(patch.seen_maps, patch.seen_maps, 4 * size, patch.gain)
        energy = patch.own.squares
        self.found.complexity = energy / patch.side
        slanted = dot(patch.weights, patch.maps + 2 * size, patch.maps + 2 * size, size)
        self.found.slanted = (slanted + dot(patch.weights, patch.maps + 3 * size, patch.maps + 3 * size, size)) / energy
        clear(self.error, size)
        for direction in range(4):
            own, seen = patch.maps + direction * size, patch.seen_maps + direction * size
            for i in range(size):
                self.error[i] += patch.near[i] * patch.weights[i] * (own[i] - seen[i]) * (own[i] - seen[i])
        self.found.mean_edge = total(self.error, size) / (total(patch.near, size) + 1)
        self.found.worst_edge = self.worst()
        self.found.odd_edge = self.found.worst_edge / (self.found.mean_edge + EDGE_NOISE)
        self.unexplained(patch.maps, patch.seen_maps)
        for i in range(size):
            self.spare[i] = patch.weights[i] * (1 - patch.near[i])
        self.found.leads_missing = dot(self.spare, self.error, patch.ones, size) / energy
        for i in range(size):
            self.error[i] *= patch.weights[i] * patch.near[i]
        self.found.missing, self.found.worst_missing = total(self.error, size) / energy, self.worst()
        self.unexplained(patch.seen_maps, patch.maps)
        self.found.attached_inside = dot(self.inside, self.error, patch.ones, size) / energy
        for i in range(size):
            self.error[i] *= patch.weights[i] * patch.near[i]
        self.found.extra, self.found.worst_extra = total(self.error, size) / energy, self.worst()

    @cfunc
    def unexplained(self, one: FloatPtr, other: FloatPtr) -> Void:
        """Into `error`: the square of what `one` has, and `other` lacks within a pixel."""
        size, error, spare = self.patch.plane.size, self.error, self.spare
        nothing: Single = 0
        clear(error, size)
        for direction in range(4):
            own = one + direction * size
            copy(other + direction * size, spare, size, SLACK)
            dilate(spare, self.patch.plane, 1)
            for i in range(size):
                excess = max(own[i] - spare[i], nothing)
                error[i] += excess * excess

    @cfunc
    def worst(self) -> Single:
        """The greatest local mean of `error`, which this spoils. An arrowhead is a small share of a transistor."""
        blur(self.error, self.patch.plane, 2 + self.patch.side // 12)
        return peak(self.error, self.patch.plane.size)

    @cfunc
    def fit_pen(self) -> Void:
        """Redraw the mark in the sheet's pen, as the best blend of itself, a bolder, a finer and a softer copy.

        No share is negative, or a solid could be redrawn as its outline. Leaves the sheet's excess in `spare`.
        """
        patch, size = self.patch, self.patch.plane.size
        for j in range(4):
            copy(patch.body, self.pens + j * size, size, -1 if j == 2 else 1)
        dilate(self.pens + size, patch.plane, 1)
        dilate(self.pens + 2 * size, patch.plane, 1)
        copy(self.pens + 2 * size, self.pens + 2 * size, size, -1)
        blur(self.pens + 3 * size, patch.plane, 1)
        system = declare(Real[16])
        overlaps = declare(Real[4])
        for j in range(4):
            for k in range(j, 4):
                system[4 * j + k] = dot(patch.weights, self.pens + j * size, self.pens + k * size, size)
            overlaps[j] = dot(patch.weights, self.pens + j * size, self.clean, size)
        own = system[0] + 1e-6
        for j in range(4):
            system[5 * j] += PEN_RIDGE * own
        shares = declare(Real[4], [0, 0, 0, 0])
        for _ in range(PEN_SWEEPS):
            for j in range(4):
                rest: Real = overlaps[j]
                for k in range(4):
                    rest -= system[4 * min(j, k) + max(j, k)] * shares[k]
                shares[j] = max(shares[j] + rest / system[5 * j], 0)
        difference = self.spare
        copy(self.clean, difference, size, 1)
        for j in range(4):
            share: Single = shares[j]
            for i in range(size):
                difference[i] -= share * self.pens[j * size + i]
        self.found.ink_error = dot(patch.weights, difference, difference, size) / own
        ours = dot(patch.weights, patch.body, patch.ones, size) + 1e-6
        self.found.pen = fabs(log(max(dot(patch.weights, self.clean, patch.ones, size) / ours, 1e-3)))

    @cfunc
    def compare_ink(self) -> Void:
        patch, size, difference = self.patch, self.patch.plane.size, self.spare
        blur(difference, patch.plane, 1)
        for i in range(size):
            self.error[i] = patch.weights[i] * patch.near[i] * difference[i] * min(difference[i], 0)
        self.found.worst_ink_missing = self.worst()
        for i in range(size):
            self.error[i] = patch.weights[i] * patch.near[i] * difference[i] * max(difference[i], 0)
        self.found.worst_ink_extra = self.worst()
        for i in range(size):
            self.error[i] = patch.weights[i] * patch.near[i] * difference[i] * difference[i]
        self.found.mean_ink = total(self.error, size) / (total(patch.near, size) + 1)
        self.found.sharp_ink = peak(self.error, size)
        self.found.odd_ink = self.found.sharp_ink / (self.found.mean_ink + INK_NOISE)
        for i in range(size):
            difference[i] *= patch.weights[i]
        blur(difference, patch.plane, 1 + patch.side // 16)
        self.found.solid_extra = peak(difference, size)
        copy(difference, difference, size, -1)
        self.found.solid_missing = peak(difference, size)
        self.found.fill_missing = self.beyond(patch.body, self.clean)
        self.found.fill_extra = self.beyond(self.clean, patch.body)

    @cfunc
    def beyond(self, one: FloatPtr, other: FloatPtr) -> Single:
        """The worst patch of ink that `one` has, and `other` has not within a pixel."""
        patch, size = self.patch, self.patch.plane.size
        nothing: Single = 0
        copy(other, self.spare, size, 2)
        dilate(self.spare, patch.plane, 1)
        for i in range(size):
            self.error[i] = (
                self.inside[i] * (patch.loose[i] < FAINT) * max(min(one[i], 1) - max(self.spare[i], nothing), nothing)
            )
        return self.worst()

    @cfunc
    def look_around(self) -> Void:
        """Ink that the mark does not have: is the place part of a larger symbol, or of a line of text?"""
        patch, size = self.patch, self.patch.plane.size
        for i in range(size):
            self.spare[i] = fabsf(patch.body[i]) + fabsf(patch.loose[i]) > INKED
        own = total(self.spare, size) + 1
        dilate(self.spare, patch.plane, 1)
        stray_inside: Real = 0
        stray_around: Real = 0
        attached_around: Real = 0
        grain: Real = 0
        blank: Real = 1
        for i in range(size):
            if self.spare[i]:
                continue
            if fabsf(self.ink[i]) <= INKED:
                grain, blank = grain + fabsf(self.ink[i]), blank + 1
            elif self.attached[i]:
                attached_around += not self.inside[i]
            elif self.inside[i]:
                stray_inside += 1
            else:
                stray_around += 1
        self.found.stray_inside, self.found.attached_around = stray_inside / own, attached_around / own
        self.found.stray_around, self.found.grain = stray_around / size, grain / blank
