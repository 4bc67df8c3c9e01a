"""Measure the paper's claims and write docs/method.md with its pictures: python benchmarks/method.py"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from claims import Floats, Result, figures, recursive, simple, stable

SEED, TRIALS = 0, 10
ROOT = Path(__file__).parents[1]
TABLE_1 = {"ellipse": (12.22, 2.29), "hyperbola": (18.31, 2.63), "rectangle": (10.25, 1.32)}
MEASURES = (
    *(simple.reconstruction_error, simple.resampling_gap, recursive.rectangle_leaves, recursive.rectangle_bytes),
    *(recursive.polygon_bytes, recursive.copies_bytes, recursive.cut_error, stable.polynomial_patches),
    *(stable.boundary_patches, stable.lowpass_leak, stable.extrapolation_error, stable.shift_gap),
)
PERCENTAGES = (simple.wrong_pixels, simple.coefficient_error, recursive.lookups, stable.lowpass_patches)


class Cells(NamedTuple):
    ours: str
    control: str


def spelled(values: Floats, separator: str = " / ") -> str:
    """Whole numbers from 10 up, and two digits below."""
    return separator.join(f"{value:,.0f}" if value >= 10 else f"{round(value, 12):.2g}" for value in values)


def cells(result: Result, factor: float = 1) -> Cells:
    return Cells(*(spelled(factor * values) for values in result))


def smoothness_tables() -> dict[str, str]:
    derivatives, roughness = [], []
    for shape, paper in TABLE_1.items():
        found = np.array(list(simple.smoothness(shape, np.random.default_rng(SEED), TRIALS).values()))
        derivatives.append(f"| {shape} | {paper[0]} | {paper[1]} | {spelled(found[:, 1], ' | ')} |")
        roughness.append(f"| {shape} | {spelled(found[:, 0], ' | ')} |")
    return {"derivatives": "\n".join(derivatives), "roughness": "\n".join(roughness)}


def main() -> None:
    results = {
        measure.__name__: cells(measure(np.random.default_rng(SEED), TRIALS), 100 if measure in PERCENTAGES else 1)
        for measure in (*MEASURES, *PERCENTAGES)
    }
    template = (ROOT / "benchmarks" / "claims" / "page.md").read_text("utf-8")
    page = template.format(trials=TRIALS, **results, **smoothness_tables())
    (ROOT / "docs" / "method.md").write_text(page, "utf-8")
    figures.draw_all(ROOT / "docs" / "method", SEED)


if __name__ == "__main__":
    main()
