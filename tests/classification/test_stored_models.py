"""Models written at format version 1. Every release must open them and give the same answers: never rewrite them."""

from pathlib import Path

import pytest
from shape_specs import BOOT, drawing, polygon, regular

import lshsk

MODELS = Path(__file__).parent / "models"
IMAGES = [drawing(polygon(points, turn=10, fill="#402000")) for points in (regular(3), regular(4), BOOT)]


@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("classifier1.npz", [("triangle", 0.89), ("square", 0.85), ("triangle", 0.65)]),
        ("concepts1.npz", [("concept-1", 1.0), ("concept-2", 1.0), (None, 0.0)]),
    ],
)
def test_a_model_of_version_1_answers_as_it_did(name, answers):
    found = lshsk.classify_all(IMAGES, MODELS / name)
    assert found == [(label, pytest.approx(confidence, abs=0.08)) for label, confidence in answers]
