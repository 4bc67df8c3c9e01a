import numpy as np
from search.artwork import BADGE, HOOK, at, icon, mark, sketch

from lshsk.search.duplicates import duplicate_groups
from lshsk.search.memory import MemoryLibrary


def groups(sketches):
    return list(duplicate_groups(MemoryLibrary(sketches), np.arange(len(sketches))))


def test_copies_are_grouped_in_order():
    others = [icon(mark(seed)) for seed in range(6)]
    copies = [icon(mark(4), 90), sketch(at(mark(1), 200, 150, 220, 50, -1), 400, 300), icon(mark(4)), sketch("")]
    assert groups(others + copies) == [[1, 7], [4, 6, 8]]


def test_sharing_a_part_is_not_being_a_copy():
    alone = at(HOOK, 100, 100, 180)
    larger = [alone + at(BADGE, 220, 220, 40), alone + at(mark(0), 200, 200, 90), alone + at(BADGE, 130, 60, 20)]
    assert groups([sketch(markup) for markup in (alone, *larger)]) == []
    assert groups([sketch(markup) for markup in (*larger, alone)]) == []


def test_a_chain_of_near_matches_does_not_join_its_ends():
    found = groups([sketch(f'<ellipse cx="128" cy="128" rx="110" ry="{60 + step / 3}"/>') for step in range(60)])
    assert len(found) > 3
    assert max(group[-1] - group[0] for group in found) < 12


def test_flags_with_one_outline_are_copies_only_in_the_same_colors():
    def flag(first, last):
        return sketch(
            f'<rect width="85" height="256" fill="{first}"/><rect x="171" width="85" height="256" fill="{last}"/>'
        )

    assert groups([flag("#029", "#e22"), flag("#094", "#f80"), flag("#029", "#e22")]) == [[0, 2]]


def test_hundreds_of_copies_make_one_group():
    assert groups([icon(HOOK)] * 300) == [list(range(300))]
