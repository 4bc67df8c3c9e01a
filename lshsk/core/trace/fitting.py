# cython kernel
"""Fit a curve with given ends to points, by least squares in its chord's coordinates, as `curves` defines them."""

from cython import address, cfunc, declare, inline, nogil, sizeof
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.string import memset
from cython.cimports.lshsk.core.geometry.curves import (
    ARC,
    CONIC,
    LINE,
    POLYNOMIAL,
    CurveIn,
    CurvePtr,
    Point,
    arc_height,
)
from cython.cimports.lshsk.core.geometry.linear import solve as solve_rows
from cython.cimports.lshsk.core.trace.chains import EdgePointPtr
from cython.cimports.lshsk.core.trace.fitting import Chord, ChordPtr, EndMoves, Misfit, Offset, System, SystemPtr
from cython.cimports.lshsk.core.types import Flag, Index, Real

# In pixels: a shorter half chord has no direction, and a lower middle point or top makes no conic.
MIN_HALF_CHORD = declare(Real, 0.05)
MIN_BULGE = declare(Real, 0.02)
MIN_TOP = declare(Real, 0.06)
# In half chords: the tallest arc, which grows with its points, since a few say little of a nearly whole circle.
MIN_TALLEST = declare(Real, 1.5)
TALLEST_PER_POINT = declare(Real, 0.1)
MAX_TALLEST = declare(Real, 4)
# A conic's top is at least this share of its middle point's height.
MIN_TOP_SHARE = declare(Real, 0.3)
# Just short of 1, where a conic's k or lean would make it two lines; and how much more a rounder one may lean.
NEARLY_DEGENERATE = declare(Real, 0.97)
LEAN_PER_K = declare(Real, 1.3)
# A conic lower than this share of its half chord is flat, and may leave an end backward only at this slope in u and w.
FLAT_SHARE = declare(Real, 0.05)
MAX_SETBACK = declare(Real, 0.1)
# What damps the moves of a short span's ends, and the least pull of one that has points.
END_DAMPING = declare(Real, 0.2)
MIN_PULL = declare(Real, 0.1)
# A hard edge's point within so many pixels of its margin gains this much weight each round.
HINGE_MARGIN = declare(Real, 0.02)
HINGE_GAIN = declare(Real, 1.5)


@cfunc
@nogil
def solve(system: SystemPtr, size: Index) -> Flag:
    return solve_rows(address(system.matrix[0][0]), 4, address(system.side[0]), size)


@cfunc
@nogil
def chord_of(curve: CurveIn) -> Chord:
    dx, dy = curve.x1 - curve.x0, curve.y1 - curve.y0
    length = sqrt(dx * dx + dy * dy)
    if length < 1e-9:
        return Chord(curve.x0, curve.y0, 1, 0, 1e-9)
    return Chord(curve.x0 + dx / 2, curve.y0 + dy / 2, dx / length, dy / length, length / 2)


@cfunc
@inline
@nogil
def on_chord(chord: ChordPtr, x: Real, y: Real) -> Point:
    """(u, v): u from -1 to 1 along the chord, v in pixels to its right."""
    x, y = x - chord.x, y - chord.y
    return Point((x * chord.cos + y * chord.sin) * (1 / chord.half), y * chord.cos - x * chord.sin)


@cfunc
@inline
@nogil
def gradient_at(curve: CurveIn, chord: ChordPtr, x: Real, y: Real) -> Offset:
    """The curve's polynomial, and its gradient along the chord and across it."""
    at = on_chord(chord, x, y)
    u, shape = at.x, address(curve.params[0])
    if curve.kind == LINE:
        return Offset(at.y, 0, 1)
    if curve.kind == POLYNOMIAL:
        bulge = shape[0] + u * (shape[1] + u * (shape[2] + u * shape[3]))
        value = at.y - (1 - u * u) * bulge
        along = (2 * u * bulge - (1 - u * u) * (shape[1] + u * (2 * shape[2] + 3 * u * shape[3]))) / chord.half
        across = 1.0
    else:
        w, lean, k = at.y * (1 / shape[0]), shape[1] / chord.half, shape[2]
        upright = u - lean * w
        value = (upright * upright - (1 - w) * (1 + k * w)) * shape[0]
        along = upright * (2 * shape[0] / chord.half)
        across = 1 - k + 2 * k * w - 2 * upright * lean
    return Offset(value, along, across)


