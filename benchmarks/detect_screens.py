"""Which of 1,000 icons are on a page? On web pages that Chromium draws, from packs that the score was not fitted on.

    python benchmarks/detect_screens.py [SEED]

Also times a page with 10 marks and with 1,000. The pages and icons are kept in build/screens.
"""

import html
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from icon_packs import FOLDER, LUCIDE, icons_of

import lshsk
from lshsk.api.sources import as_picture

PACKS = {"Lucide": (LUCIDE, ""), "Material": ("ic@1.2.4", "baseline-")}
MARKS, PAGES, WIDTH, HEIGHT = 1000, 6, 1280, 800
WORDS = """account activity billing calendar dashboard download team export invoice members monthly open payment project
report review sales search settings shared status support upload view 24 3.5% $1,280 10:45 OK No. ID A/B + & (3) x"""
THEMES = [
    ("#fff", "#f6f7f9", "#1f2937", "#6b7280", "sans-serif"),
    ("#0f172a", "#1e293b", "#e2e8f0", "#94a3b8", "sans-serif"),
    ("#fffdf7", "#f1ede2", "#222", "#8a5a00", "serif"),
]
STYLE = """* {{ box-sizing: border-box }} body {{ margin: 0; display: flex; background: {0}; color: {2};
font: 14px {4} }}
svg {{ flex: none }} nav {{ width: 220px; height: 100vh; padding: 12px; background: {1} }}
main {{ flex: 1; padding: 16px }}
a, button, .row {{ display: flex; align-items: center; gap: 8px }} a {{ padding: 9px 6px; color: {3} }}
button {{ font: inherit; padding: 7px 12px; border: 0; border-radius: 6px; background: #2563eb; color: #fff }}
.card {{ flex: 1; padding: 14px; margin: 12px 0; border: 1px solid #8884; border-radius: 10px; background: {1} }}
table {{ width: 100%; border-collapse: collapse }} td {{ padding: 7px; border-bottom: 1px solid #8884 }}"""
REPORT = """<script>document.title = JSON.stringify([...document.querySelectorAll('svg')].map(svg => {
const box = svg.getBoundingClientRect(); return [svg.dataset.name, box.x, box.y, box.width] }))</script>"""
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync
--disable-component-update --hide-scrollbars"""


def page(icons, chance, theme):
    """A dashboard: a menu, a toolbar, cards, a table and a paragraph."""

    def words(count):
        return html.escape(" ".join(chance.choices(WORDS.split(), k=count)).capitalize())

    def icon(side):
        name = chance.choice(list(icons))
        return f'<svg data-name="{name}" width="{side}" height="{side}" viewBox="0 0 100 100">{icons[name]}</svg>'

    def repeat(count, part):
        return "".join(part() for _ in range(count))

    menu = repeat(12, lambda: f"<a>{icon(20)}{words(2)}</a>")
    tools = repeat(3, lambda: f"<button>{icon(16)}{words(1)}</button>") + repeat(5, lambda: icon(24))
    cards = repeat(4, lambda: f"<div class=card>{icon(chance.choice([24, 32, 48]))}<h2>{words(2)}</h2>{words(6)}</div>")
    rows = repeat(7, lambda: f"<tr><td><div class=row>{icon(16)}{words(3)}</div><td>{words(4)}<td>{icon(18)}")
    body = f"<h1>{words(3)}</h1><div class=row>{tools}</div><div class=row>{cards}</div><table>{rows}</table>"
    style = STYLE.format(*theme)
    return f"<!doctype html><style>{style}</style><nav>{menu}</nav><main>{body}<p>{words(70)}</main>{REPORT}"


def screenshot(path):
    """Draw the page into a PNG beside it. Gives each icon's name, left, top and side."""
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    with tempfile.TemporaryDirectory() as profile:
        command = [shutil.which("chromium") or sys.exit("this needs chromium"), *FLAGS.split(), *as_root]
        command += [f"--user-data-dir={profile}", f"--window-size={WIDTH},{HEIGHT}", "--dump-dom"]
        command += [f"--screenshot={path.with_suffix('.png')}", path.as_uri()]
        dom = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return json.loads(re.search("<title>(.*)</title>", dom)[1])


def draw(folder, pack, prefix, chance):
    icons = {name: svg for name, svg in icons_of(pack).items() if name.startswith(prefix)}
    drawings = list({svg: name for name, svg in icons.items()}.values())
    icons = {name: icons[name] for name in chance.sample(drawings, MARKS)}
    (folder / "icons").mkdir(parents=True, exist_ok=True)
    for name, svg in icons.items():
        text = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{svg}</svg>'
        (folder / "icons" / f"{name}.svg").write_text(text, encoding="utf-8")
    truth = {}
    for number in range(PAGES):
        (path := folder / f"{number}.html").write_text(page(icons, chance, THEMES[number % len(THEMES)]), "utf-8")
        truth[f"{number}.png"] = screenshot(path)
    (folder / "truth.json").write_text(json.dumps(truth))


def is_at(detection, name, left, top, side):
    x, y, width, height = detection.box
    return detection.label == name and left < x + width / 2 < left + side and top < y + height / 2 < top + side


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def measure(folder):
    truth = json.loads((folder / "truth.json").read_text())
    pictures = [as_picture(folder / name) for name in truth]
    detector, loading = timed(lshsk.Detector, folder / "icons")
    found, many = timed(list, map(detector.detect, pictures))
    _, few = timed(list, map(lshsk.Detector(*sorted((folder / "icons").iterdir())[::100]).detect, pictures))
    pages = list(zip(found, truth.values(), strict=True))
    right = [any(is_at(one, *icon) for one in detections) for detections, icons in pages for icon in icons]
    false = sum(not any(is_at(one, *icon) for icon in icons) for detections, icons in pages for one in detections)
    print(
        f"{sum(right) / len(right):.1%} of {len(right)} icons found, {false / PAGES:.2f} false marks a page;", end=" "
    )
    print(f"CPU s a page: {few / PAGES:.2f} with 10 marks, {many / PAGES:.2f} with {MARKS}, read in {loading:.1f} s")


def main(seed="0"):
    for name, (pack, prefix) in PACKS.items():
        folder = Path(FOLDER.parent, "screens", f"{name}-{seed}").absolute()
        if not (folder / "truth.json").exists():
            draw(folder, pack, prefix, random.Random(seed))
        print(name, end=": ")
        measure(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
