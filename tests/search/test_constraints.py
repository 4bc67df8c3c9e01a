import pytest
from PIL import Image, ImageDraw, ImageFont
from search.artwork import HOOK, answer, at, found, icon, outline, outline_of

from lshsk import InputError
from lshsk.search.constraints import Constraints
from lshsk.search.memory import MemoryLibrary

COPIES = {
    "same": at(HOOK, 128, 128, 200),
    "half": at(HOOK, 128, 128, 100),
    "turned": at(HOOK, 128, 128, 200, 90),
    "mirrored": at(HOOK, 128, 128, 200, flip=-1),
    "red": at(HOOK, 128, 128, 200, style='fill="#c00"'),
    "inverted": '<rect width="256" height="256"/>' + at(HOOK, 128, 128, 200, style='fill="white"'),
    "stretched": f'<g transform="scale(1.1 1)">{at(HOOK, 120, 128, 200)}</g>',
    "nicked": at(HOOK + '<rect x="50" y="81" width="4" height="5" fill="white"/>', 128, 128, 200),
}


@pytest.mark.parametrize(
    ("constraints", "left_out"),
    [
        ({}, ""),
        ({"upright": True}, "turned mirrored"),
        ({"same_color": True}, "red inverted"),
        ({"exact": True}, "turned mirrored red inverted stretched nicked"),
        ({"scale": (1, 2)}, "half"),
        ({"scale": (0, 0.6)}, "same turned mirrored red inverted stretched nicked"),
    ],
)
def test_each_constraint_leaves_out_its_own_edits(constraints, left_out):
    library = MemoryLibrary([outline(markup) for markup in COPIES.values()])
    kept = {list(COPIES)[number] for number in found(library, outline(COPIES["same"]), **constraints)}
    assert set(COPIES) - kept == set(left_out.split())


def test_a_symmetric_shape_is_upright_in_any_of_its_poses():
    square = '<path d="M10 10H90V90H10zM30 30V70H70V30z"/>'
    assert found(MemoryLibrary([icon(square, angle=90), icon(square, 200, angle=20)]), icon(square), upright=True) == [
        0
    ]


def label(words, size=(150, 30)):
    picture = Image.new("L", size, 255)
    ImageDraw.Draw(picture).text((12, 4), words, 0, ImageFont.load_default(18))
    return outline_of(picture)


@pytest.mark.parametrize("other", ["846", "843", "345", "849"])
def test_exact_tells_one_digit_from_another(other):
    screens = MemoryLibrary([label(f"Invoice {number}", (400, 90)) for number in ("845", other)])
    assert found(screens, label("Invoice 845"), exact=True) == [0]


def test_a_remark_says_when_top_cuts_sure_hits_off():
    library = MemoryLibrary([icon(HOOK)] * 4)
    assert "more sure hits" in answer(library, icon(HOOK), top=3).remark
    assert answer(library, icon(HOOK), top=4).remark is answer(library, icon(HOOK), top=None).remark is None


def test_a_backward_range_is_refused():
    with pytest.raises(InputError, match="least, most"):
        Constraints(scale=(2, 1))