@cfunc
@inline
@nogil
def offset_from(curve: CurveIn, chord: ChordPtr, x: Real, y: Real) -> Offset:
    """To first order: the curve's polynomial over the length of its gradient. Positive to the right."""
    raw = gradient_at(curve, chord, x, y)
    scale = 1 / sqrt(raw.nx * raw.nx + raw.ny * raw.ny + 1e-18)
    along, across = raw.nx * scale, raw.ny * scale
    return Offset(raw.distance * scale, along * chord.cos - across * chord.sin, along * chord.sin + across * chord.cos)


@cfunc
@nogil
def beyond_margin(point: EdgePointPtr, offset: Offset, hard: Flag) -> Real:
    """A hard edge's point only says that the curve passes between two pixel centers: there, the hinge loss is 0."""
    return abs(offset.distance) - (0.5 * abs(offset.ny if point.axis else offset.nx) if hard else 0)


@cfunc
@nogil
def misfit_of(curve: CurveIn, points: EdgePointPtr, count: Index, hard: Flag, limit: Real) -> Misfit:
    """It may stop once the squares pass the limit."""
    chord, own = chord_of(curve), curve[0]
    squares = worst = 0.0
    if not hard:
        for i in range(count):
            raw = gradient_at(address(own), address(chord), points[i].x, points[i].y)
            square = raw.distance * raw.distance / (raw.nx * raw.nx + raw.ny * raw.ny + 1e-18)
            squares, worst = squares + square, max(worst, square)
            if squares > limit:
                break
        return Misfit(squares, sqrt(worst))
    for i in range(count):
        offset = offset_from(curve, address(chord), points[i].x, points[i].y)
        squares, worst = squares + offset.distance**2, max(worst, beyond_margin(points + i, offset, hard))
    return Misfit(squares, worst)


@cfunc
@nogil
def end_moves(curve: CurveIn, points: EdgePointPtr, count: Index, hard: Flag) -> EndMoves:
    """Regress the residuals on what moving either end does to the curve once its shape is fitted again."""
    chord = chord_of(curve)
    even_even, even_residual, odd_odd, odd_residual = 1e-9, 0.0, 1e-9, 0.0
    for i in range(count):
        point = points + i
        offset = offset_from(curve, address(chord), point.x, point.y)
        # The hinge loss by reweighting: a point on the wrong side of its margin counts for more each round.
        if hard and beyond_margin(point, offset, True) > -HINGE_MARGIN:
            point.weight *= HINGE_GAIN
        t = (2.0 * i + 1) / count - 1
        even = 1.0 if curve.kind == LINE else (5 * t * t - 1) / 4
        odd = t
        if curve.kind >= CONIC:
            even, odd = (21 * (t * t) * (t * t) - 14 * t * t + 1) / 8, (7 * t * t - 3) * t / 4
        even_even, odd_odd = even_even + point.weight * even * even, odd_odd + point.weight * odd * odd
        even_residual += point.weight * even * offset.distance
        odd_residual += point.weight * odd * offset.distance
    both, opposite = even_residual / (even_even + END_DAMPING), odd_residual / (odd_odd + END_DAMPING)
    weight: Real = even_even * odd_odd / (even_even + odd_odd) + MIN_PULL * (count > 0)
    first = offset_from(curve, address(chord), curve.x0, curve.y0)
    last = offset_from(curve, address(chord), curve.x1, curve.y1)
    first.distance, last.distance = opposite - both, -opposite - both
    return EndMoves(first, last, weight, both * even_residual + opposite * odd_residual)


@cfunc
@nogil
def fit_params(curve: CurvePtr, points: EdgePointPtr, count: Index, degree: Index) -> Flag:
    """Fit the shape of a curve of the kind that it has. False, leaving it as it is, if none follows the points."""
    chord = chord_of(curve)
    if curve.kind == LINE:
        return True
    if count == 0 or chord.half < MIN_HALF_CHORD:
        return False
    if curve.kind == ARC:
        return fit_arc(curve, address(chord), points, count)
    if curve.kind == CONIC:
        return count >= 6 and fit_conic(curve, address(chord), points, count)
    return count >= 2 * degree and fit_polynomial(curve, address(chord), points, count, degree - 1)


