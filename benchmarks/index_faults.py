"""Stop index runs at random moments, and fill their disk. POSIX only.

    python benchmarks/index_faults.py [--kills 200] [--interrupts 40] [--small-disk FOLDER]

Commits and merges are made far more frequent than they really are, so that most signals land in one.
FOLDER must be an empty file system of a few megabytes, such as a tmpfs: it gets filled.
"""

import argparse
import multiprocessing
import os
import random
import shutil
import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from marks import draw, mark, placed

from lshsk import Index, LshskError
from lshsk.store import writer

FILES = 300
LONGEST_RUN = 0.25
MAX_SMALL_DISK = 64 << 20


def save_mark(path: Path, seed: int) -> None:
    draw(placed(mark(random.Random(seed)), 48, 48, 92), 96, 96).save(path)


def held_by(folder: Path) -> set[str]:
    with Index.open(folder) as index:
        index.verify()
        return {member.path for member in index}


def update(folder: Path, icons: Path, jobs: int) -> None:
    with suppress(KeyboardInterrupt):
        Index.open(folder).add(icons, sync=True, jobs=jobs)


def assert_as_fresh(folder: Path, icons: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, Index.open(folder) as index, Index.create(scratch) as fresh:
        fresh.add(icons)
        assert list(index) == list(fresh)
        assert len(list(folder.iterdir())) == 2 + index.summary()["segments"], "something was left behind"
        for query in sorted(icons.iterdir())[:: FILES // 5]:
            assert index.search(query, min_score=0) == fresh.search(query, min_score=0)


def stop_runs(root: Path, icons: Path, stop: signal.Signals, count: int) -> str:
    """Each run goes on from the one before. When one gets to the end, a third of the files change."""
    rng, folder = random.Random(stop), root / stop.name
    Index.create(folder)
    stopped = finished = untidy = 0
    while stopped < count:
        run = multiprocessing.get_context("fork").Process(target=update, args=(folder, icons, rng.choice([1, 2])))
        run.start()
        time.sleep(rng.uniform(0.01, LONGEST_RUN))
        committed = {path for path in held_by(folder) if Path(path).exists()}
        os.kill(run.pid, stop)
        run.join()
        assert committed <= held_by(folder)
        untidy += len(list(folder.iterdir())) > 2 + Index.open(folder).summary()["segments"]
        if not is_up_to_date(folder, icons):
            stopped += 1
            continue
        update(folder, icons, 1)
        assert_as_fresh(folder, icons)
        finished += 1
        for path in rng.sample(sorted(icons.iterdir()), FILES // 3):
            path.unlink()
            save_mark(rng.choice([path, path.with_stem(f"{rng.getrandbits(40):x}")]), rng.getrandbits(40))
    update(folder, icons, 1)
    assert_as_fresh(folder, icons)
    return f"{stopped} runs stopped, {untidy} with stray files left; {finished + 1} finished indexes equal fresh ones"


def is_up_to_date(folder: Path, icons: Path) -> bool:
    return held_by(folder) == set(map(str, icons.iterdir()))


def fill_disk(disk: Path, icons: Path) -> str:
    """Free the disk a little at a time, and run the same update each time."""
    folder, ballast = disk / "index", disk / "ballast"
    if any(disk.iterdir()) or shutil.disk_usage(disk).total > MAX_SMALL_DISK:
        raise SystemExit(f"{disk} is not an empty file system of at most {MAX_SMALL_DISK >> 20} MB")
    Index.create(folder)
    ballast.write_bytes(bytes(shutil.disk_usage(disk).free))
    committed, refusals = set(), 0
    while True:
        try:
            Index.open(folder).add(icons)
            break
        except LshskError as error:
            assert "No space left" in str(error), error
        refusals += 1
        assert committed <= held_by(folder)
        committed = held_by(folder)
        os.truncate(ballast, ballast.stat().st_size - (16 << 10))
    assert_as_fresh(folder, icons)
    shutil.rmtree(folder)
    ballast.unlink()
    return f"{refusals} runs ran out of space; the finished index equals a fresh one"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--interrupts", type=int, default=40)
    parser.add_argument("--small-disk", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    writer.COMMIT_SECONDS, writer.LIGHTEST = 0.01, 0
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        icons = root / "icons"
        icons.mkdir()
        for seed in range(FILES):
            save_mark(icons / f"{seed:03}.png", seed)
        print("kill -9:", stop_runs(root, icons, signal.SIGKILL, options.kills))
        print("Ctrl-C:", stop_runs(root, icons, signal.SIGINT, options.interrupts))
        if options.small_disk:
            print("full disk:", fill_disk(options.small_disk, icons))


if __name__ == "__main__":
    main()
