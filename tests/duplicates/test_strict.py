"""What is the same picture, and what is not."""

import random
from unittest import mock

import marks
import numpy as np
import pytest
from drawings import drawing
from pictures import RED, cutout, flag, gradient, groups, indexed, invoice, logo, photograph, scaled, svg
from PIL import Image, ImageOps

import lshsk
from lshsk.api.sources import read
from lshsk.duplicates import grouping, matching
from lshsk.duplicates.difference import Difference
from lshsk.duplicates.files import Contents
from lshsk.duplicates.thumbnails import Flat


@pytest.mark.parametrize("draw", [logo, photograph, invoice, gradient, flag])
def test_another_size_format_or_compression_is_the_same_picture(tmp_path, draw):
    image = draw()
    files = {"a.png": image, "b.jpg": image, "c.webp": scaled(image, 0.8), "d.bmp": scaled(image, 0.6)}
    assert groups(indexed(tmp_path, files)) == [list(files)]


def test_an_icon_is_found_at_every_small_size(tmp_path):
    files = {f"{side}.png": scaled(drawing(0), side / 96) for side in (96, 48, 32, 24, 16)}
    assert groups(indexed(tmp_path, files)) == [list(files)]


def test_pixel_art_may_be_enlarged_as_blocks(tmp_path):
    art = Image.fromarray(np.random.default_rng(0).integers(0, 2, (32, 32, 3), np.uint8) * 255)
    assert groups(indexed(tmp_path, {"a.png": art, "b.png": scaled(art, 4, Image.NEAREST)})) == [["b.png", "a.png"]]


@pytest.mark.parametrize("suffix", ["png", "jpg"])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (invoice(), invoice("7,250.00")),
        (invoice("6", 12, 9), invoice("8", 12, 9)),
        (logo(), logo(RED)),
        (logo(), logo((30, 160, 90))),
        (logo(), ImageOps.mirror(logo())),
        (drawing(0), drawing(0).rotate(2, Image.BICUBIC, fillcolor=255)),
        (drawing(0), drawing(0).point(lambda level: 20 + level * 235 // 255)),
        (logo(), logo().resize((192, 150))),
        (flag(), ImageOps.flip(flag())),
    ],
    ids=["digit", "small digit", "color", "shade", "mirror", "slight turn", "lighter ink", "stretch", "flag"],
)
def test_one_change_parts_two_files(tmp_path, first, second, suffix):
    assert groups(indexed(tmp_path, {"a.png": first, f"b.{suffix}": second})) == []


def test_a_faint_change_stands_out_where_all_else_is_equal(tmp_path):
    dotted = invoice()
    dotted.paste(200, (300, 200, 302, 202))
    assert groups(indexed(tmp_path, {"a.png": invoice(), "b.png": dotted})) == []


