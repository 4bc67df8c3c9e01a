# cython kernel
"""Curves as SVG path data: lines as lines, circles and ellipses as arcs, and the rest as Béziers."""

import numpy as np
from cython import address, cclass, cfunc, declare, final, nogil
from cython.cimports.libc.math import M_PI, copysign, cos, hypot, llround, pow, sin, sqrt
from cython.cimports.lshsk.core.geometry.cubics import CubicPtr, Spline, fit_spline
from cython.cimports.lshsk.core.geometry.curves import ARC, CONIC, LINE, ConstCurves, Curve, CurveIn, Point, distance
from cython.cimports.lshsk.core.geometry.ellipses import Axes, axes_of
from cython.cimports.lshsk.core.geometry.paths import bulge_of
from cython.cimports.lshsk.core.types import Byte, Bytes, Flag, Index, Long, Longs, Real, Void

from lshsk.core.arrays import Lists
from lshsk.core.geometry.ellipses import NEARLY_PARABOLA

TOLERANCE = declare(Real, 0.005)
"""In pixels."""
DECIMALS = declare(Index, 2)
MAX_DECIMALS = declare(Index, 7)
UNIT = declare(Real, 100)
"""Places are whole numbers of the last decimal."""
MOST_BYTES = declare(Index, 4096)
"""That one curve can take."""


def path_data(shapes: Lists) -> list[str]:
    """The `d` of each list of curves. A subpath is closed if it ends where it starts."""
    pen: Pen = Pen()
    curves: ConstCurves = shapes.values
    starts: Longs = shapes.starts
    texts = []
    for shape in range(starts.shape[0] - 1):
        pen.length = pen.x = pen.y = 0
        first: Index = starts[shape]
        for i in range(starts[shape], starts[shape + 1]):
            if pen.length + MOST_BYTES > pen.text.shape[0]:
                pen.text = np.resize(pen.text, 2 * pen.text.shape[0])
            if i == first:
                pen.start(address(curves[i]))
            is_last: Flag = i + 1 == starts[shape + 1] or curves[i + 1].path != curves[i].path
            pen.draw(
                address(curves[i]), is_last and curves[i].x1 == curves[first].x0 and curves[i].y1 == curves[first].y0
            )
            first = i + 1 if is_last else first
        texts.append(bytes(pen.text[: pen.length]).decode())
    return texts


