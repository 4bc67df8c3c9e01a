"""The pictures of the simple sketch in the manual."""

from pathlib import Path

import numpy as np
from PIL import Image

import lshsk
from claims import Floats, simple
from lshsk.files.writers.plots import plot_tree

SAMPLE = Path(__file__).parents[2] / "sample_images" / "library" / "cherries.png"
PANEL_WIDTH, PANEL_HEIGHT, MARGIN = 260, 150, 24
LINES = {"pixels": "#d1290f", "sketch": "#0b6bcb", "block means": "#8a93a0"}


def draw_all(folder: Path, seed: int) -> None:
    ellipse = simple.threshold_image("ellipse", np.array([13, 15, 10, 6.5]))
    tiles = plot_tree(lshsk.tree_sketch(SAMPLE), 400)
    for name, plot in ("tables", lshsk.plot(lshsk.simple_sketch(ellipse))), ("tiles", tiles):
        plot.quantize(128, Image.Quantize.FASTOCTREE).save(folder / f"{name}.png", optimize=True)
    (folder / "smoothness.svg").write_text(_projections(np.random.default_rng(seed)))


def _projections(rng: np.random.Generator) -> str:
    """The paper's Figure 1: a standard Gaussian projection of each representation along a walk."""
    panels = []
    for place, shape in enumerate(simple.SHAPES):
        walk = simple.walk(shape, rng, steps=65)
        lines = {name: walk[name] @ rng.normal(size=walk[name].shape[1]) for name in LINES}
        left = MARGIN + place * (PANEL_WIDTH + MARGIN)
        panels.append(f'<g transform="translate({left} {MARGIN})">{_panel(shape, lines)}</g>')
    width, height = len(panels) * (PANEL_WIDTH + MARGIN) + MARGIN, PANEL_HEIGHT + 3 * MARGIN
    legend = "".join(f'<tspan fill="{color}" dx="16">— {name}</tspan>' for name, color in LINES.items())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif"'
        f' font-size="13"><rect width="100%" height="100%" fill="#fff"/>{"".join(panels)}'
        f'<text x="8" y="{height - 18}">{legend}</text></svg>\n'
    )


def _panel(title: str, lines: dict[str, Floats]) -> str:
    scale = 0.47 * PANEL_HEIGHT / max(abs(line - line.mean()).max() for line in lines.values())
    markup = f'<text y="-7">{title}</text>'
    markup += f'<rect width="{PANEL_WIDTH}" height="{PANEL_HEIGHT}" fill="none" stroke="#ccc"/>'
    for name, line in lines.items():
        xs, ys = np.linspace(0, PANEL_WIDTH, len(line)), PANEL_HEIGHT / 2 - scale * (line - line.mean())
        points = " ".join(f"{x:.0f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
        markup += f'<polyline points="{points}" fill="none" stroke="{LINES[name]}" stroke-width="1.5"/>'
    return markup
