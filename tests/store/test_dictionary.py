import numpy as np
from drawings import SIDE, drawing, sheet
from hypothesis import given
from hypothesis import strategies as st

from lshsk import Index
from lshsk.api.sources import as_sketch
from lshsk.core.geometry.curves import CURVE, Kind, points_at
from lshsk.store.catalog import open_segments
from lshsk.store.path_codec import PLACE, decode, encode
from lshsk.store.snapshot import Snapshot

lengths = st.integers(-(2**24), 2**24).map(lambda steps: steps / 32)
ks = st.integers(-255, 2048).map(lambda steps: steps / 256)
shapes = st.one_of(
    st.just(((0, 0, 0, 0), Kind.LINE)),
    st.tuples(st.tuples(lengths, lengths, ks, st.just(0)), st.just(Kind.CONIC)),
    st.tuples(st.tuples(lengths, lengths, lengths, lengths), st.just(Kind.POLYNOMIAL)),
)


def decode_one(data, place):
    return decode(data, np.array([0, len(data)]), np.array([place], PLACE), np.array([0, 1]))[0]


@given(st.lists(st.tuples(st.tuples(lengths, lengths, lengths, lengths), shapes), min_size=1), st.integers(0, 10**6))
def test_a_shape_comes_back_exactly_wherever_it_is_placed(rows, shift):
    curves = np.array([(*ends, *shape, 3, 5, 0) for ends, shape in rows], CURVE)
    [data] = encode(curves, np.array([0, len(curves)]), np.array([(0, 7, 9, 3, 5)], PLACE))
    curves["x0"] += shift
    curves["x1"] += shift
    assert decode_one(data, (0, 7 + shift, 9, 3, 5)).tobytes() == curves.tobytes()


@given(st.binary())
def test_any_bytes_decode_to_a_few_finite_curves(data):
    curves = decode_one(data, (0, 0, 0, 0, 1))
    assert len(curves) <= len(data)
    assert np.isfinite(points_at(curves, np.linspace(-1, 1, 3))).all()


def test_outlines_are_the_sketches_own_in_the_order_asked(tmp_path, samples):
    sketches = {path.name: as_sketch(path) for path in sorted((samples / "library").iterdir())}
    segments = []
    for shard in range(3):
        Index.create(tmp_path / str(shard)).add_images(list(sketches.items())[shard::3])
        segments += open_segments(tmp_path / str(shard))
    library = Snapshot(segments)
    asked = np.random.default_rng(0).integers(len(sketches), size=30)
    outlines = library.outlines(asked)
    for i, image in enumerate(asked):
        sketch = sketches[library.identify(image)[0]]
        curves, expected = outlines.curves[outlines.starts[i] : outlines.starts[i + 1]], sketch.outline()
        along = np.linspace(-1, 1, 5)
        assert np.abs(points_at(curves, along) - points_at(expected, along)).max() < 0.03
        assert curves[["left", "right"]].tolist() == expected[["left", "right"]].tolist()
        assert np.array_equal(outlines.colors[outlines.color_starts[i] : outlines.color_starts[i + 1]], sketch.colors)
        assert tuple(outlines.sizes[i]) == sketch.size
    assert len(library.outlines(asked[:0]).curves) == 0


def test_a_shape_that_recurs_is_stored_once(tmp_path):
    """Each image is the same badge, a polygon and its hole, beside a drawing of its own. Each is added by itself."""
    index = Index.create(tmp_path)
    for seed in range(1, 11):
        index.add_images({str(seed): sheet([0, seed], columns=2)})
    summary = index.summary()
    assert (summary["images"], summary["placements"], summary["dictionary"]) == (10, 40, 22)
    assert sum(len(segment.columns["path_digests"]) for segment in open_segments(tmp_path)) == 22
    assert [shape[1:] for shape in index.common_shapes(3)] == [(10, 10), (10, 10), (1, 1)]


def test_symbols_that_repeat_on_a_sheet_are_stored_once(tmp_path):
    index = Index.create(tmp_path)
    index.add_images({"sheet": sheet([0] * 12), "alone": drawing(0)})
    assert index.summary()["dictionary"] == 2
    for curves, occurrences, images in index.common_shapes(5):
        assert (occurrences, images) == (13, 2)
        assert np.abs(curves["x1"]).max() < SIDE
