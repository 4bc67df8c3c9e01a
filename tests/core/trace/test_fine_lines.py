"""A thin line keeps its own color and its two borders, whatever lies on either side of it."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scenes import draw, errors, jpeg, picture, stored

from lshsk.core.sketch.faces import regions_of
from lshsk.core.trace.sketcher import trace

COLORS = [
    ("#f0f0f0", "#787878", "#e1e1e1"),
    ("white", "black", "#4080e0"),
    ("white", "black", "#999"),
    ("#203080", "white", "#c03030"),
]
"""Outside the line, of the line, and inside it."""
BETWEEN = ("white", "#aaa", "#404040")
SHAPES = [
    'circle cx="20.2" cy="19.7" r="14"',
    'ellipse rx="16" ry="9" transform="translate(20 20) rotate(40)"',
    'rect x="6" y="8" width="28" height="23" rx="5" transform="rotate(8 20 20)"',
]


def outlined(shape, colors, width, scale=1):
    markup = f'<{shape} stroke="{colors[1]}" fill="{colors[2]}" stroke-width="{width}"/>'
    return draw(markup, 40, scale, colors[0], 16 // scale)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("colors", "width"), [*((colors, 1) for colors in COLORS), (BETWEEN, 1.8)])
def test_an_outline_around_a_fill_is_one_unbroken_ring(shape, colors, width):
    sketch = trace(picture(outlined(shape, colors, width)))
    assert [len(region.holes) for region in regions_of(sketch.borders(), sketch.size)] == [1, 1, 0]
    assert errors(sketch, outlined(shape, colors, width, 4)).mean() < 1


@pytest.mark.parametrize("shape", ["rectangle", "ellipse"])
@pytest.mark.parametrize("colors", [*COLORS, BETWEEN])
def test_an_outline_in_whole_pixels_has_its_own_color_beside_a_darker_ink(shape, colors):
    image = Image.new("RGB", (64, 48), colors[0])
    getattr(ImageDraw.Draw(image), shape)((4, 4, 50, 40), colors[2], colors[1])
    image.paste("#323232", (54, 4, 60, 10))
    sketch = trace(picture(image))
    assert sorted(sketch.paints.tolist()) == sorted(list(color) for _, color in image.getcolors())
    assert sketch.hard


def test_lines_side_by_side_on_a_screen_come_back_exactly():
    screen = Image.new("L", (80, 40), 240)
    pen = ImageDraw.Draw(screen)
    pen.rectangle((8, 8, 68, 30), 255, 120)
    pen.rectangle((50, 10, 66, 28), 225, 170)
    pen.rectangle((55, 16, 61, 22), 50)
    pen.line((2, 35, 70, 35), 120)
    for image in screen, screen.crop((49, 9, 68, 30)):
        sketch = trace(picture(image))
        assert sorted(sketch.paints.ravel()) == np.unique(image).tolist()
        assert errors(sketch, image.resize((4 * image.width, 4 * image.height), Image.Resampling.NEAREST)).max() == 0


def test_a_straight_edge_between_pixels_is_no_line():
    markup = '<path d="M8.5 8.5h40v30h-40z"/><path d="M4 50h9v9H4z" fill="#808080"/>'
    assert len(trace(picture(draw(markup, 64))).outline()) == 8


def test_a_line_far_from_a_gradient_does_not_borrow_its_paint():
    stops = '<stop stop-color="#f00"/><stop offset="1" stop-color="#fc0"/>'
    markup = f'<linearGradient id="g">{stops}</linearGradient><path d="M8 8h40v60H8z" fill="url(#g)"/>'
    markup += '<path d="M100 10L116 110" stroke="#f60" stroke-width="1.5"/>'
    assert [shading.box.width < 50 for shading in stored(draw(markup)).shadings.values()] == [True]


@pytest.mark.parametrize(("pitch", "pen", "quality"), [(4.8, 2, 75), (4.2, 2, 85), (4.8, 1.5, 60)])
def test_pale_hatching_in_a_jpeg_is_kept_in_its_own_color(pitch, pen, quality):
    inks = "#e68c8e", "#a8d4a8", "#f0d377", "#7a9cc8", "#d7acd5", "#72c8c8"
    lines = (
        f'<path d="M{8 + 26 * i} {y}l20 14" stroke="{ink}" stroke-width="{pen}"/>'
        for i, ink in enumerate(inks)
        for y in np.arange(10, 135, pitch)
    )
    clean = draw("".join(lines), 168, fineness=4)
    wrong, ink = errors(stored(jpeg(clean, quality)), clean), 255 - np.asarray(clean)
    for bar in (np.s_[30:130, left : left + 16] for left in range(10, 160, 26)):
        assert wrong[bar].mean() < 0.6 * ink[bar].mean()
