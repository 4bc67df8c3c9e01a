"""Seeded pictures of several kinds, and what an index makes of a folder of them."""

import tempfile
from pathlib import Path

import numpy as np
from drawings import drawing
from PIL import Image, ImageDraw
from scipy import ndimage

from lshsk import Index

GREEN, RED, BLUE = (30, 160, 60), (200, 30, 30), (20, 50, 160)


def logo(ink=GREEN, seed=0):
    image = Image.new("RGB", (192, 160), "white")
    for i, (color, corner) in enumerate([(BLUE, (4, 4)), (ink, (90, 60))]):
        image.paste(color, corner, drawing(2 * seed + i).point(lambda level: 255 - level))
    return image


def cutout(seed, ink="black"):
    image = Image.new("RGBA", drawing(seed).size, ink)
    image.putalpha(drawing(seed).point(lambda level: 255 - level))
    return image


def photograph(seed=0):
    noise = np.random.default_rng(seed).normal(size=(120, 160, 3))
    waves = sum(ndimage.gaussian_filter(noise, (blur, blur, 0.7)) * 70 * blur for blur in (1, 3, 9))
    return Image.fromarray((128 + waves).clip(0, 255).astype(np.uint8))


def invoice(total="1,250.00", lines=6, size=16):
    image = Image.new("L", (360, 240), 255)
    rows = [f"Item {i}: brackets, hinges and screws" for i in range(lines)] + [f"Total {total}"]
    ImageDraw.Draw(image).multiline_text((16, 16), "\n".join(rows), 0, font_size=size)
    return image


def gradient():
    return Image.merge("RGB", [Image.linear_gradient("L").rotate(angle) for angle in (0, 90, 180)])


def flag():
    image = Image.new("RGB", (150, 100), BLUE)
    image.paste("gold", (0, 50, 150, 100))
    return image


def scaled(image, zoom, method=Image.Resampling.LANCZOS):
    return image.resize((round(zoom * image.width), round(zoom * image.height)), method)


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 96 96">{body}</svg>'


def indexed(folder, files=()):
    """`files` maps names to images or texts."""
    for name, content in dict(files).items():
        (folder / name).write_text(content) if isinstance(content, str) else content.save(folder / name, quality=80)
    index = Index.create(tempfile.mkdtemp(dir=folder))
    assert not index.add(folder).failures
    return index


def groups(index, **options):
    return [[Path(file.path).name for file in group] for group in index.duplicates(**options)]
