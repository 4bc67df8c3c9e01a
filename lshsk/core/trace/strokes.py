"""Thin strokes: where two sides of a line run together, one center curve and a width replace them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import Lists, join
from lshsk.core.geometry.curves import CurveArray
from lshsk.core.geometry.paths import feet, gaps, polyline, split_paths
from lshsk.core.geometry.polygons import Points, side_lengths, signed_area
from lshsk.core.sketch.placing import sides_of
from lshsk.core.sketch.quantize import STEPS
from lshsk.core.trace.chains import CHAIN, thin_loops
from lshsk.core.trace.edge_points import EDGE_POINT
from lshsk.core.trace.joints import TOLERANCE, join_chains
from lshsk.core.trace.merging import Draft
from lshsk.core.trace.vertices import VERTEX

WIDEST = 2.6
"""In pixels. A wider line has edges that can be measured apart."""
SOFT_TOLERANCE, HARD_TOLERANCE = 0.35, 0.7
"""In pixels: how far a stroke's sides may lie from the loops that it replaces. Twice that if it has ends."""
MEAN_SHARE, THIN_ALLOWANCE = 0.05, 0.04
"""On average they may lie this share of that, and more over the width: a thin line's edges are uncertain."""
SOFT_FACTOR = 0.35
"""Soft edges are traced so well that a stroke can be worse, so its fit and that average are tighter by this much."""
ROUNDING_STRAY = 1 / STEPS / 2
"""Shared among its curves: a plain line or circle is not refused for what rounding alone may do."""
MIN_CRACKS, MIN_THIN_SHARE = 40, 0.7
"""A loop is tried if it is so long, and has thin ink along so much of it."""
MIN_EVEN_SHARE = 0.6
"""Of a stroke's length, the part that must have its usual width."""
TOLERANCE_SHARES = {"rms": 1 / 12, "worst": 1 / 4, "jitter": 1 / 35}
ROUNDING = 0.15
"""A middle line is fitted more tightly than its sides are checked, and its corners are hardly blurred."""
TIP_SPAN = 6
"""How many points of a polyline it takes to get round the end of a stroke."""


class Side(NamedTuple):
    """A loop with thin ink along one hand. Its points run with the ink on their right."""

    path: int
    ground: int
    ink: int
    points: Points
    area: float
    length: float
    left: float


def find_strokes(
    curves: CurveArray, chains: NDArray[Any], hard: bool, degree: int
) -> tuple[CurveArray, dict[int, float]]:
    """The curves with center lines in place of thin loops, and the width of each path that is one."""
    if not (candidates := thin_loops(chains, MIN_CRACKS, MIN_THIN_SHARE)):
        return curves, {}
    paths = {int(path["path"][0]): path for path in split_paths(curves)}
    sides = [_side(paths[number], chains[number]) for number in candidates if number in paths]
    holes = [side for side in sides if side.area < 0]
    tops = chains["y0"][[hole.path for hole in holes]]
    widths, failures = {}, set()
    for outer in (side for side in sides if side.area > 0):
        # Chains are found from the top down, so a ring's hole comes just after it.
        first, last = np.searchsorted(tops, chains["y0"][outer.path] + np.array([0, 4 * WIDEST]))
        loops = [outer] if 2 * outer.area < WIDEST * outer.length else _ring(outer, holes[first:last])
        # Shifted copies, such as the letters of a text, need fail only once.
        form = tuple((round(loop.area, 3), round(loop.length, 3)) for loop in loops)
        if not loops or form in failures:
            continue
        if not (stroke := _fit_stroke(loops, hard, degree)):
            failures.add(form)
        else:
            paths[outer.path], widths[outer.path] = stroke
            for hole in loops[1:]:
                paths.pop(hole.path, None)
    return (join(list(paths.values())) if widths else curves), widths


def _side(path: CurveArray, chain: Any) -> Side:
    points, paints = polyline(path), (int(path["left"][0]), int(path["right"][0]))
    if chain["thin_left"] > chain["thin_right"]:
        points, paints = points[::-1], paints[::-1]
    return Side(
        int(path["path"][0]), *paints, points, signed_area(points), side_lengths(points).sum(), points.real.min()
    )


def _ring(outer: Side, holes: list[Side]) -> list[Side]:
    for hole in holes:
        if not 0 <= hole.left - outer.left < 4 * WIDEST:
            continue
        is_thin = 0 < 2 * (outer.area + hole.area) < WIDEST * (outer.length + hole.length)
        if is_thin and hole[1:3] == outer[1:3] and gaps(hole.points[:1], outer.points, 0)[0] < 2 * WIDEST:
            return [outer, hole]
    return []


