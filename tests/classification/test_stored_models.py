"""Models written in each format. Every release must open them and give the same answers: never rewrite them."""

from pathlib import Path

import numpy as np
import pytest
from shape_specs import BOOT, drawing, polygon, regular

import lshsk
from lshsk.files.stored import npz

MODELS = Path(__file__).parent / "models"
IMAGES = [drawing(polygon(points, turn=10, fill="#402000")) for points in (regular(3), regular(4), BOOT)]


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("classifier1.npz", [("triangle", 0.89), ("square", 0.85), ("triangle", 0.65)]),
        ("concepts1.npz", [("concept-1", 1.0), ("concept-2", 1.0), (None, 0.0)]),
        ("classifier2.npz", [("triangle", 1.0), ("square", 1.0), ("triangle", 0.49)]),
        ("concepts2.npz", [("concept-1", 1.0), ("concept-2", 1.0), (None, 0.0)]),
    ],
)
def test_a_stored_model_answers_as_it_did(name, answers):
    found = lshsk.classify_all(IMAGES, MODELS / name)
    assert [each[:2] for each in found] == [
        (label, pytest.approx(confidence, abs=0.08)) for label, confidence in answers
    ]


@pytest.mark.parametrize("path", sorted(MODELS.iterdir()), ids=lambda path: path.name)
def test_a_stored_model_saved_again_is_the_same_and_labels_no_blank(path, tmp_path):
    lshsk.save_model(lshsk.load_model(path), tmp_path / "again.npz")
    assert lshsk.classify_all(IMAGES, tmp_path / "again.npz") == lshsk.classify_all(IMAGES, path)
    assert lshsk.classify(drawing(), path)[:2] == (None, 0)


@pytest.mark.parametrize("path", sorted(MODELS.iterdir()), ids=lambda path: path.name)
def test_a_model_with_any_array_spoiled_is_refused_or_keeps_to_its_labels(path, tmp_path):
    arrays = npz.unpack(path.read_bytes())
    for name, array in {name.rstrip("-0123456789"): (name, array) for name, array in arrays.items()}.values():
        for spoiled in array[:0], array[:1], array[..., :-1], array[None], array + np.array(99, array.dtype):
            (tmp_path / "spoiled.npz").write_bytes(npz.pack({**arrays, name: spoiled}))
            try:
                model = lshsk.load_model(tmp_path / "spoiled.npz")
            except lshsk.DamagedError:
                continue
            assert name != "owners" or np.isin(spoiled, arrays["numbers"]).all()
            assert lshsk.classify(IMAGES[0], model).label in (*model.labels, None)


def test_a_model_with_fewer_examples_than_tolls_is_refused(tmp_path):
    arrays = npz.unpack((MODELS / "classifier2.npz").read_bytes())
    (tmp_path / "cut.npz").write_bytes(npz.pack({**arrays, "drawing.examples": arrays["drawing.examples"][:1]}))
    with pytest.raises(lshsk.DamagedError):
        lshsk.load_model(tmp_path / "cut.npz")
