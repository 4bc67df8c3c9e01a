"""Looking inside sketches, indexes and models."""

import os
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image

from lshsk.api import sketching
from lshsk.api.indexing import Index
from lshsk.api.sources import Input, as_source, read
from lshsk.classification import model_file
from lshsk.classification.model_file import Model
from lshsk.core.picture import Picture
from lshsk.core.polynomials import exponents
from lshsk.core.simple.sketch import SimpleSketch
from lshsk.core.sketch.describe import describe_curves, hex_colors
from lshsk.core.sketch.model import Sketch
from lshsk.core.sketch.quadtree import LeafKind, leaves
from lshsk.core.sketches import AnySketch
from lshsk.core.tree.model import TreeSketch
from lshsk.errors import InputError
from lshsk.files.kinds import is_index
from lshsk.files.source import Source
from lshsk.files.stored import npz
from lshsk.store.shared_table import SharedTable

Subject = Input | Index | Model | SharedTable
Record = dict[str, Any]
CHANNELS = {1: "gray", 2: "gray and alpha", 3: "RGB", 4: "RGBA"}
SHAPES_CONSIDERED = 500


def describe(subject: Subject, *, degree: int = 3) -> Record:
    """What a sketch, an index or a model holds, as plain data. Its "kind" says which it is. An image is sketched first.

    A recursive sketch lists its curves. A simple one gives its "polynomial" of this `degree`, as `coefficients` does.
    """
    found = open_subject(subject)
    if isinstance(found, Sketch):
        return _describe_sketch(found)
    if isinstance(found, SimpleSketch):
        return _describe_simple(found, degree)
    if isinstance(found, TreeSketch):
        return _describe_tree(found)
    if isinstance(found, SharedTable):
        return {"kind": "table", **found.summary()}
    if isinstance(found, Index):
        return {"kind": "index", **found.summary()}
    summary = found.summary()
    return {"kind": "model", "method": summary.pop("kind"), **summary}


def plot(subject: Subject) -> Image.Image:
    """A sketch's tiles and curves over its image, an index's commonest shapes, or a model's typical members."""
    from lshsk.files.writers import plots

    found = open_subject(subject)
    if isinstance(found, Sketch):
        return plots.plot_sketch(found)
    if isinstance(found, SimpleSketch):
        return plots.plot_simple(found)
    if isinstance(found, TreeSketch):
        return plots.plot_tree(found)
    if isinstance(found, SharedTable):
        raise InputError("a shared table has no picture: plot one of its sketches")
    if isinstance(found, Index):
        return plots.plot_shapes(found.common_shapes(SHAPES_CONSIDERED))
    return plots.plot_labels(found.labels, found.counts, found.portraits)


def open_subject(subject: Subject) -> AnySketch | Index | Model | SharedTable:
    if isinstance(subject, Index | Model | SharedTable):
        return subject
    if isinstance(subject, str | os.PathLike | bytes | Source):
        source = as_source(subject)
        if source.data is None and is_index(source.name):
            return Index.open(source.name)
        with suppress(OSError), source.open() as file:  # Reading it as a sketch reports why it cannot be opened.
            members = npz.holds(file)
            if "table" in members and source.data is None:
                return SharedTable(source.name)
            if "model" in members:
                file.seek(0)
                return model_file.loads(file.read())
    found = read(subject)
    return sketching.sketch(found) if isinstance(found, Picture) else found


def _describe_sketch(sketch: Sketch) -> Record:
    tiles = leaves(sketch)
    counts = np.bincount(tiles["kind"], minlength=len(LeafKind))
    return {
        **_image_facts(sketch, "recursive"),
        "colors": hex_colors(sketch),
        "tolerance": sketch.tolerance,
        "paths": len(sketch.placements),
        "distinct_paths": len(set(sketch.placements["path"].tolist())),
        "tiles": {kind.name.lower(): int(counts[kind]) for kind in LeafKind if counts[kind]},
        "shadings": len(sketch.shadings),
        "corrected_pixels": len(sketch.dots),
        "raster_pixels": sum(int(inset.box.width * inset.box.height) for inset in sketch.insets),
        "curves": list(describe_curves(sketch)),
    }


def _describe_simple(sketch: SimpleSketch, degree: int) -> Record:
    from lshsk.core.simple.coefficients import coefficients

    layout, polynomial = sketch.layout, coefficients(sketch, degree).round(5) + 0
    terms = map(_term, exponents(degree))
    return {
        **_image_facts(sketch, "simple"),
        "lsh": layout.family,
        "tables": layout.tables,
        "bucket_width": layout.width,
        "seed": layout.seed,
        "buckets": layout.buckets,
        "samples": sketch.samples,
        "loss": sketch.loss,
        "polynomial": dict(zip(terms, (polynomial if sketch.channels > 1 else polynomial[:, 0]).tolist(), strict=True)),
    }


def _describe_tree(sketch: TreeSketch) -> Record:
    tiles = Counter(tile.kind for tile in sketch.tiles())
    return {
        **_image_facts(sketch, "tree"),
        **({"size": list(sketch.shape[::-1])} if sketch.is_volume else {}),
        "tolerance": 0 if sketch.hard else sketch.tolerance,
        "nodes": len(sketch.nodes),
        "distinct_leaves": len(sketch.leaves),
        "depth": sketch.depth,
        "surfaces": len(sketch.surfaces),
        "tiles": dict(sorted(tiles.items())),
    }


def _image_facts(sketch: AnySketch, method: str) -> Record:
    channels = CHANNELS[sketch.channels]
    facts: Record = {"kind": "sketch", "method": method, "size": list(sketch.size), "channels": channels}
    if isinstance(sketch, Sketch | TreeSketch) and sketch.dpi:
        facts["dpi"] = sketch.dpi
    return facts if sketch.labels is None else facts | {"labels": list(sketch.labels.values)}


def _term(powers: tuple[int, ...]) -> str:
    factors = (name if power == 1 else f"{name}^{power}" for name, power in zip("uv", powers, strict=True) if power)
    return "*".join(factors) or "1"
