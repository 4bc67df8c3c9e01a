"""The expected colors are those that Chromium draws."""

import base64
import io
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image

from lshsk.api.sources import as_picture
from lshsk.files.writers.png import to_image
from lshsk.notices import collect_notices
from lshsk.run.isolation import end_helpers

RED, BLUE, BLACK, CLEAR = (255, 0, 0, 255), (0, 0, 255, 255), (0, 0, 0, 255), (0, 0, 0, 0)
SQUARE = '<rect class="a" width="40" height="40" {}/>'
TEXT = '<text y="50" font-size="50" {}>AB</text>'


def svg(body, root=""):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64" {root}>{body}</svg>'.encode()


def drawn(data):
    with collect_notices() as notices:
        return np.asarray(to_image(as_picture(data)).convert("RGBA"), int), notices


def color_of(body, root=""):
    pixels, notices = drawn(svg(body, root))
    assert notices == []
    return pytest.approx(pixels[20, 20].tolist(), abs=2)


def embedded(image, kind, mime, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return f'<image width="64" height="64" href="data:{mime};base64,{base64.b64encode(file.getvalue()).decode()}"/>'


@pytest.mark.parametrize(
    ("color", "expected"),
    [
        ("color(display-p3 1 0 0)", RED),
        ("color(display-p3 0.5 0.3 0.2)", (136, 73, 46, 255)),
        ("oklch(62.8% 0.2577 29.23)", RED),
        ("hwb(240 0% 0%)", BLUE),
        ("rgb(255 0 0 / 50%)", (255, 0, 0, 128)),
        ("rgba(255, 0, 0, 50%)", (255, 0, 0, 128)),
        ("color-mix(in srgb, red 25%, blue)", (64, 0, 191, 255)),
        ("light-dark(rgb(255, 0, 0), var(--ge-dark-color, #121212))", RED),
        ("var(--none, var(--neither, blue))", BLUE),
        ("rebeccapurple", (102, 51, 153, 255)),
        ("currentcolor", BLACK),
    ],
)
@pytest.mark.parametrize(
    "place", ['fill="{}"', 'fill="lime" style="fill:lime;fill:{}"', 'stroke="{}"', 'style="stroke:{}"']
)
def test_modern_colors(color, expected, place):
    shape = '<path d="M0 20H64" stroke-width="9" {}/>' if "stroke" in place else SQUARE
    assert list(expected) == color_of(shape.format(place.format(color)))


@pytest.mark.parametrize(
    "sheet",
    [
        ":root{--c:red}.a{fill:var(--c)}",
        "svg{--r:255}.a{fill:rgb(var(--r),0,0);opacity:calc(2 * .75 - 1 / 2)}",
        ".a{fill:red}@media (prefers-color-scheme:dark){.a{fill:white}}",
        "@media screen and (prefers-color-scheme:light){.a{fill:red}}",
        "@supports (color:light-dark(#000,#fff)){.a{fill:red}}",
        "rect:not(.b):nth-child(2){fill:red}",
        "svg{.a{fill:red}}",
        ".a{fill:red!important}svg .a{fill:blue}",
        ".a{fill:red;fill:nonsense}",
        ".a{FILL:red;fill:device-cmyk(1 0 0 0)}",
        ".a{fill:red;x:100px;transform:translateX(-100px) rotate(1turn)}",
        ".a{width:0}svg{background:red}",
        ".a{fill:#f00 icc-color(press, 0, 1, 1, 0)}",
    ],
)
def test_style_sheets(sheet):
    assert list(RED) == color_of(f"<style>{sheet}</style>{SQUARE.format('')}")


def test_an_invalid_color_is_inherited_and_not_black():
    assert list(RED) == color_of(SQUARE.format('fill="undefined"'), 'fill="red"')


def test_variables_reach_what_a_use_shows():
    symbol = '<symbol id="s"><rect width="30" height="30" fill="var(--c, black)"/></symbol>'
    uses = '<use href="#s" style="--c:red"/><use href="#s" x="32" style="--c:blue"/><use href="#s" y="32"/>'
    pixels, _ = drawn(svg(symbol + uses))
    assert [tuple(pixels[at]) for at in ((9, 9), (9, 40), (40, 9), (40, 40))] == [RED, BLUE, BLACK, CLEAR]


@pytest.mark.parametrize(
    ("mode", "kind", "mime"),
    [
        ("RGB", "PNG", "img/png"),
        ("RGB", "JPEG", "image/png"),
        ("CMYK", "JPEG", "image/jpeg"),
        ("RGB", "GIF", ""),
        ("RGB", "BMP", "application/octet-stream"),
    ],
)
def test_an_embedded_image_is_judged_by_its_bytes(mode, kind, mime):
    assert list(RED) == color_of(embedded(Image.new("RGB", (8, 8), "red").convert(mode), kind, mime))


def test_an_embedded_svg_is_respelled_too():
    inner = quote(svg(SQUARE.format('fill="hwb(0 0% 0%)"')))
    assert list(RED) == color_of(f'<image width="64" height="64" href="data:image/svg+xml;utf8,{inner}"/>')


def test_a_shrunken_image_keeps_its_thin_lines():
    stripes = Image.fromarray(np.tile(np.array([0, 255, 255, 255], np.uint8), (256, 64)))
    assert color_of(embedded(stripes, "PNG", "image/png")) == [191, 191, 191, 255]


def test_draw_ios_apology_for_old_viewers_is_not_drawn():
    test = '<g requiredFeatures="http://www.w3.org/TR/SVG11/feature#Extensibility"/>'
    assert not drawn(svg(f"<switch>{test}{TEXT.format('')}</switch>"))[0].any()


@pytest.mark.parametrize("has_fonts", [True, False])
@pytest.mark.parametrize("font", ["", 'font-family="Helvetica"', 'style="font: bold 50px NoSuchFont"'])
def test_text_is_drawn_whatever_fonts_there_are(tmp_path, monkeypatch, font, has_fonts):
    if not has_fonts:
        Path(config := tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
        monkeypatch.setenv("FONTCONFIG_FILE", str(config))
        end_helpers()
    pixels, notices = drawn(svg(TEXT.format(font)))
    end_helpers()
    assert (pixels[..., 3] > 127).sum() > 200
    assert notices == []


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ('<foreignObject><p xmlns="http://www.w3.org/1999/xhtml">AB</p></foreignObject>', "foreignObject"),
        ("<flowRoot/>", "flowed text"),
        ('<use href="sprites.svg#a"/>', "sprites.svg"),
        ('<image href="data:image/png;base64,AAAA"/>', "embedded image"),
        ("<style>@import url(a.css);</style>", "imported"),
        (SQUARE.format('style="clip-path:circle(30%)"'), "clip-path"),
        (SQUARE.format('fill="rgb(from red r g b)"'), "color"),
        ('<text y="9">\U0010fff0</text>', "U+10FFF0"),
        (f"<symbol>{SQUARE.format('')}</symbol>", "draws nothing"),
    ],
)
def test_what_is_not_drawn_is_named(body, said):
    assert said in drawn(svg(body))[1][0]
