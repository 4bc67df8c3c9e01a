"""Line drawings from a few examples, and inputs that are like none of them."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from shape_specs import GLYPHS, circle, drawing, polygon, scribble, star

import lshsk
from lshsk.api.sources import as_picture
from lshsk.classification.features import drawing as family
from lshsk.classification.features import picture
from lshsk.classification.features.likeness import distances
from lshsk.classification.learning.familiarity import MIN_STANDING, Familiarity, standings
from lshsk.classification.specimen import Specimen


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def trained(count, rng):
    return lshsk.train({name: [scribble(name, rng) for _ in range(count)] for name in GLYPHS})


def labels_of(images, model):
    return [each.label for each in lshsk.classify_all(images, model)]


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize(("turn", "mirrored"), [(0, False), (90, False), (180, True), (37, True)])
def test_upright_examples_serve_for_every_pose(count, turn, mirrored, rng):
    model = trained(count, rng)
    assert model.summary()["features"] == ["drawing"]
    assert labels_of([scribble(name, rng, turn, mirrored) for name in GLYPHS], model) == list(GLYPHS)


def test_only_the_labels_that_are_mirror_twins_lose_their_poses(rng):
    examples = {name: [scribble(name, rng) for _ in range(8)] for name in GLYPHS}
    model = lshsk.train({**examples, "backward": [scribble("flag", rng, mirrored=True) for _ in range(8)]})
    images = [scribble("flag", rng), scribble("flag", rng, mirrored=True), scribble("ground", rng, 90)]
    assert labels_of(images, model) == ["flag", "backward", "ground"]
    assert (model.encoder.learned["drawing"]["tolls"] == family.BARRED).sum() == 16


def test_examples_past_those_that_are_kept_still_count(rng, monkeypatch):
    monkeypatch.setattr(family, "MAX_EXAMPLES", 8)
    model = trained(5, rng)
    assert (len(model.encoder.learned["drawing"]["examples"]), model.counts) == (8, [5] * 4)
    assert labels_of([scribble(name, rng) for name in GLYPHS], model) == list(GLYPHS)


@pytest.mark.parametrize("count", [1, 5])
def test_what_is_like_no_label_gets_none(count, rng):
    grain = rng.normal(230, 6, (64, 64)).astype(np.uint8)
    strangers = [drawing(), grain, drawing(circle(48, 48, 40), circle(48, 48, 36, fill="white"))]
    for found in lshsk.classify_all(strangers, trained(count, rng)):
        assert (found.label, found.confidence, len(found.candidates)) == (None, 0, len(GLYPHS))


def test_examples_that_nearly_repeat_are_no_nearer_to_a_stranger(rng):
    maps = [Specimen(as_picture(scribble(name, rng))).maps for name in GLYPHS for _ in range(4)]
    learned, vectors = family.study(maps, np.arange(len(GLYPHS)).repeat(4))
    blank = np.zeros_like(maps[0])
    likenesses = np.exp(-distances(blank, learned["examples"], learned["tolls"]) / family.WIDTH)
    assert vectors @ family.encode(blank, learned) == pytest.approx(likenesses, abs=0.03)


def test_a_faint_likeness_is_enough_among_two_labels_but_not_among_six():
    none, faint = np.zeros(0, bool), standings(np.array([[0.25, 0.2]]), unrelated=0.23)
    two, six = (Familiarity.fit(np.zeros(0), none, np.full(labels, 0.1), [1] * labels) for labels in (2, 6))
    assert two.least < faint < six.least


def test_confidence_leaves_room_for_a_label_that_was_not_trained(rng):
    model = lshsk.train({name: [scribble(name, rng) for _ in range(10)] for name in ("zigzag", "diode")})
    known, *strangers = lshsk.classify_all([scribble(name, rng) for name in ("diode", "flag", "ground")], model)
    assert known.candidates[0] == ("diode", known.confidence)
    assert known.confidence > 0.9
    assert all(each.label is None and sum(dict(each.candidates).values()) < 0.6 for each in strangers)


def test_there_are_five_candidates_at_most_and_the_best_is_first():
    model = lshsk.train({str(n): [drawing(polygon(star(n / 10)))] for n in range(2, 9)})
    labels, chances = zip(*lshsk.classify(drawing(polygon(star(0.5))), model).candidates, strict=True)
    assert (len(labels), labels[0], list(chances)) == (5, "5", sorted(chances, reverse=True))


def test_blank_may_be_a_label(rng):
    model = lshsk.train({"empty": [drawing()], **{name: [scribble(name, rng)] for name in GLYPHS}})
    assert labels_of([drawing(side=30), scribble("flag", rng)], model) == ["empty", "flag"]


def test_a_stranger_is_faintly_like_several_labels():
    damaged, stranger, between_twins = standings(np.array([[0.3] + [0.1] * 5, [0.35] + [0.33] * 5, [0.9] * 6]), 0.23)
    assert stranger < MIN_STANDING < min(damaged, between_twins)


@pytest.mark.parametrize(
    ("known", "strange", "bar"),
    [
        pytest.param([0.8] * 90, 0.3, 0.186, id="rises"),
        pytest.param([0.5] * 90, 0.1, 0.096, id="stops at the strangers"),
        pytest.param([0.5] * 86 + [0.02] * 4, 0.3, 0.02, id="spares the examples"),
        pytest.param([0.8] * 6, 0.3, 0.1125, id="waits for evidence"),
        pytest.param([-0.1] * 2, 0.3, MIN_STANDING, id="outlasts one poor pair"),
    ],
)
def test_the_bar_for_a_label_follows_the_examples(known, strange, bar):
    fitted = Familiarity.fit(np.array(known), np.ones(len(known), bool), np.full(9, strange), [9] * 10)
    assert fitted.least == pytest.approx(bar, abs=0.001)


def test_examples_that_are_near_copies_leave_a_rougher_input_its_confidence(rng):
    model = lshsk.train({name: [scribble(name, rng)] * 2 for name in GLYPHS})
    found = lshsk.classify_all([scribble(name, rng) for name in GLYPHS], model)
    assert min(each.confidence / sum(dict(each.candidates).values()) for each in found) > 0.85


def test_the_nearest_example_votes_once_a_label_has_several(rng):
    few, several = trained(2, rng), trained(8, rng)
    vectors = np.array([several.encode(Specimen(as_picture(scribble(name, rng)))) for name in GLYPHS])
    heard, unheard = (model.chances(vectors)[0].diagonal() for model in (several, replace(several, vote=0)))
    assert few.vote == 0
    assert (heard > unheard).all()


def test_twins_with_many_examples_pay_only_a_mild_toll_and_are_still_told_apart(rng):
    examples = {name: [scribble("flag", rng, mirrored=name == "b") for _ in range(16)] for name in "ab"}
    assert lshsk.train(examples, ["drawing"]).encoder.learned["drawing"]["tolls"] == pytest.approx(family.DISCOURAGED)
    assert labels_of([scribble("flag", rng), scribble("flag", rng, mirrored=True)], lshsk.train(examples)) == ["a", "b"]


def test_lone_examples_are_studied_in_other_ways_only_if_some_are_twins(rng):
    examples = {name: [as_picture(scribble(name, rng))] for name in GLYPHS}
    gray = examples["flag"][0].pixels[..., :1]
    red = np.dstack([np.full_like(gray, 255), gray, gray])
    with mock.patch.object(picture, "learn_entries", wraps=picture.learn_entries) as learning:
        assert list(lshsk.train(examples).encoder.learned) == ["drawing"]
        assert not learning.called
        assert "color" in lshsk.train(examples | {"red flag": [red]}).encoder.learned
        assert learning.called
