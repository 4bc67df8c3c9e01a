"""Ways to draw a mark so that its place is known: redrawn, distorted, surrounded, damaged and cropped."""

import io
import math
import os
import random
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import marks
import numpy as np
import resvg_py
from icon_packs import FOLDER
from photographs import photograph
from PIL import Image, ImageFilter, ImageFont, ImageOps

FILL = re.compile(r'(?<=fill=")#\w+|(?<=stroke=")#\w+')
HEXAGON = 'path d="M50 0L98 22V78L50 100L2 78V22z"'
BRIGHT_INKS = ["#e03020", "#f0b000", "#20a040", "#10b0e0", "#2030d0", "#d020a0", "#202020"]
OVAL = 'ellipse cx="50" cy="50" rx="50" ry="42"'


class Mark(NamedTuple):
    """`markup` fills a square of 100 units, as do the `redrawings` of other artists. Line symbols have a pen to set."""

    name: str
    markup: str
    kind: str
    redrawings: tuple[str, ...] = ()


class Sighting(NamedTuple):
    mark: Mark
    center: complex
    size: float


class Drawing(NamedTuple):
    image: Image.Image
    sightings: list[Sighting]


@cache
def font_file() -> str:
    """Pillow's own font, Aileron, which is in the public domain."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    aside = FOLDER / f"{os.getpid()}.otf"  # Another worker may be reading the font.
    aside.write_bytes(ImageFont.load_default(10).font_bytes)
    return str(aside.replace(FOLDER / "aileron.otf"))


def draw(markup: str, width: float, height: float, paper: str | None = "white") -> Image.Image:
    page = f'<svg xmlns="http://www.w3.org/2000/svg" width="{round(width)}" height="{round(height)}">{markup}</svg>'
    png = resvg_py.svg_to_bytes(svg_string=page, background=paper, skip_system_fonts=True, font_files=[font_file()])
    return Image.open(io.BytesIO(png)).convert("RGB" if paper else "RGBA")


def color(rng: random.Random, low: int = 0, high: int = 220) -> str:
    return "#" + "".join(f"{rng.randint(low, high):02x}" for _ in range(3))


def word(rng: random.Random) -> str:
    letters = "".join(rng.choices("eeaaoiiutnrslcmpdbgkyw", k=rng.randint(3, 8)))
    return rng.choice([letters, letters.title(), letters.upper()])


def text(words: str, x: float, y: float, size: float, ink: str, anchor: str = "start", bold: float = 0) -> str:
    style = f'font-family="Aileron" font-size="{size}" fill="{ink}" stroke="{ink}" stroke-width="{bold * size}"'
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" {style}>{words}</text>'


def inked(mark: Mark, ink: str = "black", pen: float = 3) -> str:
    style = f'fill="none" stroke="{ink}" stroke-width="{pen}" stroke-linejoin="round"' * (mark.kind == "symbol")
    return f'<g color="{ink}" {style}>{mark.markup}</g>'


def in_colors(mark: Mark, rng: random.Random, plain: float = 0.5) -> str:
    """A one-color mark gets one ink, a gradient, or two inks that meet along a line."""
    if mark.kind != "solid" or rng.random() < plain:
        return inked(mark, color(rng))
    offsets = (0, 1) if rng.random() < 0.4 else [rng.uniform(0.3, 0.7)] * 2
    inks = rng.choice([(color(rng), color(rng)), rng.sample(BRIGHT_INKS, 2)])
    stops = "".join(f'<stop offset="{offset}" stop-color="{ink}"/>' for offset, ink in zip(offsets, inks, strict=True))
    (x, y), name = rng.choice([(1, 0), (0, 1), (rng.random(), 1)]), f"g{rng.getrandbits(32)}"
    gradient = f'<linearGradient id="{name}" x2="{x}" y2="{y}">{stops}</linearGradient>'
    return gradient + mark.markup.replace("currentColor", f"url(#{name})")


def in_one_ink(mark: Mark, rng: random.Random, ink: str, paper: str) -> str:
    """As an artist reduces a colored mark: some colors become ink and the others paper, or thin gaps part them."""
    fills = FILL.findall(mark.markup)
    if not fills:
        return inked(mark, ink)
    if rng.random() < 0.3:
        gaps = f'<path stroke="{paper}" stroke-width="{rng.uniform(0.2, 0.6)}" '
        return FILL.sub(ink, re.sub(r"<path (?![^>]*stroke)", gaps, mark.markup))
    base, far = np.array(Image.new("RGB", (1, 1), fills[0]), int), rng.uniform(30, 110)
    is_ink = {fill: np.abs(np.array(Image.new("RGB", (1, 1), fill)) - base).max() < far for fill in fills}
    return FILL.sub(lambda fill: ink if is_ink[fill[0]] else paper, mark.markup)


def with_other_details(markup: str, mark: Mark, rng: random.Random) -> str:
    """An intricate mark is still itself without one of its lesser shapes."""
    shapes = re.findall("<path [^>]*/>", markup)
    is_intricate = mark.kind == "colored" and len(shapes) > 3
    return markup.replace(rng.choice(shapes[2:]), "") if is_intricate and rng.random() < 0.6 else markup


def in_another_pen(markup: str, mark: Mark, rng: random.Random) -> str:
    if mark.kind == "lined":
        return markup.replace('stroke-width="2"', f'stroke-width="{rng.uniform(1.2, 2.7)}"')
    return f'<g stroke="black" stroke-width="{rng.uniform(0, 0.5)}">{markup}</g>' if mark.kind == "solid" else markup


def alone(mark: Mark, markup: str, side: float = 256, share: float = 0.94, paper: str | None = "white") -> Drawing:
    image = draw(marks.placed(markup, side / 2, side / 2, side * share), side, side, paper)
    return Drawing(image, [Sighting(mark, side / 2 + 1j * side / 2, side * share)])


def cropped(drawing: Drawing, box: tuple[int, int, int, int] | None) -> Drawing:
    box = box or (0, 0, *drawing.image.size)
    sightings = [one._replace(center=one.center - complex(*box[:2])) for one in drawing.sightings]
    return Drawing(drawing.image.crop(box), sightings)


def tight(drawing: Drawing) -> Drawing:
    image = drawing.image
    return cropped(drawing, (image if image.mode == "RGBA" else ImageOps.invert(image.convert("L"))).getbbox())


def warped(drawing: Drawing, source: Callable[[complex], complex], cells: int = 8) -> Drawing:
    """Each point shows what was at its `source`."""
    image, mesh = drawing.image.resize([2 * side for side in drawing.image.size], Image.Resampling.BICUBIC), []
    xs, ys = (np.linspace(0, side, cells + 1).round().astype(int).tolist() for side in image.size)
    for i, j in np.ndindex(cells, cells):
        corners = [2 * source(complex(xs[i + u], ys[j + v]) / 2) for u, v in ((0, 0), (0, 1), (1, 1), (1, 0))]
        mesh.append(((xs[i], ys[j], xs[i + 1], ys[j + 1]), [part for z in corners for part in (z.real, z.imag)]))
    paper = image.getpixel((0, 0))
    image = image.transform(image.size, Image.Transform.MESH, mesh, Image.Resampling.BILINEAR, fillcolor=paper)
    return Drawing(
        image.reduce(2), [one._replace(center=2 * one.center - source(one.center)) for one in drawing.sightings]
    )


def by_another_hand(drawing: Drawing, rng: random.Random) -> Drawing:
    """A little wider or taller, its inner parts larger or smaller, and each part a little out of place."""
    _, center, size = drawing.sightings[0]
    care = rng.random() ** 2
    stretch, swell = rng.gauss(0, 0.015), rng.gauss(0, 0.16) * care
    paces = [complex(rng.gauss(0, 8), rng.gauss(0, 8)) / size for _ in range(4)]
    waves = [(pace, rng.uniform(0, 7), 0.012 * care * size * 1j ** rng.uniform(0, 4)) for pace in paces]

    def source(point: complex) -> complex:
        z = point - center
        wobble = sum(way * math.sin((z * pace).real + phase) for pace, phase, way in waves)
        return point + stretch * z.conjugate() + swell * z * max(0, 1 - abs(2 * z / size) ** 2) + wobble

    return warped(drawing, source, 14)


def as_jpeg(drawing: Drawing, quality: int) -> Drawing:
    drawing.image.convert("RGB").save(saved := io.BytesIO(), "JPEG", quality=quality)
    return drawing._replace(image=Image.open(saved).convert("RGB"))


def grainy(drawing: Drawing, rng: random.Random, blur: float, grain: float) -> Drawing:
    soft = np.asarray(drawing.image.filter(ImageFilter.GaussianBlur(blur)))
    light = np.outer(*(np.linspace(rng.uniform(0.8, 1), rng.uniform(0.8, 1), side) for side in soft.shape[:2]))
    noise = grain * np.random.default_rng(rng.getrandbits(32)).standard_normal(soft.shape, np.float32)
    return drawing._replace(image=Image.fromarray((soft * light[..., None] + noise).clip(0, 255).astype(np.uint8)))


def with_a_card(table: Image.Image, card: Image.Image, rng: random.Random) -> Image.Image:
    table, mask = table.filter(ImageFilter.GaussianBlur(rng.uniform(0, 3))), Image.new("L", (320, 320))
    mask.paste(255, (30, 30, 290, 290))
    table.paste(card, mask=mask.rotate(rng.uniform(-12, 12), Image.Resampling.BILINEAR))
    return table


# Each of these draws a mark, given its markup as the library has it.


def as_held(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    return alone(mark, markup)


def copied(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    side = 256 * 2 ** rng.uniform(-2, 0.7)
    drawing = alone(mark, markup, rng.choice([256, side]), rng.uniform(0.7, 0.98))
    return tight(drawing) if rng.random() < 0.25 else drawing


def turned(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    pose = f"translate(50 50) rotate({rng.uniform(0, 360)}) scale({rng.choice([1, 1, -1])} 1) translate(-50 -50)"
    return alone(mark, f'<g transform="{pose}">{markup}</g>', rng.uniform(120, 400), 0.68)


def recolored(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    ink, paper = rng.sample([color(rng, 0, 110), color(rng, 170, 255)], 2)
    return alone(mark, inked(mark, ink), paper=paper)


def in_other_inks(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    return alone(mark, inked(mark) if "url(#g" in markup else in_colors(mark, rng, 0.2 * rng.random()))


def blemished(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    """With dust, or chips out of its ink."""
    for _ in range(rng.randint(1, 6)):
        x, y, width, height = rng.uniform(10, 86), rng.uniform(10, 86), rng.uniform(1.5, 5), rng.uniform(1.5, 5)
        markup += f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{rng.choice(["white", "black"])}"/>'
    return alone(mark, markup)


def small(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    return alone(mark, markup, rng.randint(16, 48) * (3 if mark.kind == "word" else 1), rng.uniform(0.9, 1))


def compressed(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    return as_jpeg(alone(mark, markup, rng.randint(64, 240)), rng.randint(35, 85))


def scanned(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    drawing = alone(mark, marks.placed(markup, 50, 50, 100, rng.uniform(-8, 8)), rng.randint(200, 320), 0.7)
    if rng.random() < 0.25 and mark.kind != "colored":
        return drawing._replace(image=drawing.image.convert("1", dither=Image.Dither.NONE).convert("L"))
    return grainy(drawing, rng, rng.uniform(0.6, 1.9), rng.uniform(2, 7))


def covered(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    x, y, ink = rng.uniform(15, 85), rng.uniform(15, 85), color(rng, 60, 210)
    blot = f'<circle cx="{x}" cy="{y}" r="{rng.uniform(15, 29)}" fill="{ink}"/>'
    label = f'<rect x="{x - 20}" y="{y - 12}" width="{rng.uniform(25, 55)}" height="28" fill="{ink}"/>'
    size, pitch = rng.uniform(9, 14), rng.randint(18, 40)
    rows = "".join(text(" ".join(word(rng) for _ in range(3)), 0, y, size, "gray") for y in range(10, 110, pitch))
    stamp = f'<g opacity="{rng.uniform(0.3, 0.7)}" transform="rotate({rng.uniform(-35, 35)} 50 50)">{rows}</g>'
    return alone(mark, markup + rng.choice([blot] * 5 + [label, stamp, stamp]))


def cut(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    size = rng.uniform(170, 340)
    drawing = alone(mark, marks.placed(markup, 50, 50, 100, rng.choice([0, rng.uniform(0, 360)])), size)
    side = round(size * rng.uniform(0.52, 0.8))
    left, top = (rng.randint(0, round(size) - side) for _ in range(2))
    return cropped(drawing, (left, top, left + side, top + side))


def redrawn(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    look = in_one_ink(mark, rng, "black", "white") if rng.random() < 0.6 else in_colors(mark, rng, 0)
    look = with_other_details(look, mark, rng)
    return by_another_hand(alone(mark, in_another_pen(look, mark, rng) if rng.random() < 0.5 else look, 256, 0.9), rng)


def on_a_badge(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    ground, corner = (
        rng.choice([color(rng), color(rng, 20, 60), color(rng, 225, 245)]),
        rng.choice([0, 12, 24, 24, 50, 50]),
    )
    is_white = ground < "#e" and rng.random() < (0.25 if mark.kind == "colored" else 0.7)
    look = in_one_ink(mark, rng, "white", ground) if is_white else markup
    look = look if is_white or rng.random() < 0.4 else with_other_details(in_colors(mark, rng, 0), mark, rng)
    share = rng.uniform(0.55, 0.72 if corner == 50 else 0.85)
    square = f'rect width="100" height="100" rx="{corner}"'
    tile = f'<{rng.choice([square] * 6 + [HEXAGON, OVAL])} fill="{ground}"/>'
    if not is_white and rng.random() < 0.2:
        tile += marks.placed(tile.replace(ground, "white"), 50, 50, 90)
    badge = tile + marks.placed(look, 50, 50, 100 * share)
    drawing = Drawing(alone(mark, badge).image, [Sighting(mark, 128 + 128j, 240 * share)])
    return by_another_hand(drawing, rng) if rng.random() < 0.45 else drawing


def with_its_name(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    name, ink, bold = word(rng), rng.choice(["black", color(rng)]), rng.uniform(0, 0.07)
    if rng.random() < 0.35:
        size = rng.uniform(120, 190)
        center, words = (
            complex(128, 8 + size / 2),
            text(name, 128, size + 52, min(55, 380 / len(name)), ink, "middle", bold),
        )
    else:
        size = rng.uniform(30, 90)
        height = min(size * rng.uniform(0.5, 0.9), (240 - size) * 1.6 / len(name))
        center, words = (
            complex(6 + size / 2, 128),
            text(name, size * rng.uniform(1, 1.2) + 6, 128 + height / 3, height, ink, bold=bold),
        )
    image = draw(marks.placed(markup, center.real, center.imag, size) + words, 256, 256)
    drawing = Drawing(image, [Sighting(mark, center, size)])
    return by_another_hand(drawing, rng) if rng.random() < 0.45 else drawing


def stretched(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    wide, slant = rng.uniform(1.03, 1.55), rng.uniform(-22, 22)
    way = rng.choice([f"scale({wide} 1)", f"scale(1 {wide})", f"skewX({slant})", f"skewY({slant})"])
    return alone(mark, f'<g transform="translate(50 50) {way} translate(-50 -50)">{markup}</g>', 300, 0.62)


def slanted(mark: Mark, markup: str, rng: random.Random, most: float = 1) -> Drawing:
    turn, stretch, tilt = (most * complex(rng.gauss(0, 0.07), rng.gauss(0, 0.07)) for _ in range(3))
    center = 160 + 160j

    def source(point: complex) -> complex:
        z = point - center
        return center + (z + turn * z + stretch * z.conjugate()) / (1 + (tilt * z).real / 120)

    return warped(alone(mark, markup, 320, 0.62), source, 12)


def on_a_card(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    drawing = slanted(mark, markup, rng, 0.5)
    drawing = drawing._replace(image=with_a_card(photograph(rng), drawing.image, rng))
    return as_jpeg(grainy(drawing, rng, rng.uniform(0.5, 1.2), 3), 85)


def on_a_photograph(mark: Mark, markup: str, rng: random.Random, ground=photograph) -> Drawing:
    size, photo, opacity = rng.randint(90, 230), ground(rng), rng.choice([1, rng.uniform(0.4, 0.7)])
    cutout = alone(mark, f'<g opacity="{opacity}">{markup}</g>', size, 1, None).image
    left, top = (rng.randint(0, 320 - size) for _ in range(2))
    photo.paste(cutout, (left, top), cutout)
    return as_jpeg(Drawing(photo, [Sighting(mark, complex(left + size / 2, top + size / 2), size)]), 85)


def in_its_own_pen(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    size = rng.uniform(110, 340)
    drawing = alone(mark, inked(mark, pen=rng.uniform(2, 7) * 100 / size), size + 40, size / (size + 40))
    if rng.random() < 0.5:
        drawing = drawing._replace(image=drawing.image.convert("1", dither=Image.Dither.NONE).convert("L"))
    return tight(drawing) if rng.random() < 0.5 else drawing
