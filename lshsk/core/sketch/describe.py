"""A sketch's curves in a person's terms: a line from here to there, a circle's center and radius."""

import math
from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np

from lshsk.core.geometry.curves import CurveArray, Kind, points_at
from lshsk.core.geometry.ellipses import NEARLY_PARABOLA, Ellipse, ellipse_through, ellipse_within
from lshsk.core.geometry.paths import split_paths
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketch.placing import on_frame

Record = dict[str, Any]
STEPS = np.linspace(-1, 1, 257)
ENDS_AND_MIDDLE = np.array([-1.0, 0, 1])


def describe_curves(sketch: Sketch) -> Iterator[Record]:
    """A record for each visible curve, or one for a whole closed path that is a circle or an ellipse."""
    colors, tolerance = hex_colors(sketch), max(0.1, 3 * sketch.precision)
    plain = sketch.borders(strokes=False)
    borders = split_paths(plain[~on_frame(plain, *sketch.size)])
    strokes, widths = sketch.strokes()
    for number, path in enumerate([*borders, *split_paths(strokes)]):
        left, right = colors[path["left"][0]], colors[path["right"][0]]
        whole = _whole_ellipse(path, tolerance)
        paints: Record = {"left": left, "right": right}
        if number >= len(borders):
            paints = {"stroke_width": round(float(widths[number - len(borders)]), 2), "inside": right, "outside": left}
        elif whole:
            paints = {"inside": right, "outside": left} if whole[1] else {"inside": left, "outside": right}
        courses = points_at(path, ENDS_AND_MIDDLE).tolist()
        pieces = map(_piece, courses, path["kind"].tolist(), path["params"].tolist(), repeat(tolerance))
        for shape in [_ellipse(whole[0], tolerance)] if whole else pieces:
            yield shape | {"path": number} | paints


def hex_colors(sketch: Sketch) -> list[str]:
    """Each paint as #rrggbb, or as #rrggbbaa if it is not opaque."""
    return ["#" + color.tobytes().hex().removesuffix("ff") for color in sketch.colors]


def curve_in_words(curve: Record) -> str:
    """One of `describe_curves`' records as words, less its type."""
    wordings = {
        "from": "from ({:g}, {:g})",
        "through": "through ({:g}, {:g})",
        "to": "to ({:g}, {:g})",
        "center": "center ({:g}, {:g})",
        "radius": "radius {:g}",
        "radii": "radii {:g} and {:g}",
        "angle": "turned {:g}°",
        "degree": "degree {}",
        "stroke_width": "as a stroke {:g} wide",
        "inside": "in {}",
        "outside": "on {}",
    }
    given = ((wording, curve[key]) for key, wording in wordings.items() if key in curve)
    return " ".join(text.format(*value) if isinstance(value, list) else text.format(value) for text, value in given)


def _piece(points: list[complex], kind: int, shape: list[float], tolerance: float) -> Record:
    start, middle, end = points
    if kind == Kind.LINE or start == end or not any(shape if kind == Kind.POLYNOMIAL else shape[:1]):
        return {"type": "line", "from": _xy(start), "to": _xy(end), "length": round(abs(end - start), 2)}
    course = {"from": _xy(start), "through": _xy(middle), "to": _xy(end)}
    if kind == Kind.POLYNOMIAL:
        return {"type": "polynomial", **course, "degree": int(np.flatnonzero(shape)[-1]) + 2}
    if kind == Kind.CONIC and shape[2] <= NEARLY_PARABOLA:
        return {"type": "parabola" if shape[2] >= -NEARLY_PARABOLA else "hyperbola", **course}
    record = _ellipse(ellipse_through(start, end, shape, kind == Kind.ARC), tolerance)
    return {**record, "type": "arc" if record["type"] == "circle" else "ellipse arc", **course}


def _ellipse(ellipse: Ellipse, tolerance: float) -> Record:
    center, major, minor, angle = ellipse
    if major - minor < tolerance:
        return {"type": "circle", "center": _xy(center), "radius": round((major + minor) / 2, 2)}
    radii = [round(major, 2), round(minor, 2)]
    return {"type": "ellipse", "center": _xy(center), "radii": radii, "angle": round(angle, 1) % 180}


def _whole_ellipse(path: CurveArray, tolerance: float) -> tuple[Ellipse, bool] | None:
    """The ellipse that a closed path follows, if any, and whether the path runs clockwise."""
    if (path["x0"][0], path["y0"][0]) != (path["x1"][-1], path["y1"][-1]) or (path["kind"] == Kind.LINE).all():
        return None
    polygon = points_at(path, STEPS).ravel()
    ellipse, area = ellipse_within(polygon)
    if ellipse.minor < tolerance:
        return None
    local = (polygon - ellipse.center) * np.exp(-1j * math.radians(ellipse.angle))
    u, v = local.real / ellipse.major, local.imag / ellipse.minor
    distances = abs(u**2 + v**2 - 1) / (2 * np.hypot(u / ellipse.major, v / ellipse.minor) + 1e-12)
    return (ellipse, area > 0) if distances.max() < tolerance else None


def _xy(point: complex) -> list[float]:
    return [round(point.real, 2) + 0, round(point.imag, 2) + 0]