def tinted(*spots):
    """A brown photograph with spots of other hues, which are as light as what they cover."""
    luma = scaled(photograph(), 3).convert("L").point(lambda level: 64 + level // 2)
    blue, red = (luma.point(lambda level, tint=tint: tint + level // 4) for tint in (85, 115))
    for level, box in spots:
        blue.paste(level, box)
    return Image.merge("YCbCr", [luma, blue, red]).convert("RGB")


GLINT, SPOT = [(170, (51, 51, 53, 54))], [(180, (51, 51, 55, 55))]


@pytest.mark.parametrize("suffix", ["jpg", "webp"])
@pytest.mark.parametrize(("kept", "copied"), [(GLINT, GLINT), ([], SPOT), (SPOT, [])], ids=["glint", "added", "lost"])
def test_compression_may_smear_a_glint_of_color_but_not_add_or_lose_a_spot(tmp_path, suffix, kept, copied):
    assert len(groups(indexed(tmp_path, {"a.png": tinted(*kept), f"b.{suffix}": tinted(*copied)}))) == (kept == copied)


def test_two_drawings_must_agree_but_for_rounding(tmp_path):
    discs = {name: svg(f'<circle cx="48" cy="48" r="{r}"/>') for name, r in {"a": 30, "b": 30.001, "c": 30.06}.items()}
    assert groups(indexed(tmp_path, {f"{name}.svg": text for name, text in discs.items()})) == [["a.svg", "b.svg"]]


def test_a_drawing_is_compared_at_its_copys_size(tmp_path):
    plain, dotted = (svg(f'<circle cx="48" cy="48" r="30"/><circle cx="9" cy="9" r="{r}"/>') for r in (0, 0.15))
    files = {"a.svg": plain}
    for name, text in ("b.png", plain), ("c.png", dotted):
        files[name] = Image.fromarray(read(lshsk.Source("-", data=text.encode(), min_side=700)).pixels)
    assert groups(indexed(tmp_path, files)) == [["a.svg", "b.png"]]


def test_white_icons_are_told_apart_and_are_not_blank(tmp_path):
    files = {f"{seed}.png": cutout(seed, "white") for seed in range(2)}
    files |= {"0.jpg": ImageOps.invert(drawing(0)), "blank.png": Image.new("L", (96, 96), 255)}
    assert groups(indexed(tmp_path, files)) == [["0.png", "0.jpg"]]


def test_files_that_differ_where_their_keeper_has_lost_it_are_not_both_spare(tmp_path):
    tagged = cutout(0)
    tagged.paste("white", (0, 0, 9, 9))
    files = {"large.png": scaled(drawing(0), 1.2), "a.png": cutout(0), "b.png": tagged}
    assert groups(indexed(tmp_path, files)) == []


def test_a_transparent_file_is_never_spare_to_an_opaque_one(tmp_path):
    files = {"large.png": scaled(drawing(0), 1.2).convert("RGBA"), "clear.png": cutout(0)}
    assert groups(indexed(tmp_path, files)) == []


@pytest.mark.parametrize("total", ["1,250.80", "1.250.60", "1,250 60", "1,250.60 -"])
@pytest.mark.parametrize(("size", "suffix"), [(8, "png"), (14, "webp")])
def test_one_small_sign_parts_a_page_from_a_shrunk_one(tmp_path, total, size, suffix):
    files = {"a.png": invoice("1,250.60", 8, size), f"b.{suffix}": scaled(invoice(total, 8, size), 0.5)}
    assert groups(indexed(tmp_path, files)) == []


@pytest.mark.parametrize("method", ["BICUBIC", "BILINEAR", "HAMMING", "BOX", "NEAREST"])
def test_a_page_may_be_shrunk_by_any_method(tmp_path, method):
    files = {"a.png": invoice(), "b.png": scaled(invoice(), 0.6, Image.Resampling[method])}
    assert groups(indexed(tmp_path, files)) == [list(files)]


def test_a_copy_too_coarse_to_tell_two_files_apart_joins_neither(tmp_path):
    first, second = invoice("1,250", 8, 8), invoice("1.250", 8, 8)
    files = {"a.png": first, "coarse.webp": scaled(first, 0.4), "coarser.webp": scaled(first, 0.3)}
    assert groups(indexed(tmp_path, files)) == [list(files)]
    assert groups(indexed(tmp_path, {"b.png": second})) == []


@pytest.mark.parametrize(("suffix", "zoom"), [("jpg", 1), ("png", 1.1)])
def test_two_files_that_differ_share_no_keeper(tmp_path, suffix, zoom):
    dotted = photograph()
    dotted.paste(dotted.crop((50, 50, 52, 52)).point(lambda level: level + 10), (50, 50))
    scaled(photograph(), zoom).save(tmp_path / "worn.jpg", quality=80)
    worn = Image.open(tmp_path / "worn.jpg").copy()
    (tmp_path / "worn.jpg").unlink()
    files = {f"keeper.{suffix}": scaled(worn, 1.1), "a.png": photograph(), "a.bmp": photograph()}
    if suffix == "jpg":  # Then any two lossless files are compared, and not only those of one size.
        dotted = scaled(dotted, 0.95)
    assert groups(indexed(tmp_path, files)) == [[f"keeper.{suffix}", "a.bmp", "a.png"]]
    assert groups(indexed(tmp_path, {"b.png": dotted})) == [["a.bmp", "a.png"]]


@pytest.mark.parametrize("zoom", [1, 0.6])
@pytest.mark.parametrize(("mode", "ink"), [("RGB", (33, 160, 60)), ("P", (30, 160, 66))])
def test_a_faint_change_of_a_fill_parts_lossless_files(tmp_path, zoom, mode, ink):
    images = {"a.png": logo(), "b.png": scaled(logo(ink), zoom)}
    files = {name: image.convert(mode, palette=Image.Palette.ADAPTIVE) for name, image in images.items()}
    assert groups(indexed(tmp_path, files)) == []


def test_every_frame_and_the_pace_of_an_animation_count(tmp_path):
    clips = {"a.gif": (2, 100), "a.png": (2, 100), "other.gif": (3, 100), "slow.gif": (2, 300)}
    for name, (last, pace) in clips.items():
        drawing(0).copy().save(tmp_path / name, save_all=True, append_images=[drawing(1), drawing(last)], duration=pace)
    drawing(0).copy().save(
        tmp_path / "uneven.gif", save_all=True, append_images=[drawing(1), drawing(2)], duration=[50, 100, 150]
    )
    assert groups(indexed(tmp_path, {"still.png": drawing(0)})) == [["a.png", "a.gif"]]


@pytest.mark.parametrize("unseen", ['<animate attributeName="r" to="{}" dur="1s"/>', '<image href="{}.png"/>'])
def test_a_drawing_that_is_not_seen_whole_needs_the_same_bytes(tmp_path, unseen):
    first, second = (svg(f'<circle cx="48" cy="48" r="30"/>{unseen.format(n)}') for n in (1, 2))
    assert groups(indexed(tmp_path, {"a.svg": first, "b.svg": first, "c.svg": second})) == [["a.svg", "b.svg"]]


def test_a_masks_classes_and_a_deep_images_low_bits_count(tmp_path):
    inside, ramp = np.asarray(drawing(0)) < 128, np.arange(96 * 96, dtype=np.uint16).reshape(96, 96) * 7
    arrays = {"one.png": inside * np.uint8(1), "one.tif": inside * np.uint8(1), "two.png": inside * np.uint8(2)}
    arrays |= {"deep.png": ramp, "deeper.png": ramp + inside}
    files = {name: Image.fromarray(array) for name, array in arrays.items()}
    assert groups(indexed(tmp_path, files)) == [["one.png", "one.tif"]]


@pytest.mark.parametrize("chunk", [1, 128])
def test_a_chain_of_small_steps_joins_nothing(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(matching, "MAX_CHUNK_FILES", chunk)
    files = {f"{step}.png": Image.new("L", (40, 40), 100 + step) for step in range(5)}
    found = groups(indexed(tmp_path, files))
    assert found[0] == ["0.png", "1.png"]
    assert all(len(group) == 2 for group in found)


def test_each_of_many_like_forms_finds_its_own_copy(tmp_path):
    forms = {n: invoice(f"1,2{n:02}.00", 1, 12) for n in range(3 * grouping.CROWD)}
    files = {f"{n:02}.png": form for n, form in forms.items()}
    files |= {f"{n:02}.webp": scaled(form, 0.8) for n, form in forms.items()}
    assert groups(indexed(tmp_path, files), jobs=2) == [[f"{n:02}.png", f"{n:02}.webp"] for n in forms]


@pytest.mark.parametrize(("sizes", "keeper"), [((0.9, 0.7, 2), None), ((0.9, 0.4, 2), 1), ((1.1, 2, 0.9), 2)])
def test_of_two_keepers_that_fit_one_must_be_clearly_closer(monkeypatch, sizes, keeper):
    monkeypatch.setattr(matching, "contents_of", lambda file: Contents([Flat(np.zeros((1, 9, 9), np.uint8))]))
    compare = mock.Mock(side_effect=[Difference(size, None) for size in sizes])
    fits = matching.match(compare, 1, [matching.Question(3, {n: mock.Mock() for n in range(4)}, [0, 1, 2])])
    links = matching.sure_links(fits)
    assert (links[3].keeper if links else None) == keeper


def test_dense_detail_may_carry_a_bias_that_a_flat_area_may_not(tmp_path):
    stripes = np.tile(np.repeat(np.array([0, 240], np.uint8), 2), (64, 16))
    for name, levels, expected in [("stripes", stripes, 1), ("flat", stripes // 8 + 100, 0)]:
        (tmp_path / name).mkdir()
        files = {"a.png": Image.fromarray(levels), "b.png": Image.fromarray(levels + 4)}
        assert len(groups(indexed(tmp_path / name, files))) == expected


def test_min_score_moves_the_line(tmp_path):
    index = indexed(tmp_path, {"a.png": logo(), "b.bmp": logo(), "c.jpg": logo()})
    assert [len(groups(index, min_score=score)[0]) for score in (1, 0.85)] == [2, 3]
    with pytest.raises(lshsk.InputError):
        index.duplicates(min_score=2)


def test_one_drawing_rendered_at_two_sizes_is_the_same_picture(tmp_path):
    mark = marks.mark(random.Random(32))
    files = {f"{side}.png": marks.draw(marks.placed(mark, side / 2, side / 2, side), side, side) for side in (128, 64)}
    assert groups(indexed(tmp_path, files)) == [list(files)]
