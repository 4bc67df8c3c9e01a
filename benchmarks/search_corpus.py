"""Libraries and queries whose right answers are known, to fit search's score on.

The marks are public icons and logos, words, plain shapes and random line symbols. Those that share a family of names
are look-alikes: one is in the library, and the others are asked for. Packs that draw one brand or one emoji under the
same name give real redrawings.
"""

import random
import re
import string
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import marks
import numpy as np
import search_pairs as pairs
from icon_packs import families, icons_of
from PIL import Image
from scipy.ndimage import gaussian_filter
from search_pairs import Drawing, Mark, Sighting, alone, color, draw, in_colors, inked, text, tight, word

ICONS = [
    ("fluent@1.2.60", "-24-filled$", "solid"),
    ("mingcute@1.2.8", "-fill$", "solid"),
    ("carbon@1.2.30", "^(?!logo|ibm)", "solid"),
    ("ri@1.2.10", "-fill$", "solid"),
    ("lucide@1.2.164", "", "lined"),
    ("fluent@1.2.60", "-20-filled$", "solid"),
    ("ri@1.2.10", "-line$", "solid"),
]
"""A library has one of these. Microsoft's Fluent (MIT), MingCute, IBM's Carbon, Remix (Apache-2.0), Lucide (ISC)."""
EMOJI = [
    ("fluent-emoji-flat@1.2.6", "fluent-emoji-high-contrast@1.2.6"),
    ("emojione@1.2.3", "emojione-monotone@1.2.1"),
]
"""In colors and in one ink: Microsoft's (MIT) and Emoji One (CC BY 4.0)."""
PICTURES = "noto-v1@1.2.5", "fxemoji@1.2.2", "noto@1.2.9", "streamline-emojis@1.2.4"
"""In colors alone: Google's and Mozilla's (Apache-2.0), and Streamline's (CC BY 4.0)."""
REPEATED_EMOJI = "-light|-dark|-medium|woman|man-|oclock|thirty|flag-"
COINS = "token-branded@1.2.45", "token@1.2.40"
"""Web3 Icons (MIT), in the same two ways."""
BRANDS = {
    "vscode-icons@1.2.104": "file-type-(?!light)(.+?)2?",
    "material-icon-theme@1.2.77": "(?!folder)(.+)",
    "file-icons@1.2.2": "(.+)",
    "bxl@1.2.4": "(.+)",
    "ion@1.2.7": "logo-(.+)",
    "fa6-brands@1.2.6": "(?:square-)?(.+)",
}
"""How each names a brand. File Icons is under ISC, Font Awesome under CC BY 4.0, and the others under MIT."""
PLAIN_SHAPES = [
    '<circle cx="50" cy="50" r="48"/>',
    '<rect x="4" y="4" width="92" height="92" rx="20"/>',
    '<rect x="4" y="4" width="92" height="92"/>',
    '<path d="M50 8L98 92H2z"/>',
    '<path d="M50 2L92 26V74L50 98L8 74V26z"/>',
    '<path d="M2 50a48 48 0 1 0 96 0a48 48 0 1 0 -96 0M14 50a36 36 0 1 1 72 0a36 36 0 1 1 -72 0"/>',
    '<rect x="2" y="38" width="96" height="24" rx="12"/>',
    '<path d="M2 90L42 10H58L98 90H80L50 32L20 90z"/>',
]

EDITS = {pairs.copied: 3, pairs.turned: 2, pairs.recolored: 1, pairs.small: 2, pairs.compressed: 1, pairs.scanned: 1}
EDITS |= {pairs.covered: 6, pairs.cut: 2, pairs.redrawn: 1.5, pairs.on_a_badge: 2.5, pairs.with_its_name: 2}
EDITS |= {pairs.stretched: 2, pairs.slanted: 1.5, pairs.on_a_card: 1.5, pairs.on_a_photograph: 3}
EDITS |= {pairs.in_other_inks: 2, pairs.blemished: 1.2}
REDRAWN_EDITS = [pairs.copied] * 4 + [pairs.on_a_badge] * 2 + [pairs.with_its_name] * 2
CLEAN_EDITS = [pairs.as_held] * 5 + [pairs.copied, pairs.small, pairs.compressed, pairs.recolored]
"""Look-alikes are hardest as clean copies."""
COARSE_EDITS = [pairs.small] * 3 + [pairs.compressed, pairs.copied]
"""A stroke more or less makes another mark, however few pixels show it."""
SHARES = 43, 18, 15, 16, 5.5, 2.5, 1.5, 8
"""Of the queries: held marks, redrawings, look-alikes, strangers, furniture, and those on screens, on photographs and
with a stroke changed."""


