"""What an index costs as it grows, on marks drawn in memory. POSIX only.

python benchmarks/index_scale.py growth [--images 150000] [--keep DIR]
python benchmarks/index_scale.py crowd | dictionary | jobs | merge
"""

import argparse
import json
import multiprocessing
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from marks import draw, mark, placed
from PIL import Image

from lshsk import Index
from lshsk.api.sources import as_sketch
from lshsk.search.describe.edge_map import outlines_of
from lshsk.search.library import TOKEN
from lshsk.store.building import Entry, entry_of, write_segment
from lshsk.store.catalog import open_segments
from lshsk.store.segment import Segment
from lshsk.store.stamps import Stamp
from lshsk.store.writer import writing

SIDE = 128
QUERIES = 200
FIRST_MARK = 10**6
"""Clear of the seeds that the hyperplanes were fitted on."""


def markup(number: int) -> str:
    return mark(random.Random(FIRST_MARK + number))


def icon(number: int) -> Image.Image:
    return draw(placed(markup(number), SIDE / 2, SIDE / 2, SIDE * 0.94), SIDE, SIDE)


def save_queries(folder: Path, numbers: range) -> Path:
    """Each mark turned, scaled and shifted."""
    folder.mkdir()
    rng = random.Random(0)
    for number in numbers:
        pose = rng.uniform(120, 136), rng.uniform(120, 136), rng.uniform(90, 180), rng.uniform(0, 360)
        draw(placed(markup(number), *pose), 256, 256).save(folder / f"{number}.png")
    return folder


