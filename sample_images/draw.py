"""Draws everything in this folder: python sample_images/draw.py"""

import io
import json
from pathlib import Path

import resvg_py
from PIL import Image

HERE = Path(__file__).parent
OVERSAMPLING = 8
"""At its final size, resvg draws curves with visible facets and leaves seams between shapes."""
INK = "#1d2433"

# Each on a square of 100 units.
PLAIN_MARKS = {
    "key": "M30 28a22 22 0 1 0 20.8 29H62v11h8V57h6v16h9V57h5l4-7-4-7H50.8A22 22 0 0 0 30 28z"
    "m-5 13a9 9 0 1 1 0 18 9 9 0 0 1 0-18z",
    "bell": "M50 10a6 6 0 0 0-6 7c-13 3-19 14-19 28 0 14-4 20-11 26v5h72v-5c-7-6-11-12-11-26 0-14-6-25-19-28"
    "a6 6 0 0 0-6-7zM39 81a11 11 0 0 0 22 0z",
    "bolt": "M60 7 20 56h24l-8 37 44-53H54z",
    "fish": "M8 50c14-24 42-28 62-8l22-15-7 23 7 23-22-15C50 78 22 74 8 50zm21-9a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9z",
    "flask": "M36 9h28v7h-5v22l26 44a6 6 0 0 1-5 9H20a6 6 0 0 1-5-9l26-44V16h-5zm12 7v24L37 59h26L52 40V16z",
    "leaf": "M88 12C44 10 14 30 20 68L9 86l6 4 11-16c40 10 62-18 62-62zM32 63c8-14 20-25 36-32-13 10-23 21-32 35z",
    "mug": "M14 26h56v8h5a16 16 0 0 1 0 32h-5v4a14 14 0 0 1-14 14H28a14 14 0 0 1-14-14zm56 16v16h5a8 8 0 0 0 0-16z",
    "valve": "M8 46v40l42-20 42 20V46L53 64V32h15a18 18 0 0 0-36 0h15v32z",
}
COLORED_MARKS = {
    "lighthouse": '<circle cx="50" cy="50" r="45" fill="#25476a"/><path d="M50 29 88 20v18zM50 29 12 20v18z" '
    'fill="#ffd866"/><path d="M43 37h14l5 42H38z" fill="#fff"/><path d="M41.93 46 57.6 42l1.07 9-17.81 4zM39.9 63 '
    '59.5 58l1.07 9-21.74 5zM41 24l9-10 9 10zM39 34h22v4H39z" fill="#e2483d"/><path d="M44 24h12v10H44z" '
    'fill="#ffb020"/><path d="M17 80.6Q50 70 83 80.6a45 45 0 0 1-66 0z" fill="#3aa68a"/>',
    "sailboat": '<path d="M53 8c20 14 30 34 31 56H53z" fill="#e2483d"/><path d="M47 22v42H18z" fill="#ffb020"/>'
    '<path d="M10 69h80L76 87H24z" fill="#25476a"/><circle cx="64" cy="47" r="6" fill="#fff"/>',
    "balloon": '<path d="M50 6c38 0 40 40 10 66H40C10 46 12 6 50 6z" fill="#7b52c7"/><path d="M50 6c18 8 16 40 4 66h-8'
    'C34 46 32 14 50 6z" fill="#ffd866"/><path d="M41 80h18l-3 14H44z" fill="#9a6238"/>',
    "cherries": '<path d="M31 58C44 44 52 30 56 12c2 18 6 34 14 48" fill="none" stroke="#9a6238" stroke-width="4"/>'
    '<path d="M56 12c12-8 26-2 32 10-12 6-26 2-32-10z" fill="#3aa68a"/><circle cx="29" cy="70" r="18" fill="#e2483d"/>'
    '<circle cx="71" cy="74" r="18" fill="#b02a45"/>',
}
# A mark, its center on the sheet, its size in pixels and its angle.
SHEET = [
    ("key", 130, 130, 150, 0),
    ("flask", 320, 130, 130, 0),
    ("valve", 520, 105, 120, 0),
    ("fish", 740, 130, 150, -15),
    ("mug", 120, 370, 120, 0),
    ("bell", 300, 390, 130, 20),
    ("key", 520, 345, 190, 125),
    ("valve", 740, 300, 100, 90),
    ("leaf", 770, 440, 100, 0),
]
WALLS = "M24 24H876V516H24zM24 250H250M330 250H410V24M410 516V430M640 24V200M640 280V516"
SPECS = {
    "ellipse": [{"type": "ellipse", "center": [128, 128], "radii": [90, 45], "angle": 30, "fill": "#c33"}],
    "lens": [{"type": "intersection", "of": [{"type": "circle", "center": [x, 128], "radius": 90} for x in (88, 168)]}],
    "hill": [
        {"type": "polynomial", "terms": {"1": 170, "y": 0.4}},
        {"type": "circle", "center": [190, 64], "radius": 28, "fill": "gold"},
        {"type": "ptf", "terms": {"y": 1, "1": -220, "x": 2.1, "x^2": -0.018, "x^3": 0.00004}, "fill": "seagreen"},
    ],
}


def mark(name: str) -> str:
    return COLORED_MARKS.get(name) or f'<path d="{PLAIN_MARKS[name]}" fill="{INK}" fill-rule="evenodd"/>'


def placed(name: str, x: float, y: float, size: float, angle: float = 0) -> str:
    return f'<g transform="translate({x} {y}) rotate({angle}) scale({size / 100}) translate(-50 -50)">{mark(name)}</g>'


def draw(body: str, width: int, height: int) -> Image.Image:
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{body}</svg>'
    png = resvg_py.svg_to_bytes(svg, background="white", zoom=OVERSAMPLING, skip_system_fonts=True)
    return Image.open(io.BytesIO(png)).convert("RGB").reduce(OVERSAMPLING)


def main() -> None:
    for folder in ("library", "specs"):
        (HERE / folder).mkdir(exist_ok=True)
    for name in PLAIN_MARKS | COLORED_MARKS:
        draw(placed(name, 128, 128, 256), 256, 256).save(HERE / "library" / f"{name}.png", optimize=True)
    walls = f'<path d="{WALLS}" fill="none" stroke="{INK}" stroke-width="6"/>'
    draw(walls + "".join(placed(*symbol) for symbol in SHEET), 900, 540).save(HERE / "library/sheet.png", optimize=True)
    draw(placed("key", 95, 60, 220), 176, 124).save(HERE / "crop.png", optimize=True)
    for name, shapes in SPECS.items():
        listed = ",\n".join(f"  {json.dumps(shape)}" for shape in shapes)
        (HERE / "specs" / f"{name}.json").write_text(f'{{"size": [256, 256], "shapes": [\n{listed}\n]}}\n')


if __name__ == "__main__":
    main()
