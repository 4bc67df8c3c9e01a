"""A tree sketch as an .npz file. docs/formats.md describes it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lshsk.core.picture import check_size
from lshsk.core.polynomials import exponents
from lshsk.core.secondary import SecondaryTable
from lshsk.core.tree.boxes import Extent
from lshsk.core.tree.cracks import LABELS
from lshsk.core.tree.drawing import LEVELS
from lshsk.core.tree.model import TreeSketch, check_voxels
from lshsk.core.tree.nodes import DIGEST_BYTES, MAX_CHANNELS, Block, Branch, Edge, Entry, Leaf, Node, Shade, Sheet
from lshsk.errors import LimitError, VersionError
from lshsk.files.stored import npz
from lshsk.files.stored.dag_codec import DagReader, DagWriter, Model, require
from lshsk.files.stored.range_coder import RangeCoder

KIND = "tree"
MEMBER = f"{KIND}1"
VALUE_TYPES = ("u1", "?", "<u2", "<u4", "<u8", "i1", "<i2", "<i4", "<i8", "<f2", "<f4", "<f8")
DPI_STEPS = 1000
MAX_DPI = 2**31
MAX_TILES = 2**20
TILES_AN_EDGE = 512
"""A DAG may stand for MAX_TILES tiles, and this many more for each of its edges: a few nodes can claim billions."""
MAX_LAYERS = 3
"""Of a Sheet: its rest, the main part over that, and the small parts over both."""
Lookup = Callable[[str, bytes], Node]
"""From a shared table's name and a root's digest to that root."""


def dumps(sketch: TreeSketch, table_name: str | None = None) -> bytes:
    """With a table's name, the file holds only a pointer into that table."""
    _check_tiles(sketch)
    coder, values, name = RangeCoder(), sketch.values, (table_name or "").encode(errors="surrogateescape")
    tolerance = 0 if sketch.tolerance is None else sketch.tolerance + 1
    count = 0 if values is None else len(values)
    coder.write(Model.HEADER, [len(sketch.shape) - 2, sketch.hard, sketch.channels - 1, tolerance, count, len(name)])
    coder.write(Model.HEADER, [sketch.labeled, len(sketch.palette), round((sketch.dpi or 0) * DPI_STEPS)])
    coder.write(Model.SIDE, sketch.shape)
    coder.write(Model.LEVEL, list(sketch.palette))
    if values is not None:
        stored = values.dtype.newbyteorder("<")
        coder.write(Model.HEADER, [np.dtype(name) for name in VALUE_TYPES].index(stored))
        planes = np.ascontiguousarray(values, stored).view(np.uint8).reshape(count, -1).T
        coder.write(Model.LEVEL, np.diff(planes, prepend=np.uint8(0)))
    if name:
        coder.write(Model.LEVEL, list(name + sketch.root.node.digest))
        coder.write(Model.SHIFT, sketch.root.shift, True)
    else:
        writer = DagWriter(coder, SecondaryTable(), len(sketch.shape))
        writer.edge(sketch.root, writer.zero, Extent.of(sketch.shape))
    return npz.pack({MEMBER: coder.finish()})


def from_arrays(arrays: Mapping[str, NDArray[Any]], look_up: Lookup) -> TreeSketch:
    if MEMBER not in arrays:
        raise VersionError("this tree sketch was written by a newer lshsk: upgrade to open it")
    require(arrays[MEMBER].dtype == np.uint8 and arrays[MEMBER].ndim == 1)
    coder = RangeCoder(arrays[MEMBER])
    is_volume, hard, last_channel, tolerance, count, name_length = coder.read(Model.HEADER, 6).tolist()
    require(max(is_volume, hard) <= 1 and last_channel < MAX_CHANNELS and tolerance <= LEVELS)
    require(1 <= count <= LABELS if hard else count == 0 or (count == LEVELS and not last_channel))
    labeled, palette_length, dpi = coder.read(Model.HEADER, 3).tolist()
    require(labeled <= hard * (not last_channel) and palette_length in (0, 3 * count * labeled))
    require(dpi < MAX_DPI * DPI_STEPS)
    shape = tuple(coder.read(Model.SIDE, 2 + is_volume).tolist())
    require(min(shape) >= 1 and not (is_volume and last_channel))
    check_voxels(Extent.of(shape).voxels)
    check_size(shape[-1], shape[-2])
    palette = _read_bytes(coder, palette_length).tobytes()
    values = _read_values(coder, count, last_channel + 1) if count else None
    if name_length:
        pointer = _read_bytes(coder, name_length + DIGEST_BYTES).tobytes()
        require(0 not in pointer[:name_length])
        node = look_up(pointer[:name_length].decode(errors="surrogateescape"), pointer[name_length:])
        root = Edge(tuple(coder.read(Model.SHIFT, len(shape), True).tolist()), node)
    else:
        reader = DagReader(coder, SecondaryTable(), len(shape))
        root = reader.edge(reader.zero, Extent.of(shape))
    facts = tolerance - 1 if tolerance else None, bool(labeled), palette, dpi / DPI_STEPS or None
    sketch = TreeSketch(shape, root, bool(hard), last_channel + 1, values, *facts)
    _check_tiles(sketch)
    _check(sketch, root, Extent.of(shape), set())
    return sketch


