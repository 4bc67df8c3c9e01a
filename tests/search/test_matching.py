import io

import numpy as np
import pytest
from PIL import Image, ImageOps
from search.artwork import BADGE, HOOK, answer, at, found, hits, icon, image, mapped, mark, only, outline, outline_of

from lshsk.api.sources import as_sketch
from lshsk.core.picture import Box
from lshsk.core.sketch.cut import cut
from lshsk.files.stored import sketch_file
from lshsk.search.describe.edge_map import outlines_of
from lshsk.search.memory import MemoryLibrary
from lshsk.search.query import SURE


@pytest.mark.parametrize(
    ("size", "angle", "flip"), [(256, 0, 1), (90, 0, 1), (330, 37, 1), (200, -120, -1), (150, 0, -1)]
)
def test_a_hit_undoes_the_pose(library, size, angle, flip):
    hit = only(library, outline(at(mark(3), 230, 210, size, angle, flip), 480, 440))
    assert (int(hit.path), hit.mirrored) == (3, flip < 0)
    assert hit.scale == pytest.approx(256 / size, rel=0.004)
    assert hit.angle == pytest.approx(-angle * flip, abs=0.3)
    assert mapped(hit, 230, 210) == pytest.approx((128, 128), abs=0.4)


def test_the_box_bounds_the_outline():
    hit = only(MemoryLibrary([outline(at(HOOK, 300, 150, 200), 500, 300)]), icon(HOOK, angle=90))
    assert hit.box == pytest.approx((230, 70, 150, 150), abs=1)


def as_jpeg(picture):
    picture.convert("RGB").resize((120, 120), Image.Resampling.LANCZOS).save(saved := io.BytesIO(), "JPEG", quality=50)
    return Image.open(saved)


