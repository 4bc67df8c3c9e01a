import numpy as np
import pytest
from PIL import Image, ImageOps
from search.artwork import (
    HOOK,
    STOVE,
    at,
    hits,
    icon,
    image,
    mapped,
    mark,
    outline,
    outline_of,
    pen,
)

from lshsk.search.memory import MemoryLibrary
from lshsk.search.query import Request
from lshsk.search.sheets import reviewed


def one_bit(picture):
    return picture.convert("1", dither=Image.Dither.NONE)


def centers_found(all_hits, x, y):
    return np.array(sorted(mapped(hit, x, y).round().tolist() for hit in all_hits))


@pytest.mark.parametrize("query_pen", [2, 5, 11])
@pytest.mark.parametrize("tight", [False, True])
def test_line_symbols_against_walls_and_under_wires(query_pen, tight):
    stoves = [(200, 140, 160, 0), (520, 160, 200, 0), (820, 400, 160, 90), (300, 480, 150, 33)]
    walls = '<path d="M0 40H920V700" fill="none" stroke="black" stroke-width="40"/>'
    wires = '<path d="M60 170H700V500H240" fill="none" stroke="black" stroke-width="2"/>'
    decoy = at('<rect width="100" height="80"/><circle cx="50" cy="40" r="17"/>', 580, 400, 160, style=pen(4, 160))
    plan = walls + wires + decoy + "".join(at(STOVE, *stove, style=pen(4, stove[2])) for stove in stoves)
    library = MemoryLibrary([outline_of(one_bit(image(plan, 1000, 700)))])
    query = image(at(STOVE, 160, 160, 260, style=pen(query_pen, 260)), 320).convert("L")
    left, top, *_ = box = ImageOps.invert(one_bit(query).convert("L")).getbbox() if tight else (0, 0, 320, 320)
    all_hits = hits(library, outline_of(query.crop(box)))
    assert centers_found(all_hits, 160 - left, 160 - top) == pytest.approx(
        np.array(sorted(s[:2] for s in stoves)), abs=2
    )


@pytest.mark.parametrize("y", [200, 85])
def test_pixels_settle_a_hit_that_curves_leave_in_doubt(y):
    decoy = '<rect width="100" height="80"/><circle cx="50" cy="40" r="17"/>'
    plan = "".join(at(symbol, x, y, 160, style=pen(4, 160)) for symbol, x in ((STOVE, 200), (decoy, 600)))
    library, query = MemoryLibrary([outline(plan, 900, 600)]), outline(at(STOVE, 128, 128, 200, style=pen(4, 200)))
    (true,) = hits(library, query)
    moved = tuple(map(tuple, np.add(true.transform, [[0, 0, 400], [0, 0, 0]])))
    false = true._replace(score=0.7, transform=moved, box=true.box._replace(x=true.box.x + 400))
    doubtful = [false, true._replace(score=0.3)]
    first, second = reviewed(doubtful, dict.fromkeys(doubtful, 0), library, query, Request())
    assert first.box == true.box
    assert first.score > 0.5 > second.score


def test_pixels_do_not_overrule_curves_on_a_long_thin_symbol():
    window = '<rect width="100" height="22"/><path d="M0 11H100M50 0V22"/>'
    library = MemoryLibrary([outline(at(window, 200, 200, 160, style=pen(3, 160)), 900, 600)])
    query = outline(at(window, 128, 128, 200, style=pen(3, 200)))
    hit = hits(library, query)[0]
    unseen = hit._replace(score=0.7, transform=tuple(map(tuple, np.add(hit.transform, [[0, 0, 0], [0, 0, 15]]))))
    assert reviewed([unseen], {unseen: 0}, library, query, Request()) == [unseen]


def test_solid_symbols_under_wires_of_another_color():
    places = [(120 + 200 * i, 120) for i in range(4)]
    symbols = "".join(at(HOOK, x, y, 110, x, style='fill="#46a"') for x, y in places)
    wires = '<path d="M0 110H800M0 135H520V0M315 0V600" fill="none" stroke="#222" stroke-width="2.5"/>'
    all_hits = hits(MemoryLibrary([outline(symbols + wires, 900, 600)]), icon(HOOK))
    assert centers_found(all_hits, 128, 128) == pytest.approx(np.array(places), abs=1)


def test_every_one_of_many_occurrences_comes_back_once():
    places = [(45 + 80 * i, 45 + 80 * j) for i in range(10) for j in range(8)]
    sheet = outline("".join(at(HOOK, x, y, 50 + x % 11, x * y % 360) for x, y in places), 820, 660)
    library = MemoryLibrary([sheet] * 8 + [icon(mark(seed)) for seed in range(10)])
    all_hits = hits(library, icon(HOOK), top=None)
    assert len(all_hits) == 8 * len(places)
    for number in range(8):
        centers = centers_found([hit for hit in all_hits if int(hit.path) == number], 128, 128)
        assert centers == pytest.approx(np.array(places), abs=1)
    assert len(hits(library, icon(HOOK), top=7)) == 7


def test_a_long_symbol_is_not_found_in_parallel_lines():
    window = '<path d="M0 40H100V60H0zM0 50H100M50 40V60"/>'
    lines = '<path d="M0 280H900M0 300H900M0 320H900M450 0V400" stroke="black" stroke-width="3"/>'
    library = MemoryLibrary([outline(lines + at(window, 200, 100, 200, style=pen(3, 200)), 900, 400)])
    all_hits = hits(library, outline(at(window, 128, 128, 220, style=pen(3, 220))))
    assert centers_found(all_hits, 128, 128) == pytest.approx(np.array([(200, 100)]), abs=1)


def test_doors_between_walls_are_found_from_the_surroundings_of_others():
    door = '<path d="M0 0V100A100 100 0 0 0 100 0M8 0V99"/>'
    places = [(150 + 300 * i, 130 + 260 * j, 110 + (i * 7 + j * 13) % 5 * 14) for i in range(6) for j in range(5)]
    plan = "".join(
        at(door, x, y, size, style=pen(4, size))
        + f'<path d="M{x - 150} {y - size / 2}H{x - size / 2}M{x + size / 2} {y - size / 2}H{x + 150}" '
        f'stroke="black" stroke-width="{24 + x % 7 * 4}"/>'
        f'<path d="M{x - 150} {y + x % 23}h300" stroke="black" stroke-width="2"/>'
        for x, y, size in places
    )
    library = MemoryLibrary([outline_of(one_bit(image(plan, 1800, 1350)))])
    query = outline(at(door, 128, 128, 200, style=pen(3, 200)))
    centers = np.array([place[:2] for place in places])
    assert len(all_hits := hits(library, query, top=None)) == len(places)
    assert all(np.abs(centers - mapped(hit, 128, 128)).max(axis=1).min() < 5 for hit in all_hits)
