"""The LSH table against exhaustive search, and its independence of how postings are spread over tables."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from search.artwork import at, hits, icon, mark, outline

from lshsk.search.describe.tokens import probes_of
from lshsk.search.describe.variants import variants_of
from lshsk.search.library import REMOVED, SEEN_SHIFT, Table, posting_order
from lshsk.search.memory import MemoryLibrary
from lshsk.search.retrieve import candidates
from lshsk.search.retrieve.lookup import Lookup


@pytest.fixture(scope="module")
def library():
    return MemoryLibrary([icon(mark(seed)) for seed in range(150)])


@pytest.fixture(scope="module")
def queries():
    return [outline(at(mark(seed), 70 + seed, 90, 200 + 9 * seed, 40 * seed), 190) for seed in range(10)]


def test_buckets_hold_most_of_the_near_codes_that_a_scan_finds(library, queries):
    (table,) = library.tables()
    recalled = []
    for query in queries:
        codes, keys = probes_of(next(variants_of(query))).keys()
        distances = np.bitwise_count(codes[:, None] ^ table.codes)
        pairs = Lookup([table], candidates.REACH).pairs(codes, keys, candidates.KEEP)
        kept = set(zip(pairs["probe"].tolist(), pairs["keypoint"].tolist(), strict=True))
        near = np.flatnonzero(distances.min(axis=1) <= 6)
        recalled += [(probe, table.keypoints[distances[probe].argmin()]) in kept for probe in near]
    assert len(table.codes) > 200 * 4 * candidates.REACH
    assert len(recalled) > 300
    assert np.mean(recalled) > 0.7


def test_reading_every_posting_finds_no_more_images(library, queries, monkeypatch):
    def images_found():
        return [[int(hit.path) for hit in hits(library, query)] for query in queries]

    by_buckets = images_found()
    monkeypatch.setattr(candidates, "REACH", len(library.tables()[0].codes))
    assert by_buckets == images_found() == [[seed] for seed in range(10)]


def table_of(codes, owners, images):
    codes, slots, ranks = np.array(codes, np.uint64), np.array(owners, np.uint32), np.arange(6, dtype=np.uint64)
    keypoints = codes ^ np.uint64(12345)
    order = posting_order(codes, ranks[slots], keypoints)
    seen = np.zeros((len(codes) >> SEEN_SHIFT) + 1, np.uint8)
    return Table(codes[order], keypoints[order], slots[order], np.array(images), ranks, seen)


CODES = st.builds(lambda high, low: high << 61 | low, st.integers(0, 7), st.integers(0, 7))


@given(
    st.lists(st.tuples(CODES, st.integers(0, 5)), max_size=60),
    st.lists(st.sampled_from(["first", "second", "removed"]), min_size=6, max_size=6),
    CODES,
)
def test_several_tables_read_as_one(postings, homes, code):
    def holding(*wanted):
        own = [(code, image) for code, image in postings if homes[image] in wanted]
        images = [REMOVED if home == "removed" else image for image, home in enumerate(homes)]
        return table_of([code for code, _ in own], [image for _, image in own], images)

    def pairs(*tables):
        keys = np.array([sorted([code, code ^ 1 << 62])], np.uint64)
        return Lookup(tables, 3).pairs(np.array([code], np.uint64), keys, 5).tolist()

    assert pairs(holding("first", "removed"), holding("second")) == pairs(holding("first", "second"))