def _read_bytes(coder: RangeCoder, count: int) -> NDArray[np.uint8]:
    numbers: NDArray[np.int64] = coder.read(Model.LEVEL, count)
    require(numbers.max(initial=0) < LEVELS)
    return numbers.astype(np.uint8)


def _read_values(coder: RangeCoder, count: int, channels: int) -> NDArray[Any]:
    """They are stored a byte of each at a time, as steps, which are small for labels in order."""
    require((number := coder.read(Model.HEADER, 1)[0]) < (len(VALUE_TYPES) if channels == 1 else 1))
    dtype = np.dtype(VALUE_TYPES[number])
    planes = _read_bytes(coder, count * channels * dtype.itemsize).reshape(-1, count).cumsum(axis=1, dtype=np.uint8)
    values = np.ascontiguousarray(planes.T).view(dtype)
    require(np.isfinite(values).all() and (dtype.kind != "b" or planes.max() <= 1))
    return values if channels > 1 else values[:, 0]


def _check_tiles(sketch: TreeSketch) -> None:
    tiles: dict[Entry, int] = {}
    limit = MAX_TILES
    for node in sketch.nodes:
        below = [tiles[child] for child in node.children()] if isinstance(node, Branch | Sheet) else []
        tiles[node], limit = sum(below) or 1, limit + TILES_AN_EDGE * len(below)
    if (count := tiles[sketch.root.node]) > limit:
        raise LimitError(f"{count:,} tiles is past the limit of {limit:,} for a sketch of so few nodes")


def _check(sketch: TreeSketch, edge: Edge, extent: Extent, done: set[tuple[Node, Extent]]) -> None:
    """That the node draws every voxel of the extent, with values that the sketch has."""
    dimensions, node = len(sketch.shape), edge.node
    require(len(edge.shift) == dimensions)
    if (node, own := extent.seen_from(edge.shift)) in done:
        return
    done.add((node, own))
    labels = len(sketch.values) if sketch.hard and sketch.values is not None else 0
    match node:
        case Leaf():
            require(all(len(cut.shift) == cut.surface.dimensions == dimensions for cut in node.cuts))
            require(max(*node.fills, *(dot.value for dot in node.dots), 0) < (labels or LEVELS**sketch.channels))
        case Shade():
            terms = len(exponents(node.degree(dimensions), dimensions))
            require(not labels and np.shape(node.coefficients) == (sketch.channels, terms))
        case Block():
            *sides, channels = node.voxels.shape
            require(len(sides) == dimensions and channels == (1 if labels else sketch.channels))
            require(Extent.of(sides).meet(own) == own and node.voxels.max() < (labels or LEVELS))
        case Branch() | Sheet():
            below = list(node.within(own))
            drawn = sum(part.voxels for part, _ in below)
            if isinstance(node, Branch):
                require(drawn == own.voxels and len(below) == len(node.edges))
            else:
                require(drawn <= MAX_LAYERS * own.voxels)
                require(all(len(part.start) == dimensions for part, _ in node.parts))
                require(all(part.voxels and own.meet(part) == part for part, _ in node.parts))
            for part, child in below:
                _check(sketch, child, part, done)
