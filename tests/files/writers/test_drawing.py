"""What SVG and PDF both paint, as resvg and pdfium draw it."""

import io
import re
from dataclasses import replace
from functools import partial

import numpy as np
import pypdfium2
import pytest
from drawn_sketches import BLUE, CLEAR, RED, WHITE, circle, dots, drawn, gaps, polyline, sketch_of, split_disk, square
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import lshsk
from lshsk.core.geometry.curves import Kind
from lshsk.core.picture import Box, Labels, Picture
from lshsk.core.sketch.dots import marks_of
from lshsk.core.sketch.model import Inset, Shading, Shadow, Sketch
from lshsk.files.writers.png import encode_png
from lshsk.notices import collect_notices

BLACK = 0, 0, 0, 255
# A third of a pixel: resvg's own anti-aliasing has steps of a quarter.
EDGE_GAP = 85
both = pytest.mark.parametrize("kind", ["svg", "pdf"])
shapes = st.one_of(
    st.tuples(st.just(Kind.ARC), st.floats(0.01, 20).map(lambda height: (height, 0, (height / 13) ** 2, 0))),
    st.tuples(st.just(Kind.CONIC), st.tuples(st.floats(0.5, 18), st.floats(-6, 6), st.floats(-0.9, 5), st.just(0))),
    st.tuples(st.just(Kind.POLYNOMIAL), st.tuples(st.floats(9, 12), *[st.floats(-3, 3)] * 3)),
)


def with_inset(sketch):
    pixels = np.random.default_rng(0).integers(0, 2, (16, 24, 1), np.uint8).repeat(4, axis=2) * 255
    return replace(sketch, insets=(Inset(Box(10, 20, 24, 16), encode_png(Image.fromarray(pixels))),))


@pytest.mark.parametrize("kind", ["BMP", "PNG"])
def test_a_pdf_takes_only_a_whole_png_for_an_inset(kind):
    sketch, file = with_inset(split_disk([WHITE, RED, BLUE])), io.BytesIO()
    Image.effect_noise((24, 16), 50).save(file, kind)
    inset = sketch.insets[0]._replace(png=file.getvalue()[: 200 if kind == "PNG" else None])
    with pytest.raises(lshsk.DamagedError):
        lshsk.Exporter("pdf")(replace(sketch, insets=(inset,)))


@both
@given(shapes)
def test_every_kind_of_curve_is_drawn_where_the_sketch_has_it(kind, shape):
    lens = [(20, 24, 44, 34, shape[1], shape[0], 1, 0, 0), *polyline([(44, 34), (20, 24)], 1, 0)]
    assert gaps(sketch_of([WHITE, BLACK], lens), kind, scale=4).max() < EDGE_GAP


@both
def test_a_clear_hole_in_an_opaque_ground_stays_clear(kind):
    pixels = drawn(sketch_of([WHITE, CLEAR, RED], circle(32, 32, 20, 0, 1), square(28, 28, 8, 1, 2)), kind)
    assert pixels[32, [2, 20, 32], 3].tolist() == [255, 0, 255]


def test_a_clear_hole_shows_through_every_region_around_it():
    rings = (circle(32, 32, 30 - 6 * paint, paint, paint + 1) for paint in range(4))
    assert drawn(sketch_of([CLEAR, RED, BLUE, WHITE, CLEAR], *rings))[32, 32, 3] == 0


@both
@pytest.mark.parametrize("side", [32, 64, 100, 512])
def test_no_gap_shows_between_neighbors(kind, side):
    y, x = (np.mgrid[:side, :side] + 0.5) * 64 / side
    inside = np.hypot(x - 32, y - 32) < 25 - 128 / side
    assert drawn(split_disk([CLEAR, RED, BLUE]), kind, size=side)[inside, 3].min() >= 254


@both
@pytest.mark.parametrize("inks", [[(200, 0, 0, 100), BLUE], [RED, (0, 0, 200, 100)], [RED, BLUE]])
def test_traps_stay_hidden(kind, inks):
    assert gaps(split_disk([CLEAR, *inks]), kind, scale=8).max() < EDGE_GAP


