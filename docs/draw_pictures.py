"""Draws the manual's pictures from what lshsk finds and rebuilds: python docs/draw_pictures.py"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

import lshsk
from lshsk.search.describe.edge_map import outlines_of
from lshsk.search.describe.tokens import token_keypoints
from lshsk.search.describe.variants import variants_of

SAMPLES = Path(__file__).parent.parent / "sample_images"
ZOOM = 8
MARGIN, CAPTION = 30, 50
FOUND, TEXT = "#e2483d", "#1d2433"
DRAWING = {
    "size": [48, 48],
    "shapes": [
        {"type": "circle", "center": [31, 16], "radius": 12, "fill": "#f2b134"},
        {"type": "triangle", "points": [[4, 32], [17, 6], [31, 30]], "fill": "#2a7fbf"},
        *({"type": "circle", "center": [x, 40], "radius": 4.5, "fill": "#2a7fbf"} for x in (10, 24, 38)),
    ],
}

Panels = dict[str, Image.Image]


def faded(image: Image.Image) -> Image.Image:
    return Image.blend(image.convert("RGB"), Image.new("RGB", image.size, "white"), 0.65)


def blocky(image: Image.Image) -> Image.Image:
    return ImageOps.scale(image, ZOOM, Image.Resampling.NEAREST)


def outline(image: Image.Image) -> Image.Image:
    """A mask of the edges."""
    gray = image.convert("L")
    spread = np.subtract(gray.filter(ImageFilter.MaxFilter()), gray.filter(ImageFilter.MinFilter()))
    return Image.fromarray(np.uint8(np.minimum(4 * spread.astype(int), 255)))


def with_dots(image: Image.Image, points: object, radius: float, **style: object) -> Image.Image:
    image = image.copy()
    for point in np.reshape(points, (-1, 2)).tolist():
        ImageDraw.Draw(image).circle(point, radius, **style)
    return image


def tracing() -> Panels:
    image = lshsk.render(lshsk.sketch(DRAWING))
    sketch = lshsk.sketch(image)
    rebuilt = lshsk.render(sketch, scale=ZOOM)

    colors = sketch.colors[:, :3]
    paints = np.square(np.asarray(rebuilt, int)[:, :, None] - colors).sum(axis=-1).argmin(axis=-1)
    centers = np.s_[ZOOM // 2 :: ZOOM]
    across, down = np.argwhere(np.diff(paints[centers])), np.argwhere(np.diff(paints.T[centers]))
    edge_points = np.vstack([(across * (ZOOM, 1) + (ZOOM / 2, 1))[:, ::-1], down * (ZOOM, 1) + (ZOOM / 2, 1)])

    curves = faded(rebuilt)
    curves.paste(TEXT, mask=outline(rebuilt))
    ends = [curve[end] for curve in lshsk.describe(sketch)["curves"] for end in ("from", "to") if end in curve]
    _, firsts = np.unique(sketch.placements["path"], return_index=True)
    stored = lshsk.render(replace(sketch, placements=sketch.placements[firsts]), scale=ZOOM)
    error = ImageChops.difference(image, lshsk.render(sketch)).convert("L")
    return {
        "The pixels": blocky(image),
        "1. Paints": blocky(Image.fromarray(colors[paints[centers, centers]])),
        "2. Edge points": with_dots(faded(blocky(image)), edge_points, 2, fill=FOUND),
        "3. Curves": with_dots(curves, ZOOM * np.array(ends), 6, fill=FOUND),
        "4. Repeats stored once": Image.blend(stored, rebuilt, 0.2),
        "5. The error, times 50": blocky(error.point(lambda level: 255 - 50 * level)),
    }


def hits_on_sheet(query: Image.Image) -> tuple[Image.Image, list[lshsk.Hit]]:
    path = SAMPLES / "library" / "sheet.png"
    with tempfile.TemporaryDirectory() as folder, lshsk.Index.create(folder) as index:
        index.add(path)
        return Image.open(path), index.search(query)


def with_discs(image: Image.Image, centers: np.ndarray, radii: np.ndarray) -> Image.Image:
    for center, radius in zip(centers, radii, strict=True):
        image = with_dots(image, center, radius, outline=FOUND, width=2)
    return image


def search() -> Panels:
    key = Image.open(SAMPLES / "library" / "key.png")
    sheet, hits = hits_on_sheet(key)
    keypoints = token_keypoints(next(variants_of(outlines_of(lshsk.sketch(key)))))
    centers, radii = np.column_stack([keypoints["x"], keypoints["y"]]), np.hypot(keypoints["a"], keypoints["b"])
    shown = np.flatnonzero((radii > 12) & (radii < 50))
    shown = shown[:: len(shown) // 7]

    retrieved, verified = faded(sheet), faded(sheet)
    for hit in hits:
        matrix = np.vstack([hit.transform, [0, 0, 1]])
        retrieved = with_discs(retrieved, centers[shown] @ matrix[:2, :2].T + matrix[:2, 2], hit.scale * radii[shown])
        inverse = np.linalg.inv(matrix)[:2].ravel()
        placed = key.transform(sheet.size, Image.Transform.AFFINE, inverse, Image.Resampling.BICUBIC, fillcolor="white")
        verified.paste(FOUND, mask=outline(placed))
    return {
        "1. Describe": with_discs(faded(key), centers[shown], radii[shown]),
        "2. Retrieve": retrieved,
        "3. Verify": verified,
    }


def overview() -> Panels:
    crop = Image.open(SAMPLES / "crop.png")
    sheet, hits = hits_on_sheet(crop)
    corners = (0, 0), (crop.width, 0), crop.size, (0, crop.height)
    for hit in hits:
        frame = [tuple(a * x + b * y + shift for a, b, shift in hit.transform) for x, y in corners]
        ImageDraw.Draw(sheet).polygon(frame, outline=FOUND, width=4)
    icon = Image.open(SAMPLES / "library" / "sailboat.png").reduce(4)
    return {
        "This crop": crop,
        "is found on a sheet": sheet,
        f"64 px, {ZOOM}x by Lanczos": ImageOps.scale(icon, ZOOM, Image.Resampling.LANCZOS),
        f"64 px, {ZOOM}x by lshsk": lshsk.render(lshsk.sketch(icon), scale=ZOOM),
    }


def side_by_side(panels: Panels) -> Image.Image:
    width = MARGIN + sum(panel.width + MARGIN for panel in panels.values())
    height = max(panel.height for panel in panels.values())
    page = Image.new("RGB", (width, CAPTION + height + MARGIN), "white")
    left = MARGIN
    for caption, panel in panels.items():
        ImageDraw.Draw(page).text((left, MARGIN / 2), caption, TEXT, ImageFont.load_default(34))
        page.paste(panel, (left, CAPTION + MARGIN // 2 + (height - panel.height) // 2))
        left += panel.width + MARGIN
    return page


def main(folder: Path) -> None:
    for panels in overview, tracing, search:
        side_by_side(panels()).save(folder / f"{panels.__name__}.png", optimize=True)
    detector, sheet = lshsk.Detector(SAMPLES / "legend"), SAMPLES / "piping.png"
    detector.draw(sheet, detector.detect(sheet)).save(folder / "detect.png", optimize=True)


if __name__ == "__main__":
    main(Path(__file__).with_name("pictures"))
