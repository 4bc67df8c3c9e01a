"""Small schematics with known contents, for the tests of detect."""

import cmath
import math
import random

import numpy as np
import symbols
from PIL import Image, ImageDraw, ImageFont
from schematics import document, rasterize, stroke

PITCH = 130


def symbol(name, hand=3):
    family, variant = name.split(" ", 1)
    return getattr(symbols, family)(random.Random(hand), variant)


def middle(slot):
    return complex(PITCH * (slot + 0.5), PITCH / 2)


def drawn(name, at, unit=44, pen=2, angle=0, stretch=1, mirrored=False, color="#000", wire=1.2):
    def posed(point):
        point = complex(stretch * point.real * (-1 if mirrored else 1), point.imag)
        return at + point * cmath.rect(unit, math.radians(angle))

    one = symbol(name)
    wires = [((start, start + wire * way / abs(way) / 2), False, 1) for start, way in one.leads if wire]
    return [
        stroke(list(map(posed, points)), pen * weight, color, filled) for points, filled, weight in one.paths + wires
    ]


def sheet(*items, texts=(), ground="#fff"):
    """Each item is a symbol's name, or its name and how to draw it. Texts are (slot, offset, words)."""
    items = [(item, {}) if isinstance(item, str) else item for item in items]
    parts = [part for slot, (name, style) in enumerate(items) for part in drawn(name, middle(slot), **style)]
    image = rasterize(document(PITCH * len(items), PITCH, parts, ground), fonts=False).convert("RGB")
    for slot, offset, words in texts:
        at = middle(slot) + offset
        ImageDraw.Draw(image).text((at.real, at.imag), words, "black", ImageFont.load_default(13), "mm")
    return image


def alone(name, **style):
    """As a legend shows it: with no wires."""
    return sheet((name, {"wire": 0, **style}))


def box(slot=0, reach=30):
    return middle(slot).real - reach, middle(slot).imag - reach, 2 * reach, 2 * reach


def slots(found):
    return sorted(int(one.box.x + one.box.width / 2) // PITCH for one in found)


def labels(found):
    return [one.label for one in sorted(found, key=lambda one: one.box.x)]


def glyph(seed, side, color="black"):
    """An icon of a few random strokes, on a clear ground."""
    chance, image = np.random.default_rng(seed), Image.new("RGBA", (192, 192))
    draw = ImageDraw.Draw(image)
    draw.line([tuple(point) for point in chance.integers(0, 5, (6, 2)) * 40 + 16], color, 16, "curve")
    draw.circle(tuple(chance.integers(56, 136, 2)), 40, None, color, 16)
    return image.resize((side, side), Image.Resampling.BOX)
