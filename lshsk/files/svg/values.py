"""CSS values in the spelling that resvg knows: no variables, colors in sRGB, and transforms without units."""

import math
import re
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import tinycss2
from tinycss2 import color3, color4

from lshsk.files.svg.fonts import with_generic_family

Tokens = list[Any]
Variables = dict[str, Tokens]

COLOR_PROPERTIES = ("fill", "stroke", "color", "stop-color", "flood-color", "lighting-color", "background-color")
COLOR_FUNCTIONS = ("rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color", "color-mix")
KEYWORDS = {"currentcolor": "currentColor", "canvas": "white", "canvastext": "black", "unset": "inherit"} | {
    word: word for word in ("none", "inherit", "initial", "context-fill", "context-stroke")
}
TRANSFORM_UNITS = {"px": 1, "deg": 1, "turn": 360, "rad": 180 / math.pi, "grad": 0.9}
ONE_AXIS = {
    "translatex": "translate({},0)",
    "translatey": "translate(0,{})",
    "scalex": "scale({},1)",
    "scaley": "scale(1,{})",
}


class Unusable(Exception):  # noqa: N818
    """The property is left unset. If a browser would have used it, the argument says what is lost."""


def is_valid(name: str, tokens: Tokens) -> bool:
    """Whether a browser would keep this declaration. Only colors are judged: editors list fallbacks for those."""
    if name not in COLOR_PROPERTIES:
        return True
    parts = [token for token in tokens if token.type != "whitespace"]
    return bool(parts) and all(
        token.lower_name in (*COLOR_FUNCTIONS, "url", "var", "light-dark", "icc-color")
        if token.type == "function"
        else token.type == "url" or token.serialize().lower() in KEYWORDS or color4.parse_color(token)
        for token in parts
    )


def plain_value(name: str, tokens: Tokens, variables: Variables) -> str:
    text = _text(tokens, variables, name == "transform").strip()
    if name in ("rotate", "scale", "translate") and text != "none":
        raise Unusable(f"the CSS property {name} is not understood")
    if name in ("font-family", "font"):
        return with_generic_family(text)
    if name == "d":
        return re.sub(r"""^path\(\s*["']|["']\s*\)$""", "", text)
    if name not in COLOR_PROPERTIES:
        return text
    return _srgb(text) if text.isalpha() and text.lower() not in KEYWORDS else KEYWORDS.get(text.lower(), text)


def _text(tokens: Tokens, variables: Variables, is_transform: bool = False) -> str:
    return "".join(_token_text(token, variables, is_transform) for token in tokens)


def _token_text(token: Any, variables: Variables, is_transform: bool) -> str:
    if is_transform and token.type == "dimension" and token.lower_unit in TRANSFORM_UNITS:
        return str(token.value * TRANSFORM_UNITS[token.lower_unit])
    if token.type == "url":
        return f"url({unquote(token.value)})"
    if token.type != "function":
        return str(token.serialize())
    name, (first, *others) = token.lower_name, _split(token.arguments)
    if name == "var":
        key = tinycss2.serialize(first).strip()
        if key not in variables and not others:
            raise Unusable
        rest = {other: value for other, value in variables.items() if other != key}  # So that a cycle ends.
        return _text(variables.get(key, token.arguments[len(first) + 1 :]), rest, is_transform).strip()
    if name == "icc-color":  # Inkscape puts it after the sRGB color.
        return ""
    if name == "light-dark":
        return _text(first, variables).strip()
    arguments = _text(token.arguments, variables, is_transform)
    if name in COLOR_FUNCTIONS:
        return _srgb(f"{name}({arguments})")
    if name == "calc" and (number := _calculated(arguments)):
        return number
    return ONE_AXIS[name].format(arguments) if name in ONE_AXIS else f"{token.name}({arguments})"


def _split(tokens: Tokens) -> list[Tokens]:
    parts: list[Tokens] = [[]]
    for token in tokens:
        if token == ",":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _calculated(text: str) -> str | None:
    """Sums of products of plain numbers and pixels. resvg then names anything else as not understood."""
    try:
        terms = re.sub(r"\s-\s+", " + -1 * ", text.replace("px", "")).split(" + ")
        factors = (re.findall(r"([*/]?)([^*/]+)", term) for term in terms)
        return str(sum(math.prod(float(x) ** (-1 if sign == "/" else 1) for sign, x in term) for term in factors))
    except (ValueError, ZeroDivisionError):
        return None


@lru_cache(maxsize=1024)
def _srgb(text: str) -> str:
    """Clipped to the gamut, as on an ordinary screen."""
    if not (channels := color3.parse_color(text)):
        try:
            color = _color(text).convert("srgb")
        except (ValueError, TypeError):
            raise Unusable(f"the color {text[:60]} is not understood") from None
        channels = [*color.coords(nans=False), color.alpha(nans=False)]
    red, green, blue = (round(255 * min(max(level, 0), 1)) for level in channels[:3])
    return f"rgba({red},{green},{blue},{channels[3]:.4f})"


def _color(text: str) -> Any:
    from coloraide import Color

    if not text.startswith("color-mix("):
        return Color(text)
    method, *parts = (tinycss2.serialize(part) for part in _split(tinycss2.parse_one_component_value(text).arguments))
    shares = [float(match[1]) / 100 if (match := re.search(r"([\d.]+)%", part)) else None for part in parts]
    one, other = (Color(re.sub(r"[\d.]+%", "", part).strip()) for part in parts)
    first = 1 - (1 / 2 if shares[1] is None else shares[1]) if shares[0] is None else shares[0]
    second = 1 - first if shares[1] is None else shares[1]
    mixed = one.mix(other, second / (first + second or 1), space=method.removeprefix("in ").split()[0])
    return mixed.set("alpha", mixed.alpha() * min(first + second, 1))