def test_a_trap_stays_inside_a_thin_wedge():
    tip, upper, lower = (4, 30), (60, 30), (60, 31.5)
    block = polyline([tip, (4, 4), (60, 4), upper], 0, 1)
    sketch = sketch_of([WHITE, BLACK, WHITE], block, polyline([tip, upper], 1, 2), polyline([upper, lower, tip], 0, 2))
    assert drawn(sketch, scale=8)[241:].min() == 255


def twisted_sliver():
    """Between a white ground and a black block. Its sides cross, and are 0.2 px the wrong way round at x = 20."""
    tip, upper, lower = (8, 30), (60, 29.5), (60, 30.5)
    block = polyline([tip, (8, 4), (60, 4), upper], 0, 1)
    sides = polyline([tip, (20, 30.1), upper], 1, 2), polyline([upper, lower, (20, 29.9), tip], 0, 2)
    return sketch_of([WHITE, BLACK, RED], block, *sides)


def test_a_trap_is_not_laid_bare_where_its_covers_sides_have_crossed():
    assert drawn(twisted_sliver(), scale=8)[245:].min() == 255


@pytest.mark.parametrize("region", [(20, 10, 30, 40), (10, 10, 12, 40), (14, 20, 8, 20)])
def test_a_region_may_end_where_two_borders_have_crossed(region):
    part = lshsk.sketch(twisted_sliver(), region=region)
    assert len(part.dots) < part.size[0] and not part.insets
    assert np.quantile(gaps(twisted_sliver(), region=region, scale=4), 0.9) == 0


def test_a_border_may_lie_on_top_of_the_frame():
    sliver = [polyline(ends, *sides) for ends in [[(0, 24), (0, 20)], [(30, 0), (34, 0)]] for sides in [(1, 0), (0, 1)]]
    assert gaps(sketch_of([BLACK, CLEAR], square(30, 10, 20, 0, 1), *sliver), scale=2).max() == 0


def test_an_insets_clear_pixels_leave_no_dark_fringe_in_a_pdf():
    pixels = np.zeros((16, 24, 4), np.uint8)
    pixels[4:12, 4:20] = WHITE
    inset = Inset(Box(10, 20, 24, 16), encode_png(Image.fromarray(pixels)))
    page = drawn(replace(sketch_of([CLEAR, RED], square(50, 50, 4, 0, 1)), insets=(inset,)), "pdf", scale=2)[:90]
    assert page[page[..., 3] > 30, :3].min() > 240


@both
@pytest.mark.parametrize("cut", [False, True])
def test_any_size_and_region(kind, cut):
    sketch = sketch_of([WHITE, RED, BLUE], square(4, 4, 20, 0, 1), circle(45, 40, 10, 0, 2))
    assert gaps(sketch, kind, size=(300, 100), region=(30.5, 28, 20, 24), cut=cut).mean() < 1


@both
@pytest.mark.parametrize("terms", [[0, 40, 25], [-60, 10, 0, 50, 0, 50], [0, 0, 0, 80, 60, -80]])
@pytest.mark.parametrize(("paint", "fading"), [(0, 0), (1, 0), (1, 0.5)])
def test_a_shading_is_painted(kind, terms, paint, fading):
    shading = Shading(Box(0, 0, 64, 64), np.outer(terms, [0.5, 0.25, -0.2, fading]))
    plain = sketch_of([(120, 130, 140, 255), (130, 120, 110, 160 if fading else 255)], square(8, 8, 48, 0, 1))
    assert np.quantile(gaps(replace(plain, shadings={paint: shading}), kind, scale=2), 0.99) <= (
        40 if terms[-1] < 0 else 4
    )


