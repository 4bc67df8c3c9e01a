"""The records that pass between the steps of a search. types.pxd has the same layouts for the kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]

POSE = np.dtype([(name, "f8") for name in ("a", "b", "x", "y", "flip")])
"""The similarity (u, v) -> (a u - b flip v + x, b u + a flip v + y), where flip is 1, or -1 for a mirror.

A keypoint is a pose too: the one that takes the unit disc to the part of an image that a token describes.
"""

RIM = -1
EDGE = np.dtype(
    [(name, "f4") for name in ("x", "y", "nx", "ny", "length", "weight")]
    + [("chords", "f4", 2), ("landings", "f4", 2), ("opposite", "i4", 2), ("paints", "i4", 2), ("path", "i4")]
)
"""A short piece of outline: its middle, and the unit normal that points to its lighter side.

`weight` is its length, less for a faint edge. The pairs are (dark side, light side): the distance along the normal to
the next outline, the |cosine| with which the normal lands there, the edge that it lands on, and the paint. `path` is
its curve's, or RIM.
"""

PAIR = np.dtype([("image", "i8"), ("rank", "u8"), ("keypoint", "u8"), ("probe", "i4"), ("vote", "f4")])
"""A token of the library that is near one of the query's probes."""

BOUNDS = np.dtype([(name, "f8") for name in ("left", "top", "right", "bottom")])
CANDIDATE = np.dtype(
    [
        *[("image", "i8"), ("rank", "u8"), ("votes", "f8"), ("transform", [("m", "f8", (3, 3))])],
        *[("share", "f8"), ("box", BOUNDS), ("query_box", BOUNDS), ("score", "f8")],
    ]
)
"""A place where an image and the query may show the same mark. The affine `transform` takes the image to the query.

Verification fills in the rest: about what share of the shorter outline matches, where it lies in each, and the score.
"""

GLANCE = np.dtype([(name, "f4") for name in ("part", "whole", "extent", "turn", "stretch", "votes", "clutter")])
"""What a rough alignment shows, which is enough to tell whether a candidate is worth measuring.

    part, whole     the shares of the two outlines, in their overlap, that match
    extent          the part's length over the query's, as a logarithm
    turn, stretch   as in EVIDENCE
    votes           as a logarithm
    clutter         1 for a candidate from a photograph
"""

SIDE = np.dtype(
    [(name, "f4") for name in ("inside", "beside", "torn", "cut", "tight", "close", "loose", "curved", "inner")]
    + [(name, "f4") for name in ("length", "bends", "passing", "hidden", "foreign", "buried", "lost", "far")]
    + [(name, "f4") for name in ("worst", "stroke", "flaw")]
)
"""How one outline fares in the other image.

    inside    the share of it that lies in the other's hull
    beside    the share of it around the overlap that lies outside that hull, though in the other's frame
    torn      the share of it around the overlap that is on paths which are matched only in part
    cut       0 to 1: whether its frame cuts it, as a crop's does
Shares of what is inside, that have a partner:
    tight, close, loose   within three tolerances
    curved    weighed by how much it bends
    inner     weighed by how deep it lies in the hull
How much that tells, as logarithms:
    length, bends   of the matched outline
Shares of what is inside, that have no partner:
    passing   on a straight line that goes on past the other outline: a wire or a wall
    hidden    under a paint of the other image that this one lacks: a blot, a sticker
    foreign   on a border that the other lacks altogether: that blot's own, or between two colors that became one
    buried    in a wall of the other image
    lost      with no such cause
    far       the part of that with no partner even where another artist might have put one
And the longest stretch:
    worst     that is lost, in the overlap's units
    stroke    the same, counting only what is far
    flaw      that is neither close nor passing, in close tolerances
"""

EVIDENCE = np.dtype(
    [("part", SIDE), ("whole", SIDE)]
    + [(name, "f4") for name in ("asked", "coarseness", "steady", "color_gap", "parallel", "square", "round")]
    + [(name, "f4") for name in ("mirrored", "turn", "zoom", "stretch", "tilt", "pen", "reframing")]
)
"""How an aligned image and the query compare. The part is the shorter of their outlines, and the whole the other.

    asked        1 if the part is what was asked for, and 0 if that was the whole
    coarseness   the tight tolerance, in the overlap's units: it grows with the pixels and the noise
    steady       the share of the match on which each border keeps one side the lighter
    color_gap    between the paints on matched edges, 0 to 1
    parallel, square, round     how much of the match is bars, boxes or circles, which are everywhere
    mirrored, turn, zoom, stretch, tilt, pen    how far the alignment had to go, each 0 for not at all
    reframing    0 if the two frames coincide, as an edited copy's does, rising soon to 1
"""
