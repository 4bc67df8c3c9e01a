"""Spoiled pictures trace to about the curves of their clean originals."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from scenes import BELL, FLAG, draw, errors, jpeg, outline_gap, photograph, picture, scan, stored

import lshsk
from lshsk.core.sketch.render import render
from lshsk.core.trace.canvas import Canvas
from lshsk.core.trace.probe import probe
from lshsk.core.trace.restore.restorer import MAX_BLUR

SPOILERS = {
    "jpeg 50": lambda image: jpeg(image, 50),
    "jpeg 95": lambda image: jpeg(image, 95),
    "scan": scan,
    "blur": lambda image: image.filter(ImageFilter.GaussianBlur(1.5)),
    "resized": lambda image: image.resize((340, 340), Image.Resampling.LANCZOS).resize(
        image.size, Image.Resampling.LANCZOS
    ),
}


@pytest.mark.parametrize("markup", [BELL, FLAG], ids=["bell", "flag"])
@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_the_curves_are_those_of_the_clean_original(spoil, markup):
    image = draw(markup, scale=2, fineness=4)
    clean, spoiled = stored(image), stored(spoil(image))
    assert outline_gap(spoiled, clean) < 0.2
    # A coarse JPEG bends the edges between hues block by block.
    assert len(spoiled.outline()) <= (3 if spoil is SPOILERS["jpeg 50"] else 2) * len(clean.outline()) + 4
    assert not spoiled.insets


def test_a_scan_keeps_its_uneven_light():
    scanned = scan(draw(BELL))
    assert errors(stored(scanned), scanned)[:, :12].mean() < 5.2


@pytest.mark.parametrize("tolerance", [0, 5, 30])
@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_a_tolerance_that_is_asked_for_holds_in_noise_too(spoil, tolerance):
    image = spoil(draw(FLAG))
    assert errors(stored(image, tolerance), image).max() <= tolerance


def test_grain_that_clips_at_white_is_still_grain():
    image = draw(BELL, scale=3, fineness=2)
    grain = np.random.default_rng(0).normal(0, 6, (384, 384))
    scanned = (0.985 * np.asarray(image.filter(ImageFilter.GaussianBlur(1))) + grain).clip(0, 255)
    assert outline_gap(stored(scanned), stored(image)) < 0.2


def test_fine_clean_detail_is_not_taken_for_noise():
    page = Image.new("L", (300, 200), 255)
    for line in range(10):
        ImageDraw.Draw(page).text((5, 15 * line), "The quick brown fox, 0123456789 times", 210, font_size=11)
    page.paste(235, (10, 180, 290, 181))
    assert errors(stored(page), page)[175:185].max() <= 2


def test_a_thin_line_in_a_jpeg_stays_whole():
    image = draw('<circle cx="64" cy="64" r="40" fill="none" stroke="black" stroke-width="1.3"/>')
    assert outline_gap(stored(jpeg(image, 70)), stored(image)) < 0.15


def in_linear_light(markup):
    light = (np.asarray(draw(markup, scale=8, fineness=1).convert("RGB")) / 255) ** 2.2
    return (255 * light.reshape(128, 8, 128, 8, 3).mean(axis=(1, 3)) ** (1 / 2.2)).round()


HARDER = {
    "dithered": lambda markup: draw(markup).convert("RGB").convert("P").convert("RGB"),
    "blown up": lambda markup: draw(markup, scale=1 / 3).resize((128, 128), Image.Resampling.BICUBIC),
    "linear light": in_linear_light,
}


@pytest.mark.parametrize("spoil", HARDER.values(), ids=HARDER)
def test_the_paints_are_those_of_the_clean_original(spoil):
    clean, spoiled = stored(draw(FLAG)), stored(spoil(FLAG))
    assert outline_gap(spoiled, clean) < (0.05 if spoil is in_linear_light else 0.25)
    assert np.abs(np.sort(spoiled.paints, axis=0).astype(int) - np.sort(clean.paints, axis=0)).max() <= 6
    assert not len(spoiled.dots)


def test_one_clear_pixel_does_not_hide_the_damage():
    image = draw(FLAG).resize((192, 192), Image.Resampling.BICUBIC).convert("RGBA")
    opaque = stored(image)
    image.putpixel((0, 0), (0, 0, 0, 0))
    assert len(stored(image).outline()) <= len(opaque.outline()) + 8


@pytest.mark.parametrize(("ink", "width"), [("black", 0.35), ("#ccc", 1), ("#c22", 1.2)])
def test_a_fine_or_faint_line_beside_solid_ink_is_kept(ink, width):
    markup = f'<path d="M8 8h40v24H8z"/><path d="M8 70L120 93" stroke="{ink}" stroke-width="{width}"/>'
    sketch = stored(jpeg(draw(markup), 92))
    darkest = render(sketch).pixels.mean(axis=2)[60:, 12:116].min(axis=0)
    assert (darkest < 240).mean() > 0.97


def test_a_compressed_gradient_is_one_paint_and_not_bands():
    stops = '<stop stop-color="#f80"/><stop offset="1" stop-color="#a05"/>'
    markup = f'<linearGradient id="g">{stops}</linearGradient><circle cx="64" cy="64" r="50" fill="url(#g)"/>'
    sketch = stored(jpeg(draw(markup, scale=2, fineness=2), 90))
    assert len(sketch.paints) == 2
    assert errors(sketch, draw(markup, scale=2, fineness=2)).mean() < 1.5


def test_a_large_flat_shape_is_not_taken_for_uneven_light():
    image = draw('<path d="M70 8h50v56H70z" fill="#ccc"/><circle cx="34" cy="94" r="26" fill="#444"/>')
    grainy = np.asarray(image) + np.random.default_rng(0).normal(0, 4, (128, 128))
    assert not stored(grainy.clip(0, 255)).shadings


def test_a_large_picture_is_solved_in_bands_with_no_seam_and_keeps_a_rare_color():
    markup = '<circle cx="64" cy="64" r="60"/><circle cx="8" cy="120" r="1" fill="red"/>'
    sketch = stored(jpeg(draw(markup, scale=7, fineness=1), 85))
    assert len(sketch.paints) == 3
    assert len(sketch.outline()) <= 16


def test_a_small_painted_picture_is_not_forced_into_flat_paints():
    image = photograph(40).filter(ImageFilter.UnsharpMask(1, 200, 0))
    assert errors(stored(image), image).mean() < 5


def test_the_soft_part_of_a_picture_has_its_own_blur():
    markup = "".join(f'<rect x="{12 + 15 * n}" y="14.3" width="{2 + n / 2}" height="{20 + 9 * n}"/>' for n in range(7))
    truth = draw(markup, scale=4, fineness=2)
    sharp, soft = truth.reduce(4), truth.filter(ImageFilter.GaussianBlur(3.4)).reduce(4)
    sketch = stored(jpeg(Image.fromarray(np.vstack([sharp, sharp, soft])), 90))
    assert errors(sketch, np.vstack([truth] * 3))[-truth.height :].mean() < 0.4


def test_black_on_white_that_was_blown_up_has_two_paints():
    page = Image.new("L", (1200, 240), 255)
    ImageDraw.Draw(page).text((20, 20), "HELIUM", 0, font_size=190, stroke_width=3)
    assert len(stored(page.reduce(6).resize((400, 80), Image.Resampling.BICUBIC)).paints) == 2


@pytest.mark.parametrize("quality", [75, 90])
def test_a_thin_line_in_a_jpeg_keeps_its_hue(quality):
    swatches = '<path d="M8 8h20v20H8z" fill="#777"/><path d="M38 8h20v20H38z" fill="#d0707f"/>'
    wires = "".join(f'<path d="M{26.3 + 24.3 * n} 40V120" stroke="#d0707f" stroke-width="1.5"/>' for n in range(4))
    drawn = render(stored(jpeg(draw(swatches + wires), quality))).pixels[50:110].astype(int)
    is_line = drawn[..., 1] < 200
    assert (drawn[..., 0] > drawn[..., 1] + 20)[is_line].mean() > 0.9


def test_the_points_of_small_print_outlast_the_noise_around_it():
    page = Image.new("L", (880, 200), 255)
    ImageDraw.Draw(page).text((12, 10), "making nested figures, with lists\n" * 3, 0, font_size=52, spacing=2)
    page = page.reduce(4)
    places = [(20 + 30 * n, 47) for n in range(6)]
    for place in places:
        page.putpixel(place, 0)
    drawn = render(lshsk.sketch(jpeg(page, 60), colors=2)).pixels
    assert all(drawn[y, x, 0] < 200 for x, y in places)


def test_a_saturated_color_is_not_dulled_by_its_clipped_noise():
    markup = '<circle cx="64" cy="64" r="60" fill="#ff007a"/><path d="M30 90L64 20 98 90 64 60z" fill="white"/>'
    red, green, _ = stored(jpeg(draw(markup), 75)).paints[1]
    assert (red, green) == (255, 0)


def test_fine_lines_in_a_strong_hue_are_still_flat_paints():
    rings = "".join(f'<circle cx="64" cy="64" r="{radius}"/>' for radius in range(6, 46, 7))
    markup = (
        f'<circle cx="64" cy="64" r="62" fill="#1061e3"/><g fill="none" stroke="white" stroke-width="4.5">{rings}</g>'
    )
    sketch = stored(jpeg(draw(markup), 60))
    assert not sketch.insets
    assert not len(sketch.dots)


def test_narrow_bands_side_by_side_are_not_taken_for_blur():
    shades = "#269", "#9ab", "#cdd", "#eef"
    markup = "".join(f'<circle cx="32" cy="32" r="{29 - 3 * n}" fill="{shade}"/>' for n, shade in enumerate(shades))
    image = draw(markup, 64, 3, None, 2).resize((64, 64), Image.Resampling.LANCZOS)
    assert probe(Canvas(picture(image).pixels)).blur < MAX_BLUR


@pytest.mark.parametrize("spoil", [HARDER["dithered"], lambda markup: jpeg(draw(markup), 70)], ids=["dither", "jpeg"])
def test_a_pale_page_on_white_is_a_paint_and_not_uneven_light(spoil):
    sketch = stored(spoil('<path d="M14 20h100v92H14z" fill="#f3eef8" stroke="#b4acbc" stroke-width="7"/>'))
    assert not sketch.shadings
    assert np.abs(render(sketch).pixels[64, 64].astype(int) - (0xF3, 0xEE, 0xF8)).max() <= 4


def shrunk(markup, side=64):
    return draw(markup, side, 3, fineness=2).resize((side, side), Image.Resampling.BICUBIC)


def test_small_shapes_whose_color_lies_between_two_others_are_kept():
    body = '<circle cx="32" cy="32" r="29" fill="#ccd6dd"/><circle cx="32" cy="48" r="7" fill="#67757f"/>'
    windows = "".join(f'<circle cx="{15.3 + 6.7 * n}" cy="{28 - n}" r="2.2" fill="#9aaab4"/>' for n in range(6))
    drawn = render(stored(jpeg(shrunk(body + windows), 97))).pixels.astype(int)
    assert max(abs(drawn[28 - n, round(15 + 6.7 * n)] - (0x9A, 0xAA, 0xB4)).max() for n in range(6)) <= 10


def test_a_narrow_band_of_a_near_gray_is_a_paint():
    markup = '<circle cx="32" cy="32" r="29" fill="#58595b"/><path d="M12 30h40v16H12z" fill="#808285"/>'
    markup += '<path d="M12 26.4h40V30H12z" fill="#939598"/>'
    assert abs(render(stored(jpeg(shrunk(markup), 97))).pixels[28, 32].astype(int) - 0x95).max() <= 5


def test_a_thin_line_across_two_rows_is_no_wide_pale_one():
    markup = '<circle cx="32" cy="18" r="14" fill="#933"/><path d="M6 40h52M6 47h52M6 54h52" stroke="#933"/>'
    assert len(stored(draw(markup, 64, 3).resize((64, 64), Image.Resampling.LANCZOS)).paints) == 2


def test_a_lone_pixel_takes_no_color_but_its_own():
    image = draw(FLAG).resize((192, 192), Image.Resampling.BICUBIC).convert("RGBA")
    image.putpixel((0, 0), (0, 0, 0, 0))
    assert render(stored(image)).pixels[0, 0, 3] < 128


@pytest.mark.parametrize("color", ["#7d59b5", "#048657", "#0e0e21"])
def test_a_compressed_disc_that_touches_the_frame_is_a_disc_of_one_paint(color):
    sketch = stored(jpeg(draw(f'<circle cx="64" cy="64" r="64" fill="{color}"/>'), 75))
    assert (len(sketch.paints), len(sketch.outline())) == (2, 2)


def test_smeared_chroma_makes_no_second_paint_of_thin_lines():
    rings = "".join(f'<circle cx="64" cy="64" r="{radius}"/>' for radius in range(8, 44, 7))
    markup = (
        f'<circle cx="64" cy="64" r="62" fill="#1061e3"/><g fill="none" stroke="white" stroke-width="3">{rings}</g>'
    )
    assert len(stored(jpeg(draw(markup), 75)).paints) == 2


@pytest.mark.parametrize("side", [160, 230, 256])
def test_an_enlarged_picture_is_not_traced_step_by_step(side):
    assert len(stored(draw(FLAG).resize((side, side), Image.Resampling.BICUBIC)).outline()) <= 24


def test_a_large_page_keeps_the_colors_of_its_few_thin_marks():
    rings = "".join(f'<circle cx="{100 + n % 12 * 57}" cy="{40 + n // 12 * 61}" r="12"/>' for n in range(144))
    marks = '<path d="M41 50h2v150h-2z" fill="#e00"/><path d="M20 251h40v1H20z" fill="#04f"/>'
    markup = f'<g fill="none" stroke="black" stroke-width="3">{rings}</g>{marks}'
    drawn = render(stored(jpeg(draw(markup, 768, fineness=1), 90))).pixels.astype(int)
    assert np.diff(drawn[100, 41, :2]) < -80
    assert np.diff(drawn[251, 40, ::2]) > 60


@pytest.mark.parametrize("colors", [("#ff9500", "#f05a22"), ("#41d1ff", "#bd34fe")])
def test_a_compressed_gradient_is_kept_though_its_bands_have_merged(colors):
    stops = '<stop stop-color="{}"/><stop offset="1" stop-color="{}"/>'.format(*colors)
    markup = f'<linearGradient id="g" y2="1">{stops}</linearGradient><path d="M6 8h116L64 122z" fill="url(#g)"/>'
    image = draw(markup, scale=1.5)
    sketch = stored(jpeg(image, 80))
    assert len(sketch.paints) == 2
    assert errors(sketch, image).mean() < 0.6


def test_a_page_in_dim_light_is_curves():
    lines = "".join(f'<path d="M{n} 8V120M8 {n}H120" stroke="#333" stroke-width="1.5"/>' for n in range(14, 120, 20))
    dim = np.asarray(draw(lines, scale=2).convert("L").filter(ImageFilter.GaussianBlur(0.7))) * np.linspace(
        0.17, 0.6, 256
    )
    sketch = stored((dim + np.random.default_rng(0).normal(0, 2, dim.shape)).clip(0, 255))
    assert (len(sketch.paints), sketch.insets) == (2, ())


def test_thin_lines_in_dither_make_no_pale_paint():
    markup = '<circle cx="64" cy="40" r="30" fill="#ff6c2c"/><path d="M9 90h110M9 104h110" stroke="#ff6c2c"/>'
    assert len(stored(HARDER["dithered"](markup)).paints) == 2


def test_small_print_keeps_its_dark_ink():
    page = Image.new("L", (800, 240), 255)
    ImageDraw.Draw(page).text((20, 20), "overflowing masses\n" * 2, 20, font_size=80, stroke_width=2)
    assert stored(page.resize((100, 30), Image.Resampling.LANCZOS)).paints.min() < 50


def test_a_wide_ring_of_a_near_color_is_no_speck():
    rings = ("#f4f2ed", 62), ("white", 46), ("#69b53f", 39)
    markup = "".join(f'<circle cx="64" cy="64" r="{radius}" fill="{color}"/>' for color, radius in rings)
    assert render(stored(jpeg(draw(markup), 90))).pixels[64, 21].min() > 250


def lettering(text, size):
    """Three lines, drawn eight times as fine as a page of 128 pixels."""
    page = Image.new("RGB", (1024, 1024), "white")
    ImageDraw.Draw(page).text((40, 40), f"{text}\n" * 3, "black", font_size=8 * size)
    return page


def test_thin_letters_that_were_blown_up_are_not_traced_step_by_step():
    assert len(stored(lettering("Hamburg", 30).reduce(16).resize((128, 128), Image.Resampling.BICUBIC)).outline()) < 350


def test_small_letters_stay_round():
    page = lettering("geese sob 0869", 12).reduce(2)
    assert errors(stored(page.resize((128, 128), Image.Resampling.LANCZOS)), page).mean() < 2.15


def test_the_tips_of_discs_grow_no_spurs():
    markup = "".join(f'<circle cx="{12.3 + 15.1 * (n % 8)}" cy="{12.1 + 15.13 * (n // 8)}" r="4"/>' for n in range(49))
    sketch = stored(draw(markup, scale=2).resize((128, 128), Image.Resampling.LANCZOS))
    assert len(sketch.outline()) == 2 * 49
    assert errors(sketch, draw(markup, scale=4, fineness=2)).mean() < 0.19


@pytest.mark.parametrize("width", [2.5, 5])
def test_sharpening_makes_no_darker_paint_of_thin_shapes(width):
    rings = "".join(f'<circle cx="96" cy="{y}" r="11"/>' for y in (24, 64, 104))
    markup = f'<circle cx="36" cy="64" r="28" fill="#3eb049"/><g fill="none" stroke="#3eb049" stroke-width="{width}">'
    image = draw(f"{markup}{rings}</g>").filter(ImageFilter.GaussianBlur(0.6))
    assert len(stored(jpeg(image.filter(ImageFilter.UnsharpMask(1.5, 70, 0)), 90)).paints) == 2


def test_flat_tints_with_smeared_borders_are_no_gradient():
    tints = (56, "#ffe0b2"), (36, "#fff3e0"), (16, "white")
    markup = "".join(f'<path d="M64 {y}l44 26-44 26-44-26z" fill="{tint}"/>' for y, tint in tints)
    assert not stored(jpeg(draw(f'<path d="M6 6h116v116H6z" fill="#fb8c00"/>{markup}', scale=1.5), 70)).shadings


def test_crowded_details_of_a_clean_icon_get_no_stray_paints_and_keep_its_bound():
    discs = (9, "#222"), (7.6, "#fc2"), (5, "#d22"), (3.6, "white"), (2, "#222")
    places = [f'cx="{18 + 23 * (n % 5)}" cy="{18 + 23 * (n // 5)}"' for n in range(25)]
    image = draw("".join(f'<circle {at} r="{radius}" fill="{color}"/>' for at in places for radius, color in discs))
    sketch = stored(image)
    assert len(sketch.paints) == 4
    assert errors(sketch, image).max() < 20


def test_a_drawing_in_web_colors_is_seen_to_be_dithered():
    assert probe(Canvas(picture(HARDER["dithered"](BELL)).pixels)).is_soft


def test_linear_light_shows_in_the_hue_of_thin_lines():
    rings = "".join(f'<circle cx="64" cy="64" r="{radius}"/>' for radius in range(10, 60, 7))
    pixels = in_linear_light(f'<g fill="none" stroke="#d22" stroke-width="3">{rings}</g>')
    assert probe(Canvas(picture(pixels).pixels)).gamma > 1


def test_specks_too_faint_to_keep_do_not_tint_their_ground():
    specks = "".join(f'<circle cx="{x}" cy="{y}" r="0.6"/>' for x in range(30, 100, 6) for y in range(36, 96, 6))
    image = draw(f'<circle cx="64" cy="64" r="50" fill="#c8a888"/><g fill="#a88868">{specks}</g>', scale=2)
    assert stored(image.resize((128, 128), Image.Resampling.LANCZOS)).paints[1].tolist() == [0xC8, 0xA8, 0x88]
