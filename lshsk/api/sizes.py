"""The size of an output, as users state it: in pixels, or as a length on paper."""

import re
from typing import NamedTuple

from lshsk.errors import InputError

Size = tuple[int, ...] | int | str
UNITS_AN_INCH = {"mm": 25.4, "cm": 2.54, "in": 1, "pt": 72}


class Sides(NamedTuple):
    """One length is the longest side."""

    lengths: tuple[float, ...]
    is_physical: bool = False
    """They are in inches, and not in pixels."""

    def fitted(self, sides: tuple[float, ...]) -> tuple[float, ...]:
        """For something with these proportions."""
        if len(self.lengths) == 1:
            return tuple(side * self.lengths[0] / max(sides) for side in sides)
        if len(self.lengths) != len(sides):
            raise InputError(
                "a volume's size is WxHxD, or one number" if len(sides) > 2 else "an image's size has no depth"
            )
        return self.lengths


def parse_size(size: Size) -> Sides:
    if isinstance(size, str):
        sides = _from_text(size)
    else:
        sides = Sides(tuple(size) if isinstance(size, tuple | list) else (size,))
    if not (min(sides.lengths) > 0 if sides.is_physical else min(sides.lengths) >= 1):
        raise InputError(f"the size must be {'above 0' if sides.is_physical else 'at least 1 pixel'} each way")
    return sides


def _from_text(text: str) -> Sides:
    """The last side's unit serves those that have none."""
    side = rf"\s*(\d{{1,12}}(?:\.\d*)?|\.\d+)\s*(px|{'|'.join(UNITS_AN_INCH)})?\s*"
    parts = [re.fullmatch(side, part) for part in re.split("(?<!p)x", text.lower())]
    sides = [(float(part[1]), part[2]) for part in parts if part]
    if len(sides) == len(parts) <= 3:
        units = [unit or sides[-1][1] for _, unit in sides]
        if all(unit in UNITS_AN_INCH for unit in units):
            return Sides(
                tuple(length / UNITS_AN_INCH[unit] for (length, _), unit in zip(sides, units, strict=True)), True
            )
        if all(length.is_integer() and unit not in UNITS_AN_INCH for length, unit in sides):
            return Sides(tuple(length for length, _ in sides))
    raise InputError(f"--size takes pixels such as 1024x768 or 1024, or a length such as 50mm or 2in, not {text}")
