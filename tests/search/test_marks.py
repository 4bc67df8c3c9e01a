"""The same mark, though not the same drawing of it."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from search.artwork import (
    HOOK,
    at,
    found,
    hits,
    icon,
    image,
    mapped,
    mark,
    on_photograph,
    only,
    outline,
    outline_of,
    photograph,
)

from lshsk.api.sources import as_picture
from lshsk.search.describe.fringes import without_fringes
from lshsk.search.memory import MemoryLibrary


@pytest.mark.parametrize("way", ["scale(1.04 1)", "scale(1 1.4)", "skewX(18)"])
def test_a_stretched_mark_gives_its_affine_map(library, way):
    hit = only(library, outline(f'<g transform="translate(170 170) {way}">{at(mark(4), 0, 0, 200)}</g>', 340))
    drawn = {
        "scale(1.04 1)": [[1.04, 0], [0, 1]],
        "scale(1 1.4)": [[1, 0], [0, 1.4]],
        "skewX(18)": [[1, 0.325], [0, 1]],
    }
    assert hit.path == "4"
    assert np.array(hit.transform)[:, :2] @ drawn[way] == pytest.approx(1.28 * np.eye(2), abs=0.02)


def test_an_unstretched_mark_gives_a_similarity(library):
    (a, b, _), (c, d, _) = only(library, icon(mark(4), 90, angle=20)).transform
    assert (a, b) == pytest.approx((d, -c), abs=1e-9)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_mark_seen_at_a_slant(library, seed):
    view = 1.25, 0.2, -45, 0.05, 1.3, -35, 0.0002, 0.0014
    slanted = image(at(mark(seed), 128, 128, 220)).transform(
        (300, 300), Image.Transform.PERSPECTIVE, view, 2, 1, "white"
    )
    hit = only(library, outline_of(slanted))
    assert (hit.path, hit.score > 0.9) == (str(seed), True)


def test_two_inks_are_the_same_mark_as_one():
    halves = '<linearGradient id="g"><stop offset=".5" stop-color="#d22"/><stop offset=".5" stop-color="#22d"/>'
    colored = icon(f'{halves}</linearGradient><g fill="url(#g)">{mark(7)}</g>')
    assert found(MemoryLibrary([colored]), icon(mark(7))) == found(MemoryLibrary([icon(mark(7))]), colored) == [0]


def badge(seed):
    white = at(mark(seed).replace("white", "#235"), 128, 128, 170, style='fill="white"')
    return f'<rect x="8" y="8" width="240" height="240" rx="56" fill="#235"/>{white}'


def lockup(seed, size=60):
    picture = image(at(mark(seed), 10 + size / 2, 60, size), 300, 120)
    ImageDraw.Draw(picture).text((size + 18, 60), "Weathervane", "black", ImageFont.load_default(36), "lm")
    return picture


def test_either_image_may_hold_more_besides(library):
    for seed in range(8, 16):
        for more in outline(badge(seed)), outline_of(lockup(seed)):
            assert found(library, more) == [seed]
            assert found(MemoryLibrary([more]), icon(mark(seed))) == [0]


def test_the_query_box_is_the_part_that_matched():
    hit = only(MemoryLibrary([icon(HOOK, 200)]), outline(at(HOOK, 60, 70, 100) + at(mark(0), 220, 70, 120), 300, 140))
    assert hit.query_box == pytest.approx((25, 30, 75, 75), abs=1)
    assert hit.box == pytest.approx((30, 20, 150, 150), abs=2)


def test_every_mark_on_a_page_of_cards(library):
    places = [(40 + 230 * (seed % 4), 40 + 150 * (seed // 4)) for seed in range(12)]
    cards = "".join(f'<rect x="{x}" y="{y}" width="210" height="130" rx="9" fill="#eee"/>' for x, y in places)
    marks = "".join(at(mark(seed), x + 40, y + 40, 48) for seed, (x, y) in enumerate(places))
    assert sorted(found(library, outline(cards + marks, 1000, 520), top=None)) == list(range(12))


def tight_cutout(markup, side=200):
    alpha = image(at(markup, side / 2, side / 2, side), side).convert("L").point(lambda level: 255 - level)
    return Image.merge("LA", [Image.new("L", alpha.size), alpha]).crop(alpha.getbbox())


def test_a_mark_whose_sides_lie_along_its_frame():
    flag = '<path d="M0 0H100L55 45L100 100H0z"/>'
    library = MemoryLibrary([outline_of(tight_cutout(flag)), *(icon(mark(seed)) for seed in range(20))])
    hit = only(library, outline(at(flag, 128, 128, 150)))
    assert (hit.path, hit.scale) == ("0", pytest.approx(200 / 150, rel=0.01))


@pytest.mark.parametrize(("opacity", "least"), [(1, 10), (0.55, 9)])
def test_marks_on_photographs(library, opacity, least):
    seen = [(seed, hit) for seed in range(10) for hit in hits(library, outline_of(on_photograph(seed, opacity)))]
    for seed, hit in seen:
        assert (hit.path, *mapped(hit, 130, 180)) == (str(seed), *[pytest.approx(128, abs=1.5)] * 2)
    assert len(dict(seen)) == len(seen) >= least
    assert not hits(library, outline_of(photograph(0)))


def test_an_indexed_photograph_is_found_by_its_mark():
    library = MemoryLibrary([outline_of(on_photograph(seed)) for seed in range(3)])
    assert [found(library, icon(mark(seed))) for seed in range(3)] == [[0], [1], [2]]


def test_a_large_photograph_keeps_its_coordinates(library):
    large = np.asarray(on_photograph(1).resize((1280, 1280), Image.Resampling.BICUBIC), float)
    grainy = (large + np.random.default_rng(0).normal(0, 3, large.shape)).clip(0, 255).astype(np.uint8)
    assert mapped(only(library, outline_of(grainy)), 520, 720) == pytest.approx((128, 128), abs=2)


def test_a_mark_under_a_watermark(library):
    stamp, picture = Image.new("L", (256, 256)), image(at(mark(5), 128, 128, 256))
    for y in range(20, 256, 60):
        ImageDraw.Draw(stamp).text((5, y), "sample, not for sale", 120, ImageFont.load_default(28))
    picture.paste("gray", mask=stamp.rotate(25, Image.Resampling.BICUBIC))
    assert found(library, outline_of(picture)) == [5]


@pytest.mark.parametrize("order", [1, -1])
def test_sub_pixel_text_is_plain_text(order):
    words, wide = ["Archive", "Forward", "Trash", "Settings"], Image.new("L", (1080, 120), 255)
    for place, word in enumerate(words):
        ImageDraw.Draw(wide).text((30 + 270 * place, 36), word, 0, ImageFont.load_default(42))
    stripes = ndimage.uniform_filter1d(np.asarray(wide.reduce((1, 3))), 3).reshape(40, 360, 3)
    menu = MemoryLibrary([outline_of(stripes[..., ::order].copy())])
    for left in range(0, 360, 90):
        assert (
            mapped(only(menu, outline_of(wide.reduce(3).crop((left, 0, left + 90, 40)))), 30, 20)[0] // 90 == left / 90
        )


def ruler():
    ticks = "".join(f"M{12 + 8 * i} 6v{16 if i % 10 else 32}" for i in range(40))
    return image(f'<path d="M6 6H334V70H6z{ticks}" fill="none" stroke="black" stroke-width="2"/>', 340, 76)


def page_of_text():
    picture, rng = Image.new("L", (420, 420), 255), np.random.default_rng(0)
    for top in range(4, 400, 26):
        ImageDraw.Draw(picture).text(
            (4, top), "".join(rng.choice(list("stone lead "), 44)), 0, ImageFont.load_default(20)
        )
    return picture


SELVES = {
    "ruler": ruler,
    "text": page_of_text,
    "bars": lambda: image(
        "".join(f'<rect x="{x}" width="{x % 7 + 2}" height="99"/>' for x in range(9, 240, 13)), 256, 99
    ),
    "disc": lambda: image('<circle cx="128" cy="128" r="90"/>'),
    "corner": lambda: image('<path d="M100 90H256V256H100z"/>'),
    "tiny": lambda: image(at(HOOK, 6, 6, 12), 12),
    "photograph": lambda: photograph(3),
}


@pytest.mark.parametrize("name", SELVES)
def test_an_indexed_image_finds_itself(name):
    own = outline_of(SELVES[name]())
    first = hits(MemoryLibrary([own, *(icon(mark(seed)) for seed in range(5))]), own)[0]
    assert first.path == "0"
    assert (first.scale, first.angle, *first.box) == pytest.approx((1, 0, *first.query_box), abs=0.5)


def test_red_beside_blue_is_no_fringe():
    halves = '<path d="M20 20H64V108H20z" fill="#d22"/><path d="M64 20H108V108H64z" fill="#22d"/>'
    picture = as_picture(image(f'{halves}<circle cx="42" cy="64" r="15" fill="white"/>', 128))
    assert np.array_equal(without_fringes(picture).pixels, picture.pixels)