def lshsk(*arguments: object) -> tuple[str, float, float]:
    """A whole process's output, its CPU seconds, and its wall seconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "lshsk", *map(str, arguments)], stdout=subprocess.PIPE, text=True)
    assert done.returncode < 2
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.perf_counter() - start


def ask(index: Path, queries: Path) -> tuple[float, float]:
    """CPU milliseconds a query, start-up included, and the share whose first hit is right."""
    output, seconds, _ = lshsk("query", queries, "--index", index, "--json", "--jobs", 1)
    records = list(map(json.loads, output.splitlines()))
    right = sum(bool(r["hits"]) and r["hits"][0]["path"] == Path(r["input"]).stem for r in records)
    return 1000 * seconds / len(records), right / len(records)


def build(folder: Path, numbers: range) -> tuple[float, float]:
    """CPU milliseconds an image, less the drawing, and the process's peak megabytes."""
    drawing = 0.0

    def icons() -> Iterator[tuple[str, Image.Image]]:
        nonlocal drawing
        for number in numbers:
            start = time.process_time()
            image = icon(number)
            drawing += time.process_time() - start
            yield str(number), image

    start = time.process_time()
    Index.create(folder).add_images(icons())
    return 1000 * (time.process_time() - start - drawing) / len(numbers), peak_megabytes()


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def growth(root: Path, images: int, index: Path) -> None:
    queries = save_queries(root / "queries", range(QUERIES))
    print("| images | build, ms an image | peak MB building | bytes an image | query, ms | first hit right |", end="")
    print(" one query, s | add one file, s |")
    for start, stop in ((0, images // 100), (images // 100, images // 10), (images // 10, images)):
        with multiprocessing.get_context("spawn").Pool(1) as fresh_process:
            build_ms, peak = fresh_process.apply(build, (index, range(start, stop)))
        size = sum(path.stat().st_size for path in index.iterdir()) / stop
        query_ms, recall = ask(index, queries)
        one_query = min(lshsk("query", queries / f"{i}.png", "--index", index)[1] for i in range(3))
        added = [queries / f"{i}.png" for i in range(3)]
        one_addition = min(lshsk("index", path, "--index", index)[1] for path in added)
        lshsk("index", *added, "--remove", "--index", index)
        print(f"| {stop:,} | {build_ms:.1f} | {peak:.0f} | {size:,.0f} | {query_ms:.1f} | {recall:.1%} |", end="")
        print(f" {one_query:.2f} | {one_addition:.2f} |", flush=True)


def crowd(root: Path) -> None:
    """1,500 marks and then 5,000 more: all different, or all one mark, each moved and scaled a little."""
    rng = random.Random(0)
    poses = [(64 + rng.uniform(-2, 2), 64 + rng.uniform(-2, 2), rng.uniform(112, 120)) for _ in range(5000)]
    others, crowded = save_queries(root / "others", range(1, 101)), root / "crowded"
    crowded.mkdir()
    for i, pose in enumerate(poses[:50]):
        draw(placed(markup(0), *pose, 7 * i), SIDE, SIDE).save(crowded / f"{i}.png")
    build(root / "base", range(1500))
    print("| the 5,000 | build, ms an image | query for another mark, ms | query for that mark, ms |")
    for name, numbers in (("different", range(1500, 6500)), ("near-identical", [0] * 5000)):
        images = {f"x{i}": draw(placed(markup(n), *poses[i]), SIDE, SIDE) for i, n in enumerate(numbers)}
        index, start = Index.create(root / name), time.process_time()
        index.add_images(images)
        build_ms = 1000 * (time.process_time() - start) / len(images)
        index.add(root / "base")
        costs = [build_ms, *(ask(root / name, queries)[0] for queries in (others, crowded))]
        print(f"| {name} | {' | '.join(f'{cost:.1f}' for cost in costs)} |", flush=True)


def dictionary(root: Path) -> None:
    rng = random.Random(0)
    badge = placed(markup(0), 190, 190, 110)
    family = (draw(badge + placed(markup(number), 70, 70, 120), 256, 256) for number in range(1, 301))
    cells = [(64 + 128 * column, 64 + 128 * row) for row in range(6) for column in range(8)]
    sheets = (
        draw("".join(placed(markup(rng.randrange(12)), *cell, 110) for cell in cells), 1024, 768) for _ in range(50)
    )
    print("| images | paths placed | paths stored | outline bytes, each stored apart | with the dictionary | index |")
    for name, images in (("300 marks with one badge", family), ("50 sheets of 48 symbols, 12 kinds", sheets)):
        index = Index.create(root / name)
        index.add_images((str(number), image) for number, image in enumerate(images))
        [segment], summary = open_segments(root / name), index.summary()
        sizes = {column: rows.read().nbytes for column, rows in segment.columns.items()}
        shared = sum(sizes[column] for column in ("places", "paths", "paths_starts", "path_digests"))
        placed_paths = segment.file.lists("paths").take(segment.columns["places"].read()["path"].astype(int))
        apart = sizes["places"] + placed_paths.values.nbytes
        figures = summary["placements"], summary["dictionary"], apart, shared, summary["bytes"]
        print(f"| {name} | {' | '.join(f'{figure:,}' for figure in figures)} |")


def merge(root: Path) -> None:
    """More images than the heaviest segment holds. To save sketching them, their tokens and paths are random bytes."""
    rng, model = np.random.default_rng(0), entry_of("", 0, Stamp(0, 0, 0), outlines_of(as_sketch(icon(0))))
    places = model.places[:1].repeat(10)

    def entry(number: int) -> Entry:
        tokens, paths = np.frombuffer(rng.bytes(150 * TOKEN.itemsize), TOKEN), rng.bytes(200)
        row, pieces = (0, len(tokens), *model.row[2:]), [paths[i : i + 20] for i in range(0, 200, 20)]
        return Entry(b"/collection/icons/%d.png" % number, row, number, tokens, model.colors, places, pieces)

    Index.create(root)
    with writing(root) as writer:
        for first in range(0, 1_000_000, 5000):
            writer.append([Segment(root / write_segment(root, list(map(entry, range(first, first + 5000)))))])
    print(f"segments of {[len(segment) for segment in writer.segments]} images: peak {peak_megabytes():.0f} MB")


def jobs(root: Path) -> None:
    """Needs two idle cores."""
    icons, queries = save_queries(root / "icons", range(3000)), save_queries(root / "queries", range(1500))
    print("| command | --jobs 1, s | --jobs 2, s | speed-up | CPU time, 2 over 1 |")
    for command, *arguments in (("sketch", icons, "-o"), ("index", icons, "--index"), ("query", queries, "--index")):
        target = "sketches" if command == "sketch" else "index"
        (_, cpu1, wall1), (_, cpu2, wall2) = (
            lshsk(command, *arguments, root / f"{target}-{count}", "--jobs", count) for count in (1, 2)
        )
        print(f"| {command} | {wall1:.1f} | {wall2:.1f} | {wall1 / wall2:.2f} | {cpu2 / cpu1:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["growth", "crowd", "dictionary", "jobs", "merge"])
    parser.add_argument("--images", type=int, default=150_000)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the growing index in this new folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        if options.what == "growth":
            growth(root, options.images, options.keep or root / "index")
        else:
            {"crowd": crowd, "dictionary": dictionary, "jobs": jobs, "merge": merge}[options.what](root)


if __name__ == "__main__":
    main()
