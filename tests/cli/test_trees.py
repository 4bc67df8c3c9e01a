"""Tree sketches, arrays and volumes through every command."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageColor
from solids import box, lumpy, sampled, upright_rectangle

import lshsk
from lshsk.files.writers.plots import TILE_COLORS

TREE = "--method", "tree"
VOLUME = (sampled(box, 24) + 70_000 * sampled(lumpy(5), 24)).astype(np.uint32)[:20, :22]


def round_trip(run, name, *options):
    run("sketch", name, "-o", "s.npz", *TREE, *options)
    run("reconstruct", "s.npz", "-o", "back.npy")
    return np.load("back.npy")


@pytest.mark.parametrize("array", [VOLUME, VOLUME[10] > 0, VOLUME.astype(float), VOLUME[..., 9:12].astype(np.uint8)])
def test_an_array_comes_back_in_its_own_values(run, array):
    np.save("a.npy", array)
    back = round_trip(run, "a.npy")
    assert back.dtype == array.dtype and np.array_equal(back, array)


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u2", "u4"])
@pytest.mark.parametrize("by_page", [False, True])
def test_a_tiff_stack_is_a_volume(run, dtype, by_page):
    volume = VOLUME.astype(dtype)
    for part in volume if by_page else [volume]:
        tifffile.imwrite("a.tif", part, append=True, photometric="minisblack")
    back = round_trip(run, "a.tif", "--volume")
    assert back.dtype == volume.dtype and np.array_equal(back, volume)


def test_a_stack_that_is_cut_short_uneven_or_in_color_is_refused(run):
    first, *rest = map(Image.fromarray, VOLUME.astype(np.uint8))
    first.save("whole.tif", save_all=True, append_images=rest, compression="tiff_lzw")
    assert np.array_equal(round_trip(run, "whole.tif", "--volume"), VOLUME.astype(np.uint8))
    Path("cut.tif").write_bytes(Path("whole.tif").read_bytes()[:-500])
    first.save("uneven.tif", save_all=True, append_images=[first.resize((9, 9))])
    first.convert("RGB").save("color.tif", save_all=True, append_images=[first.convert("RGB")])
    first.save("flat.png")
    lines = run("sketch", "cut.tif", "uneven.tif", "color.tif", "flat.png", *TREE, "--volume", "-j1", status=2).err
    for line, words in zip(lines.splitlines(), ["cut short", "differ", "channels", "TIFF stack"], strict=True):
        assert words in line


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        (["--scale", 2], (40, 44, 48)),
        (["--size", 12], (10, 11, 12)),
        (["--size", "5x6x7"], (7, 6, 5)),
        (["--region", "2,3,10,8"], (20, 8, 10)),
    ],
)
def test_a_volume_is_rebuilt_at_any_size(run, options, shape):
    lshsk.save(lshsk.tree_sketch(VOLUME), "s.npz")
    run("reconstruct", "s.npz", "-o", "a.npy", *options)
    assert np.load("a.npy").shape == shape and set(np.unique(np.load("a.npy"))) <= set(np.unique(VOLUME))


def test_a_region_is_taken_from_every_slice(run):
    np.save("a.npy", VOLUME)
    assert np.array_equal(round_trip(run, "a.npy", "--region", "2,3,10,8"), VOLUME[:, 3:11, 2:12])
    Path("s.npz").rename("part.npz")
    assert np.array_equal(round_trip(run, "part.npz", "--region", "1,1,4,5"), VOLUME[:, 4:9, 3:7])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["reconstruct", "s.npz"], ".npy"),
        (["reconstruct", "s.npz", "-o", "a.svg"], "volume"),
        (["reconstruct", "s.npz", "-o", "b.npy", "--size", "9x9"], "WxHxD"),
        (["reconstruct", "s.npz", "-o", "b.npy", "--scale", 200], "limit"),
        (["classify", "s.npz"], "volume"),
        (["index", "s.npz", "--index", "db"], "volume"),
        (["sketch", "a.npy"], "--method tree"),
        (["sketch", "a.npy", "--volume"], "--method tree"),
        (["sketch", "a.npy", "--table", "t.npz"], "--method tree"),
        (["sketch", "a.npy", *TREE, "--tables", 3], "--method simple"),
    ],
)
def test_what_cannot_be_done_with_a_volume_is_refused_in_a_line(run, arguments, words):
    np.save("a.npy", VOLUME)
    lshsk.save(lshsk.tree_sketch(VOLUME), "s.npz")
    (line,) = run(*arguments, status=2).err.splitlines()
    assert words in line


@pytest.mark.parametrize(
    "array", [np.zeros(5), np.zeros((2,) * 4), np.zeros((0, 5)), np.full((2, 2), None), np.full((5, 5), np.nan)]
)
def test_an_array_that_is_no_image_is_refused(run, array):
    np.save("a.npy", array)
    assert len(run("sketch", "a.npy", *TREE, status=2).err.splitlines()) == 1


def test_an_array_that_is_cut_short_is_named(run):
    np.save("a.npy", VOLUME)
    Path("a.npy").write_bytes(Path("a.npy").read_bytes()[:-1])
    assert "a.npy: the array is cut short" in run("sketch", "a.npy", *TREE, status=2).err


def test_only_the_tree_looks_for_arrays_in_folders(run):
    Path("in").mkdir()
    np.save("in/a.npy", VOLUME)
    np.save("in/losses.npy", np.zeros(9))
    assert "no images" in run("sketch", "in", status=2).err
    assert [record["output"] for record in run("sketch", "in", *TREE, "--json").records] == ["in/a.npz"]


def test_an_indexed_mask_keeps_its_labels_colors_and_resolution(run):
    mask = Image.fromarray(upright_rectangle(9, 9, 50, 60).astype(np.uint8) * 2)
    mask.putpalette([0, 0, 0, 9, 9, 9, 200, 30, 30])
    mask.save("a.png", dpi=(300, 300))
    run("sketch", "a.png", *TREE)
    run("reconstruct", "a.npz", "-o", "b.png")
    with Image.open("b.png") as back:
        assert back.tobytes() == mask.tobytes() and back.convert("RGB").getpixel((20, 20)) == (200, 30, 30)
        assert back.info["dpi"][0] == pytest.approx(300, abs=0.1)
    svgs = lshsk.render_svg("a.png"), lshsk.render_svg("a.npz")
    assert svgs[0].partition(">")[0] == svgs[1].partition(">")[0]


def test_a_tree_sketch_serves_as_its_image(run, samples):
    key = samples / "library" / "key.png"
    run("sketch", key, "-o", "key.npz", *TREE)
    run("index", key, "--index", "db")
    assert run("query", "key.npz", "--index", "db", "--json").records[0]["hits"][0]["score"] > 0.95
    run("reconstruct", "key.npz", "-o", "key.svg")
    assert "<path" in Path("key.svg").read_text()
    circle = lshsk.tree_sketch({"shapes": [{"type": "circle", "center": [99, 120], "radius": 50}]})
    assert lshsk.classify(circle).parameters["radius"] == pytest.approx(50, abs=0.1)


def test_other_methods_read_and_write_arrays_too(run):
    np.save("a.npy", labels := upright_rectangle(9, 9, 50, 60).astype(np.uint8) * 3)
    run("reconstruct", "a.npy", "-o", "b.npy")
    assert np.array_equal(np.load("b.npy"), labels)


def test_inspect_counts_the_nodes_and_plots_the_tiles(run):
    lshsk.save(lshsk.tree_sketch(upright_rectangle(10, 20, 50, 70)), "s.npz")
    (record,) = run("inspect", "s.npz", "--json", "--plot", "plot.png").records
    assert (record["nodes"], record["distinct_leaves"], record["depth"]) == (7, 5, 2)
    assert record["tiles"] == {"corner": 4, "flat": 1}
    with Image.open("plot.png") as plot:
        tint, full = 255 - np.array([plot.getpixel((8 * 30, 8 * 20)), ImageColor.getrgb(TILE_COLORS["corner"])])
        assert tint / tint.max() == pytest.approx(full / full.max(), abs=0.05)
        assert plot.getpixel((8 * 55, 8 * 20)) != plot.getpixel((8 * 30, 8 * 20))  # The tiles meet at its middle.
    lshsk.save(lshsk.tree_sketch(VOLUME), "v.npz")
    assert "v.npz\tsize\t24x22x20\n" in run("inspect", "v.npz", "--plot", "plot.png").out
