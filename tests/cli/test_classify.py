import json
from pathlib import Path

import numpy as np
import pytest
from shape_specs import BOOT, circle, drawing, posed, star

import lshsk
from lshsk.files.stored import npz

TRAIN = "classify", "--train", "examples", "--model", "m.npz", "--features", "detail", "-j1"


def write(path, spec):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(spec))


@pytest.fixture
def examples(run):
    rng = np.random.default_rng(0)
    for label, points in ("boot", BOOT), ("star", star(0.45)):
        for number in range(3):
            write(f"examples/{label}/{number}.json", posed(points, rng))


def test_naming_as_json_and_through_a_pipe(run):
    write("a.json", drawing(circle(40, 50, 20)))
    [record] = run("classify", "a.json", "--json").records
    assert list(record)[:4] == ["input", "label", "confidence", "parameters"]
    assert record["parameters"]["radius"] == pytest.approx(20, abs=0.02)
    assert run("classify", "a.json").out == "a.json\tcircle\t1\n"


def test_train_then_classify(run, examples):
    assert "cross-validated accuracy 100.0%" in run(*TRAIN).err
    records = run("classify", "examples", "--model", "m.npz", "--json").records
    assert [record["label"] for record in records] == ["boot"] * 3 + ["star"] * 3
    best, second = records[0]["candidates"]
    assert (best, second["label"]) == ({"label": "boot", "probability": records[0]["confidence"]}, "star")
    assert json.loads(np.load("m.npz", allow_pickle=False)["model2"].tobytes())["labels"] == {"boot": 3, "star": 3}


def test_the_model_does_not_depend_on_the_workers(run, examples):
    run(*TRAIN)
    alone = Path("m.npz").read_bytes()
    run(*TRAIN[:-1], "-j2")
    assert Path("m.npz").read_bytes() == alone


def test_a_bad_example_is_named_once_and_the_rest_are_learned(run, examples):
    Path("examples/star/cut.png").write_bytes(b"\x89PNG")
    write("examples/loose.json", drawing())
    Path("examples/loose.png").touch()
    messages = run(*TRAIN[:5], "-j1", status=2).err
    assert messages.count("cut.png") == 1
    assert "outside any label" in messages
    assert lshsk.load_model("m.npz").counts == [3, 3]


def test_labels_that_cannot_be_learned_are_named(run, examples):
    Path("examples/empty").mkdir()
    assert "'empty' has no images" in run(*TRAIN, status=2).err
    Path("examples/empty/a.png").touch()
    assert "'empty' has no example that can be read" in run(*TRAIN, status=2).err
    write("one/only/a.json", drawing())
    assert "only the label 'only'" in run("classify", "--train", "one", "--model", "m.npz", status=2).err
    assert not Path("m.npz").exists()


@pytest.mark.parametrize("mode", [("--discover",), ("--model", "m.npz")])
def test_a_bad_input_fails_in_its_turn(run, examples, mode):
    run(*TRAIN)
    records = run("classify", "examples/boot", "gone.png", "examples/star", *mode, "--json", status=2).records
    assert ["error" in record for record in records] == [False] * 3 + [True] + [False] * 3
    assert records[0]["label"] != records[-1]["label"]


def test_discovered_concepts_are_saved_even_if_there_are_none(run, examples):
    run("classify", "examples/boot/0.json", "--discover", "--model", "c.npz")
    assert run("classify", "examples/boot/0.json", "--model", "c.npz").out == "examples/boot/0.json\t\t0\n"
    run("classify", "examples", "--discover", "--model", "c.npz")
    assert run("classify", "examples/star/0.json", "--model", "c.npz", "--json").records[0]["label"] == "concept-2"


def test_discovery_does_not_replace_a_trained_model(run, examples):
    run(*TRAIN)
    trained = Path("m.npz").read_bytes()
    assert "--force" in run("classify", "examples", "--discover", "--model", "m.npz", status=2).err
    assert Path("m.npz").read_bytes() == trained


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda arrays: npz.pack(arrays)[:-40], "cut short"),
        (lambda arrays: npz.pack({**arrays, "axes": arrays["axes"][:, 1:]}), "damaged"),
        (lambda arrays: npz.pack({**arrays, "weights": arrays["weights"] * np.nan}), "damaged"),
        (lambda arrays: npz.pack({**arrays, "model2": arrays["model2"][:-9]}), "damaged"),
        (lambda arrays: npz.pack({"model3": arrays["model2"]}), "newer"),
        (lambda arrays: lshsk.dumps(lshsk.sketch(drawing())), "not a model"),
    ],
)
def test_a_model_that_cannot_be_used_gets_one_line(run, examples, spoil, message):
    run(*TRAIN)
    Path("m.npz").write_bytes(spoil(npz.unpack(Path("m.npz").read_bytes())))
    [line] = run("classify", "examples", "--model", "m.npz", status=2).err.splitlines()
    assert line.startswith("lshsk: m.npz: ")
    assert message in line


@pytest.mark.parametrize(
    "arguments",
    [("--train", "examples"), (*TRAIN[1:], "examples"), ("examples", "--features", "color"), (*TRAIN[1:6], "smell")],
)
def test_options_that_do_not_go_together(run, examples, arguments):
    assert len(run("classify", *arguments, status=2).err.splitlines()) == 1
