"""The secondary table, and the local property."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scenes import BELL, FLAG, draw, errors, scan, size_of, stored

from lshsk.core.secondary import merge_subtrees


@pytest.mark.parametrize("markup", [BELL, FLAG])
def test_copies_at_any_whole_pixel_offset_share_their_paths(markup):
    icon, rng = draw(markup), np.random.default_rng(0)
    sheet = Image.new(icon.mode, (900, 900), "white")
    for cell in range(36):
        sheet.paste(icon, (cell % 6 * 150 + int(rng.integers(20)), cell // 6 * 150 + int(rng.integers(20))))
    one, many = stored(icon), stored(sheet)
    assert len(many.paths) == len(one.paths)
    assert len(many.placements) == 36 * len(one.placements)
    assert size_of(sheet) < size_of(icon) + 5 * 36


def test_copies_at_fractional_offsets_share_their_form():
    places = np.random.default_rng(0).uniform(0, 10, (36, 2)) + 50 * np.indices((6, 6)).reshape(2, -1).T
    sheet = draw("".join(f'<path d="M{x + 5} {y + 5}l30 4l-6 12l8 14l-29 3z"/>' for x, y in places), 304, fineness=4)
    sketch = stored(sheet)
    steps = np.diff(sketch.paths[["x0", "x1"]].tolist())
    assert len(set(steps.ravel())) <= 15
    assert errors(sketch, sheet).mean() < 0.3


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4), st.integers(0, 4)), max_size=40), st.integers(1, 4))
def test_subtrees_give_back_exactly_their_items(items, copies):
    items = np.array([(entry, x + 7 * copy, y) for copy in range(copies) for entry, x, y in items], np.int64).reshape(
        -1, 3
    )
    rebuilt = [
        [entry, x + dx, y + dy]
        for members, offsets in merge_subtrees(items)
        for entry, x, y in members.tolist()
        for dx, dy in offsets.tolist()
    ]
    assert sorted(rebuilt) == sorted(items.tolist())


@pytest.mark.parametrize("damage", [lambda image: image, scan], ids=["clean", "scanned"])
def test_two_copies_are_enough_even_in_a_scan(damage):
    places = (10.3, 12.1), (70.6, 64.8)
    sketch = stored(damage(draw("".join(f'<path d="M{x} {y}l40 4l-6 36l-30 3z"/>' for x, y in places), fineness=4)))
    one, other = np.diff(sketch.outline()[["x0", "x1"]].tolist()).reshape(2, -1)
    assert np.array_equal(one, other)
