"""Numbers and colors, as text formats spell them."""

from collections.abc import Sequence

MILLIMETERS_AN_INCH = 25.4


def number(value: float, decimals: int = 3) -> str:
    """The shortest spelling: 0.50 is .5"""
    digits = f"{abs(value):.{decimals}f}".rstrip("0").rstrip(".").lstrip("0")
    return ("-" if value < 0 else "") + digits if digits else "0"


def hex_digits(rgba: Sequence[int]) -> str:
    """rrggbb, and aa unless it is opaque."""
    return bytes(rgba[:3] if rgba[3] == 255 else rgba).hex()
