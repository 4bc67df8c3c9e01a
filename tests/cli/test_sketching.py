"""`sketch` and `reconstruct`, and the API that they call."""

import io
import logging
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lshsk

DISC = {"size": [60, 40], "shapes": [{"type": "circle", "center": [30, 20], "radius": 14, "fill": "teal"}]}


@pytest.fixture
def boat(samples):
    return samples / "library" / "sailboat.png"


def difference(one, other):
    return np.abs(np.asarray(one.convert("RGBA"), int) - np.asarray(other.convert("RGBA")))


def test_every_kind_of_input_gives_the_same_sketch(run, boat):
    run("sketch", boat, "-o", "a.npz")
    for image in boat, str(boat), boat.read_bytes(), Image.open(boat), np.asarray(Image.open(boat)), "a.npz":
        assert lshsk.dumps(lshsk.sketch(image)) == Path("a.npz").read_bytes()


@pytest.mark.parametrize("make", [lshsk.sketch, lshsk.simple_sketch])
def test_a_saved_sketch_renders_as_it_did_before(tmp_path, make):
    made = make(DISC)
    lshsk.save(made, tmp_path / "a.npz")
    assert lshsk.render(lshsk.load(tmp_path / "a.npz")) == lshsk.render(made)


@pytest.mark.parametrize("tolerance", [0, 6])
def test_the_tolerance_holds_and_the_record_tells_the_truth(run, boat, tolerance):
    (record,) = run("sketch", boat, "-o", "a.npz", "--tolerance", tolerance, "--json").records
    run("reconstruct", "a.npz")
    assert difference(Image.open("a.png"), Image.open(boat)).max() == record["max_error"] <= tolerance


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ("--scale 2.5", (150, 100)),
        ("--scale 0.001", (1, 1)),
        ("--size 30x90", (30, 90)),
        ("--size 120", (120, 80)),
        ("--region 10,5,20,30 --scale 3", (60, 90)),
        ("--region 50,-10,20,30", (10, 20)),
    ],
)
def test_the_size_of_the_output(run, options, size):
    lshsk.save(lshsk.sketch(DISC), "a.npz")
    assert Image.open(io.BytesIO(run("reconstruct", "a.npz", "-o", "-", *options.split()).data)).size == size


def test_the_format_follows_the_name_or_the_option(run):
    lshsk.save(lshsk.sketch(DISC), "a.npz")
    run("reconstruct", "a.npz", "-o", "b.svg")
    run("reconstruct", "a.npz", "--format", "SVG")
    assert Path("a.svg").read_text() == Path("b.svg").read_text() == lshsk.render_svg("a.npz")


@pytest.mark.parametrize(("name", "kind"), [("b.PDF", "pdf"), ("b.dxf", "dxf"), ("b.json", "geojson")])
def test_every_vector_format_takes_the_options_for_cutting(run, name, kind):
    lshsk.save(lshsk.sketch(DISC), "a.npz")
    run("reconstruct", "a.npz", "-o", name, "--cut", "--no-background", "--pixelated")
    assert Path(name).read_bytes() == lshsk.Exporter(kind, cut=True, background=False, pixelated=True)("a.npz")


@pytest.mark.parametrize("options", ["-o b.xyz", "-o b.pdf --format svg", "-o b.png --cut", "-o b.json --size 5mm"])
def test_what_a_format_cannot_be_is_refused(run, options):
    lshsk.save(lshsk.sketch(DISC), "a.npz")
    run("reconstruct", "a.npz", *options.split(), status=2)
    assert not list(Path().glob("b.*"))


def test_centerlines_are_asked_for_when_sketching_or_on_the_way(run):
    image = Image.new("L", (64, 64), 255)
    image.paste(0, (8, 30, 56, 36))
    image.save("a.png")
    run("sketch", "a.png", "--centerline")
    assert 'stroke-width="6"' in lshsk.render_svg("a.npz")
    assert run("reconstruct", "a.png", "--centerline", "--format", "svg", "-o", "-").out == lshsk.render_svg("a.npz")


def test_a_folder_with_no_sketches_gives_its_images(run):
    Path("in").mkdir()
    lshsk.render(DISC).save("in/a.png")
    for _ in range(2):
        run("reconstruct", "in", "-o", "in/out", "--format", "pdf")
    assert [path.name for path in Path("in/out").rglob("*")] == ["a.pdf"]
    lshsk.save(lshsk.sketch(DISC), "in/b.npz")
    assert run("reconstruct", "in", "-o", "more").out.split()[0] == str(Path("in/b.npz"))


def test_a_region_is_the_same_from_pixels_from_curves_and_at_rendering(boat):
    region, whole = (100, 60, 90, 130), lshsk.sketch(boat)
    truth = Image.open(boat).crop((100, 60, 190, 190))
    assert difference(lshsk.render(whole, region=region), truth).mean() < 0.5
    for source in boat, whole:
        assert difference(lshsk.render(lshsk.sketch(source, region=region)), truth).mean() < 0.5


def test_a_mask_comes_back_with_its_own_values(run):
    mask = np.zeros((40, 60), np.uint16)
    mask[5:30, 5:30], mask[20:, 25:50], mask[2:4, 50:52] = 1, 20, 19
    Image.fromarray(mask).save("mask.png")
    run("sketch", "mask.png")
    run("reconstruct", "mask.npz", "-o", "same.png")
    assert Image.open("same.png").mode == "I;16"
    assert np.array_equal(Image.open("same.png"), mask)
    assert np.unique(lshsk.render("mask.npz", scale=3.3)).tolist() == [0, 1, 19, 20]


def test_the_simple_methods_options_reach_it(run, boat):
    options = "--method simple --lsh hyperplane --tables 8 --bucket-width 0.25 --samples 0.1 --seed 3"
    run("sketch", boat, "-o", "a.npz", *options.split())
    same = lshsk.simple_sketch(boat, lsh="hyperplane", tables=8, bucket_width=0.25, samples=0.1, seed=3)
    assert Path("a.npz").read_bytes() == lshsk.dumps(same)
    assert "no curves" in run("reconstruct", "a.npz", "--format", "svg", status=2).err


def test_the_api_raises_its_own_errors_and_prints_nothing(boat, capfd, caplog):
    for call in lambda: lshsk.load(boat), lambda: lshsk.sketch(3), lambda: lshsk.render(boat, region=(1, 2)):
        with pytest.raises(lshsk.InputError):
            call()
    with caplog.at_level(logging.INFO, "lshsk"):
        lshsk.render(DISC, region=(50, 0, 99, 99))
    assert caplog.messages == ["the region is cut to the 60x40 image"]
    assert capfd.readouterr() == ("", "")


def test_every_export_exists():
    assert all(hasattr(lshsk, name) for name in lshsk.__all__)


def test_both_commands_take_the_tracing_options(run, boat):
    options = "--palette", "navy,white", "--despeckle", 4, "--degree", 1
    run("sketch", boat, "-o", "a.npz", *options)
    run("reconstruct", "a.npz", "-o", "a.svg")
    run("reconstruct", boat, "-o", "b.svg", *options)
    assert Path("a.svg").read_text() == Path("b.svg").read_text()
    assert {tuple(color) for color in lshsk.load("a.npz").colors[:, :3].tolist()} <= {(0, 0, 128), (255,) * 3, (0,) * 3}
    run("sketch", boat, "-o", "c.npz", "--colors", 2)
    assert len(lshsk.load("c.npz").paints) == 2