@both
@pytest.mark.parametrize("ink", [RED, (200, 0, 0, 100)])
def test_thin_lines_are_painted(kind, ink):
    lines = sketch_of([WHITE, ink], circle(32, 32, 20, 0, 1), polyline([(20, 30), (32, 24), (44, 34)], 0, 1))
    assert gaps(replace(lines, widths={0: 1.5, 1: 1}), kind, scale=8).max() < EDGE_GAP


@both
def test_an_inset_replaces_what_lies_beneath_and_a_message_says_so(kind):
    with collect_notices() as notices:
        assert gaps(with_inset(sketch_of([CLEAR, RED], square(4, 4, 50, 0, 1))), kind).max() <= 1
    assert len(notices) == 1
    assert "--colors" in notices[0]


@pytest.mark.parametrize("options", [{"format": "dxf"}, {"format": "geojson"}, {"format": "svg", "cut": True}])
def test_outlines_refuse_to_drop_an_inset(options):
    with pytest.raises(lshsk.InputError, match="--colors"):
        lshsk.Exporter(**options)(with_inset(sketch_of([WHITE, RED], square(4, 4, 50, 0, 1))))


@both
@pytest.mark.parametrize("ground", [WHITE, CLEAR])
def test_a_shadow_is_soft_and_only_pdf_needs_pixels_for_it(kind, ground):
    sketch = replace(split_disk([ground, RED, BLUE]), shadow=Shadow(3, 2, 2.5, (0, 0, 60, 160)))
    ys, xs = np.indices((64, 64)) + 0.5
    with collect_notices() as notices:
        assert gaps(sketch, kind)[np.hypot(xs - 32, ys - 32) > 26].max() < 12
    assert len(notices) == (kind == "pdf")


@both
def test_a_blank_sketch_is_just_its_color(kind):
    assert (drawn(Sketch((4, 4), np.array([[90]], np.uint8)), kind) == [90, 90, 90, 255]).all()


@both
@pytest.mark.parametrize("ground", [WHITE, CLEAR])
def test_a_dot_that_is_a_mark_is_painted(kind, ground):
    ink, hole = ((-150, -150, -150), (255, 255, 255)) if ground == WHITE else ((0, 0, 0, 150), (0, 0, 0, -255))
    marks = dots((8, 8, *hole), (40, 40, *ink), (41, 40, *ink), (50, 50, -200, 0, 0, 255))
    sketch = replace(sketch_of([ground, BLACK], square(4, 4, 20, 0, 1)), dots=marks)
    assert gaps(sketch, kind).max() <= 9


def test_a_dot_adds_no_color_if_a_paint_explains_it_and_no_shape_if_it_only_shifts_an_edge():
    plain = sketch_of([WHITE, BLACK], square(4.5, 4.5, 20, 0, 1))
    assert lshsk.render_svg(replace(plain, dots=dots((10, 4, -90, -90, -90)))) == lshsk.render_svg(plain)
    assert lshsk.render_svg(replace(plain, dots=dots((40, 4, -90, -90, -90)))).count('fill="#000"') == 2
    assert "dots" in lshsk.render_svg(replace(plain, dots=dots((10, 4, 90, -90, -90))))


def test_a_dot_that_thins_a_paint_keeps_that_paints_color():
    plain = sketch_of([(0, 0, 0, 0), (200, 40, 90, 255)], square(4, 4, 20, 0, 1))
    marked = replace(plain, dots=np.array([(12, 12, (1, -1, 0, -60))], plain.dots.dtype))
    assert lshsk.render_svg(marked).count('fill="#c8285a"') == 2


def test_a_faint_dot_just_beside_an_edge_is_left_out_unless_it_is_part_of_a_patch():
    plain = sketch_of([WHITE, BLACK], square(4.5, 4.5, 20, 0, 1))
    patch = [(x, y, -90, -90, -90) for y in (2, 3) for x in (10, 11)]
    assert "dots" not in lshsk.render_svg(replace(plain, dots=dots(*patch[2:])))
    assert len(marks_of(replace(plain, dots=dots(*patch)))) == 4


