"""Floor plans with known symbols: 1-bit, 20 megapixels, with furniture against the walls and wires across it."""

import math
import random
from typing import NamedTuple

import numpy as np
from marks import draw
from PIL import Image, ImageOps

from lshsk.core.picture import Box

WIDTH, HEIGHT, COLUMNS, ROWS = 5000, 4000, 4, 3


def box(x, y, width, height, r=0):
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{r}"/>'


def oval(x, y, a, b=None):
    return f'<ellipse cx="{x}" cy="{y}" rx="{a}" ry="{b or a}"/>'


def path(data, fill="none"):
    return f'<path d="{data}" fill="{fill}"/>'


# Each is 100 units wide and has its back along y = 0: (depth, markup). Many share a frame, or differ in one part.
SYMBOLS = {
    "armchair": (90, box(0, 0, 100, 90, 8) + path("M18 90V22H82V90M18 22L3 3M82 22L97 3")),
    "sofa": (45, box(0, 0, 100, 45, 4) + path("M10 45V12H90V45M50 12V45")),
    "long sofa": (38, box(0, 0, 100, 38) + path("M8 38V10H92V38M36 10V38M64 10V38")),
    "bed": (130, box(0, 0, 100, 130) + box(10, 8, 34, 20, 5) + box(56, 8, 34, 20, 5) + path("M0 38H100M62 38L100 72")),
    "cot": (170, box(0, 0, 100, 170) + box(20, 12, 60, 30, 10) + path("M0 56H100M0 72H100")),
    "tub": (48, box(0, 0, 100, 48) + path("M10 6H74a18 18 0 0 1 0 36H10z") + oval(20, 24, 4)),
    "basin": (75, box(0, 0, 100, 75) + oval(50, 43, 38, 23) + oval(50, 43, 5) + path("M50 6V28")),
    "round basin": (80, path("M0 0H100V30a50 50 0 0 1 -100 0z") + oval(50, 40, 34, 27) + oval(50, 34, 5)),
    "sink": (
        55,
        box(0, 0, 100, 55) + box(7, 10, 39, 38, 6) + box(54, 10, 39, 38, 6) + oval(26, 29, 4) + oval(74, 29, 4),
    ),
    "drainer": (55, box(0, 0, 100, 55) + box(7, 10, 39, 38, 6) + oval(26, 29, 4) + path("M56 16H92M56 29H92M56 42H92")),
    "stove": (100, box(0, 0, 100, 100) + oval(28, 28, 16) + oval(72, 28, 12) + oval(28, 72, 12) + oval(72, 72, 16)),
    "shower": (100, box(0, 0, 100, 100) + path("M0 0L42 42M100 0L58 42M0 100L42 58M100 100L58 58") + oval(50, 50, 11)),
    "toilet": (150, box(0, 0, 100, 40, 6) + path("M16 40V95a34 55 0 0 0 68 0V40") + oval(50, 96, 20, 36)),
    "wardrobe": (40, box(0, 0, 100, 40) + path("M0 20H100M20 8L24 32M40 8L36 32M60 8V32M78 8L84 32")),
    "desk": (80, box(0, 0, 100, 50) + path("M32 50V64a18 16 0 0 0 36 0V50") + box(35, 10, 30, 14)),
    "table": (100, oval(50, 50, 32) + path("M38 20V0H62V20M38 80V100H62V80M20 38H0V62H20M80 38H100V62H80")),
    "socket": (90, path("M0 90a50 50 0 0 1 100 0M50 40V0M8 40H92")),
    "valve": (60, path("M0 0V60L100 0V60z") + path("M0 0V60L50 30z", "black")),
    "door": (100, path("M0 0V100A100 100 0 0 0 100 0M9 0V99.6M0 0H9")),
    "window": (22, box(0, 0, 100, 22) + path("M0 11H100M50 0V22")),
}
IN_WALLS = "door", "window"


class Sighting(NamedTuple):
    symbol: str
    box: Box


def drawn(symbol: str, x: float, y: float, size: float, angle: float, pen: float, flip: int = 1) -> str:
    """With the middle of its back at (x, y)."""
    pose = f"translate({x} {y}) rotate({angle}) scale({flip * size / 100} {size / 100}) translate(-50 0)"
    style = f'fill="none" stroke="black" stroke-width="{pen * 100 / size}" stroke-linejoin="round"'
    return f'<g transform="{pose}" {style}>{SYMBOLS[symbol][1]}</g>'


