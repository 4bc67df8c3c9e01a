import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor

import lshsk
from lshsk.core.geometry.curves import Kind
from lshsk.files.writers.plots import CURVE_STYLES

CIRCLE = {"type": "circle", "center": [40, 44], "radius": 25, "fill": "#cc3333"}
ELLIPSE = {"type": "ellipse", "center": [64, 60], "radii": [50, 20], "angle": 150}
SQUARE = {"type": "rectangle", "center": [96, 96], "size": [40, 40]}


def spec(*shapes):
    return {"size": [128, 128], "shapes": list(shapes)}


def curves_of(*shapes):
    return lshsk.describe(spec(*shapes))["curves"]


def near(*values):
    return pytest.approx(values, abs=0.15)


def test_a_circle_is_a_center_and_a_radius():
    (circle,) = curves_of(CIRCLE)
    assert (circle["type"], circle["inside"], circle["outside"]) == ("circle", "#cc3333", "#ffffff")
    assert (*circle["center"], circle["radius"]) == near(40, 44, 25)


def test_an_ellipse_has_the_specs_own_keys():
    (ellipse,) = curves_of(ELLIPSE)
    assert (*ellipse["center"], *ellipse["radii"], ellipse["angle"]) == near(64, 60, 50, 20, 150)


def test_a_square_is_four_lines_end_to_end():
    lines = curves_of(SQUARE)
    assert sorted(line["from"] for line in lines) == [[76, 76], [76, 116], [116, 76], [116, 116]]
    assert [line["to"] for line in lines] == [line["from"] for line in lines[1:] + lines[:1]]


def test_part_of_an_ellipse_names_the_whole():
    half = {"type": "intersection", "of": [ELLIPSE, {"type": "halfplane", "point": [70, 0], "angle": 180}]}
    arc = max((curve for curve in curves_of(half) if "radii" in curve), key=lambda curve: curve["radii"])
    assert (*arc["center"], *arc["radii"], arc["angle"]) == near(64, 60, 50, 20, 150)


def test_a_thin_ring_is_one_stroke():
    (ring,) = curves_of(CIRCLE, CIRCLE | {"radius": 23.5, "fill": "white"})
    assert (ring["radius"], ring["stroke_width"]) == near(24.25, 1.5)


def test_a_pipe_gets_a_line_for_each_curve(run):
    lshsk.save(lshsk.sketch(spec(CIRCLE, SQUARE)), "s.npz")
    lines = [line.split("\t") for line in run("inspect", "s.npz").out.splitlines()]
    assert ["s.npz", "size", "128x128"] in lines
    assert sorted(name for _, name, _ in lines[-5:]) == ["circle", "line", "line", "line", "line"]
    assert run("inspect", "-", "--json", stdin=Path("s.npz").read_bytes()).records[0]["kind"] == "sketch"


def test_the_plot_draws_each_curve_where_it_lies(run):
    lshsk.save(lshsk.sketch(spec(CIRCLE, SQUARE)), "s.npz")
    run("inspect", "s.npz", "--plot", "plot.png")
    with Image.open("plot.png") as plot:
        assert plot.getpixel((8 * 90, 8 * 76)) == ImageColor.getrgb(CURVE_STYLES[Kind.LINE][1])
        assert plot.getpixel((8 * 40 + 4, 8 * 19)) == pytest.approx(
            ImageColor.getrgb(CURVE_STYLES[Kind.ARC][1]), abs=70
        )


def test_a_simple_sketch_shows_its_polynomial(run):
    Path("ramp.json").write_text(json.dumps(spec({"type": "polynomial", "terms": {"1": 64, "x": 1}})))
    run("sketch", "ramp.json", "--method", "simple", "--tables", 16)
    (record,) = run("inspect", "ramp.npz", "--degree", 1, "--json", "--plot", "plot.png").records
    assert (record["method"], record["buckets"]) == ("simple", 144)
    assert record["polynomial"] == pytest.approx({"1": 128 / 255, "u": 64 / 255, "v": 0}, abs=0.003)


def test_an_index_counts_a_shared_shape_once(run):
    with lshsk.Index.create("db") as index:
        index.add_images({"a": spec(SQUARE), "b": spec(SQUARE | {"center": [30, 41]}), "c": spec(ELLIPSE)})
    (record,) = run("inspect", "db", "--json", "--plot", "plot.png").records
    assert (record["kind"], record["images"], record["dictionary"], record["placements"]) == ("index", 3, 2, 3)
    with Image.open("plot.png") as plot:
        first_cell = np.asarray(plot.convert("L"))[17:175, 17:175]
    assert (first_cell < 128).sum(axis=1).max() > 130  # The square's top side.


def test_an_empty_index_can_be_plotted(run):
    lshsk.Index.create("db").close()
    assert run("inspect", "db", "--json", "--plot", "plot.png").records[0]["images"] == 0


def test_a_model_lists_its_labels(run):
    examples = {"round\t[red]": [spec(CIRCLE), spec(ELLIPSE)], "square": [spec(SQUARE)]}
    lshsk.save_model(model := lshsk.train(examples), "m.npz")
    (record,) = run("inspect", "m.npz", "--json", "--plot", "plot.png").records
    assert (record["kind"], record["labels"]) == ("model", {"round\t[red]": 2, "square": 1})
    assert "m.npz\tlabels: round\\t[red]\t2\n" in run("inspect", "m.npz").out
    with Image.open("plot.png") as plot:
        assert plot.tobytes() == lshsk.plot(model).tobytes()


def test_a_bad_file_is_named_and_the_rest_go_on(run):
    lshsk.save(lshsk.sketch(spec()), "good.npz")
    Path("bad.npz").write_bytes(Path("good.npz").read_bytes()[:50])
    result = run("inspect", "bad.npz", "gone.npz", "good.npz", "--json", status=2)
    assert ["error" in record for record in result.records] == [True, True, False]
    assert [line.split(": ")[1] for line in result.err.splitlines()] == ["bad.npz", "gone.npz"]


@pytest.mark.parametrize(
    "arguments", [["a.png", "--plot", "a.png"], ["a.png", "--plot", "a.npz"], ["a.png", "a.png", "--plot", "b.png"]]
)
def test_a_plot_never_replaces_an_input(run, arguments):
    Image.new("L", (4, 4)).save("a.png")
    before = Path("a.png").read_bytes()
    run("inspect", *arguments, status=2)
    assert [path.read_bytes() for path in Path().iterdir()] == [before]
