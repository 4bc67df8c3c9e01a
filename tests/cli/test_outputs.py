import io
import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lshsk

ODD_NAMES = [
    "a b",
    "[red]x[blink]",
    "tab\there",
    "line\nbreak",
    "back\\slash",
    "-dash",
    "图标",
    os.fsdecode(b"\xff\xfe"),
]


def draw(name, side=12, kind=None):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    image = Image.new("L", (40, 30), 255)
    image.paste(0, (4, 4, 4 + side, 20))
    image.save(name, kind)
    return image


def files(folder="."):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


def outputs(result):
    return [record.get("output") for record in result.records]


def test_outputs_are_named_after_their_inputs(run, tmp_path):
    for name in "icons/a/b.png", "24/home.png", "far/away.png", "far/up.png", "icons/c.png", "icons/c.bmp":
        draw(name)
    result = run(
        "sketch", "icons/", "24/home.png", tmp_path / "far/away.png", "24/../far/up.png", "-o", "out", "--json"
    )
    expected = ["a/b.npz", "c.bmp.npz", "c.png.npz", "24/home.npz", "away.npz", "up.npz"]
    assert outputs(result) == [f"out/{name}" for name in expected]
    assert files("out") == sorted(expected)
    assert result.records[0]["input"] == "icons/a/b.png"
    assert list(result.records[0]) == ["input", "output", "bytes", "curves", "leaves", "mean_error", "max_error"]
    assert result.records[0]["bytes"] == Path("out/a/b.npz").stat().st_size


@pytest.mark.parametrize(
    ("options", "output"), [([], "a.npz"), (["-o", "x"], "x"), (["-o", "x/"], "x/a.npz"), (["-o", "."], "a.npz")]
)
def test_one_input(run, options, output):
    draw("a.png")
    assert run("sketch", "a.png", *options).out == f"a.png\t{output}\n"
    assert lshsk.load(output).size == (40, 30)


@pytest.mark.parametrize("options", [[], ["-o", "in"], ["-o", "in/out"], ["--force"]])
def test_a_batch_can_be_run_again(run, options):
    for name in "in/a.png", "in/a.gif", "in/b.png":
        draw(name)
    first, before = run("sketch", "in", *options).out, files()
    assert run("sketch", "in", *options).out == first
    assert files() == before


def test_reconstruct_cannot_destroy_the_original(run):
    draw("img.png")
    original = Path("img.png").read_bytes()
    run("sketch", "img.png")
    assert "--force" in run("reconstruct", "img.npz", "--scale", 2, status=2).err
    assert "inputs" in run("reconstruct", "img.npz", "img.png", "--scale", 2, "--force", status=2).err
    assert "inputs" in run("reconstruct", "img.png", "--scale", 2, "-o", "./img.png", status=2).err
    assert Path("img.png").read_bytes() == original
    for scale, options in (2, ["--force"]), (3, ["-o", "img.png"]):
        run("reconstruct", "img.npz", "--scale", scale, *options)
        assert Image.open("img.png").size == (40 * scale, 30 * scale)


@pytest.mark.parametrize("options", [[], ["--force"]])
def test_of_two_inputs_with_one_output_the_first_wins(run, options):
    draw("x/home.png", 10), draw("y/home.png", 20), draw("z/home.png", 10)
    result = run("sketch", "x", "y", "z", "-o", "out", "--json", *options, status=2)
    assert outputs(result) == ["out/home.npz", None, "out/home.npz"]
    assert Path("out/home.npz").read_bytes() == lshsk.dumps(lshsk.sketch("x/home.png"))


def test_a_bad_file_is_reported_and_the_batch_goes_on(run):
    draw("a.png"), draw("c.png")
    Path("b.png").write_bytes(Path("a.png").read_bytes()[:60])
    result = run("sketch", "a.png", "b.png", "gone.png", "c.png", "--json", status=2)
    assert outputs(result) == ["a.npz", None, None, "c.npz"]
    assert result.records[2] == {"input": "gone.png", "error": "No such file or directory"}
    assert [line.split(": ")[1] for line in result.err.splitlines()] == ["b.png", "gone.png"]


