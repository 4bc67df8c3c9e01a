"""Shapes bounded by straight sides: intersections of half-planes, and their concave kin."""

import cmath
import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.classification.shapes.fit import Fit, Outline, degrees, pixels, place, within
from lshsk.core.geometry.polygons import Points, segment_distances, side_lengths, signed_area

MAX_SIDES = 64
MIN_TURN = math.radians(8)
"""Sides that meet at less than this are chords of a curve."""


class _Side(NamedTuple):
    samples: NDArray[np.intp]
    middle: complex
    direction: complex
    length: float
    bend: float
    """How far the outline turns along it, in radians."""

    def distances(self, points: Points) -> NDArray[np.float64]:
        return np.asarray(((points - self.middle) / self.direction).imag)


def fit_polygon(outline: Outline, on_frame: NDArray[np.bool]) -> Fit | None:
    """`outline` is a closed loop, clockwise on screen. `on_frame` marks its samples that run along the frame."""
    rounding = _rounding(outline)
    sides = _straight_sides(outline, rounding)
    if not 3 <= len(sides) <= MAX_SIDES or min(map(abs, _turns(sides))) < MIN_TURN:
        return None
    corners = _corners(sides)
    confidence, error = _judge(outline, corners, rounding)
    confidence = min(confidence, _straightness(sides))
    seen = [side for side in sides if on_frame[side.samples].mean() < 0.5]
    if len(seen) < len(sides):
        if _hides_only_corners(seen, sides):
            sides, corners = seen, _corners(seen)
        elif 2 * len(seen) < len(sides):
            return None
    if len(sides) == 4:
        return _rectangle(outline, sides, confidence, error)
    points = np.roll(corners, -int(np.lexsort([corners.real.round(), corners.imag.round()])[0]))
    return Fit("triangle" if len(sides) == 3 else "polygon", {"points": list(map(place, points))}, confidence, error)


def _rounding(outline: Outline) -> float:
    """How far from a sharp corner the outline may leave the sides, in pixels: blur and noise cut corners off."""
    thickness = 2 * abs(signed_area(outline.points)) / outline.lengths.sum()
    return float(min(1 + 8 * outline.tolerance, 0.33 * thickness))


def _straight_sides(outline: Outline, rounding: float) -> list[_Side]:
    cuts = _cuts(outline.points, min(2.5 * outline.tolerance, rounding))
    runs = [np.arange(start, stop) % len(outline.points) for start, stop in pairwise(cuts)]
    sides = [_fit_side(outline, run, rounding) for run in runs if outline.lengths[run].sum() > 1.5 * rounding]
    # A cut may fall in the middle of a side: at the loop's start, or at a bump.
    while len(sides) > 3:
        turns = np.abs(_turns(sides))
        index = int(turns.argmin())
        whole = _fit_side(outline, np.concatenate([sides[index - 1].samples, sides[index].samples]), rounding)
        bump = np.quantile(abs(whole.distances(outline.points[whole.samples])), 0.8)
        if turns[index] > 3 * MIN_TURN or bump > 1.5 * outline.tolerance:
            break
        sides[index - 1] = whole
        del sides[index]
    return sides


def _cuts(points: Points, reach: float) -> list[int]:
    """Douglas and Peucker's: cut the loop at its farthest point from a chord until none is beyond `reach`."""
    first = int(abs(points - points.mean()).argmax())
    loop = np.append(np.roll(points, -first), points[first])
    cuts, waiting = [0], [len(points), int(abs(loop - loop[0]).argmax())]
    while waiting:
        if len(cuts) > 3 * MAX_SIDES:
            return []
        gaps = segment_distances(loop[cuts[-1] : waiting[-1]], loop[cuts[-1:]], loop[waiting[-1:]])
        if len(gaps) and gaps.max() > reach:
            waiting.append(cuts[-1] + int(gaps.argmax()))
        else:
            cuts.append(waiting.pop())
    return [cut + first for cut in cuts]


