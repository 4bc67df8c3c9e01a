"""Measure the paper's claims and write the last section of docs/benchmarks.md.

pip install scikit-learn
python benchmarks/method.py FOLDER    FOLDER holds Fashion-MNIST's four .gz files
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from claims import Floats, Result, fashion, figures, recursive, simple, stable, tree

SEED, TRIALS = 0, 10
ROOT = Path(__file__).parents[1]
MEASURES = (
    *(simple.reconstruction_error, simple.resampling_gap, recursive.rectangle_bytes),
    *(recursive.copies_bytes, recursive.cut_error, stable.polynomial_patches),
    *(stable.boundary_patches, stable.lowpass_leak, stable.extrapolation_error, stable.shift_gap),
    *(tree.tree_nodes, tree.tree_bytes, tree.tree_polygon_bytes, tree.tree_copies, tree.box_nodes),
)
PERCENTAGES = (simple.wrong_pixels, simple.coefficient_error, tree.tree_lookups, tree.concepts, stable.lowpass_patches)


class Cells(NamedTuple):
    ours: str
    control: str


def spelled(values: Floats) -> str:
    """Whole numbers from 10 up, and two digits below."""
    return "/".join(f"{value:,.0f}" if value >= 10 else f"{round(value, 12):.2g}" for value in values)


def cells(result: Result, factor: float = 1) -> Cells:
    return Cells(*(spelled(factor * values) for values in result))


def smoothness_cells() -> dict[str, Cells | str]:
    shapes = [simple.smoothness(shape, np.random.default_rng(SEED), TRIALS) for shape in simple.SHAPES]
    ours, blocks, pixels = (np.array([shape[name] for shape in shapes]) for name in ("sketch", "block means", "pixels"))
    return {
        "roughness": cells(Result(ours[:, 0], blocks[:, 0])),
        "roughness_of_pixels": spelled(pixels[:, 0]),
        "slopes": cells(Result(ours[:, 1], pixels[:, 1])),
    }


def main(folder: Path) -> None:
    results = {
        measure.__name__: cells(measure(np.random.default_rng(SEED), TRIALS), 100 if measure in PERCENTAGES else 1)
        for measure in (*MEASURES, *PERCENTAGES)
    }
    results["fashion"] = cells(fashion.accuracies(folder, SEED), 100)
    template = (ROOT / "benchmarks" / "claims" / "page.md").read_text("utf-8")
    page = ROOT / "docs" / "benchmarks.md"
    before, _ = page.read_text("utf-8").split(template.splitlines()[0])
    page.write_text(before + template.format(trials=TRIALS, **results, **smoothness_cells()), "utf-8")
    figures.draw_all(ROOT / "docs" / "pictures", SEED)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