def test_the_bytes_do_not_depend_on_jobs(run):
    for side in range(1, 20):
        draw(f"in/{side}.png", side)
    one, three = (run("sketch", "in", "-o", f"out{jobs}", "--jobs", jobs, "--json").out for jobs in (1, 3))
    assert one.replace("out1", "out3") == three
    assert all(path.read_bytes() == Path("out3", path.name).read_bytes() for path in Path("out1").iterdir())


def test_standard_input_to_standard_output(run):
    image = draw("a.png")
    sketched = run("sketch", "-", "-o", "-", "--json", stdin=Path("a.png").read_bytes())
    assert json.loads(sketched.err)["bytes"] == len(sketched.data)
    assert np.array_equal(Image.open(io.BytesIO(run("reconstruct", "-", stdin=sketched.data).data)), image)
    assert files() == ["a.png"]


def test_pages_get_their_own_outputs(run):
    draw("a.png").save("scan.tif", save_all=True, append_images=[draw("a.png", 20).copy()])
    assert [(r["page"], r["output"]) for r in run("sketch", "scan.tif", "--json").records] == [
        (1, "scan.npz"),
        (2, "scan-p2.npz"),
    ]
    assert outputs(run("sketch", "scan.tif", "-o", "s.npz", "--json")) == ["s.npz", "s-p2.npz"]
    assert "2 pages" in run("sketch", "scan.tif", "-o", "-", status=2).err


def test_an_animation_is_mentioned(run):
    draw("a.png").save("a.gif", save_all=True, append_images=[draw("a.png", 20).copy()])
    assert run("sketch", "a.gif").err == "lshsk: a.gif: an animation: only its first frame is read\n"


def test_odd_names_come_out_intact(run):
    names = [f"{name}.png" for name in ODD_NAMES]
    for name in names:
        draw(name)
    listed = b"\0".join(map(os.fsencode, names))
    assert [r["input"] for r in run("sketch", "--files-from", "-", "-0", "--json", stdin=listed).records] == names
    lines = run("sketch", "--", *names).data.split(b"\n")[:-1]
    escaped = [b"tab\\there", b"line\\nbreak", b"back\\\\slash", b"-dash", "图标".encode(), b"\xff\xfe"]
    assert lines[2:] == [name + b".png\t" + name + b".npz" for name in escaped]
    assert all(Path(f"{name}.npz").exists() for name in ODD_NAMES)


def test_a_name_cannot_drive_the_terminal(run):
    assert run("sketch", "\x1b[2J\n.png", status=2).err == "lshsk: \\x1b[2J\\n.png: No such file or directory\n"


def test_an_empty_list_is_nothing_to_do(run):
    assert run("sketch", "--files-from", "-").out == ""


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("sketch", "no input"),
        ("sketch empty", "empty: no images found"),
        ("sketch - --files-from -", "only once"),
        ("sketch --files-from gone.txt", "gone.txt: No such file"),
        ("sketch a.png b.png -o -", "one input"),
        ("sketch a.png b.png -o b.png", "need a folder"),
        ("sketch a.png -o b.png", "use lshsk reconstruct"),
        ("sketch a.png -o b.png/x.npz", "cannot write b.png/x.npz"),
        ("sketch a.png --tolerance nan", "tolerance"),
        ("sketch a.png --degree 0", "degree"),
        ("sketch a.png --samples 0.5", "--method simple"),
        ("sketch a.png --method simple --tolerance 3", "--method recursive"),
        ("sketch a.png --region 1,2,3", "four numbers"),
        ("sketch a.png --region 50,0,5,5", "outside the 40x30 image"),
        ("sketch a.png --jobs 0", "--jobs"),
        ("reconstruct .", "no sketches found"),
        ("reconstruct a.png --scale 2 --size 9x9", "not both"),
        ("reconstruct a.png --scale 0", "above 0"),
        ("reconstruct a.png --scale 1e9", "300 megapixels"),
        ("reconstruct a.png --scale inf", "300 megapixels"),
        ("reconstruct a.png --size big", "1024x768"),
        ("reconstruct a.png -o x.jpg", "end the name in .png"),
        ("reconstruct a.png -o x.png --format svg", "end its name in .svg"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(run, command, message):
    draw("a.png"), draw("b.png"), Path("empty").mkdir()
    assert message in run(*command.split(), status=2).err
    assert files() == ["a.png", "b.png"]
