"""The records that pass between the steps of a search. types.pxd has the same layouts for the kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Records = NDArray[Any]

POSE = np.dtype([(name, "f8") for name in ("a", "b", "x", "y", "flip")])
"""The similarity (u, v) -> (a u - b flip v + x, b u + a flip v + y), where flip is 1, or -1 for a mirror.

A frame is a pose too: the one that takes the unit disc to the part of an image that a token describes.
"""

EDGE = np.dtype(
    [(name, "f4") for name in ("x", "y", "nx", "ny", "length", "weight")]
    + [("chords", "f4", 2), ("landings", "f4", 2), ("opposite", "i4", 2), ("paints", "i4", 2)]
)
"""A short piece of outline: its middle, and the unit normal that points to its lighter side.

`weight` is its length, less for a faint edge. The pairs are (dark side, light side): the distance along the normal to
the next outline, the |cosine| with which the normal lands there, the edge that it lands on, and the paint.
"""

PAIR = np.dtype([("image", "i8"), ("rank", "u8"), ("frame", "u8"), ("probe", "i4"), ("vote", "f4")])
"""A token of the library that is near one of the query's probes."""

CANDIDATE = np.dtype(
    [("image", "i8"), ("rank", "u8"), ("votes", "f8"), ("pose", POSE)]
    + [(name, "f8") for name in ("offset", "polarity", "share", "elsewhere")]
)
"""A place where the query may be. `pose` takes the query's centered coordinates to the image's.

Alignment fills in the rest: how far the image's edges lie to the light side of the query's (a bolder stroke), in the
query's pixels; 1, or -1 if dark and light are swapped; and roughly what share of the query's outline is there.
"""

EVIDENCE = np.dtype(
    [(name, "f8") for name in ("found", "buried", "explained", "stray", "clutter", "cover", "cover_found", "hidden")]
    + [(name, "f8") for name in ("elsewhere", "color_gap", "resolution", "beyond", "boldness", "reframed", "lost", "extra", "compact")]
)


def join(*parts: Records) -> Records:
    """np.concatenate, less the time that it takes to compare the parts' fields."""
    raw = np.dtype((np.void, parts[0].itemsize))
    return np.concatenate([part.view(raw) for part in parts]).view(parts[0].dtype)
