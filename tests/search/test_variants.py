"""Each guess at the mark alone."""

import numpy as np
import pytest
from search.artwork import at, icon, mark, outline

from lshsk.search.describe.sampling import Sampler
from lshsk.search.describe.variants import variants_of, without_hairlines
from lshsk.search.records import RIM


def has_variant(query, wanted):
    """One with the bounds and the length of the wanted outline."""
    own = next(variants_of(wanted))
    return any(
        [*one.bounds, one.edges["length"].sum() / 20]
        == pytest.approx([*own.bounds, own.edges["length"].sum() / 20], abs=2)
        for one in variants_of(query)
    )


@pytest.mark.parametrize(
    "besides",
    [
        '<rect x="5" y="5" width="246" height="246" rx="40" fill="none" stroke="black" stroke-width="6"/>',
        '<path d="M200 100h45v50h-45z"/>',
        '<circle cx="200" cy="60" r="55" fill="#c66"/><path d="M0 0z"/>',
    ],
    ids=["badge", "neighbor", "blot"],
)
def test_the_mark_alone_is_among_the_variants(besides):
    alone = '<path d="M30 30H140V150L240 200V230H30z"/>' if "circle" in besides else at(mark(1), 100, 128, 150)
    assert has_variant(outline(alone + besides), outline(alone))


@pytest.mark.parametrize(
    ("markup", "length"),
    [
        ('<path d="M0 0H100L0 60z"/>', 160),
        ('<path d="M0 40H256V70H0z"/>', 60),
        ('<path d="M0 0H256V256H0zM128 128L256 100V150z" fill-rule="evenodd"/>', 1024 - 50),
        ('<path d="M0 0H256V256H0zM4 4V252H252V4z"/>', 1024),
        ('<circle cx="128" cy="128" r="90"/>', 0),
    ],
)
def test_the_rim_is_where_ink_runs_along_the_frame(markup, length):
    edges = Sampler(outline(markup)).edges(0, 2)
    assert edges["length"][edges["path"] == RIM].sum() == pytest.approx(length, abs=1)


def test_wires_are_taken_off_solids():
    wires = '<path d="M0 150H900M180 0V500" fill="none" stroke="black" stroke-width="2"/>'
    solids = without_hairlines(next(variants_of(outline(at(mark(1), 200, 120, 200) + wires, 900, 500))))
    assert np.array(solids.bounds) == pytest.approx(
        next(variants_of(outline(at(mark(1), 200, 120, 200), 900))).bounds, abs=4
    )
    assert without_hairlines(next(variants_of(icon(mark(1))))) is None
