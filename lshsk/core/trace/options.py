"""What a caller may ask of the tracer."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import premultiply
from lshsk.errors import InputError

DEFAULT_DEGREE = 2
MAX_DEGREE = 5
MAX_COLORS = 256


@dataclass(frozen=True)
class TraceOptions:
    """An option that was not given has its default here, which is None or False."""

    tolerance: float | None = None
    degree: int | None = None
    _: KW_ONLY
    colors: int | None = None
    palette: Sequence[str | Sequence[int]] | None = None
    despeckle: float | None = None

    def __post_init__(self) -> None:
        if self.tolerance is not None and not 0 <= self.tolerance <= 255:
            raise InputError(f"the tolerance must lie from 0 to 255 levels, not {self.tolerance:g}")
        if self.degree is not None and self.degree not in range(1, MAX_DEGREE + 1):
            raise InputError(f"the degree must lie from 1 to {MAX_DEGREE}, not {self.degree}")
        if self.colors is not None and self.palette is not None:
            raise InputError("give a count of colors or a palette, not both")
        if self.colors is not None and self.colors not in range(1, MAX_COLORS + 1):
            raise InputError(f"the count of colors must lie from 1 to {MAX_COLORS}, not {self.colors}")
        if self.palette is not None and not 1 <= len(self.palette_colors) <= MAX_COLORS:
            raise InputError(f"a palette has from 1 to {MAX_COLORS} colors")
        if self.despeckle is not None and not self.despeckle >= 0:
            raise InputError(f"the area to despeckle must be 0 or more, not {self.despeckle:g}")
        if self.tolerance is not None and self.alters_picture:
            raise InputError("a tolerance cannot hold if colors or specks are taken away: give one or the other")

    @property
    def is_default(self) -> bool:
        return all(getattr(self, option.name) is option.default for option in fields(TraceOptions))

    @property
    def max_degree(self) -> int:
        return self.degree or DEFAULT_DEGREE

    @property
    def limits_colors(self) -> bool:
        return self.colors is not None or self.palette is not None

    @property
    def alters_picture(self) -> bool:
        """The sketch is not meant to match the pixels, so they do not mend it."""
        return self.limits_colors or bool(self.despeckle)

    @property
    def palette_colors(self) -> NDArray[np.uint8]:
        """As RGBA."""
        colors = self.palette.split(",") if isinstance(self.palette, str) else self.palette or ()
        return np.array([_rgba(color) for color in colors], np.uint8).reshape(-1, 4)

    def palette_paints(self, found: NDArray[np.float32]) -> NDArray[np.float32]:
        """The palette, premultiplied, in the channels of the paints that were found. What is clear stays clear."""
        channels = found.shape[1]
        paints = premultiply(self.palette_colors)[:, :channels]
        return np.concatenate([paints, np.zeros((int(channels == 4), channels), np.float32)])


def _rgba(color: str | Sequence[int]) -> tuple[int, ...]:
    from PIL import ImageColor

    try:
        if isinstance(color, str):
            name = color.strip()
            color = ImageColor.getrgb(f"#{name}" if re.fullmatch("[0-9a-fA-F]+", name) else name)
        if len(color) in (3, 4) and all(level in range(256) for level in color):
            return (*color, 255)[:4]
    except (TypeError, ValueError):
        pass
    raise InputError(f"{color!r} is not a color such as navy or #1a2b3c")


DEFAULTS = TraceOptions()
