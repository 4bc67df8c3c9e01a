"""Draws the README's picture from what lshsk finds and rebuilds: python docs/draw_overview.py"""

import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

import lshsk

SAMPLES = Path(__file__).parent.parent / "sample_images"
ZOOM = 8
MARGIN, CAPTION, HEIGHT = 30, 50, 540
FOUND, TEXT = "#e2483d", "#1d2433"


def sheet_with_hits(crop: Image.Image) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder, lshsk.Index.create(folder) as index:
        index.add(SAMPLES / "library")
        hits = [hit for hit in index.search(crop) if hit.path.endswith("sheet.png")]
    sheet = Image.open(SAMPLES / "library" / "sheet.png")
    corners = (0, 0), (crop.width, 0), crop.size, (0, crop.height)
    for hit in hits:
        outline = [tuple(a * x + b * y + shift for a, b, shift in hit.transform) for x, y in corners]
        ImageDraw.Draw(sheet).polygon(outline, outline=FOUND, width=4)
    return sheet


def enlargements() -> tuple[Image.Image, Image.Image]:
    icon = Image.open(SAMPLES / "library" / "sailboat.png").reduce(4)
    return ImageOps.scale(icon, ZOOM, Image.Resampling.LANCZOS), lshsk.render(lshsk.sketch(icon), scale=ZOOM)


def main() -> None:
    crop = Image.open(SAMPLES / "crop.png")
    lanczos, rebuilt = enlargements()
    panels = {"This crop": crop, "is found on a sheet": sheet_with_hits(crop)}
    panels |= {f"64 px, {ZOOM}x by Lanczos": lanczos, f"64 px, {ZOOM}x by lshsk": rebuilt}
    width = MARGIN + sum(panel.width + MARGIN for panel in panels.values())
    page = Image.new("RGB", (width, CAPTION + HEIGHT + MARGIN), "white")
    left = MARGIN
    for caption, panel in panels.items():
        ImageDraw.Draw(page).text((left, MARGIN / 2), caption, TEXT, ImageFont.load_default(34))
        page.paste(panel, (left, CAPTION + MARGIN // 2 + (HEIGHT - panel.height) // 2))
        left += panel.width + MARGIN
    page.save(Path(__file__).with_name("overview.png"), optimize=True)


if __name__ == "__main__":
    main()
