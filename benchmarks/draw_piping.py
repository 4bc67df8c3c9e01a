"""Draw sample_images/piping.png and its legend.

python benchmarks/draw_piping.py
"""

import itertools
import random
from pathlib import Path

from schematics import document, rasterize, stroke
from symbols import diode, instrument, valve

SAMPLES = Path(__file__).parent.parent / "sample_images"
UNIT, PEN, INK = 44, 2, "#1b2430"
VALVES = {"gate": "plain", "globe": "globe", "check": "half", "motor": "motor", "relief": "stem"}
SYMBOLS = {f"{name}-valve": valve(random.Random(3), variant) for name, variant in VALVES.items()}
SYMBOLS |= {"reducer": diode(random.Random(5), "reducer"), "gauge": instrument(random.Random(1), "round split")}
PIPES = {
    (150 + 150j, 850 + 150j): {9: "gate-valve", 30: "reducer", 52: "motor-valve", 72: "check-valve", 92: "gate-valve"},
    (150 + 350j, 850 + 350j): {9: "gate-valve", 33: "globe-valve", 54: "reducer", 72: "check-valve", 92: "globe-valve"},
    (290 + 150j, 290 + 350j): {50: "globe-valve"},
    (730 + 150j, 730 + 350j): {50: "gate-valve"},
    (590 + 350j, 590 + 150j): {50: "check-valve"},
    (95 + 390j, 95 + 460j): {},
    (95 + 460j, 620 + 460j): {20: "gate-valve", 50: "motor-valve", 80: "gate-valve"},
}
"""Each with its symbols, by percent of the way."""
GAUGES = {435 + 150j: "PI", 730 + 150j: "TI", 455 + 350j: "PI", 290 + 150j: "FI"}
JUNCTIONS = [x + y for x in (290, 590, 730) for y in (150j, 350j)]


def drawn(name, at, turn):
    return [stroke([at + turn * p for p in points], PEN, INK, filled) for points, filled, _ in SYMBOLS[name].paths]


def text(at, words, anchor="middle"):
    font = f'font-family="DejaVu Sans" font-size="13" fill="{INK}" text-anchor="{anchor}"'
    return f'<text x="{at.real}" y="{at.imag}" {font}>{words}</text>'


def sheet():
    tags, line = itertools.count(101), f'fill="none" stroke="{INK}" stroke-width="{PEN}"'
    for (start, end), symbols in PIPES.items():
        way, reached = (end - start) / abs(end - start), start
        for percent, name in symbols.items():
            at, half = start + (end - start) * percent / 100, way * UNIT * abs(SYMBOLS[name].leads[0][0])
            yield from (*drawn(name, at, UNIT * way), stroke([reached, at - half], PEN, INK))
            yield text(at + 32j, f"V-{next(tags)}") if way.real else text(at - 20 + 5j, f"V-{next(tags)}", "end")
            reached = at + half
        yield stroke([reached, end], PEN, INK)
    for at, letters in GAUGES.items():
        yield from drawn("gauge", at - 62j, UNIT)
        yield stroke([at, at - 62j + 1j * UNIT * abs(SYMBOLS["gauge"].leads[0][0])], PEN, INK)
        yield from (text(at - 69j, letters), text(at - 45j, next(tags)))
    for at in [*JUNCTIONS, *GAUGES]:
        yield f'<circle cx="{at.real}" cy="{at.imag}" r="4" fill="{INK}"/>'
    for number, left in enumerate((40, 850), 1):
        yield f'<rect x="{left}" y="110" width="110" height="280" rx="26" {line}/>'
        yield text(left + 55 + 255j, f"TANK {number}")
    yield text(630 + 465j, "TO DRAIN", "start")


def main():
    rasterize(document(1000, 515, sheet(), "#fff")).convert("L").save(SAMPLES / "piping.png", optimize=True)
    for name in SYMBOLS:
        image = rasterize(document(90, 90, drawn(name, 45 + 45j, 1.3 * UNIT), "#fff")).convert("L")
        image.save(SAMPLES / "legend" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