@cfunc
@nogil
def fit_arc(curve: CurvePtr, chord: ChordPtr, points: EdgePointPtr, count: Index) -> Flag:
    qq: Real = 0
    qv: Real = 0
    vv: Real = 0
    for i in range(count):
        at = on_chord(chord, points[i].x, points[i].y)
        v = at.y * (1 / chord.half)
        q = (at.x * at.x + v * v - 1) / 2
        qq, qv, vv = qq + points[i].weight * q * q, qv + points[i].weight * q * v, vv + points[i].weight * v * v
    height = arc_height(qq, qv, vv, on_chord(chord, points[count // 2].x, points[count // 2].y).y / chord.half)
    if abs(height) > min(MIN_TALLEST + TALLEST_PER_POINT * count, MAX_TALLEST) or abs(height) < 1e-9:
        return False
    curve.params[0], curve.params[1], curve.params[2], curve.params[3] = height * chord.half, 0, height * height, 0
    return True


@cfunc
@nogil
def fit_conic(curve: CurvePtr, chord: ChordPtr, points: EdgePointPtr, count: Index) -> Flag:
    """Conics through both ends are 1 - u² = b u w + c w² + d w, where w is v over its value at the middle point."""
    unit = on_chord(chord, points[count // 2].x, points[count // 2].y).y
    if abs(unit) < MIN_BULGE:
        return False
    flatness = (unit / chord.half) ** 2
    # Sums in locals stay in registers.
    bb = bc = bd = cc = cd = dd = b_side = c_side = d_side = 0.0
    for i in range(count):
        at = on_chord(chord, points[i].x, points[i].y)
        u, w = at.x, at.y * (1 / unit)
        # Roughly one over the squared gradient, which turns the algebraic error into a distance.
        weighted = w * points[i].weight / (1 + 4 * u * u * flatness)
        square, side = weighted * w, weighted * (1 - u * u)
        bb, bc, bd = bb + square * u * u, bc + square * w * u, bd + square * u
        cc, cd, dd = cc + square * w * w, cd + square * w, dd + square
        b_side, c_side, d_side = b_side + side * u, c_side + side * w, d_side + side
    system = declare(System)
    system.matrix[0][0], system.matrix[0][1], system.matrix[0][2] = bb, bc, bd
    system.matrix[1][1], system.matrix[1][2], system.matrix[2][2] = cc, cd, dd
    system.side[0], system.side[1], system.side[2] = b_side, c_side, d_side
    if not solve(address(system), 3):
        return False
    lean, d = -system.side[0] / 2, system.side[2]
    roundness = system.side[1] - lean * lean
    if d * d + 4 * roundness <= 0:
        return False
    top = 2 / (d + sqrt(d * d + 4 * roundness))
    k = roundness * top * top
    # A conic that leans too far runs back past its own end; one that is all but flat has no shape to speak of.
    if not (MIN_TOP_SHARE < top < 4 and -NEARLY_DEGENERATE < k < 12 and abs(top * unit) > MIN_TOP):
        return False
    if not abs(lean * top) < NEARLY_DEGENERATE + LEAN_PER_K * max(k, 0.0):
        return False
    # One that is nearly flat and sets out backward is a hairline spike, with every point close to it.
    if abs(top * unit) < FLAT_SHARE * chord.half and abs(lean * top) + (k - 1) / 2 > MAX_SETBACK:
        return False
    curve.params[0], curve.params[1], curve.params[2], curve.params[3] = top * unit, lean * top * chord.half, k, 0
    return True


@cfunc
@nogil
def fit_polynomial(curve: CurvePtr, chord: ChordPtr, points: EdgePointPtr, count: Index, terms: Index) -> Flag:
    system = declare(System)
    basis = declare(System)
    memset(address(system), 0, sizeof(System))
    for i in range(count):
        at = on_chord(chord, points[i].x, points[i].y)
        for j in range(terms):
            basis.side[j] = basis.side[j - 1] * at.x if j else 1 - at.x * at.x
            system.side[j] += points[i].weight * basis.side[j] * at.y
            for k in range(j + 1):
                system.matrix[k][j] += points[i].weight * basis.side[k] * basis.side[j]
    if not solve(address(system), terms):
        return False
    for j in range(terms):
        if abs(system.side[j]) > 2 * chord.half:
            return False
    for j in range(4):
        curve.params[j] = system.side[j]
    return True
