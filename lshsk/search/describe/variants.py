"""Whether an outline can match at all, and the variants of it from which tokens and probes are taken.

A token sees all that lies in its disc, so a mark has other tokens on a badge, under a blot or cropped tight. A variant
is a guess at the mark alone. It only brings candidates: they are verified against the outline as it is.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from lshsk.core.arrays import copy_of
from lshsk.core.geometry.curves import Kind, ends, lengths, lines, points_at, starts
from lshsk.core.geometry.implicit import Taubin, central_axes
from lshsk.search.describe.edge_map import EdgeMap, edge_map_of, sampled
from lshsk.search.describe.sampling import Sampler
from lshsk.search.hits import Hit
from lshsk.search.library import Outlines
from lshsk.search.records import RIM, Records

MIN_LENGTH = 12
MIN_BREADTH, MIN_ASPECT = 0.2, 0.005
"""Of an outline that is more than a straight edge: its spread across in pixels, and as a share of that along."""
MIN_CHANGE = 0.05
"""A variant that adds or takes away a smaller share of the edges has the same tokens."""
HAIRLINE = 0.008
"""The width of a wire, at most, as a share of its sheet's radius."""
MIN_SOLIDS = 0.1
MIN_EDGES = 16
MAX_PATCH_CURVES, MAX_PATCH_ERROR, MAX_ELLIPSE = 12, 0.3, 8
"""Of a patch of an ellipse: its curves, their distance from it in pixels, and its radius in the patch's sides."""
STRONG = 0.7
"""Of the strongest contrast: an edge with less may be a watermark's."""
MIN_STRETCH, MAX_STRETCH = 1.2, 1.9
MIN_ROUNDNESS = 0.5
"""Of a cover: 4 pi area / border², which is 1 for a disc."""
SURROUNDINGS, SURROUNDINGS_STEP = 1.5, 1.5
"""How far past a hit its tokens see, in its radii, and the length of edges there, in the query's."""

MIN_PIECE, LARGE_PIECE = 0.08, 20
"""A piece is tried if its longer side is this share of the outline's, or this many pixels..."""
MAX_ASPECT = 2.5
"""...and it is not as long as a word."""
MIN_PIECES, MAX_PIECES, PIXELS_A_PIECE = 2, 64, 12_000

# Lengths of contour, in the picture's sides.
MAX_CLEAR = 13
"""With no more than this, a picture is a graphic on a plain ground, however grainy."""
BUDGETS = 2.5, 5
"""Of the contours that are tried: as much as a plain mark has, and an intricate one."""
EDGES_A_SIDE = 160

_QUARTERS = np.linspace(-1, 1, 5)


def why_unsearchable(outlines: Outlines) -> str | None:
    if not len(outlines.curves):
        return "it has no outline: it is blank, or all soft shading"
    points = points_at(outlines.curves, _QUARTERS)
    if np.abs(points[:, 1:] - points[:, :-1]).sum() < MIN_LENGTH:
        return "it holds only a speck, which is too small to have a shape"
    points = points.ravel() - points.sum() / points.size
    squares, alignment = np.vdot(points, points).real / len(points), abs(points @ points) / len(points)
    along, across = math.sqrt((squares + alignment) / 2), math.sqrt(max(squares - alignment, 0) / 2)
    if across < max(MIN_BREADTH, MIN_ASPECT * along):
        return "it holds only one straight edge, which would fit anywhere along any other"
    return None


def framings(sampler: Sampler, longest_step: float = np.inf) -> Iterator[EdgeMap]:
    """As it is, and as if it had a margin. Ink on a clear ground is no crop, so it has only the second."""
    edges, step = sampled(sampler, longest_step)
    seen = int(np.count_nonzero(edges["path"] != RIM))
    if not sampler.is_on_clear(0):
        yield edge_map_of(copy_of(edges[:seen]), step)
    if sampler.is_on_clear(0) or seen < (1 - MIN_CHANGE) * len(edges):
        yield edge_map_of(edges, step)


