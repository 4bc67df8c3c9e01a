# cython kernel
"""The bytes of a centered path, less its paints. They are equal wherever it stands.

    path = count, curve * count
    curve = kind (+ DETACHED), [step to its start, if DETACHED], step to its end, the parameters of its kind

Every number is a zigzag varint. Lengths count 1/64 px, and a conic's k counts 1/4096.
"""

from typing import Any

import numpy as np
from cython import address, cclass, cfunc, final, nogil
from cython.cimports.libc.math import llround
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.lshsk.core.geometry.curves import (
    ARC,
    CONIC,
    ConstCurves,
    CurveIn,
    CurvePtr,
    Curves,
)
from cython.cimports.lshsk.core.sketch.quantize import param_count
from cython.cimports.lshsk.core.types import Bytes, ConstBytes, Index, Longs, Real, Void
from cython.cimports.lshsk.store.path_codec import (
    DETACHED,
    K_STEPS,
    KIND_MASK,
    LENGTH_STEPS,
    MAX_BYTES_A_CURVE,
    PlaceIn,
    Places,
)
from numpy.typing import NDArray

from lshsk.core.geometry.curves import CURVE, CurveArray

PLACE = np.dtype([("path", "u4"), ("x", "i4"), ("y", "i4"), ("left", "i4"), ("right", "i4")])
"""Where a path stands in an image, and the paints on its two sides."""


@cfunc
@nogil
def parameter_steps(kind: Index, parameter: Index) -> Real:
    return K_STEPS if kind == CONIC and parameter == 2 else LENGTH_STEPS


@final
@cclass
class Encoder:
    data: Bytes
    at: Index
    x: int64_t
    y: int64_t

    @cfunc
    @nogil
    def put(self, number: int64_t) -> Void:
        rest: uint64_t = 2 * number if number >= 0 else -2 * number - 1
        while rest >= 128:
            self.data[self.at] = rest & 127 | 128
            self.at += 1
            rest >>= 7
        self.data[self.at] = rest
        self.at += 1

    @cfunc
    @nogil
    def step_to(self, x: int64_t, y: int64_t) -> Void:
        self.put(x - self.x)
        self.put(y - self.y)
        self.x, self.y = x, y

    @cfunc
    @nogil
    def put_curve(self, curve: CurveIn) -> Void:
        x, y = llround(curve.x0 * LENGTH_STEPS), llround(curve.y0 * LENGTH_STEPS)
        if x == self.x and y == self.y:
            self.put(curve.kind)
        else:
            self.put(curve.kind + DETACHED)
            self.step_to(x, y)
        self.step_to(llround(curve.x1 * LENGTH_STEPS), llround(curve.y1 * LENGTH_STEPS))
        for i in range(param_count(curve.kind)):
            self.put(llround(curve.params[i] * parameter_steps(curve.kind, i)))


def encode(curves: ConstCurves, starts: Longs, places: Places) -> list[bytes]:
    """The bytes of each path. Path i is curves[starts[i]:starts[i + 1]], and is centered on places[i]."""
    buffer = np.empty(curves.shape[0] * MAX_BYTES_A_CURVE + 1, np.uint8)
    encoder = Encoder()
    encoder.data = buffer
    coded = []
    for path in range(places.shape[0]):
        encoder.at = 0
        encoder.x, encoder.y = places[path].x, places[path].y
        encoder.x *= LENGTH_STEPS
        encoder.y *= LENGTH_STEPS
        encoder.put(starts[path + 1] - starts[path])
        for i in range(starts[path], starts[path + 1]):
            encoder.put_curve(address(curves[i]))
        coded.append(buffer[: encoder.at].tobytes())
    return coded


@final
@cclass
class Decoder:
    """Reads zeros past `stop`, so that no bytes can lead it out of bounds."""

    data: ConstBytes
    at: Index
    stop: Index
    x: Real
    y: Real

    @cfunc
    @nogil
    def get(self) -> int64_t:
        bits: uint64_t = 0
        shift: Index = 0
        while self.at < self.stop and shift < 64:
            byte: uint64_t = self.data[self.at]
            self.at += 1
            bits |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                break
        half: int64_t = bits >> 1
        return -half - 1 if bits & 1 else half

    @cfunc
    @nogil
    def begin(self, start: Index, stop: Index) -> Index:
        """Go to a path, and give its count of curves."""
        self.at, self.stop = start, stop
        count: Index = self.get()
        return max(0, min(count, stop - start))

    @cfunc
    @nogil
    def step(self) -> Void:
        unit: Real = 1.0 / LENGTH_STEPS
        self.x += self.get() * unit
        self.y += self.get() * unit

    @cfunc
    @nogil
    def get_curve(self, place: PlaceIn, curve: CurvePtr) -> Void:
        head: int64_t = self.get()
        curve.kind, curve.left, curve.right = head & KIND_MASK, place.left, place.right
        if head & DETACHED:
            self.step()
        curve.x0, curve.y0 = self.x, self.y
        self.step()
        curve.x1, curve.y1 = self.x, self.y
        for i in range(4):
            curve.params[i] = self.get() / parameter_steps(curve.kind, i) if i < param_count(curve.kind) else 0.0
        chord_squared = (curve.x1 - curve.x0) ** 2 + (curve.y1 - curve.y0) ** 2
        if curve.kind == ARC and chord_squared > 0:
            curve.params[2] = 4 * curve.params[0] ** 2 / chord_squared
        elif curve.kind == CONIC:
            curve.params[2] = max(curve.params[2], 0.5 / K_STEPS - 1)


def decode(data: ConstBytes, starts: Longs, places: Places, firsts: Longs) -> tuple[CurveArray, NDArray[Any]]:
    """The outlines of several images end to end, and the curve at which each begins.

    Path i is data[starts[i]:starts[i + 1]] and stands at places[i]. Image j has places[firsts[j]:firsts[j + 1]].
    """
    decoder = Decoder()
    decoder.data = data
    total: Index = 0
    for i in range(places.shape[0]):
        total += decoder.begin(starts[i], starts[i + 1])
    curves, curve_starts = np.empty(total, CURVE), np.zeros(firsts.shape[0], np.int64)
    out: Curves = curves
    out_starts: Longs = curve_starts
    done: Index = 0
    with nogil:
        for image in range(firsts.shape[0] - 1):
            for i in range(firsts[image], firsts[image + 1]):
                decoder.x, decoder.y = places[i].x, places[i].y
                for _ in range(decoder.begin(starts[i], starts[i + 1])):
                    decoder.get_curve(address(places[i]), address(out[done]))
                    out[done].path = i - firsts[image]
                    done += 1
            out_starts[image + 1] = done
    return curves, curve_starts
