"""Times every command and option, through the command line and the API: python benchmarks/timings.py [WORD]

With a WORD, only the commands that hold it. Each figure is the CPU time of one run with one job, in milliseconds. The
command's include its start-up. The API's leave out imports, and `render` encodes no PNG.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import NamedTuple

import marks

import lshsk

LSHSK = [sys.executable, "-m", "lshsk"]
EMPTY_PROGRAM = [sys.executable, "-c", "import numpy, PIL.Image, typer; typer.run(lambda: None)"]
BOX = (4, 4, 24, 24)
REGION = "--region " + ",".join(map(str, BOX))


class Load(NamedTuple):
    icons: int
    icon_side: int
    sheet_side: int


LOADS = {"tiny": Load(2, 32, 64), "usual": Load(30, 256, 1000), "tenfold": Load(300, 256, 3162)}


def each(folder: str, call: Callable[[Path], object]) -> Callable[[], object]:
    return lambda: [call(path) for path in sorted(Path(folder).rglob("*.*"))]


def sketching(folder: str = "icons", make: Callable = lshsk.sketch, **options: object) -> Callable[[], object]:
    return each(folder, lambda path: lshsk.save(make(path, **options), f"out/{path.stem}.npz"))


def simple(folder: str = "icons", **options: object) -> Callable[[], object]:
    return sketching(folder, lshsk.simple_sketch, **options)


def rendering(folder: str = "sketches", render: Callable = lshsk.render, **options: object) -> Callable[[], object]:
    return each(folder, lambda path: render(path, **options))


def searching(folder: str = "icons", **options: object) -> Callable[[], object]:
    def search() -> None:
        with lshsk.Index.open("db") as index:
            each(folder, lambda path: index.search(path, **options))()

    return search


def icons() -> list[Path]:
    return sorted(Path("icons").rglob("*.png"))


# Each command, and the same work through the API. `copy` is a fresh copy of the index `db`.
CASES: dict[str, Callable[[], object] | None] = {
    "sketch icons -o out": sketching(),
    "sketch icons -o out --json --force": None,
    "sketch --files-from list -o out": None,
    "sketch icons -o out --tolerance 0": sketching(tolerance=0),
    "sketch icons -o out --tolerance 8": sketching(tolerance=8),
    "sketch icons -o out --degree 4": sketching(degree=4),
    f"sketch icons -o out {REGION}": sketching(region=BOX),
    f"sketch sketches -o out {REGION}": sketching("sketches", region=BOX),
    "sketch svgs -o out": sketching("svgs"),
    "sketch specs -o out": sketching("specs"),
    "sketch sheet -o out": sketching("sheet"),
    "sketch icons -o out --method simple": simple(),
    "sketch icons -o out --method simple --samples 0.1 --seed 1": simple(samples=0.1, seed=1),
    "sketch sheet -o out --method simple": simple("sheet"),
    "sketch sheet -o out --method simple --lsh hyperplane": simple("sheet", lsh="hyperplane"),
    "sketch sheet -o out --method simple --tables 64 --bucket-width 0.1": simple("sheet", tables=64, bucket_width=0.1),
    "reconstruct sketches -o out": rendering(),
    "reconstruct sketches -o out --scale 4": rendering(scale=4),
    f"reconstruct sketches -o out --size 256x256 {REGION}": rendering(size=(256, 256), region=BOX),
    "reconstruct sketches -o out --format svg": rendering(render=lshsk.render_svg),
    "reconstruct sheet-sketch -o out": rendering("sheet-sketch"),
    "reconstruct sheet-sketch -o out --format svg": rendering("sheet-sketch", lshsk.render_svg),
    "index icons --index out": lambda: lshsk.Index.create("out").add("icons"),
    "index sheet --index out": lambda: lshsk.Index.create("out").add("sheet"),
    "index icons --index copy --sync": lambda: lshsk.Index.open("copy").add("icons", sync=True),
    "index icons/0 --index copy --remove": lambda: lshsk.Index.open("copy").remove("icons/0"),
    "index db --index out": lambda: lshsk.Index.create("out").add("db"),
    "index --index db --verify": lambda: lshsk.Index.open("db").verify(),
    "query icons --index db": searching(),
    "query sketches --index db": searching("sketches"),
    "query icons --index db --top 100 --min-score 0": searching(top=100, min_score=0),
    "query sheet --index db --region 0,0,200,200": searching("sheet", region=(0, 0, 200, 200)),
    "query icons --index db --report out/hits.html": None,
    "query --duplicates --index db": lambda: lshsk.Index.open("db").duplicates(),
    "classify icons": each("icons", lshsk.classify),
    "classify sheet": each("sheet", lshsk.classify),
    "classify --train icons --model out/m.npz": lambda: lshsk.train("icons"),
    "classify icons --model model.npz": lambda: lshsk.classify_all(icons(), lshsk.load_model("model.npz")),
    "classify icons --discover": lambda: lshsk.discover(icons()),
    "inspect sketches": None,
    "inspect sheet-sketch --plot out/plot.png": None,
    "inspect db --plot out/plot.png": None,
    "inspect model.npz --plot out/plot.png": None,
}


def draw_inputs(load: Load) -> None:
    rng, side = random.Random(1), load.icon_side
    for folder in "icons/0", "icons/1", "svgs", "specs", "sheet":
        Path(folder).mkdir(parents=True)
    for number in range(load.icons):
        markup = marks.placed(marks.mark(rng), side / 2, side / 2, side)
        marks.draw(markup, side, side).save(f"icons/{number % 2}/{number}.png")
        Path(f"svgs/{number}.svg").write_text(f'<svg width="{side}" height="{side}">{markup}</svg>')
        disc = f'{{"type": "circle", "center": [{side / 2}, {side / 2}], "radius": {rng.uniform(0.1, 0.4) * side}}}'
        Path(f"specs/{number}.json").write_text(f'{{"size": [{side}, {side}], "shapes": [{disc}]}}')
    cell = min(200, load.sheet_side)
    centers = range(cell // 2, load.sheet_side, cell)
    markup = "".join(marks.placed(marks.mark(rng), x, y, 0.9 * cell) for x in centers for y in centers)
    marks.draw(markup, load.sheet_side, load.sheet_side).save("sheet/sheet.png")
    Path("list").write_text("\n".join(map(str, icons())))
    for command in "sketch icons -o sketches", "sketch sheet -o sheet-sketch", "index icons --index db":
        run([*LSHSK, *command.split()])
    lshsk.save_model(lshsk.train("icons"), "model.npz")


def run(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode > 1 or "Traceback" in done.stderr:
        sys.exit(f"{' '.join(command)}\n{done.stderr}")


def milliseconds(work: Callable[[], object]) -> str:
    def cpu_seconds() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    for folder in "out", "copy":
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree("db", "copy")
    start = cpu_seconds()
    work()
    return f"{(cpu_seconds() - start) * 1000:,.0f}"


def measure(commands: list[str]) -> list[str]:
    by_cli: dict[str, list[str]] = {command: [] for command in commands}
    by_api: dict[str, list[str]] = {command: [] for command in commands}
    for name, load in LOADS.items():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            draw_inputs(load)
            for command in commands:
                by_cli[command].append(milliseconds(partial(run, [*LSHSK, *command.split(), "--jobs=1"])))
                work = CASES[command]
                if work and name == "tiny":
                    milliseconds(work)  # Its imports are not counted.
                by_api[command].append(milliseconds(work) if work else "")
    return [f"| `{command}` | {' | '.join(by_cli[command] + by_api[command])} |" for command in commands]


def start_up() -> str:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("db").mkdir()
        marks.draw(marks.placed(marks.mark(random.Random(1)), 128, 128, 256), 256, 256).save("icon.png")
        commands = EMPTY_PROGRAM, [*LSHSK, "sketch", "icon.png", "-o", "out/"]
        rounds = [[int(milliseconds(partial(run, command))) for command in commands] for _ in range(9)]
    empty, ours = map(min, zip(*rounds, strict=True))
    return (
        f"One `lshsk sketch` of an icon takes {ours} ms as a whole process, at best of nine. That is\n"
        f"{ours / empty:.2f} times the {empty} ms of an empty Typer program that imports numpy and Pillow."
    )


def main(word: str = "") -> None:
    if not word:
        print(start_up(), end="\n\n")
    for name, (count, side, sheet) in LOADS.items():
        print(f"{name}: {count} icons of {side} px, and a sheet {sheet} px square")
    print(f"\n| `lshsk ...` | {' | '.join(LOADS)} | API: {' | '.join(LOADS)} |")
    print(*measure([command for command in CASES if word in command]), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
