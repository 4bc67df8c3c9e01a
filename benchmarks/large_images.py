"""CPU time and peak memory of sketching one large image: python benchmarks/large_images.py KIND MEGAPIXELS...

KIND is `1` for a 1-bit sheet, `RGBA` for a colored one with alpha, or `photo`.
"""

import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import marks
import numpy as np
from PIL import Image, ImageOps

CELL = 300


def tiles(kind: str) -> list[Image.Image]:
    rng = random.Random(0)
    if kind == "photo":
        octaves = (np.random.default_rng(n).integers(0, 256, (n, n, 3), np.uint8) for n in (5, 20, 75, CELL))
        layers = [np.asarray(Image.fromarray(octave).resize((CELL, CELL))) for octave in octaves]
        return [Image.fromarray(np.average(layers, 0, [8, 4, 2, 1]).astype(np.uint8))]
    markups = (marks.placed(marks.mark(rng), CELL / 2, CELL / 2, 200, rng.uniform(0, 360)) for _ in range(200))
    grays = [marks.draw(markup, CELL, CELL) for markup in markups]
    if kind == "1":
        return [gray.convert("1", dither=Image.Dither.NONE) for gray in grays]
    inks = [Image.new("RGBA", (CELL, CELL), rng.choice(["#c33", "#28c", "#222"])) for _ in grays]
    for ink, gray in zip(inks, grays, strict=True):
        ink.putalpha(ImageOps.invert(gray))
    return inks


def draw_sheet(kind: str, megapixels: float, path: Path) -> None:
    side, drawn = int((megapixels * 1e6) ** 0.5), tiles(kind)
    sheet = Image.new(drawn[0].mode, (side, side))
    for number, (row, column) in enumerate(np.ndindex(-(-side // CELL), -(-side // CELL))):
        sheet.paste(drawn[number % len(drawn)], (column * CELL, row * CELL))
    sheet.save(path, compress_level=1)


def main(kind: str, *sizes: str) -> None:
    for megapixels in map(float, sizes):
        with tempfile.TemporaryDirectory() as folder:
            image = Path(folder, "sheet.png")
            # A child inherits its parent's peak memory, so this process must never hold the sheet.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(draw_sheet, kind, megapixels, image).result()
            process = subprocess.Popen([sys.executable, "-m", "lshsk", "sketch", image], stdout=subprocess.DEVNULL)
            usage = os.wait4(process.pid, 0)[2]
            print(
                f"{kind}, {megapixels:g} megapixels: {usage.ru_utime + usage.ru_stime:.1f} s,",
                f"{usage.ru_maxrss * 1024 / megapixels / 1e6:.1f} bytes of memory a pixel,",
                f"{image.with_suffix('.npz').stat().st_size:,} bytes",
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
