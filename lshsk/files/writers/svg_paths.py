"""Curves as SVG path data: lines as lines, circles and ellipses as arcs, and the rest as Béziers."""

import cmath
import math
from collections.abc import Iterable, Iterator

import numpy as np

from lshsk.core.geometry.curves import CurveArray, Kind, nearest, points_at
from lshsk.core.geometry.ellipses import NEARLY_PARABOLA, ellipse_through

DECIMALS, MAX_DECIMALS = 2, 7
TOLERANCE = 0.015
"""In pixels."""
MAX_SPLITS = 5
FINE_STEPS = np.linspace(0, 1, 129)
CHECKED = np.array([0.15, 0.3, 0.5, 0.7, 0.85])[:, None]
BERNSTEIN = np.array([1, 3, 3, 1]) * CHECKED ** np.arange(4) * (1 - CHECKED) ** np.arange(3, -1, -1)


def number(value: float, decimals: int = 4) -> str:
    """The shortest spelling: 0.50 is .5"""
    text = f"{abs(value):.{decimals}f}"
    digits = (text.rstrip("0").rstrip(".") if decimals else text).lstrip("0")
    return ("-" if value < 0 else "") + digits if digits else "0"


def path_data(subpaths: Iterable[CurveArray]) -> str:
    """The `d` of a path. Each subpath's curves run end to end, and it is closed if they end where they start."""
    pen = Pen()
    for curves in subpaths:
        pen.draw(curves)
    return "".join(pen.parts)


class Pen:
    """Writes relative commands between rounded places, so that rounding never adds up."""

    def __init__(self) -> None:
        self.here = 0j
        self.parts: list[str] = []
        self.last_command = self.last_number = ""

    def draw(self, curves: CurveArray) -> None:
        records = curves[["x0", "y0", "x1", "y1", "kind"]].tolist()
        origin = self._rounded(complex(*records[0][:2]))
        self._command("m", origin)
        for index, (_, _, x, y, kind) in enumerate(records):
            end = self._rounded(complex(x, y))
            shape = curves["params"][index].tolist()
            if end == self.here:
                continue
            if kind == Kind.LINE or max(map(abs, shape if kind == Kind.POLYNOMIAL else shape[:1])) < TOLERANCE:
                if end != origin or index < len(records) - 1:
                    self._line(end)
                self.here = end
            elif kind == Kind.ARC or (kind == Kind.CONIC and shape[2] > NEARLY_PARABOLA):
                self._arc(end, shape, kind == Kind.ARC)
            else:
                for controls in _cubics(curves[index : index + 1]):
                    self._bezier(*controls)
        if self.here == origin:
            self._write("z")

    def _line(self, end: complex) -> None:
        step = end - self.here
        if step.real and step.imag:
            self._command("l", end)
        else:
            self._write("h" if step.real else "v", number(step.real + step.imag, DECIMALS))

    def _bezier(self, start: complex, first: complex, second: complex, end: complex) -> None:
        if abs(end - start + 3 * (first - second)) < 20 * TOLERANCE:
            self._command("q", (3 * (first + second) - start - end) / 4, end)
        else:
            self._command("c", first, second, end)

    def _arc(self, end: complex, shape: list[float], is_circle: bool) -> None:
        """With the fewest decimals that keep its shape: near a half turn, a tiny change of radius moves it a lot."""
        half, (height, skew, k) = (end - self.here) / 2, shape[:3]
        if is_circle:
            skew, k = 0, (height / abs(half)) ** 2
        _, major, minor, angle = ellipse_through(self.here, end, shape, is_circle)
        for decimals in range(MAX_DECIMALS):
            radii = round(major, decimals), round(major if is_circle else minor, decimals)
            turn = 0 if radii[0] == radii[1] else round(angle, decimals) % 180
            if min(radii) > 0:
                apex, drawn_k = _drawn_arc(half, radii, turn, k > 1)
                slip = abs(math.copysign(1, height) * apex - complex(skew, height))
                if slip + abs(height * (drawn_k - k)) / (4 + 4 * k) < TOLERANCE:
                    break
        self._command(
            "a", end, lead=(*(number(value, decimals) for value in (*radii, turn)), f"{k > 1:d}", f"{height < 0:d}")
        )

    def _rounded(self, point: complex) -> complex:
        return complex(round(point.real, DECIMALS), round(point.imag, DECIMALS))

    def _command(self, command: str, *points: complex, lead: tuple[str, ...] = ()) -> None:
        steps = [self._rounded(point) - self.here for point in points]
        self._write(command, *lead, *(number(part, DECIMALS) for step in steps for part in (step.real, step.imag)))
        self.here = self._rounded(points[-1])

    def _write(self, command: str, *numbers: str) -> None:
        """Leaves out what SVG can infer: a repeated command, and a space before a sign or a second point."""
        if command != self.last_command or command in "mz":
            self.parts.append(command)
            self.last_command, self.last_number = command, ""
        for text in numbers:
            joins = not self.last_number or text[0] == "-" or (text[0] == "." and "." in self.last_number)
            self.parts.append(text if joins else f" {text}")
            self.last_number = text


def _drawn_arc(half: complex, radii: tuple[float, float], angle: float, is_large: bool) -> tuple[complex, float]:
    """The (skew + i height, k) of what a viewer draws on this half chord. It enlarges radii that are too small."""
    axis = cmath.rect(1, math.radians(angle))
    on_circle = complex((half / axis).real / radii[0], (half / axis).imag / radii[1])
    sine = min(1, abs(on_circle))
    bulge = (1 + math.sqrt(1 - sine**2) * (1 if is_large else -1)) / sine
    apex = 1j * on_circle * bulge
    return complex(apex.real * radii[0], apex.imag * radii[1]) * axis * abs(half) / half, bulge**2


def _cubics(curve: CurveArray, start: float = -1, stop: float = 1, splits: int = 0) -> Iterator[list[complex]]:
    """Control points that follow the curve from t = start to t = stop: its tangents at both ends, and its middle."""
    points = points_at(curve, start + (stop - start) * FINE_STEPS)[0]
    leaving, arriving = np.gradient(points, FINE_STEPS[1], edge_order=2)[[0, -1]] / 3
    pull = 3 / 8 * (leaving - arriving)
    miss = points[len(points) // 2] - (points[0] + points[-1]) / 2 - pull
    stretch = 1 + (miss * pull.conjugate()).real / (abs(pull) ** 2 + TOLERANCE)
    controls = np.array([points[0], points[0] + stretch * leaving, points[-1] - stretch * arriving, points[-1]])
    checked = BERNSTEIN @ controls
    if splits == MAX_SPLITS or abs(nearest(curve, checked) - checked).max() < 2 * TOLERANCE:
        yield controls.tolist()
    else:
        yield from _cubics(curve, start, (start + stop) / 2, splits + 1)
        yield from _cubics(curve, (start + stop) / 2, stop, splits + 1)
