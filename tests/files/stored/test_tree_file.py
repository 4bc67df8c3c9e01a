from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import FLAG, draw
from solids import box, lumpy, sampled, upright_rectangle

import lshsk
from lshsk import DamagedError, LimitError, LshskError, TreeSketch, VersionError
from lshsk.core.secondary import SecondaryTable
from lshsk.core.tree import parts
from lshsk.core.tree.boxes import Extent, orthants
from lshsk.core.tree.nodes import Block, Branch, Cut, Dot, Edge, Leaf, Sheet, Surface, flat
from lshsk.files.stored import dag_codec, npz, tree_file

SAMPLES = Path(__file__).with_name("tree-format")


def volume():
    return (sampled(box, 24) + 300 * sampled(lumpy(12), 24)).astype(np.int16)


@pytest.fixture(scope="module")
def codes():
    ramp = np.add.outer(np.arange(40), np.arange(40)).astype(np.uint8)
    sketches = (*map(lshsk.tree_sketch, (volume(), draw(FLAG), np.tile(upright_rectangle(9, 9, 9, 9, 40), (2, 2)))),)
    return [npz.unpack(lshsk.dumps(one))["tree1"] for one in (*sketches, lshsk.tree_sketch(ramp + 60, tolerance=2))]


def test_the_samples_of_format_1_still_draw_the_same():
    expected = np.load(SAMPLES / "expected.npz")
    assert len(expected) == 4
    for name, array in expected.items():
        assert np.array_equal(lshsk.render_array(SAMPLES / f"{name}.npz"), array)


def test_a_file_holds_the_dag_itself():
    made = lshsk.tree_sketch(volume())
    assert lshsk.load(lshsk.dumps(made)).root == made.root
    assert lshsk.dumps(lshsk.tree_sketch(np.asfortranarray(volume()))) == lshsk.dumps(made)


def test_one_block_may_outgrow_the_coder():
    noise = np.random.default_rng(0).integers(200, size=(32, 32, 32))
    data = lshsk.dumps(lshsk.tree_sketch(noise))
    assert len(data) > 2**14
    assert np.array_equal(lshsk.render_array(data), noise)


@settings(max_examples=400)
@given(st.integers(0, 3), st.floats(0, 1), st.integers(1, 255), st.booleans())
def test_changed_bytes_are_refused_or_drawn(codes, which, place, change, cut):
    code = codes[which].copy()
    code[at := int(place**2 * (len(code) - 1))] ^= change
    with suppress(LshskError):
        sketch = lshsk.load(npz.pack({"tree1": code[: at + 1] if cut else code}))
        rebuilt = lshsk.render_array(sketch, size=(9, 8, 7)[: len(sketch.shape)])
        assert rebuilt.shape[: len(sketch.shape)] == (7, 8, 9)[-len(sketch.shape) :]
        assert lshsk.describe(sketch)["nodes"] >= 1


@pytest.mark.parametrize(
    "node",
    [
        Leaf((), (2,)),
        Block(np.zeros((16, 15, 1), np.uint16)),
        Block(np.full((16, 16, 1), 2, np.uint16)),
        Branch(8, {(0, 0): flat(0, 2)}),
        Branch(16, {(0, 0): Edge((0, 0), Branch(16, {(0, 0): flat(0, 2)}))}),
        Branch(16, {(-1, -1): flat(0, 2), (0, 0): flat(0, 2)}),
        Leaf((Cut((0, 0), Surface(2, 0, (0, 1, 1))),), (0, 1), (Dot((0, 0), 1),) * 25),
    ],
)
def test_a_dag_that_does_not_fit_its_image_is_damaged(node):
    with pytest.raises(DamagedError):
        lshsk.load(lshsk.dumps(TreeSketch((16, 16), Edge((0, 0), node), True, values=np.arange(2))))


def test_a_newer_format_is_named():
    with pytest.raises(VersionError, match="newer"):
        lshsk.load(npz.pack({"tree2": np.zeros(9, np.uint8)}))


def test_a_pointer_must_lead_to_a_narrower_branch():
    inner = Branch(16, {(0, 0): flat(0, 2)})
    over = ((Extent.of((16, 16)), Edge((0, 0), Branch(16, {(0, 0): Edge((0, 0), inner)}))),)
    sketch = TreeSketch((16, 16), Edge((0, 0), Sheet(Edge((0, 0), inner), over)), True, values=np.arange(2))
    with pytest.raises(DamagedError):
        lshsk.load(lshsk.dumps(sketch))


def test_a_few_nodes_cannot_claim_millions_of_tiles(monkeypatch):
    node, width = flat(0, 2).node, 8
    while width <= 8192:
        edges = {bucket: Edge(Extent.bucket((0, 0), width, bucket).middle, node) for bucket in orthants(2)}
        node, width = Branch(width, edges), 2 * width
    sketch = TreeSketch((width, width), Edge((width // 2,) * 2, node), True, values=np.arange(2))
    with monkeypatch.context() as patch:
        patch.setattr(tree_file, "MAX_TILES", 2**40)
        data = lshsk.dumps(sketch)
    for work, subject in (lshsk.load, data), (lshsk.dumps, sketch):
        with pytest.raises(LimitError, match="tiles"):
            work(subject)


def test_a_resolution_past_any_real_one_is_damage():
    with pytest.raises(DamagedError):
        lshsk.load(lshsk.dumps(TreeSketch((9, 9), flat(0, 2), True, values=np.arange(2), dpi=1e10)))


def test_a_node_that_is_spelled_out_twice_is_damage(monkeypatch):
    block = Block(np.eye(8, dtype=np.uint16)[..., None])
    root = Edge((0, 0), Branch(8, {(-1, 0): Edge((-8, 0), block), (0, 0): Edge((0, 0), block)}))
    sketch = TreeSketch((16, 8), root._replace(shift=(8, 0)), True, values=np.arange(2))
    assert lshsk.load(lshsk.dumps(sketch)).root == sketch.root
    with monkeypatch.context() as patch:
        patch.setattr(SecondaryTable, "add", lambda table, entry: 0)
        data = lshsk.dumps(sketch)
    with pytest.raises(DamagedError):
        lshsk.load(data)


def test_too_many_parts_are_neither_written_nor_read(monkeypatch):
    mask = np.tile(upright_rectangle(9, 9, 9, 9, 40), (2, 2))
    data = lshsk.dumps(lshsk.tree_sketch(mask))
    for module in parts, dag_codec:
        monkeypatch.setattr(module, "MAX_PARTS", 3)
    assert np.array_equal(lshsk.render_array(lshsk.dumps(lshsk.tree_sketch(mask))), mask)
    with pytest.raises(DamagedError):
        lshsk.load(data)