def _fit_side(outline: Outline, samples: NDArray[np.intp], rounding: float) -> _Side:
    """The least-squares line through a run of samples, less its two ends."""
    points, lengths = outline.points[samples], outline.lengths[samples]
    along = lengths.cumsum() - lengths / 2
    weights = lengths * (np.minimum(along, lengths.sum() - along) >= min(rounding, lengths.sum() / 4) - 1e-9) + 1e-12
    middle = complex(weights @ points / weights.sum())
    direction = cmath.exp(0.5j * cmath.phase(weights @ (points - middle) ** 2))
    local = (points - middle) / direction
    bulge = local.real**2 - np.average(local.real**2, weights=weights)
    bend = 2 * abs(weights @ (bulge * local.imag)) / (weights @ bulge**2 + 1e-9) * lengths.sum()
    forward = local[-1].real >= local[0].real
    return _Side(samples, middle, direction if forward else -direction, float(lengths.sum()), float(bend))


def _turns(sides: list[_Side]) -> list[float]:
    """At the start of each side, in radians clockwise."""
    return [cmath.phase(side.direction / sides[index - 1].direction) for index, side in enumerate(sides)]


def _corners(sides: list[_Side]) -> Points:
    """Where each side's line meets that of the side before."""
    middles, directions = np.array([(side.middle, side.direction) for side in sides]).T
    before = np.roll(directions, 1)
    steps = ((np.roll(middles, 1) - middles) / before).imag / ((directions / before).imag + 1e-12)
    return np.asarray(middles + steps * directions)


def _judge(outline: Outline, corners: Points, rounding: float) -> tuple[float, float]:
    """Confidence and error. Sides must be straight, corners sharp, and no corner far out beyond the outline."""
    distances = segment_distances(outline.points, corners, np.roll(corners, -1)).min(axis=1)
    to_corners = abs(outline.points[:, None] - corners)
    bend = outline.rms(distances * (to_corners.min(axis=1) > rounding))
    confidence = min(
        within(bend, 0.6 * outline.tolerance),
        within(distances.max(), 0.6 + 3 * outline.tolerance),
        within(to_corners.min(axis=0).max(), 1 + 4 * rounding),
    )
    return confidence, outline.rms(distances)


def _straightness(sides: list[_Side]) -> float:
    """A curve turns as much along each of its chords as between them. A polygon turns only between its sides."""
    turns, bends = np.abs(_turns(sides)), np.array([side.bend for side in sides])
    worst = np.max(bends / ((turns + np.roll(turns, -1)) / 2))
    return min(within(bends.sum() / turns.sum(), 0.25), within(worst, 0.6))


def _hides_only_corners(seen: list[_Side], sides: list[_Side]) -> bool:
    """Whether the sides in view, drawn on past the frame, close into a convex polygon of about the size in view."""
    if len(seen) < 3 or not all(MIN_TURN < turn < math.pi - MIN_TURN for turn in _turns(seen)):
        return False
    corners = _corners(seen)
    return bool(side_lengths(corners).sum() < 1.5 * sum(side.length for side in sides))


def _rectangle(outline: Outline, sides: list[_Side], confidence: float, error: float) -> Fit:
    """The sides share one direction, up to quarter turns. Turning them to it must move them very little."""
    lengths = np.array([side.length for side in sides])
    directions = np.array([side.direction for side in sides]) / 1j ** np.arange(4)
    common = complex(lengths**3 @ directions)
    moved = math.sqrt(lengths**3 @ np.angle(directions / common) ** 2 / (12 * lengths.sum()))
    corners = _corners([side._replace(direction=common / abs(common) * 1j**i) for i, side in enumerate(sides)])
    edges = np.roll(corners, -1) - corners
    first = int((edges.real / abs(edges)).argmax())
    size = [pixels(abs(edges[first])), pixels(abs(edges[first - 1]))]
    parameters = {"center": place(corners.mean()), "size": size, "angle": pixels(degrees(edges[first] * 1j) - 90)}
    return Fit("rectangle", parameters, min(confidence, within(moved, outline.tolerance)), error)