def line_symbols(rng: random.Random, count: int) -> list[list[Mark]]:
    """Families of furniture: each member adds its own figures to one frame, whose back is along y = 0."""
    groups = []
    for family in range(count):
        depth = rng.choice([rng.uniform(16, 30), rng.uniform(30, 100), rng.uniform(30, 100)])
        frames = f"M0 0H100V{depth}H0z", f"M0 0H100V{depth / 3}A50 {depth * 2 / 3} 0 0 1 0 {depth / 3}z"
        frame = rng.choice([frames[0], *frames, f"M0 0V{depth}Q90 {depth} 100 0M8 0V{depth}"])

        def figure(depth: float = depth) -> str:
            x, y, size = rng.uniform(20, 80), depth * rng.uniform(0.35, 0.65), depth * rng.uniform(0.2, 0.55)
            inner = f'<path transform="translate({x} {y})" d="{marks.figure(rng, size)}"/>'
            return rng.choice([inner, inner, f'<path d="M{x} 0V{depth}"/>', f'<path d="M0 {y}H100"/>'])

        shared = f'<path d="{frame}"/>' + figure() * rng.randint(0, 1)
        own = ["".join(figure() for _ in range(rng.randint(1, 2))) for _ in range(3)]
        groups.append([Mark(f"symbol {family} {i}", shared + parts, "symbol") for i, parts in enumerate(own)])
    for family in range(count // 5):
        depth, x = rng.uniform(14, 45), rng.uniform(35, 65)
        panes = [f'<path d="M0 0H100V{depth}H0zM0 {depth / 2}H100{bar}"/>' for bar in ("", f"M{x} 0V{depth}")]
        groups.append([Mark(f"symbol window {family}", panes[family > 0], "symbol")])
    return groups


def wiring_symbols(rng: random.Random, count: int) -> list[list[Mark]]:
    """Families of plain signs: one figure in outline, and beside it a solid one or a few leads."""

    def part(size: float, x: float, y: float, fill: str) -> str:
        while not (figure := marks.figure(rng, size)).endswith("z") and fill != "none":
            pass
        return f'<path transform="translate({x} {y}) rotate({90 * rng.randrange(4)})" d="{figure}" fill="{fill}"/>'

    groups = []
    for family in range(count):
        size = rng.uniform(50, 75)
        body, y = part(size, size / 2, size / 2, "none"), size / 2
        solid = part(width := rng.uniform(100 - size, 55), 100 - width / 2, y, "currentColor")
        leads = f'<path d="M{size} {y}H100M{rng.uniform(size, 100)} {y - size * 0.4}v{size * rng.choice([0.4, 0.8])}"/>'
        groups.append([Mark(f"symbol sign {family} {i}", body + own, "symbol") for i, own in enumerate((solid, leads))])
    return groups


def emblem(rng: random.Random, number: int) -> Mark:
    """As plain as many logos are: one to three polygons or blobs."""
    parts = ""
    for i in range(rng.randint(1, 3)):
        size, way = rng.uniform(50, 80) if i else 88, 1j ** rng.uniform(0, 4)
        while "a" in (figure := marks.figure(rng, size)) or not figure.endswith("z"):
            pass
        at = 50 + 50j + way * (88 - size) / 2
        parts += (
            f'<path transform="translate({at.real} {at.imag})" d="{figure}" stroke="white" stroke-width="{3 * i}"/>'
        )
    return Mark(f"emblem {number}", f'<g fill="currentColor">{parts}</g>', "solid")


def altered(mark: Mark, rng: random.Random) -> Mark:
    """With one more stroke, in its own ink or cut out of it: a plus for a minus."""
    ink = np.asarray(draw(inked(mark), 100, 100).convert("L")) < 128
    for _ in range(200):
        start, width = complex(rng.uniform(28, 72), rng.uniform(28, 72)), rng.uniform(5, 9)
        end = start + rng.uniform(12, 30) * 1j ** rng.choice([0, 1, rng.uniform(0, 4)])
        along = np.linspace(start, end, 12)[:, None] + width * np.array([0, 1, -1, 1j, -1j])
        share = ink[along.imag.astype(int).clip(0, 99), along.real.astype(int).clip(0, 99)].mean()
        if not 0.25 < share < 0.75 and abs(end - 50 - 50j) < 32:
            break
    line, key = (
        f'<path d="M{start.real} {start.imag}L{end.real} {end.imag}" stroke-width="{width}"',
        rng.getrandbits(32),
    )
    gap = f'<mask id="m{key}"><rect width="100" height="100" fill="white"/>{line} stroke="black"/></mask>'
    less, more = f'{gap}<g mask="url(#m{key})">{mark.markup}</g>', f'{mark.markup}{line} stroke="currentColor"/>'
    return Mark(f"{mark.name} altered {key}", less if share > 0.5 else more, mark.kind)


def icons(pack: str, pattern: str, kind: str, rng: random.Random) -> list[list[Mark]]:
    held = icons_of(pack)
    groups = [[Mark(f"{pack} {name}", held[name], kind) for name in names] for names in families(held, pattern)]
    for group in groups:
        if rng.random() < 0.2:
            group[1:1] = [altered(group[0], rng) for _ in range(2)]
    return groups


def in_two_inks(colored: str, plain: str) -> list[list[Mark]]:
    first, second = icons_of(colored), icons_of(plain)
    groups = families({name: "" for name in first if name in second}, f"^(?!.*({REPEATED_EMOJI}))")
    return [[Mark(f"{colored} {one}", first[one], "colored", (second[one],)) for one in names] for names in groups]


def in_colors_alone(pack: str) -> list[list[Mark]]:
    held = icons_of(pack)
    groups = families(held, f"^(?!.*({REPEATED_EMOJI}))")
    return [[Mark(f"{pack} {one}", held[one], "colored") for one in names] for names in groups]


def brands(rng: random.Random) -> list[list[Mark]]:
    """About one name in eight stands for two different marks."""
    drawings = defaultdict(list)
    for pack, pattern in BRANDS.items():
        for name, markup in icons_of(pack).items():
            if found := re.fullmatch(pattern, name):
                drawings[found[1].replace("-", "")].append(markup)
    groups = []
    for name, markups in drawings.items():
        if len(markups) > 1:
            own = markups.pop(rng.choice([0, rng.randrange(len(markups))]))
            kind = "solid" if "currentColor" in own else "colored"
            groups.append([Mark(f"brand {name}", own, kind, tuple(markups))])
    return groups


def drawn_marks(rng: random.Random) -> list[list[Mark]]:
    groups = [[Mark(f"shape {one}", f'<g fill="currentColor">{one}</g>', "solid")] for one in PLAIN_SHAPES]
    for one in rng.sample(string.ascii_uppercase, 12):
        groups.append([Mark(f"letter {one}", text(one, 50, 92, 115, "currentColor", "middle", 0.09), "solid")])
    for _ in range(30):
        stem = word(rng)[:4]
        words = [stem + ending for ending in rng.sample(["al", "er", "ing", "ty", "ox", "um"], 3)]
        groups.append([Mark(f"word {one}", text(one, 50, 58, 26, "currentColor", "middle"), "word") for one in words])
    for number in range(40):
        badge, ink = f'<g fill="{color(rng, 0, 160)}">{rng.choice(PLAIN_SHAPES[:2])}</g>', color(rng, 150, 255)
        letters = [text(one, 50, 70, 56, "currentColor", "middle", 0.06) for one in rng.sample("EFHILNTVZ147+=", 3)]
        signs = [f'<path transform="translate(50 50)" d="{marks.figure(rng, 45)}z" fill="currentColor"/>' for _ in "12"]
        style = f'color="{rng.choice([ink, "white"])}"'
        glyphs = enumerate(rng.sample(letters + signs, 5))
        groups.append([Mark(f"button {number} {i}", f"{badge}<g {style}>{one}</g>", "colored") for i, one in glyphs])
    for number in range(60):
        figures = Mark(f"figures {number}", marks.mark(rng).replace("black", "currentColor"), "solid")
        groups += [[emblem(rng, number)], [figures, altered(figures, rng)]]
    return groups


def all_families(seed: int, rng: random.Random) -> list[list[Mark]]:
    """Most icons of a library are by one artist, which is what makes them alike."""
    groups = drawn_marks(rng)
    for some, most in (
        (icons(*ICONS[seed % len(ICONS)], rng), 750),
        (in_two_inks(*EMOJI[seed % len(EMOJI)]), 400),
        (in_colors_alone(PICTURES[seed // 2 % len(PICTURES)]), 300),
        (in_two_inks(*COINS), 150),
        (brands(rng), 500),
    ):
        groups += rng.sample(some, min(most, len(some)))
    rng.shuffle(groups)
    return groups


def sheet(chosen: list[Mark], rng: random.Random) -> Drawing:
    """Marks in a grid, at any turn, with wires across them."""
    markup, sightings = "", []
    for cell, mark in enumerate(chosen):
        x, y, size = (
            cell % 4 * 230 + rng.uniform(100, 140),
            cell // 4 * 230 + rng.uniform(100, 140),
            rng.uniform(60, 180),
        )
        markup += marks.placed(inked(mark, color(rng, 0, 130)), x, y, size, rng.choice([0, rng.uniform(0, 360)]))
        sightings.append(Sighting(mark, complex(x, y), size))
    return Drawing(draw(markup + wires(sightings, 7, rng), 940, 710), sightings)


def wires(sightings: list[Sighting], count: int, rng: random.Random) -> str:
    ends = ([one.center + rng.gauss(0, 9) * (1 + 1j) for one in rng.sample(sightings, 2)] for _ in range(count))
    path = "".join(f"M{a.real} {a.imag}H{b.real}V{b.imag}" for a, b in ends)
    return f'<path d="{path}" fill="none" stroke="#111" stroke-width="{rng.uniform(1.5, 3.5)}"/>'


def plan(chosen: list[Mark], rng: random.Random) -> Drawing:
    """One bit a pixel: rows of line symbols, most with their backs in a wall."""
    markup, sightings, pen = "", [], rng.uniform(2, 7)
    for cell, mark in enumerate(chosen):
        size, wall, is_free = rng.uniform(100, 230), cell // 6 * 380 + 60, rng.random() < 0.3
        x, y = cell % 6 * 340 + 180, wall + size / 2 + 65 * is_free
        markup += marks.placed(inked(mark, pen=pen * 100 / size), x, y, size, is_free * rng.uniform(0, 360))
        markup += f'<rect x="{x - 170}" y="{wall - 35}" width="340" height="35"/>'
        rails = "".join(f"M{x - 170} {wall + 270 + 22 * k}h340" for k in range(3)) + f"M{x} {wall + 255}v80"
        markup += f'<path d="{rails}" stroke="black" stroke-width="{pen}"/>' * (cell // 6 % 2)
        sightings.append(Sighting(mark, complex(x, y), size))
    image = draw(markup + wires(sightings, 9, rng), 2060, 1560)
    return Drawing(image.convert("1", dither=Image.Dither.NONE).convert("L"), sightings)


def screen(chosen: list[Mark], rng: random.Random) -> Drawing:
    """Small marks on buttons, beside words."""
    markup, sightings = "", []
    for cell, mark in enumerate(chosen):
        size = rng.uniform(16, 48) if mark.kind != "word" else rng.uniform(50, 80)
        x, y = cell % 4 * 190 + 50 + rng.random(), cell // 4 * 70 + 40 + rng.random()
        button = f'<rect x="{x - 42}" y="{y - 28}" width="175" height="56" rx="6" fill="#eee" stroke="#bbb"/>'
        markup += button * rng.randint(0, 1) + marks.placed(inked(mark, color(rng, 0, 130)), x, y, size)
        markup += text(word(rng), x + size / 2 + 8, y + 5, rng.uniform(12, 17), "#222")
        sightings.append(Sighting(mark, complex(x, y), size))
    return Drawing(draw(markup, 780, 440), sightings)


def as_kept(mark: Mark, markup: str, rng: random.Random) -> Drawing:
    """How a library holds a mark."""
    chance = rng.random()
    is_logo = mark.name.startswith(("brand", "token"))
    if chance < (0.6 if is_logo else 0.2):
        return tight(alone(mark, markup, 280, 1, None))
    if chance > (0.7 if is_logo else 0.88):
        return rng.choice(
            [pairs.on_a_badge, pairs.on_a_badge, pairs.on_a_badge, pairs.with_its_name, pairs.small, pairs.redrawn]
        )(mark, markup, rng)
    return pairs.as_held(mark, markup, rng)


@cache
def likeness_map(mark: Mark) -> np.ndarray:
    """Where the mark's edges are, roughly, in each of eight poses: rows of length 1."""
    image = tight(alone(mark, inked(mark), 96, 1, None)).image.resize((40, 40))
    pixels = np.pad(np.asarray(image.convert("RGBa"), float), ((2, 2), (2, 2), (0, 0)))
    edges = gaussian_filter(np.minimum(np.hypot(*np.gradient(pixels, axis=(0, 1))).max(axis=2), 60), 1)
    poses = np.array([np.rot90(side, turns).ravel() for side in (edges, edges.T) for turns in range(4)]) - edges.mean()
    return poses / (np.linalg.norm(poses[0]) + 1e-9)


@cache
def are_twins(one: Mark, other: Mark) -> bool:
    """Packs draw one heart or one star many times. Those of one pack must be nearer still to be one mark."""
    if "altered" in one.name + other.name and one.name.split(" altered")[0] == other.name.split(" altered")[0]:
        return False
    pack, other_pack = one.name.split()[0], other.name.split()[0]
    upright, *turned = likeness_map(one) @ likeness_map(other)[0]
    return max(turned) > 0.97 or upright > (0.8 if pack != other_pack else 0.88 if pack == "brand" else 0.97)


def plain_shapes() -> Iterator[Drawing]:
    """Most libraries have some, and most marks have one for a part."""
    for shape in PLAIN_SHAPES:
        mark = Mark(f"shape {shape}", f'<g fill="currentColor">{shape}</g>', "solid")
        yield alone(mark, inked(mark), 256, 0.75)


def corpus(seed: int, queries: int) -> tuple[Iterator[Drawing], Iterator[tuple[str, Drawing]]]:
    """The library's images, and the queries with the names of their edits. Draw all of the first before the second."""
    rng = random.Random(seed)
    groups, symbols = all_families(seed, rng), line_symbols(rng, 20) + wiring_symbols(rng, 12)
    held, strangers = groups[: len(groups) * 4 // 5], [group[0] for group in groups[len(groups) * 4 // 5 :]]
    looks = {mark.name: inked(mark) if rng.random() < 0.7 else in_colors(mark, rng) for one in groups for mark in one}
    kept = [rng.choice(group[:2]) for group in held]
    alike = [[mark for mark in group[:5] if mark != one] for group, one in zip(held, kept, strict=True) if group[1:]]
    one_ink = [mark for mark in kept if mark.kind != "colored"]
    on_screens, on_photographs = rng.sample(one_ink, 120), rng.sample(kept, 24)
    furniture = [mark for group in symbols for mark in group]
    redrawn = [mark for mark in kept if mark.redrawings for _ in range(3 if mark.name.startswith("brand") else 1)]

    def library() -> Iterator[Drawing]:
        yield from (as_kept(mark, looks[mark.name], rng) for mark in kept)
        yield from (sheet(rng.sample(one_ink, 12), rng) for _ in range(24))
        yield from (screen(rng.sample(on_screens, 24), rng) for _ in range(12))
        yield from (pairs.on_a_photograph(mark, looks[mark.name], rng) for mark in on_photographs)
        yield from (plan(rng.choices(furniture, k=24), rng) for _ in range(11))
        yield from plain_shapes()

    def asked() -> Iterator[tuple[str, Drawing]]:
        for _ in range(queries):
            (edit,) = rng.choices(list(EDITS), list(EDITS.values()))
            pools = [kept, redrawn, rng.choice(alike), strangers, furniture, on_screens, on_photographs, one_ink]
            (pool,) = rng.choices(pools, SHARES)
            mark = rng.choice(pool)
            markup, name = looks.get(mark.name, ""), ""
            if pool is furniture:
                edit = pairs.in_its_own_pen
            elif pool is on_screens:
                edit = pairs.small
            elif pool is one_ink:
                edit = rng.choice(COARSE_EDITS)
                if mark.kind == "solid" and "altered" not in mark.name and rng.random() < 0.8:
                    mark = altered(mark, rng)
                    markup = inked(mark)
            elif pool is redrawn:
                mark = mark._replace(markup=rng.choice(mark.redrawings), redrawings=())
                mark = mark._replace(kind="solid" if "currentColor" in mark.markup else "colored")
                edit, markup, name = rng.choice(REDRAWN_EDITS), inked(mark), "by another artist, "
            elif pool is not kept and rng.random() < 0.75:
                edit = rng.choice(CLEAN_EDITS)
            elif rng.random() < 0.03:
                edit = pairs.as_held
            yield name + edit.__name__, edit(mark, markup, rng)

    return library(), asked()