def without_hairlines(edge_map: EdgeMap) -> EdgeMap | None:
    """A wire across a solid symbol cuts its chords short. None unless the image has both hairlines and solids."""
    solid = edge_map.widths() > min(HAIRLINE * edge_map.radius, 6)
    is_mixed = MIN_SOLIDS < solid.mean() < 1 - MIN_SOLIDS
    return edge_map_of(edge_map.edges.compress(solid), edge_map.step) if is_mixed else None


def variants_of(query: Outlines) -> Iterator[EdgeMap]:
    """The likeliest first."""
    sampler = Sampler(query)
    if is_cluttered(query, sampler):
        yield from likely_contours(query, sampler)
        return
    if (ellipse := _whole_ellipse(query)) is not None:
        yield edge_map_of(*sampled(Sampler(ellipse)), is_guess=True)
    for whole in framings(sampler):
        yield whole
    edges = whole.edges
    if unstretched := _unstretched(sampler, whole):
        yield unstretched
    tried = [np.ones(len(edges), bool)]
    for keep in chain(
        _uncovered(edges, len(query.colors)), _strong(edges, query.colors), _pieces(edges, query.sizes.prod())
    ):
        count = np.count_nonzero(keep)
        if count >= MIN_EDGES and all(np.count_nonzero(keep != other) > MIN_CHANGE * count for other in tried[-3:]):
            tried.append(keep)
            yield edge_map_of(edges.compress(keep), whole.step, is_guess=True)


def surroundings_of(hit: Hit, sheet: Outlines, query: EdgeMap, origin: tuple[float, float]) -> EdgeMap:
    """A hit with what lies around it. Its bounds are the hit's own; `origin` is the request's."""
    step, margin = SURROUNDINGS_STEP * query.step * hit.scale, SURROUNDINGS * query.radius * hit.scale
    edge_map = edge_map_of(Sampler(sheet).edges_near(0, step, hit.box, margin), step, is_guess=True)
    back = np.linalg.inv([*hit.transform, (0, 0, 1)]).astype(float)
    back[:2, 2] -= origin
    return replace(edge_map, bounds=hit.box, stretch=back)


def is_cluttered(outlines: Outlines, sampler: Sampler) -> bool:
    """Whether they are a photograph's contours. Those have two paints a path, which traced regions cannot have."""
    is_long = sampler.length(0) > MAX_CLEAR * outlines.sizes.mean()
    return bool(is_long and len(outlines.colors) > 2 * (1 + np.count_nonzero(np.diff(outlines.curves["path"]))))


def likely_contours(photograph: Outlines, sampler: Sampler) -> Iterator[EdgeMap]:
    """The first ones, which are the likeliest to be a mark's."""
    side = photograph.sizes.mean()
    edges = sampler.edges(0, step := side / EDGES_A_SIDE)
    edges = edges.compress(edges["path"] != RIM)
    for budget in BUDGETS:
        last = edges["path"].take(edges["length"].cumsum().searchsorted(budget * side), mode="clip")
        yield edge_map_of(edges.compress(edges["path"] <= last), step, is_guess=True, is_cluttered=True)


def _unstretched(sampler: Sampler, whole: EdgeMap) -> EdgeMap | None:
    """Tokens bear a stretch of about a quarter. Most marks are about as wide as high, which a greater one hides."""
    spreads, axes = np.linalg.eigh(np.cov(whole.edges["x"], whole.edges["y"], aweights=whole.edges["weight"] + 1e-9))
    if not MIN_STRETCH**2 * spreads[0] < spreads[1] < MAX_STRETCH**2 * spreads[0]:
        return None
    gain, stretch = (spreads[1] / spreads[0]) ** (1 / 4), np.eye(3)
    (xx, xy), (_, yy) = axes * [gain, 1 / gain] @ axes.T
    stretch[:2, :2] = (yy, -xy), (-xy, xx)
    return replace(edge_map_of(sampler.edges(0, whole.step, xx, xy, yy), whole.step, is_guess=True), stretch=stretch)