EDITS = {
    "inverted": lambda drawn: ImageOps.invert(image(drawn).convert("L")),
    "recolored": lambda drawn: image(f'<g fill="#fd0">{drawn.replace("white", "#036")}</g>', paper="#036"),
    "jpeg": lambda drawn: as_jpeg(image(drawn)),
    "one bit": lambda drawn: image(drawn).convert("1", dither=Image.Dither.NONE),
    "covered": lambda drawn: image(drawn + '<circle cx="170" cy="160" r="55" fill="#c66"/>'),
    "cropped": lambda drawn: image(drawn).crop((60, 20, 230, 170)),
    "24 px": lambda drawn: image(drawn).reduce(11, (2, 2, 255, 255)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_edited_copies_are_sure_hits(library, edit):
    for seed in 5, 7, 8:
        assert only(library, outline_of(EDITS[edit](at(mark(seed), 128, 128, 256)))).path == str(seed)


def test_a_plain_mark_is_found_under_a_large_cover():
    play = '<path d="M20 10L90 50L20 90z"/>'
    library = MemoryLibrary([icon(play), *(icon(mark(seed)) for seed in range(10))])
    assert found(library, outline(at(play, 128, 128, 256) + '<circle cx="60" cy="108" r="58" fill="#c66"/>')) == [0]


def test_strangers_have_no_sure_hit_but_have_nearest_ones(library):
    for seed in range(100, 106):
        nothing, remark = answer(library, icon(mark(seed)))
        (nearest,) = hits(library, icon(mark(seed)), top=1, min_score=0)
        assert (nothing, remark.startswith("no hit; the nearest is")) == ([], True)
        assert 0 < nearest.score < SURE
    scores = [hit.score for hit in hits(library, icon(mark(100)), top=5, min_score=0)]
    assert len(scores) == 5
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] <= scores[0] < SURE


def test_an_exact_copy_ranks_above_its_twins():
    twins = [icon(HOOK, style='fill="#c00"'), icon(HOOK, angle=90), icon(HOOK, flip=-1), icon(HOOK, 128), icon(HOOK)]
    for exact, query in enumerate(twins):
        all_hits = hits(MemoryLibrary(twins), query)
        assert (int(all_hits[0].path), len(all_hits)) == (exact, len(twins))


@pytest.mark.parametrize(
    ("markup", "turned", "plainest"),
    [
        (BADGE, 70, 0),
        ('<rect x="20" y="20" width="60" height="60"/>', 100, -10),
        ('<path d="M50 10L80 80L50 65L20 80z"/>', 130, -130),
    ],
)
@pytest.mark.parametrize("flip", [1, -1])
def test_a_symmetric_shape_reports_its_plainest_pose(markup, turned, plainest, flip):
    hit = only(MemoryLibrary([icon(markup)]), outline(at(markup, 150, 150, 200, turned, flip), 300))
    assert not hit.mirrored
    assert hit.angle == pytest.approx(plainest, abs=0.5)


@pytest.mark.parametrize("ink", ["white", "#fc0"])
def test_different_glyphs_on_one_badge_are_not_copies(ink):
    glyphs = ['<path d="M35 30H65V40H55V72H45V40H35z"/>', '<path d="M38 30H48V62H66V72H38z"/>']
    first, second = (icon(f'{BADGE}<g fill="{ink}">{glyph}</g>') for glyph in glyphs)
    assert not hits(MemoryLibrary([first]), second)


@pytest.mark.parametrize("held", [256, 96])
def test_a_minus_is_not_the_plus_that_holds_it_however_coarse(held):
    badge = '<path d="M8 8H62V16H16V62H8zM24 24H76V32H32V76H24zM40 40H92V92H40z"/>'
    minus, upright = '<path d="M48 62H84V70H48z" fill="white"/>', '<path d="M62 48H70V84H62z" fill="white"/>'
    plus = MemoryLibrary([icon(badge + minus + upright, held)])
    scores = [hits(plus, icon(badge + minus, side), min_score=0)[0].score for side in (256, 160, 110, 100, 64, 48)]
    assert max(scores) < min(SURE, scores[0] + 0.1)


@pytest.mark.parametrize("side", [28, 40, 64, 150])
def test_a_copy_is_sure_wherever_it_falls_on_the_pixels(library, side):
    for shift in 0, 0.25, 0.5, 0.75:
        assert found(library, outline(at(mark(3), side / 2 + shift, side / 2 - shift, side - 2), side)) == [3]


def test_of_like_discs_the_one_with_the_same_margins_comes_first():
    discs = [outline(at(BADGE, 128, 128, size)) for size in (250, 130, 190)]
    assert found(MemoryLibrary(discs), outline(at(BADGE, 64, 64, 95), 128))[0] == 2


def test_a_plain_circle_comes_before_the_circles_within_other_marks():
    holders = [icon(mark(seed) + '<circle cx="88" cy="88" r="9"/>') for seed in range(40)]
    assert hits(MemoryLibrary([*holders, icon(BADGE)]), icon(BADGE, 100), top=1)[0].path == "40"


def test_a_patch_of_an_ellipse_finds_that_ellipse():
    ellipses = [f'<ellipse cx="128" cy="128" rx="115" ry="{minor}"/>' for minor in range(35, 105, 7)]
    library = MemoryLibrary([outline(ellipse) for ellipse in ellipses])
    for number, ellipse in enumerate(ellipses):
        assert hits(library, outline(ellipse, 140), min_score=0)[0].path == str(number)


def test_a_small_mark_on_a_huge_canvas(library):
    huge = outline(at(mark(9), 2500, 300, 48), 3000, 2000)
    assert mapped(only(library, huge), 2500, 300) == pytest.approx((128, 128), abs=1)
    assert mapped(only(MemoryLibrary([huge]), icon(mark(9))), 128, 128) == pytest.approx((2500, 300), abs=0.3)


@pytest.mark.parametrize("zoom", [0.9, 1.25, 2])
def test_small_icons_in_a_screenshot(zoom):
    row = "".join(at(mark(seed), (40 + 45 * seed) * zoom, 50 * zoom, 24 * zoom) for seed in range(8))
    screen = MemoryLibrary([outline(f'<rect y="200" width="900" height="300" fill="#ddd"/>{row}', 900, 500)])
    scores = []
    for seed in range(8):
        hit = hits(screen, icon(mark(seed), 24), min_score=0)[0]
        assert mapped(hit, 12, 12) == pytest.approx(((40 + 45 * seed) * zoom, 50 * zoom), abs=0.5)
        scores.append(hit.score)
    assert sum(score >= SURE for score in scores) >= 7


def test_a_region_of_a_stored_sketch_keeps_the_whole_ones_coordinates(library):
    stored = sketch_file.loads(
        sketch_file.dumps(as_sketch(image(at(mark(1), 100, 100, 150) + at(mark(2), 320, 120, 180), 440, 240)))
    )
    hit = only(library, outlines_of(cut(stored, Box(220, 20, 200, 200))), origin=(220, 20))
    assert int(hit.path) == 2
    assert mapped(hit, 320, 120) == pytest.approx((128, 128), abs=0.4)


@pytest.mark.parametrize(
    ("markup", "reason"),
    [("", "blank"), ('<path d="M0 90L256 170V256H0z"/>', "straight edge"), ('<circle cx="9" cy="9" r="1"/>', "speck")],
)
def test_what_cannot_match_says_why(library, markup, reason):
    nothing, remark = answer(library, outline(markup), min_score=0)
    assert not nothing
    assert reason in remark


def test_noise_can_be_indexed_and_asked_for(library):
    noise = outline_of(
        np.kron(np.random.default_rng(0).integers(0, 2, (40, 40), np.uint8) * 255, np.ones((4, 4), np.uint8))
    )
    assert not hits(library, noise)
    assert only(MemoryLibrary([outline(""), noise]), noise).path == "1"