def _fit_stroke(loops: list[Side], hard: bool, degree: int) -> tuple[CurveArray, float] | None:
    """None unless the stroke's own sides would lie close to the loops, both ways round."""
    outer, closed, tolerance = loops[0], len(loops) == 2, HARD_TOLERANCE if hard else SOFT_TOLERANCE
    one, other = (outer.points, loops[1].points) if closed else _split_at_tips(outer.points[:-1])
    if min(len(one), len(other)) < 2 * TIP_SPAN:
        return None
    tips = np.array([one[0], one[-1]])
    if not closed:
        one, other = one[3:-3], other[2:-2]
    across = feet(one, other, WIDEST + 1) - one
    spans = abs(across)
    typical = np.sort(spans)[len(spans) // 2]
    is_even = np.abs(spans - typical) < tolerance / 3 if np.isfinite(spans).all() else np.zeros(len(spans), bool)
    if is_even.mean() < MIN_EVEN_SHARE or is_even.sum() < TIP_SPAN:
        return None
    halfway = (one + across / 2)[is_even]
    if not closed:
        halfway = np.concatenate([[_reach_tip(halfway, tips[0])], halfway, [_reach_tip(halfway[::-1], tips[1])]])
    tight = tolerance * (1 if hard else SOFT_FACTOR)
    middle = fit_polylines([halfway], [closed], [tight], degree)
    middle["left"], middle["right"], middle["path"] = outer.ground, outer.ink, outer.path
    width = round(spans[is_even].mean() * STEPS) / STEPS
    if not 0 < width <= WIDEST:
        return None
    usual = tight * (MEAN_SHARE + THIN_ALLOWANCE / width) + ROUNDING_STRAY / len(middle)
    sides = sides_of(middle, np.array([width]), 0)
    for number, loop in enumerate(loops):
        drawn = polyline(sides[sides["path"] == number])
        strays = np.concatenate([gaps(drawn, loop.points, tolerance), gaps(loop.points, drawn, tolerance)])
        at_tips = 0 if closed else 4 * TIP_SPAN * tolerance / len(strays)
        if strays.max() > tolerance * (2 - closed) or strays.mean() > usual + at_tips:
            return None
    return middle, width


def _split_at_tips(loop: Points) -> tuple[Points, Points]:
    """The two sides of an open stroke, each from tip to tip. At a tip the loop comes back beside itself."""
    count = len(loop)
    spread = sum(abs(np.roll(loop, k) - np.roll(loop, -k)) for k in (TIP_SPAN, 2 * TIP_SPAN))
    first = int(np.argmin(spread))
    loop, spread = np.roll(loop, -first), np.roll(spread, -first)
    second = count // 3 + int(np.argmin(spread[count // 3 : 2 * count // 3]))
    return loop[: second + 1], np.concatenate([loop[second:], loop[:1]])


def _reach_tip(halfway: Points, tip: complex) -> complex:
    """Where the center line, carried on beyond its first point, draws level with the tip."""
    outward = halfway[0] - halfway[3]
    return complex(halfway[0] + outward * ((tip - halfway[0]) * outward.conjugate()).real / (abs(outward) ** 2 + 1e-12))


def fit_polylines(
    lines: Sequence[Points], closed: Sequence[bool], tolerances: Sequence[float], degree: int
) -> CurveArray:
    """The cover and merging of any other chain, on points along strokes. `path` numbers the lines.

    An open line's first and last points are its tips, which the curves reach but are not fitted to.
    """
    points = Lists.of_arrays([line if is_closed else line[1:-1] for line, is_closed in zip(lines, closed, strict=True)])
    table, chains = np.zeros(len(points.values), EDGE_POINT), np.zeros(len(lines), CHAIN)
    table["x"], table["y"], table["weight"] = points.values.real, points.values.imag, 1
    chains["start"], chains["stop"], chains["closed"] = points.starts[:-1], points.starts[1:], closed
    bounds = np.zeros(len(lines), TOLERANCE)
    bounds["rounding"] = ROUNDING
    for name, share in TOLERANCE_SHARES.items():
        bounds[name] = np.multiply(tolerances, share)
    tips, places = np.zeros(2 * len(lines), VERTEX), np.concatenate([line[[0, -1]] for line in lines])
    tips["x"], tips["y"] = places.real, places.imag
    spans, vertices = join_chains(
        chains, table, bounds, tips, np.arange(len(tips), dtype=np.int32).reshape(-1, 2), degree
    )
    draft = Draft(spans, vertices, table, bounds, degree)
    draft.merge()
    draft.polish(1)
    return draft.curves()
