"""How many pixels an SVG gets."""

import math
import re
from xml.etree.ElementTree import Element

MIN_SIDE, ICON_SIDE = 64, 256
"""A drawing under the first, or with no size, is drawn at the second: at 24 pixels its curves would be lost."""
SCREEN_PIXELS = 3840 * 2160
"""A viewBox alone states no size, and a browser fits it to its window. So one is drawn no larger than a screen."""
CSS_DPI = 96
SCREEN_UNITS = {"": 1, "px": 1, "em": 16, "rem": 16, "ex": 8}
UNITS_AN_INCH = {"in": 1, "pt": 72, "pc": 6, "cm": 2.54, "mm": 25.4, "q": 101.6}
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def set_size(root: Element, dpi: float | None, min_side: int) -> tuple[tuple[float, float] | None, float | None]:
    """State the size in whole pixels, and return it; with the dpi, if the drawing has a physical size."""
    (width, is_wide), (height, is_high) = _length(root.get("width")), _length(root.get("height"))
    is_physical, is_bare = is_wide or is_high, not width and not height
    view = [float(number) for number in re.findall(NUMBER, root.get("viewBox", ""))]
    if len(view) == 4 and 0 < min(view[2:]) <= max(view[2:]) < math.inf:
        across, down = view[2:]
        width, height = width or height * across / down or across, height or width * down / across or down
    elif width and height:
        root.set("viewBox", f"0 0 {width} {height}")
    else:
        return None, None
    if is_physical and dpi:
        zoom = dpi / CSS_DPI
    elif max(width, height) < MIN_SIDE:
        zoom = ICON_SIDE / max(width, height)
    else:
        zoom = min(1, math.sqrt(SCREEN_PIXELS / width / height)) if is_bare else 1
    zoom = max(zoom, min_side / max(width, height))
    width, height = (max(1, round(side * zoom, 0)) for side in (width, height))
    root.attrib.update(width=f"{width:.0f}", height=f"{height:.0f}")
    return (width, height), CSS_DPI * zoom if is_physical else None


def _length(text: str | None) -> tuple[float, bool]:
    """In CSS pixels, or 0 if it is relative; and whether its unit is a physical one."""
    match = re.fullmatch(rf"({NUMBER})\s*([a-z]*)", (text or "").strip().lower())
    number, unit = (max(float(match[1]), 0), match[2]) if match else (0, "")
    if unit in UNITS_AN_INCH:
        return number * CSS_DPI / UNITS_AN_INCH[unit], number > 0
    return number * SCREEN_UNITS.get(unit, 0), False