def one_bit(image: Image.Image) -> Image.Image:
    return image.convert("1", dither=Image.Dither.NONE)


def ink_box(image: Image.Image) -> tuple[int, int, int, int]:
    return ImageOps.invert(one_bit(image).convert("L")).getbbox()


def sighting(symbol: str, x: float, y: float, size: float, angle: float, flip: int) -> Sighting:
    left, top, right, bottom = np.array(ink_box(draw(drawn(symbol, 100, 100, 45, angle, 1.5, flip), 200, 200))) - 100
    zoom = size / 45
    return Sighting(symbol, Box(x + left * zoom, y + top * zoom, (right - left) * zoom, (bottom - top) * zoom))


def sheet(rng: random.Random) -> tuple[Image.Image, list[Sighting]]:
    """Each room has a door and a window in its walls, furniture against the others, and some standing free."""
    pen, wall = rng.uniform(2, 7), rng.uniform(24, 50)
    width, height = (WIDTH - 400) / COLUMNS, (HEIGHT - 400) / ROWS
    rooms = [(200 + width * (i + 0.5), 200 + height * (j + 0.5)) for i in range(COLUMNS) for j in range(ROWS)]
    markup, gaps = [], []
    walls = [
        f'<rect x="{x - width / 2}" y="{y - height / 2}" width="{width}" height="{height}" fill="none" '
        f'stroke="black" stroke-width="{wall}"/>'
        for x, y in rooms
    ]
    furniture, sightings = [name for name in SYMBOLS if name not in IN_WALLS], []
    for x, y in rooms:
        spots = [
            ("door", x - 280, y - height / 2 + wall / 2, 0),
            ("window", x - width / 2, y + 40, -90),
            (None, x + 130, y - height / 2 + wall / 2, 0),
            (None, x + width / 2 - wall / 2, y - 20, 90),
            (None, x + 250, y + height / 2 - wall / 2, 180),
            (None, x - 290, y + 370, rng.uniform(0, 360)),
            (None, x - 80, y - 20, rng.choice([0, rng.uniform(0, 360)])),
        ]
        for name, u, v, angle in spots:
            symbol, flip = name or rng.choice(furniture), rng.choice([1, -1])
            size = rng.uniform(120, 260) * 100 / math.hypot(100, SYMBOLS[symbol][0]) * 1.2
            if symbol == "door":
                gaps.append(
                    f'<path d="M{u - size / 2} {v - wall / 2}h{size}" stroke="white" stroke-width="{wall + 2}"/>'
                )
            if symbol == "window":
                gaps.append(f'<path d="M{u} {v - size / 2}v{size}" stroke="white" stroke-width="{wall + 2}"/>')
                u -= size * 0.11
            markup.append(drawn(symbol, u, v, size, angle, pen * rng.uniform(0.85, 1.15), flip))
            sightings.append(sighting(symbol, u, v, size, angle, flip))
    for _ in range(24):
        start, end = (one.box for one in rng.sample(sightings, 2))
        wire = f"M{start.x + start.width * 0.4} {start.y + start.height * 0.4}H{end.x + end.width * 0.6}V{end.y}"
        markup.append(f'<path d="{wire}" fill="none" stroke="black" stroke-width="{rng.uniform(1.5, 4)}"/>')
    return one_bit(draw("".join(walls + gaps + markup), WIDTH, HEIGHT)), sightings


def query(symbol: str, rng: random.Random) -> Image.Image:
    """At a size and with a pen of its own; often 1-bit, and often cropped to its ink."""
    size = rng.uniform(150, 420) * 100 / math.hypot(100, SYMBOLS[symbol][0])
    image = draw(drawn(symbol, 250, 40, size, 0, rng.uniform(2, 7)), 500, 500)
    left, top, right, bottom = ink_box(image)
    margin = rng.choice([0, 20])
    image = image.crop((left - margin, top - margin, right + margin, bottom + margin))
    return one_bit(image) if rng.random() < 0.5 else image
