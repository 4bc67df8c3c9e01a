"""Pictures whose true curves are known, and the ways in which real files spoil them."""

import io

import numpy as np
import resvg_py
from PIL import Image, ImageFilter

from lshsk.core.geometry.curves import sample
from lshsk.core.picture import Picture
from lshsk.core.sketch.render import render
from lshsk.core.trace.options import TraceOptions
from lshsk.core.trace.sketcher import sketch_picture
from lshsk.files.stored import sketch_file

BELL = (
    '<path d="M64 14a30 30 0 0 1 30 30v30l14 18H20l14-18V44a30 30 0 0 1 30-30z"/>'
    '<circle cx="64" cy="106" r="9"/><circle cx="64" cy="50" r="12" fill="white"/>'
)
FLAG = (
    '<circle cx="64" cy="64" r="50" fill="#d22"/><path d="M64 64V8h56v56z" fill="#28c"/>'
    '<path d="M64 64l50 40-60 14z" fill="#fc3"/>'
)


def draw(markup, side=128, scale=1, background="white", fineness=8):
    """SVG markup on a square of `side` units, drawn finely and averaged down."""
    pixels = round(side * scale) * fineness
    page = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {side} {side}" width="{pixels}">{markup}</svg>'
    png = resvg_py.svg_to_bytes(svg_string=page, background=background, skip_system_fonts=True)
    image = Image.open(io.BytesIO(png)).convert("RGB" if background else "RGBA").reduce(fineness)
    levels = np.asarray(image)
    return image.convert("L") if (levels == levels[..., :1]).all() else image


def picture(image):
    pixels = np.array(image, np.uint8)
    return Picture(np.ascontiguousarray(pixels.reshape(*pixels.shape[:2], -1)))


def stored(image, tolerance=None, degree=2):
    """The sketch as it comes back from its file."""
    return sketch_file.loads(sketch_file.dumps(sketch_picture(picture(image), TraceOptions(tolerance, degree))[0]))


def size_of(image, tolerance=None):
    return len(sketch_file.dumps(sketch_picture(picture(image), TraceOptions(tolerance))[0]))


def errors(sketch, image):
    truth = picture(image)
    return np.abs(render(sketch, truth.size).pixels.astype(int) - truth.pixels)


def outline_gap(sketch, other, shift=(0, 0)):
    """How far, on average, either outline lies from the other."""
    from scipy.spatial import KDTree

    one, two = (sample(each.outline(), 0.1) for each in (sketch, other))
    one, two = np.c_[one["x"], one["y"]] + shift, np.c_[two["x"], two["y"]]
    return max(KDTree(one).query(two)[0].mean(), KDTree(two).query(one)[0].mean())


def jpeg(image, quality):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return Image.open(file)


def scan(image, blur=1.3, seed=0):
    """Blurred, unevenly lit and grainy."""
    soft = np.asarray(image.filter(ImageFilter.GaussianBlur(blur)), float)
    light = np.linspace(0.75, 0.98, image.height).reshape(-1, *[1] * (soft.ndim - 1))
    return Image.fromarray(
        (soft * light + np.random.default_rng(seed).normal(0, 6, soft.shape)).clip(0, 255).astype("u1")
    )


def photograph(side, channels=3, seed=0):
    """Noise with equal power in every octave, as photographs have."""
    rng = np.random.default_rng(seed)
    octaves = [
        np.dstack(
            [Image.fromarray(rng.normal(0, 1, (n, n)).astype("f4")).resize((side, side), 3) for _ in range(channels)]
        )
        for n in (4, 8, 16, 32, 64, side // 2, side)
    ]
    levels = 128 + np.tensordot([25, 20, 16, 12, 9, 6, 3], octaves, 1)
    return Image.fromarray(levels.clip(0, 255).astype("u1").squeeze())
