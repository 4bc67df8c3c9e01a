"""From evidence (records.EVIDENCE) to a score, exp(-cost).

A cost is about the share of the outline that disagrees. Noise scatters its errors, while a different drawing lacks or
adds whole strokes, so long stretches cost most.
"""

import numpy as np
from numpy.typing import NDArray

from lshsk.search.records import Records

Floats = NDArray[np.float64]

SURE = 0.85
"""The least score of a hit that is reported by default."""
SMALL_PART = 0.9
"""With more than this share of its image's outline elsewhere, a hit is a symbol on a sheet."""


def occurrence_score(candidates: Records, evidence: Records) -> Floats:
    """How surely the query is in the image, whatever else is."""
    return _score(np.minimum(_in_full_view(evidence), _partly_covered(evidence)) + _edits(candidates, evidence))


def copy_score(candidates: Records, evidence: Records, colorful: bool) -> Floats:
    """How surely the query and the image are the same as wholes. People delete files on this, so nothing is excused.

    A mark in one ink may be recolored, but a `colorful` one may not: many flags have the same outline.
    """
    differing = sum(evidence[name] for name in ("lost", "buried", "extra", "clutter", "hidden", "elsewhere"))
    recolored = 4 * colorful * np.maximum(0, evidence["color_gap"] - 0.08)
    strict = 3 * differing + evidence["cropped"] + 4 * evidence["boldness"] + recolored
    return _score(_in_full_view(evidence) + strict + _edits(candidates, evidence))


def _score(cost: Floats) -> Floats:
    return np.where(np.isfinite(cost), np.exp(-cost), 0)


def _in_full_view(evidence: Records) -> Floats:
    found, buried, cropped, lost = (evidence[name] for name in ("found", "buried", "cropped", "lost"))
    rough = np.maximum(0, 1 - found - buried - cropped - lost)
    # Other strokes on a crowded sheet run into a symbol's own and take some of its edges.
    crowding = np.minimum(evidence["clutter"], 0.3) * (evidence["elsewhere"] > SMALL_PART)
    # Between two precise outlines, with nothing around them, noise cannot explain a lost stroke.
    certain = (evidence["coarseness"] < 0.006) & (evidence["elsewhere"] <= SMALL_PART)
    missing = 0.5 * rough + (1.3 - crowding + 0.7 * certain) * lost + 0.35 * buried + 0.2 * cropped
    # Without its few ends, a long shape is only parallel lines.
    missing += 0.35 * np.maximum(0, evidence["loose"] - 0.25)
    # Nor an added one, unless the query is so soft that a faint stroke may have faded out of it.
    added = _added(evidence) + 1.1 * (certain & (evidence["coarseness"] < 0.005)) * evidence["extra"]
    cost: Floats = missing + added + 0.2 * evidence["hidden"]
    return cost


def _partly_covered(evidence: Records) -> Floats:
    """What can be seen must match well. A cover is cheapest as a blot, on a query that is all of the image."""
    seen = 1 - evidence["cover"] + 1e-9
    mismatch = (1.3 * np.maximum(0, seen - evidence["found"]) + _added(evidence)) / seen
    excuse = (0.5 - 0.35 * evidence["compactness"]) * evidence["cover"] + 0.06 * evidence["elsewhere"]
    return np.where(evidence["cover"] > 0, mismatch + excuse, np.inf)


def _added(evidence: Records) -> Floats:
    cost: Floats = 0.2 * evidence["stray"] + 0.5 * evidence["extra"] + 0.03 * np.minimum(evidence["clutter"], 2)
    return cost


def _edits(candidates: Records, evidence: Records) -> Floats:
    """Small costs, so that among equal outlines the least edited comes first, and a blur of pixels is never certain."""
    a, b, flip = (candidates["pose"][name] for name in ("a", "b", "flip"))
    turned = np.abs(np.arctan2(flip * b, flip * a)) > 0.03
    pose = 0.004 * ((flip < 0) * 1.0 + turned + np.abs(np.log2(np.hypot(a, b))))
    framing = 0.015 * evidence["elsewhere"] + 0.01 * np.minimum(1, 20 * evidence["reframing"])
    drawing = 0.02 * np.sqrt(evidence["color_gap"]) + 0.5 * evidence["boldness"] + 0.5 * evidence["coarseness"]
    cost: Floats = pose + framing + drawing
    return cost