@final
@cclass
class Pen:
    """Writes relative commands between rounded places, so that rounding never adds up."""

    text: Bytes
    length: Index
    spline: Spline
    least_k: Real
    x: Long
    y: Long
    origin_x: Long
    origin_y: Long
    last_command: Byte
    has_number: Flag
    has_point: Flag

    def __init__(self) -> None:
        self.text = np.empty(2 * MOST_BYTES, np.uint8)
        self.least_k = NEARLY_PARABOLA

    @cfunc
    @nogil
    def start(self, curve: CurveIn) -> Void:
        self.origin_x, self.origin_y = (
            llround(curve.x0 * UNIT),
            llround(curve.y0 * UNIT),
        )
        self.command(ord("m"))
        self.go(self.origin_x - self.x, self.origin_y - self.y)

    @cfunc
    @nogil
    def draw(self, curve: CurveIn, closes: Flag) -> Void:
        end_x = self.origin_x if closes else llround(curve.x1 * UNIT)
        end_y = self.origin_y if closes else llround(curve.y1 * UNIT)
        dx, dy = end_x - self.x, end_y - self.y
        if curve.kind == LINE or bulge_of(curve) < TOLERANCE or not (dx or dy):
            if not closes:
                self.line(dx, dy)
        elif curve.kind == ARC or (curve.kind == CONIC and curve.params[2] > self.least_k):
            self.arc(curve[0], dx, dy)
        else:
            count = fit_spline(curve, TOLERANCE, address(self.spline))
            for piece in range(count - 1):
                end = self.spline.pieces[piece].points[3]
                self.bezier(
                    address(self.spline.pieces[piece]),
                    llround(end.x * UNIT) - self.x,
                    llround(end.y * UNIT) - self.y,
                )
            self.bezier(address(self.spline.pieces[count - 1]), end_x - self.x, end_y - self.y)
        if closes:
            self.command(ord("z"))
            self.x, self.y = end_x, end_y

    @cfunc
    @nogil
    def line(self, dx: Long, dy: Long) -> Void:
        if dx and dy:
            self.command(ord("l"))
            self.go(dx, dy)
        elif dx or dy:
            self.command(ord("h") if dx else ord("v"))
            self.number(dx + dy, DECIMALS)
            self.x, self.y = self.x + dx, self.y + dy

    @cfunc
    @nogil
    def bezier(self, cubic: CubicPtr, dx: Long, dy: Long) -> Void:
        a, b, c, d = cubic.points[0], cubic.points[1], cubic.points[2], cubic.points[3]
        # A cubic is within a twentieth of its third difference of a quadratic.
        if hypot(d.x - a.x + 3 * (b.x - c.x), d.y - a.y + 3 * (b.y - c.y)) < 20 * TOLERANCE:
            self.command(ord("q"))
            self.handle(Point((3 * (b.x + c.x) - a.x - d.x) / 4, (3 * (b.y + c.y) - a.y - d.y) / 4))
        else:
            self.command(ord("c"))
            self.handle(b)
            self.handle(c)
        self.go(dx, dy)

    @cfunc
    @nogil
    def handle(self, point: Point) -> Void:
        self.number(llround(point.x * UNIT) - self.x, DECIMALS)
        self.number(llround(point.y * UNIT) - self.y, DECIMALS)

    @cfunc
    @nogil
    def arc(self, conic: Curve, dx: Long, dy: Long) -> Void:
        """With the fewest decimals that keep its shape: near a half turn, a tiny change of radius moves it a lot."""
        conic.x0, conic.y0, conic.x1, conic.y1 = 0, 0, dx / UNIT, dy / UNIT
        if conic.kind == ARC:
            conic.params[2] = (2 * conic.params[0] / hypot(conic.x1, conic.y1)) ** 2
        axes = axes_of(address(conic))
        decimals: Index = 0
        while True:
            scale = pow(10, decimals)
            major, minor = (
                llround(axes.major * scale),
                llround((axes.major if conic.kind == ARC else axes.minor) * scale),
            )
            angle = 0 if major == minor else llround(axes.angle * scale) % llround(180 * scale)
            rounded: Axes = Axes(0, 0, major / scale, minor / scale, angle / scale)
            if decimals == MAX_DECIMALS or (minor and arc_error(address(conic), rounded) < TOLERANCE):
                break
            decimals += 1
        self.command(ord("a"))
        self.number(major, decimals)
        self.number(minor, decimals)
        self.number(angle, decimals)
        self.number(conic.params[2] > 1, 0)
        self.number(conic.params[0] < 0, 0)
        self.go(dx, dy)

    @cfunc
    @nogil
    def go(self, dx: Long, dy: Long) -> Void:
        self.number(dx, DECIMALS)
        self.number(dy, DECIMALS)
        self.x, self.y = self.x + dx, self.y + dy

    @cfunc
    @nogil
    def command(self, letter: Byte) -> Void:
        """SVG infers one that repeats."""
        if letter != self.last_command or letter == ord("m"):
            self.put(letter)
            self.last_command, self.has_number = letter, False

    @cfunc
    @nogil
    def number(self, value: Long, decimals: Index) -> Void:
        """value / 10^decimals at its shortest, with no space before a sign or a second point."""
        while decimals and value % 10 == 0:
            value, decimals = value // 10, decimals - 1
        rest: Long = max(value, -value)
        digits: Index = 1
        while pow(10, digits) <= rest:
            digits += 1
        if value < 0:
            self.put(ord("-"))
        elif self.has_number and not (self.has_point and digits <= decimals):
            self.put(ord(" "))
        for place in range(max(digits, decimals) - 1, -1, -1):
            if place == decimals - 1:
                self.put(ord("."))
            self.put(ord("0") + rest // llround(pow(10, place)) % 10)
        self.has_number, self.has_point = True, decimals > 0

    @cfunc
    @nogil
    def put(self, letter: Byte) -> Void:
        self.text[self.length] = letter
        self.length += 1


@cfunc
@nogil
def arc_error(conic: CurveIn, axes: Axes) -> Real:
    """How far a viewer's arc with these axes is from a conic that starts at 0. It enlarges radii that are short."""
    half, height, k = Point(conic.x1 / 2, conic.y1 / 2), conic.params[0], conic.params[2]
    c, s = cos(axes.angle * M_PI / 180), sin(axes.angle * M_PI / 180)
    on_circle = Point((half.x * c + half.y * s) / axes.major, (half.y * c - half.x * s) / axes.minor)
    sine = min(1.0, hypot(on_circle.x, on_circle.y))
    bulge = (1 + sqrt(1 - sine**2) * (1 if k > 1 else -1)) / sine
    along, across = (
        -on_circle.y * copysign(bulge, height) * axes.major,
        on_circle.x * copysign(bulge, height) * axes.minor,
    )
    apex, length = Point(along * c - across * s, along * s + across * c), hypot(half.x, half.y)
    drawn = Point((apex.x * half.x + apex.y * half.y) / length, (apex.y * half.x - apex.x * half.y) / length)
    return distance(drawn, Point(conic.params[1], height)) + abs(height * (bulge**2 - k)) / (4 + 4 * k)