def test_cut_shapes_take_in_a_mark():
    sketch = replace(sketch_of([WHITE, BLACK], square(4, 4, 20, 0, 1)), dots=dots((40, 40, -150, -150, -150)))
    assert drawn(sketch, cut=True)[40, 39:42, 0].tolist() == [255, 0, 255]


@both
@pytest.mark.parametrize("tolerance", [0, 6, 20])
@pytest.mark.parametrize("mode", ["RGB", "RGBA", "1"])
@pytest.mark.parametrize("cut", [False, True])
def test_a_tolerance_bounds_the_file(kind, tolerance, mode, cut):
    large = Image.new("RGBA", (256, 192), CLEAR if mode == "RGBA" else WHITE)
    ImageDraw.Draw(large).ellipse((10, 13, 150, 141), BLACK)
    ImageDraw.Draw(large).text((60, 110), "1.5;", (0, 90, 0), font_size=60)
    image = large.reduce(4).convert(mode, dither=Image.Dither.NONE)
    wanted, got = np.asarray(image.convert("RGBA"), int), drawn(lshsk.sketch(image, tolerance=tolerance), kind, cut=cut)
    assert abs(wanted[..., 3] - got[..., 3]).max() <= tolerance + 1
    assert abs(wanted * wanted[..., 3:] - got * got[..., 3:])[..., :3].max() / 255 <= tolerance + 1


@pytest.mark.parametrize("kind", ["svg", "pdf", "png"])
@pytest.mark.parametrize("background", [True, False])
def test_pixel_art_keeps_its_squares(kind, background):
    sprite = np.array([WHITE, RED, BLUE], np.uint8)[np.pad(np.random.default_rng(0).integers(0, 3, (12, 12)), 2)]
    options = {"scale": 6, "pixelated": True, "background": background}
    pixels = (
        np.asarray(lshsk.render(sprite, **options).convert("RGBA")) if kind == "png" else drawn(sprite, kind, **options)
    )
    wanted = sprite.repeat(6, 0).repeat(6, 1)
    is_shown = (wanted != WHITE).any(axis=-1) | background
    assert (pixels[is_shown] == wanted[is_shown]).all()
    assert not pixels[~is_shown, 3].any()


def test_squares_keep_to_the_colors_that_were_asked_for():
    image = lshsk.render(split_disk([WHITE, RED, BLUE]))
    assert (
        len(set(re.findall('fill="(.*?)"', lshsk.render_svg(image, pixelated=True, sketcher=lshsk.Sketcher(colors=3)))))
        == 3
    )


@both
def test_the_ground_can_be_left_clear_in_holes_and_under_dots_too(kind):
    ring = sketch_of([WHITE[:3], RED[:3]], circle(32, 32, 20, 0, 1), circle(32, 32, 10, 1, 0))
    sketch = replace(ring, dots=dots((3, 3, -22, -102, -102)))
    for pixels in drawn(sketch, kind, background=False), np.asarray(lshsk.render(sketch, background=False)):
        assert pixels[32, [2, 16, 32], 3].tolist() == [0, 255, 0]
        assert pixels[3, 3].tolist() == pytest.approx([200, 0, 0, 102], abs=3)


def test_a_clear_corner_is_not_taken_for_ground():
    image = lshsk.render(split_disk([WHITE, RED, BLUE]))
    image.paste(CLEAR, (0, 0, 3, 3))
    assert drawn(image, background=False)[32, [2, 32], 3].tolist() == [0, 255]


def test_a_region_inside_the_figure_is_not_taken_for_ground():
    sketch = sketch_of([WHITE, RED], square(4, 4, 50, 0, 1))
    assert (drawn(sketch, region=(10, 10, 8, 8), background=False) == RED).all()


