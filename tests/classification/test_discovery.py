import numpy as np
import pytest
from PIL import Image
from shape_specs import BOOT, GLYPHS, drawing, posed, regular, scribble, star

import lshsk
from lshsk.classification.discovery import clusters, concepts
from lshsk.classification.discovery.clusters import OUTLIER, Scale, find_regions

SCALE = Scale(near=0.05, far=0.3)


def groups(labels):
    return sorted(np.flatnonzero(np.equal(labels, label)).tolist() for label in set(labels))


def runs(count, size):
    return np.arange(count * size).reshape(count, size).tolist()


def labels_of(images):
    return [each.label for each in lshsk.discover(images).predictions]


def test_poses_of_one_icon_are_one_concept(samples):
    icons = [Image.open(samples / "library" / f"{name}.png").convert("RGBA") for name in ("bell", "key", "fish")]
    flat = [Image.alpha_composite(Image.new("RGBA", icon.size, "white"), icon).convert("RGB") for icon in icons]
    turned = [
        icon.rotate(angle, Image.Resampling.BICUBIC, True, fillcolor=icon.getpixel((0, 0))).reduce(2)
        for icon in flat
        for angle in (0, 50, 200)
    ]
    assert groups(labels_of(turned)) == runs(3, 3)


def test_families_that_vary_smoothly_are_concepts():
    rng = np.random.default_rng(0)

    def stretched(points):
        return posed(points.real + 1j * points.imag * rng.uniform(0.35, 1), rng)

    images = [stretched(points) for points in (regular(90), regular(4) * 1j**0.5, regular(3)) for _ in range(8)]
    images += [posed(star(inner), rng) for inner in np.linspace(0.35, 0.55, 8)]
    assert groups(labels_of(images)) == runs(4, 8)


def test_outliers_and_blanks_get_no_concept_then_or_later(tmp_path):
    rng = np.random.default_rng(0)
    found = lshsk.discover([*(posed(star(0.45), rng) for _ in range(3)), posed(BOOT, rng), drawing(), drawing()])
    assert [each.label for each in found.predictions] == ["concept-1"] * 3 + [None] * 3
    lshsk.save_model(found.concepts, tmp_path / "m.npz")
    later = lshsk.classify_all([posed(star(0.45), rng), posed(BOOT, rng)], tmp_path / "m.npz")
    assert [each.label for each in later] == ["concept-1", None]


@pytest.mark.parametrize("dimensions", [2, 3, 40])
def test_a_region_may_have_any_form_in_any_dimension(dimensions, monkeypatch):
    monkeypatch.setattr(clusters, "BUCKET", 64)
    rng = np.random.default_rng(0)
    rings = np.concatenate([regular(300, 1.0), regular(300, 2.0), [0]])
    points = rings.view(float).reshape(-1, 2) @ np.linalg.qr(rng.normal(size=(dimensions, 2)))[0].T
    numbers = find_regions(points.astype(np.float32), SCALE).numbers
    assert groups(numbers) == [*runs(2, 300), [600]]
    assert numbers[600] == OUTLIER


def test_many_exact_copies_do_not_hide_their_neighbors(monkeypatch):
    monkeypatch.setattr(clusters, "BUCKET", 64)
    points = np.repeat([[0, 0], [0.04, 0], [5, 5]], 256, axis=0).astype(np.float32)
    assert np.bincount(find_regions(points, SCALE).numbers).tolist() == [512, 256]


def test_tight_groups_stay_apart_where_loose_ones_would_join():
    tight = np.r_[np.linspace(0, 0.02, 10), np.linspace(0.22, 0.24, 10)]
    loose = np.arange(20) * 0.1 + (np.arange(20) > 9) * 0.1
    counts = [len(find_regions(line.astype(np.float32)[:, None], SCALE).reaches) for line in (tight, loose)]
    assert counts == [2, 1]


def test_a_symbol_as_several_hands_draw_it_is_one_concept_then_and_later(tmp_path):
    rng = np.random.default_rng(0)
    found = lshsk.discover(scribble(name, rng) for name in GLYPHS for _ in range(6))
    labels = [each.label for each in found.predictions]
    assert groups(labels) == runs(len(GLYPHS), 6)
    lshsk.save_model(found.concepts, tmp_path / "m.npz")
    later = lshsk.classify_all([*(scribble(name, rng) for name in GLYPHS), posed(star(0.45), rng)], tmp_path / "m.npz")
    assert [each.label for each in later] == [*labels[::6], None]


def test_inputs_past_the_sample_join_their_kin(monkeypatch):
    monkeypatch.setattr(concepts, "MAX_DRAWINGS", 12)
    rng = np.random.default_rng(0)
    assert groups(labels_of(scribble(name, rng) for name in ("zigzag", "ground") for _ in range(12))) == runs(2, 12)


@pytest.mark.parametrize("count", [0, 2])
def test_nothing_but_blanks_gives_no_concepts(count):
    assert labels_of([drawing()] * count) == [None] * count
