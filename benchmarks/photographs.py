"""Grounds to lay marks on: drawn scenery, and the sample photographs of scikit-image and PyWavelets.

All that are used here are CC0, are in the public domain, or have no known restrictions.
"""

import random
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

SIDE = 320
FITTED = "rocket", "rocket", "ascent", "ascent", "immunohistochemistry", "retina"
FITTED += "camera", "camera", "coins", "grass", "gravel", "brick"
HELD_OUT = "astronaut", "coffee", "chelsea"


@cache
def scenery(seed: int, side: int = 800) -> Image.Image:
    """The dead-leaves model of a photograph: shapes of every size over each other, shaded, and some out of focus."""
    rng, image = random.Random(seed), Image.new("RGB", (side, side), "gray")
    noise = np.random.default_rng(seed)
    for blur, count, least in (6, 150, 50), (1.5, 90, 14), (0.6, rng.randint(60, 700), 5):
        pen, hue = ImageDraw.Draw(image), noise.uniform(0.6, 1, 3)
        for _ in range(count):
            x, y, size = rng.uniform(0, side), rng.uniform(0, side), least / rng.uniform(0.06, 1)
            fill = tuple((rng.uniform(30, 300) * (hue + noise.normal(0, 0.1, 3))).clip(0, 255).astype(int).tolist())
            way = size * 1j ** rng.uniform(0, 4)
            for step in range(rng.choice([1] * 7 + [6])):
                u, v = x + step * way.imag / 3, y - step * way.real / 3
                if step or rng.random() < 0.3:
                    pen.line([u, v, u + 3 * way.real, v + 3 * way.imag], fill, rng.randint(1, 5))
                elif rng.random() < 0.5:
                    pen.ellipse([u, v, u + size, v + size * rng.uniform(0.4, 1.6)], fill)
                else:
                    pen.polygon([(u + rng.gauss(0, size), v + rng.gauss(0, size)) for _ in range(4)], fill)
        image = image.filter(ImageFilter.GaussianBlur(blur))
    pixels = np.asarray(image, float)
    for cells in 12, 50, 150, 400:
        field = Image.fromarray(noise.normal(0, 0.3 / cells**0.4, (cells, cells)).astype(np.float32))
        pixels *= 1 + np.asarray(field.resize((side, side), Image.Resampling.BICUBIC))[..., None]
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


@cache
def sample(name: str) -> Image.Image:
    import pywt.data
    import skimage.data

    return Image.fromarray(getattr(pywt.data if name == "ascent" else skimage.data, name)())


def piece_of(image: Image.Image, rng: random.Random) -> Image.Image:
    side = rng.uniform(220, min(*image.size, 800))
    left, top = (rng.uniform(0, length - side) for length in image.size)
    return image.resize((SIDE, SIDE), Image.Resampling.BICUBIC, (left, top, left + side, top + side))


def held_out(rng: random.Random) -> Image.Image:
    """From photographs that nothing is fitted on."""
    return piece_of(sample(rng.choice(HELD_OUT)), rng)


def photograph(rng: random.Random) -> Image.Image:
    """A few photographs stand for many: they are turned, recolored and laid over each other."""
    if rng.random() < 0.2:
        left, top = rng.randint(0, 800 - SIDE), rng.randint(0, 800 - SIDE)
        return scenery(rng.randrange(8)).crop((left, top, left + SIDE, top + SIDE))
    image = piece_of(sample(rng.choice(FITTED)), rng).rotate(90 * rng.randrange(4))
    if image.mode == "L":
        tones = (tuple(rng.randint(*span) for _ in "rgb") for span in ((0, 40), (200, 255), (40, 220)))
        image = ImageOps.colorize(image, *tones)
    if rng.random() < 0.4:
        shapes, level = (
            piece_of(sample(rng.choice(["camera", "coins", "ascent"])), rng),
            rng.uniform(60, 160),
        )
        mask = (
            shapes.convert("L").filter(ImageFilter.GaussianBlur(rng.uniform(1, 5))).point(lambda v: 255 * (v > level))
        )
        image.paste(photograph(rng), mask=mask.filter(ImageFilter.GaussianBlur(rng.uniform(0.6, 2))))
    colors = np.asarray(image, np.float32)[..., rng.sample(range(3), 3)]
    gray = colors.mean(axis=2, keepdims=True)
    return Image.fromarray((gray + (colors - gray) * rng.uniform(0.6, 1.8)).clip(0, 255).astype(np.uint8))