def _uncovered(edges: Records, paints: int) -> Iterator[NDArray[np.bool_]]:
    """Without the paint that looks most like a blot or a sticker: long in border, and round."""
    if paints > 2:
        dark, light = edges["paints"].T
        flux = edges["length"] * (edges["x"] * edges["nx"] + edges["y"] * edges["ny"])
        borders = np.bincount(dark, edges["length"], paints) + np.bincount(light, edges["length"], paints)
        areas = np.bincount(dark, flux, paints) - np.bincount(light, flux, paints)
        cover = np.argmax(areas / (borders + 1) / np.sqrt(borders + 1))
        if 4 * np.pi * areas[cover] / 2 > MIN_ROUNDNESS * borders[cover] ** 2:
            yield (dark != cover) & (light != cover)


def _strong(edges: Records, colors: NDArray[np.uint8]) -> Iterator[NDArray[np.bool_]]:
    """Without a watermark, which is fainter than what it lies over, and may have the more outline."""
    contrasts = np.abs(np.subtract(*colors[edges["paints"].T], dtype=np.int16)).max(axis=1)
    keep = contrasts > STRONG * contrasts.max()
    if keep.mean() < 1 / 2:
        yield keep


def _pieces(edges: Records, pixels: float) -> Iterator[NDArray[np.bool_]]:
    """What lies on a badge or a card, and on either side of the widest gap, and so on within each: largest first."""
    firsts = np.flatnonzero(np.diff(edges["path"], prepend=RIM - 1))
    places = np.column_stack([edges["x"], edges["y"]])
    lows, highs = np.minimum.reduceat(places, firsts), np.maximum.reduceat(places, firsts)
    counts, least = np.diff(firsts, append=len(edges)), min(MIN_PIECE * np.ptp(places, axis=0).max(), LARGE_PIECE)
    groups, budget = [np.arange(len(firsts))], np.clip(pixels // PIXELS_A_PIECE - 3, MIN_PIECES, MAX_PIECES)
    for group in groups:  # It grows on the way.
        for piece in _split(group, lows[group], highs[group]):
            short, long = sorted(highs[piece].max(axis=0) - lows[piece].min(axis=0))
            if long > least and short > least / 2:
                groups.append(piece)
                if long < MAX_ASPECT * short and (budget := budget - 1) >= 0:
                    yield np.isin(np.arange(len(firsts)), piece).repeat(counts)
        if budget <= 0:
            return


def _split(group: NDArray[np.intp], lows: NDArray[np.float32], highs: NDArray[np.float32]) -> list[NDArray[np.intp]]:
    """`lows` and `highs` are the corners of the boxes of a group's paths."""
    if len(group) < 2:
        return []
    order = lows.argsort(axis=0)
    gaps = np.take_along_axis(lows, order, 0)[1:] - np.maximum.accumulate(np.take_along_axis(highs, order, 0))[:-1]
    place, axis = np.unravel_index(gaps.argmax(), gaps.shape)
    if gaps[place, axis] > 0:
        return np.split(group[order[:, axis]], [place + 1])
    spans = (highs - lows) / (highs.max(axis=0) - lows.min(axis=0) + 1e-9)
    inner = group[spans.max(axis=1) < 1 - MIN_CHANGE]
    return [inner] if 0 < len(inner) < len(group) else []


def _whole_ellipse(query: Outlines) -> Outlines | None:
    """If the outline is one patch of an ellipse, all of it: the patch has few chords, but tells where the rest is."""
    curves = query.curves
    if len(curves) > MAX_PATCH_CURVES or set(starts(curves).tolist()) == set(ends(curves).tolist()):
        return None
    points, size = points_at(curves, _QUARTERS).ravel(), query.sizes.mean()
    fit = Taubin(points / size, lengths(curves).repeat(len(_QUARTERS)), 2)
    if fit.is_ambiguous or size * fit.solve(np.eye(5))[0] > MAX_PATCH_ERROR:
        return None
    found = central_axes(fit.best())
    if not found or not 0 < found[2].min() <= found[2].max() < MAX_ELLIPSE**2:
        return None
    center, axes, squares, _ = found
    major, minor = size * np.sqrt(squares)
    tips = size * center + np.array([-major, major]) * axes[0]
    halves = lines(tips, tips[::-1])
    halves["kind"], halves["params"], halves["left"] = Kind.CONIC, (minor, 0, 1, 0), 1
    return query._replace(curves=halves, starts=np.array([0, 2]))
