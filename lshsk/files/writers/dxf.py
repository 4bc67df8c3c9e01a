"""DXF, for cutters and CAD: closed outlines of lines and true arcs, in one layer a color."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager

import ezdxf
import numpy as np
from ezdxf import colors, units
from ezdxf.layouts.layout import Modelspace

from lshsk.core.geometry.bezier import transform
from lshsk.core.geometry.curves import CurveArray, Kind, ends, starts
from lshsk.core.geometry.ellipses import ellipse_through
from lshsk.core.geometry.offsets import as_arcs
from lshsk.core.geometry.paths import split_paths
from lshsk.core.sketch.model import Sketch
from lshsk.files.writers.drawing import drawing_of
from lshsk.files.writers.fills import Color
from lshsk.files.writers.spelling import MILLIMETERS_AN_INCH, hex_digits
from lshsk.files.writers.table import View

TOLERANCE = 0.05
"""In pixels, of the arcs that stand for other curves, and of a circle that stands for a loop of arcs."""
DECIMALS = 6
INDEXED_COLORS = np.array([colors.aci2rgb(index) for index in range(1, 256)])
BLACK_OR_WHITE = 7


@contextmanager
def _without_stamps() -> Iterator[None]:
    """ezdxf would write the time and random identifiers, and the same input must give the same bytes."""
    before, ezdxf.options.write_fixed_meta_data_for_testing = ezdxf.options.write_fixed_meta_data_for_testing, True
    try:
        yield
    finally:
        ezdxf.options.write_fixed_meta_data_for_testing = before


@_without_stamps()
def write(sketch: Sketch, view: View) -> bytes:
    """In millimeters if there is a physical size, or else in pixels. The origin is the bottom-left corner."""
    width, height = (side * MILLIMETERS_AN_INCH for side in view.inches) if view.inches else view.size
    across, down = view.region[2:] if view.region else sketch.size
    scale = height / down
    # An arc stays one only under an even scale, so any stretch comes first.
    stretch = width / across / scale
    is_even = math.isclose(stretch, 1)
    matrix = np.diag([stretch, 1, 1])
    drawing = drawing_of(sketch, view, lambda curves: as_arcs(curves, TOLERANCE) if is_even else curves)
    document = ezdxf.new("R2004", units=units.MM if view.inches else 0)
    space, origin = document.modelspace(), complex(drawing.window.x * stretch, drawing.window.y + down)
    for paint in sorted({*drawing.regions.paints, *drawing.strokes.paints}):
        color = drawing.colors[paint]
        if hex_digits(color) not in document.layers:
            document.layers.add(hex_digits(color), color=_indexed(color), true_color=colors.rgb2int(color[:3]))
    for shapes in drawing.regions, drawing.strokes:
        for paint, curves in zip(shapes.paints, shapes.curves.split(), strict=True):
            for path in split_paths(curves if is_even else as_arcs(transform(curves, matrix), TOLERANCE)):
                _add_path(space, path, origin, scale, hex_digits(drawing.colors[paint]))
    space.reset_extents((0, 0, 0), (width, height, 0))
    document.set_modelspace_vport(max(width, height), (width / 2, height / 2))
    text = io.StringIO()
    document.write(text)
    return bytes(document.encode(text.getvalue()))


def _add_path(space: Modelspace, path: CurveArray, origin: complex, scale: float, layer: str) -> None:
    first, last = starts(path), ends(path)
    is_closed = bool(last[-1] == first[0])
    if is_closed and (path["kind"] == Kind.ARC).all():
        circles = np.array([ellipse_through(*arc, True)[:2] for arc in zip(first, last, path["params"], strict=True)])
        center, radius = circles.mean(axis=0)
        if abs(circles - (center, radius)).max() < TOLERANCE:
            center = np.round((center - origin).conjugate() * scale, DECIMALS)
            space.add_circle((center.real, center.imag), round(radius.real * scale, DECIMALS), {"layer": layer})
            return
    # With y turned upward, a curve that bulges to its right still does, and so runs counterclockwise.
    bulges = np.append(2 * path["params"][:, 0] / np.maximum(abs(last - first), TOLERANCE), 0)
    points = (np.append(first, last[-1]) - origin).conjugate() * scale
    rows = np.stack([points.real, points.imag, bulges], axis=1)[: len(points) - is_closed].round(DECIMALS)
    space.add_lwpolyline(rows.tolist(), "xyb", close=is_closed, dxfattribs={"layer": layer})


def _indexed(color: Color) -> int:
    """The nearest of the 255 colors that older programs know. One of them is black or white, against the page."""
    distances = abs(INDEXED_COLORS - color[:3]).sum(axis=1)
    return BLACK_OR_WHITE if sum(color[:3]) < distances.min() else 1 + int(distances.argmin())