@pytest.mark.parametrize(
    ("dpi", "options", "millimeters"),
    [
        (200, {}, (8.128, 8.128)),
        (200, {"scale": 2, "region": (0, 0, 64, 32)}, (16.256, 8.128)),
        (200, {"size": "5cm", "region": (0, 0, 64, 32)}, (50, 25)),
        (None, {"size": "2x1in"}, (50.8, 25.4)),
    ],
)
def test_a_physical_size_is_kept_or_given(dpi, options, millimeters):
    sketch = replace(sketch_of([WHITE, RED], square(4, 4, 50, 0, 1)), dpi=dpi)
    assert 'width="{:g}mm" height="{:g}mm"'.format(*millimeters) in lshsk.render_svg(sketch, **options)
    with pypdfium2.PdfDocument(lshsk.Exporter("pdf", **options)(sketch)) as document:
        assert [side / 72 * 25.4 for side in document[0].get_size()] == pytest.approx(millimeters, abs=0.01)


def test_a_raster_with_a_physical_size_is_drawn_at_a_resolution():
    sketch = sketch_of([WHITE, RED], square(4, 4, 50, 0, 1))
    image = Image.open(io.BytesIO(lshsk.Exporter(size="2in")(sketch)))
    assert (image.size, round(image.info["dpi"][0])) == ((600, 600), 300)
    assert lshsk.render(sketch, size="1 in", dpi=150).size == (150, 150)


@pytest.mark.parametrize("size", ["5furlongs", "0mm", "10mmx20px", "1.5", "-3in", ""])
def test_a_size_that_is_none_is_refused(size):
    with pytest.raises(lshsk.InputError, match="size"):
        lshsk.Exporter(size=size)


@pytest.mark.parametrize("kind", ["svg", "pdf", "dxf", "geojson"])
@pytest.mark.parametrize("options", [{}, {"cut": True}, {"pixelated": True}, {"background": False}])
def test_nothing_from_outside_a_region_is_written(kind, options):
    def page(secret, *marks):
        sketch = sketch_of([WHITE, secret, RED], square(40, 40, len(marks) + 5, 0, 1), circle(20, 20, 12, 0, 2))
        return replace(sketch, dots=dots(*marks))

    export = lshsk.Exporter(kind, region=(0, 0, 24, 30), **options)
    assert export(page(BLUE, (50, 5, -99, -99, -99))) == export(page((0, 99, 0, 255)))


@pytest.mark.parametrize("options", [{}, {"colors": 2}, {"centerline": True}])
def test_a_region_of_an_image_is_traced_as_if_it_stood_alone(options):
    part = lshsk.render(sketch_of([WHITE, RED], circle(32, 32, 33, 0, 1), circle(32, 32, 27, 1, 0)))
    page = Image.new("RGBA", (200, 100), BLUE)
    page.paste(part, (90, 20))
    export = partial(lshsk.render_svg, background=False, sketcher=lshsk.Sketcher(**options))
    assert export(page, region=(90, 20, 64, 64)) == export(part)
    assert 'viewBox=".5 0 63 64"' in export(page, region=(90.5, 20, 63, 64))


def test_a_region_of_a_palette_mask_keeps_only_its_own_colors():
    labels = Labels((0, 1, 2), 8, bytes([9, 9, 9, 200, 0, 0, 0, 0, 200]))
    mask = Picture(labels.paints[np.arange(3).repeat(8)[None].repeat(8, axis=0)], labels)
    assert lshsk.render(mask, region=(0, 0, 16, 8)).getpalette()[:9] == [9, 9, 9, 200, 0, 0, 0, 0, 0]


@both
def test_shapes_that_the_frame_cuts_are_closed_at_any_size(kind):
    """In floating point, 49 times a 49th is not 1."""
    sketch = sketch_of([WHITE, BLACK], circle(28, 28, 31, 0, 1))
    assert gaps(sketch, kind, region=(0, 0, 49, 49)).mean() < 1


def test_a_banner_has_a_page_that_viewers_can_hold():
    sketch = sketch_of([WHITE, RED], square(8, 8, 20, 0, 1))
    assert b"/MediaBox[0 0 10800 10800]/UserUnit 2" in lshsk.Exporter("pdf", size="300in")(sketch)
    assert b"UserUnit" not in lshsk.Exporter("pdf", size="200in")(sketch)
