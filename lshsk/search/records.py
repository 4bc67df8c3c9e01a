"""The records that pass between the steps of a search. types.pxd has the same layouts for the kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]

POSE = np.dtype([(name, "f8") for name in ("a", "b", "x", "y", "flip")])
"""The similarity (u, v) -> (a u - b flip v + x, b u + a flip v + y), where flip is 1, or -1 for a mirror.

A keypoint is a pose too: the one that takes the unit disc to the part of an image that a token describes.
"""

EDGE = np.dtype(
    [(name, "f4") for name in ("x", "y", "nx", "ny", "length", "weight")]
    + [("chords", "f4", 2), ("landings", "f4", 2), ("opposite", "i4", 2), ("paints", "i4", 2)]
)
"""A short piece of outline: its middle, and the unit normal that points to its lighter side.

`weight` is its length, less for a faint edge. The pairs are (dark side, light side): the distance along the normal to
the next outline, the |cosine| with which the normal lands there, the edge that it lands on, and the paint.
"""

PAIR = np.dtype([("image", "i8"), ("rank", "u8"), ("keypoint", "u8"), ("probe", "i4"), ("vote", "f4")])
"""A token of the library that is near one of the query's probes."""

CANDIDATE = np.dtype(
    [("image", "i8"), ("rank", "u8"), ("votes", "f8"), ("pose", POSE)]
    + [(name, "f8") for name in ("offset", "polarity", "share")]
)
"""A place where the query may be. `pose` takes the query's centered coordinates to the image's.

Alignment fills in the rest: how far the image's edges lie to the light side of the query's (a bolder stroke), in the
query's pixels; 1, or -1 if dark and light are swapped; and roughly what share of the query's outline is there.
"""

EVIDENCE = np.dtype(
    [(name, "f8") for name in ("found", "buried", "cropped", "lost", "loose", "cover", "compactness")]
    + [(name, "f8") for name in ("stray", "extra", "clutter", "hidden", "elsewhere")]
    + [(name, "f8") for name in ("color_gap", "coarseness", "boldness", "reframing")]
)
"""How an aligned image compares with the query. Amounts of outline are shares of the query's.

Of the query's outline:
    found        has a partner in the image
    buried       has none, and lies in the image's ink: against a wall, under a wire, or in a gap that a bold pen closed
    cropped      has none, and lies on the image's frame
    lost         has none, with no such excuse, for a long stretch
    loose        is the unexcused share of just those edges that keep the query from sliding along its length
    cover        has none, and borders the one paint that may be lying over the rest; of `compactness` 0 to 1 (a disc)
Of the image's outline within the query's window:
    stray        has no partner, or a poor one, and no excuse
    extra        the part of that in long stretches
    clutter      has none, and looks like a wire or a wall
    hidden       has none, and lies under the cover
And:
    elsewhere    the share of the image's own outline that is outside the window
    color_gap    between the paints on matched edges, 0 to 1
    coarseness   the tolerance, over the query's radius
    boldness     the offset, over the query's radius
    reframing    how far the query's canvas falls from the image's, over its size
"""
