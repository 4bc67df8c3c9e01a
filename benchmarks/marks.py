"""Random icon-like marks, as SVG in a square of 100 units: our own drawings, to fit and to measure search on."""

import io
import math
import random

import numpy as np
import resvg_py
from PIL import Image

from lshsk.core.picture import Picture


def draw(markup: str, width: int, height: int) -> Image.Image:
    page = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{markup}</svg>'
    png = resvg_py.svg_to_bytes(svg_string=page, background="white", skip_system_fonts=True)
    return Image.open(io.BytesIO(png)).convert("L")


def picture_of(image: Image.Image) -> Picture:
    return Picture(np.array(image.convert("L"))[..., None])


def placed(markup: str, x: float, y: float, size: float, angle: float = 0) -> str:
    return f'<g transform="translate({x} {y}) rotate({angle}) scale({size / 100}) translate(-50 -50)">{markup}</g>'


def figure(rng: random.Random, size: float) -> str:
    """Path data for a disc, a box, a polygon, a blob, an arc or a zigzag about the origin."""
    a, b = size / 2, size / 2 * rng.choice([1, rng.uniform(0.2, 1)])
    count = rng.randint(3, 8)
    turns = [2 * math.pi * (i + rng.uniform(-0.3, 0.3)) / count for i in range(count)]
    ring = [(a * r * math.cos(t), a * r * math.sin(t)) for t in turns for r in [rng.uniform(0.45, 1.1)]]
    middles = [((p[0] + q[0]) / 2, (p[1] + q[1]) / 2) for p, q in zip(ring, ring[1:] + ring[:1], strict=True)]
    r = rng.choice([0, b / 4, b])
    corner = f"a{r} {r} 0 0 1"
    disc = f"M{-a} 0a{a} {b} 0 1 0 {2 * a} 0a{a} {b} 0 1 0 {-2 * a} 0z"
    top, bottom = f"H{a - r}{corner} {r} {r}V{b - r}", f"H{r - a}{corner} {-r} {-r}V{r - b}"
    box = f"M{r - a} {-b}{top}{corner} {-r} {r}{bottom}{corner} {r} {-r}z"
    polygon = "M" + "L".join(f"{x} {y}" for x, y in ring) + "z"
    bends = "".join(f"Q{p[0]} {p[1]} {m[0]} {m[1]}" for p, m in zip(ring, middles, strict=True))
    blob = f"M{middles[-1][0]} {middles[-1][1]}{bends}z"
    arc = f"M{-a} 0A{a} {b} 0 {rng.randint(0, 1)} 0 {a * math.cos(turns[1])} {b * math.sin(turns[1])}"
    return rng.choice([disc, box, box, polygon, blob, arc, f"M{-a} {-b}V{b}H{a}", f"M{-a} {b}L0 {-b}L{a} {b}"])


def mark(rng: random.Random) -> str:
    """Several figures, filled or stroked, that add ink or cut it away; often mirrored, as icons are."""
    pen, lined, symmetric = rng.uniform(4, 9), rng.random() < 0.35, rng.random() < 0.35
    parts = []
    for i in range(rng.randint(4, 7)):
        size = rng.uniform(45, 75) if i < 2 else rng.uniform(14, 45)
        x, y = (50 + rng.uniform(-1, 1) * (44 - 0.58 * size) for _ in range(2))
        ink = "white" if i >= 2 and not lined and rng.random() < 0.6 else "black"
        stroked = f'fill="none" stroke="{ink}" stroke-width="{pen}" stroke-linejoin="round"'
        paint = stroked if lined or rng.random() < 0.3 else f'fill="{ink}"'
        turn = rng.choice([0, 90, 180, 270, 45, rng.uniform(0, 360)])
        part = f'<path transform="translate({x} {y}) rotate({turn})" d="{figure(rng, size)}" {paint}/>'
        parts += [part, f'<g transform="matrix(-1 0 0 1 100 0)">{part}</g>' * symmetric]
    return "".join(parts)
