import base64
import gzip

import pytest
from PIL import Image

from lshsk import InputError, LimitError, Source
from lshsk.api.sources import as_picture
from lshsk.notices import collect_notices

SQUARE = '<rect width="50" height="50"/>'


def svg(body=SQUARE, size='width="100" height="80"', prolog=""):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f"{prolog}<svg {spaces} {size}>{body}</svg>".encode()


def data_url(kind, data):
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def inked(data):
    return int((as_picture(data).pixels[..., -1] > 127).sum())


@pytest.mark.parametrize(
    ("size", "pixels"),
    [
        ('width="100" height="80"', (100, 80)),
        ('viewBox="0 0 300 150"', (300, 150)),
        ('width="100%" height="100%" viewBox="0,0,300,150"', (300, 150)),
        ('width="2in" viewBox="0 0 100 50"', (192, 96)),
        ('viewBox="0 0 24 12"', (256, 128)),
        ('width="24" height="24"', (256, 256)),
        ("", (256, 256)),
    ],
)
def test_the_size_is_the_drawings_own_unless_that_is_tiny(size, pixels):
    assert as_picture(svg(size=size)).size == pixels


@pytest.mark.parametrize(
    "data",
    [
        svg(),
        gzip.compress(svg()),
        svg().decode().encode("utf-16"),
        svg().decode().encode("utf-8-sig"),
        b"\n" + svg(prolog='<?xml version="1.0" encoding="UTF-8"?>'),
        svg("&square;", prolog=f"<!DOCTYPE svg [<!ENTITY square '{SQUARE}'>]>"),
        svg(f'<defs><g id="a">{SQUARE}</g></defs><use xlink:href="#a" fill="currentColor"/>'),
        svg(f"<style>rect {{ fill: red }}</style><g fill='none'>{SQUARE}</g>"),
        svg(f'<image width="100" height="80" href="{data_url("svg+xml", svg())}"/>'),
        f'<svg width="100" height="80">{SQUARE}</svg>'.encode(),
    ],
)
def test_svg_as_people_save_it(data):
    assert inked(data) == 2500


@pytest.mark.parametrize(
    "body",
    [
        '<image width="99" height="99" href="{}"/>',
        '<image width="99" height="99" xlink:href="{}"/>',
        '<filter id="f"><feImage href="{}"/></filter><rect width="99" height="99" filter="url(#f)"/>',
    ],
)
def test_an_svg_cannot_read_another_file(tmp_path, monkeypatch, body):
    monkeypatch.chdir(tmp_path)
    for name in "a.png", "#a.png", "data:a.png":
        Image.new("RGB", (9, 9), "white").save(name)
    with collect_notices() as notices:
        for link in tmp_path / "a.png", "a.png", "#a.png", "data:a.png":
            assert inked(svg(body.format(link))) == 0
            nested = data_url("svg+xml", svg(body.format(link)))
            assert inked(svg(f'<image width="99" height="99" href="{nested}"/>')) == 0
    assert "left out" in notices[0]


def test_an_entity_cannot_read_another_file(tmp_path):
    (tmp_path / "part").write_text(SQUARE)
    with pytest.raises(InputError):
        as_picture(svg("&e;", prolog=f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{tmp_path}/part">]>'))


@pytest.mark.parametrize("data", [svg(size='width="20000" height="20000"'), svg("<g>" * 9999 + "</g>" * 9999)])
def test_limits(data):
    with pytest.raises(LimitError):
        as_picture(data)


@pytest.mark.parametrize("data", [svg()[:-9], b"<html></html>", gzip.compress(svg())[:-9]])
def test_a_broken_svg_is_refused(data):
    with pytest.raises(InputError):
        as_picture(data)


@pytest.mark.parametrize(
    ("size", "dpi", "pixels", "kept"),
    [
        ('width="2in" height="72pt"', None, (192, 96), 96),
        ('width="50.8mm" viewBox="0 0 2 1"', 300, (600, 300), 300),
        ('width="0.5in" height="0.5in"', None, (256, 256), 512),
        ('width="100" height="80"', 300, (100, 80), None),
        ('viewBox="0 0 51500 51500"', None, (2880, 2880), None),
    ],
)
def test_only_physical_units_make_a_physical_size(size, dpi, pixels, kept):
    picture = as_picture(Source("-", data=svg(size=size), dpi=dpi))
    assert (picture.size, picture.dpi) == (pixels, kept)


def test_a_view_box_may_be_too_thin_to_have_an_aspect():
    with pytest.raises(LimitError):
        as_picture(b'<svg width="9" viewBox="0 0 1e-320 1e300"><rect width="9" height="9"/></svg>')
