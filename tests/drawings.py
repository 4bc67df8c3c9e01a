"""Small seeded drawings, no two alike, and ways to compare indexes."""

import math
import random
from functools import cache

from PIL import Image, ImageDraw

SIDE = 96


@cache
def drawing(seed):
    """A star-shaped polygon with a round hole."""
    rng = random.Random(seed)
    fine = Image.new("L", (4 * SIDE, 4 * SIDE), 255)
    pen = ImageDraw.Draw(fine)
    corners = [((i + rng.uniform(0, 0.6)) * math.tau / 9, rng.uniform(80, 180)) for i in range(9)]
    pen.polygon([(192 + reach * math.cos(turn), 192 + reach * math.sin(turn)) for turn, reach in corners], 0)
    pen.circle((192 + rng.uniform(-20, 20), 192 + rng.uniform(-20, 20)), rng.uniform(20, 36), 255)
    return fine.reduce(4)


def sheet(seeds, columns=4):
    image = Image.new("L", (SIDE * columns, SIDE * math.ceil(len(seeds) / columns)), 255)
    for i, seed in enumerate(seeds):
        image.paste(drawing(seed), (i % columns * SIDE, i // columns * SIDE))
    return image


def save(path, *seeds):
    """Several seeds make a TIFF's pages."""
    path.parent.mkdir(parents=True, exist_ok=True)
    first, *rest = (drawing(seed).copy() for seed in seeds)
    first.save(path, save_all=bool(rest), append_images=rest)
    return path


def fill(folder, seeds):
    for seed in seeds:
        save(folder / f"{seed:03}.png", seed)
    return folder


def answers(index, seeds):
    """Near misses too, since they show any difference in what a search has read."""
    return [index.search(drawing(seed), min_score=0, top=5) for seed in seeds]


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def counts(added=0, updated=0, unchanged=0, removed=0, failed=0):
    return {"added": added, "updated": updated, "unchanged": unchanged, "removed": removed, "failed": failed}
