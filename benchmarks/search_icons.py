"""Miss and false-alarm rates of search: edited copies, small icons, and icons in a screenshot.

    python benchmarks/search_icons.py [FOLDER]

FOLDER holds one-color SVG icons; without it, random marks are drawn.
"""

import base64
import io
import random
import sys
from pathlib import Path

import numpy as np
from marks import draw, mark, picture_of, placed
from PIL import Image, ImageFilter, ImageOps

from lshsk.core.trace.sketcher import trace
from lshsk.search.memory import MemoryLibrary
from lshsk.search.query import SURE, search

LIBRARY, QUERIES, ABSENT = 1000, 60, 300
THRESHOLDS = 0.75, SURE, 0.95


def icons(folder: str | None, rng: random.Random) -> list[str]:
    """One icon from each family of names, since `account-plus` rightly contains `account`."""
    if folder is None:
        return [mark(rng) for _ in range(LIBRARY + ABSENT)]
    families = {
        path.stem.split("-")[0]: path for path in sorted(Path(folder).rglob("*.svg"), key=lambda p: p.stem)[::-1]
    }
    chosen = rng.sample(sorted(families.values()), LIBRARY + ABSENT)
    data = (base64.b64encode(path.read_bytes()).decode() for path in chosen)
    return [f'<image width="100" height="100" href="data:image/svg+xml;base64,{text}"/>' for text in data]


def plain(icon: str, side: int = 256, size: float | None = None, angle: float = 0, over: str = "") -> Image.Image:
    return draw(placed(icon, side / 2, side / 2, size or side, angle) + over, side, side)


def as_jpeg(image: Image.Image) -> Image.Image:
    image.save(saved := io.BytesIO(), "JPEG", quality=50)
    return Image.open(saved)


def scanned(image: Image.Image, rng: random.Random) -> Image.Image:
    soft = np.asarray(image.filter(ImageFilter.GaussianBlur(rng.uniform(0.8, 1.8)))) * rng.uniform(0.75, 1)
    grain = np.random.default_rng(rng.getrandbits(32)).normal(0, 6, soft.shape)
    return Image.fromarray((soft + grain).clip(0, 255).astype(np.uint8))


def edits(icon: str, rng: random.Random) -> dict[str, Image.Image]:
    uniform = rng.uniform
    blot = f'<circle cx="{uniform(50, 206)}" cy="{uniform(50, 206)}" r="{uniform(45, 60)}" fill="#888"/>'
    left, top = rng.randint(0, 86), rng.randint(0, 86)
    return {
        "scaled and turned": plain(icon, 500, uniform(64, 350), uniform(0, 360)),
        "mirrored and inverted": ImageOps.invert(ImageOps.mirror(plain(icon, 400, 256, uniform(0, 360)))),
        "JPEG": as_jpeg(plain(icon, rng.randint(96, 220))),
        "scanned": scanned(plain(icon, 360, uniform(150, 260), uniform(-8, 8)), rng),
        "covered": plain(icon, over=blot),
        "cropped": plain(icon).crop((left, top, left + 170, top + 170)),
    }


def screenshot(chosen: list[str], zoom: float) -> tuple[Image.Image, list[tuple[float, float]]]:
    """Icons of 24 px on rows of buttons, and their centers."""
    centers = [((40 + 61 * (i % 10)) * zoom, (40 + 47 * (i // 10)) * zoom) for i in range(len(chosen))]
    button = '<rect x="-40" y="-22" width="180" height="144" rx="16" fill="#eee" stroke="#bbb" stroke-width="4"/>'
    markup = "".join(placed(button + icon, x, y, 24 * zoom) for icon, (x, y) in zip(chosen, centers, strict=True))
    return draw(markup, round(1280 * zoom), round(720 * zoom)), centers


def sketch_of(image: Image.Image):
    return trace(picture_of(image))


def best_score(library, sketch, image: int | None = None) -> float:
    """Of the first hit; but 0 if `image` is given and is neither first nor tied with a twin for it."""
    hits = search(library, sketch, top=3, min_score=min(THRESHOLDS)).hits
    return max(
        (hit.score for hit in hits if image in (None, hit.image) and hit.score > hits[0].score - 0.01), default=0
    )


def report(name: str, scores: list[float], wanted: bool = True) -> None:
    rates = [np.mean([(score < threshold) == wanted for score in scores]) for threshold in THRESHOLDS]
    print(f"{name:<48}", *(f"{rate:8.1%}" for rate in rates), flush=True)


def measure_edits(library, drawn: list[str], rng: random.Random) -> None:
    cases = [edits(icon, rng) for icon in drawn[:QUERIES]]
    for kind in cases[0]:
        report(f"missed: {kind}", [best_score(library, sketch_of(case[kind]), i) for i, case in enumerate(cases)])
    report("false alarms", [best_score(library, sketch_of(plain(icon))) for icon in drawn[LIBRARY:]], wanted=False)


def measure_small(library, drawn: list[str], originals: list) -> None:
    for side in 16, 24, 32, 48:
        small = [sketch_of(plain(icon, side)) for icon in drawn[:LIBRARY]]
        smalls, asked = MemoryLibrary(small), range(2 * QUERIES)
        report(f"missed: {side} px query, 256 px library", [best_score(library, small[i], i) for i in asked])
        report(f"missed: 256 px query, {side} px library", [best_score(smalls, originals[i], i) for i in asked])
        if side == 24:
            absent = [sketch_of(plain(icon, side)) for icon in drawn[LIBRARY:][: 2 * QUERIES]]
            report("false alarms: 24 px query", [best_score(library, sketch) for sketch in absent], wanted=False)


def measure_screenshots(drawn: list[str]) -> None:
    queries = [sketch_of(plain(icon, 24)) for icon in drawn[:QUERIES]]
    for zoom in 0.9, 1.25, 2:
        image, centers = screenshot(drawn[:QUERIES], zoom)
        library, scores = MemoryLibrary([sketch_of(image)]), []
        for sketch, center in zip(queries, centers, strict=True):
            hits = search(library, sketch, top=1, min_score=min(THRESHOLDS)).hits
            right = hits and np.hypot(*(np.array(hits[0].transform) @ [12, 12, 1] - center)) < 6 * zoom
            scores.append(hits[0].score if right else 0)
        report(f"missed: 24 px query, screenshot at {zoom:.0%}", scores)


def main() -> None:
    rng = random.Random(7)
    drawn = icons(next(iter(sys.argv[1:]), None), rng)
    originals = [sketch_of(plain(icon)) for icon in drawn[:LIBRARY]]
    library = MemoryLibrary(originals)
    print(f"{'least score':<48}", *(f"{threshold:8}" for threshold in THRESHOLDS))
    measure_edits(library, drawn, rng)
    measure_small(library, drawn, originals)
    measure_screenshots(drawn)


if __name__ == "__main__":
    main()
