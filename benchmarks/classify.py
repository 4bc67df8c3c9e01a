"""Accuracy, calibration, CPU time and memory of `lshsk classify`, and how discovery grows.

python benchmarks/classify.py fashion FOLDER COUNT   FOLDER holds Fashion-MNIST's four .gz files
python benchmarks/classify.py mpeg7 FOLDER COUNT     FOLDER holds LABEL-NUMBER.png; numbers up to COUNT train
python benchmarks/classify.py regions
"""

import gzip
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from PIL import Image

from lshsk.classification.discovery.clusters import find_regions
from lshsk.classification.discovery.concepts import SCALE
from lshsk.classification.features.detail import SIZE

Examples = Iterator[tuple[str, str, Image.Image]]
"""The split, the label and the image."""


def fashion(folder: Path, count: int) -> Examples:
    for split, part, stop in ("train", "train", count), ("test", "t10k", None):
        pixels = np.frombuffer(gzip.decompress((folder / f"{part}-images-idx3-ubyte.gz").read_bytes()), np.uint8)
        labels = gzip.decompress((folder / f"{part}-labels-idx1-ubyte.gz").read_bytes())[8:]
        for label, image in zip(labels[:stop], pixels[16:].reshape(-1, 28, 28)[:stop], strict=True):
            yield split, str(label), Image.fromarray(image)


def mpeg7(folder: Path, count: int) -> Examples:
    for path in sorted(folder.glob("*.png")):
        label, _, number = path.stem.rpartition("-")
        yield "train" if int(number) <= count else "test", label, Image.open(path).convert("L")


def classify(*arguments: object) -> list[dict]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.check_output([sys.executable, "-m", "lshsk", "classify", "-j1", "--json", *map(str, arguments)])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{seconds:.1f} CPU seconds, {after.ru_maxrss / 1e6:.2f} GB at most so far")
    return [json.loads(line) for line in output.splitlines()]


def measure(examples: Examples, work: Path) -> None:
    for number, (split, label, image) in enumerate(examples):
        (work / split / label).mkdir(parents=True, exist_ok=True)
        image.save(work / split / label / f"{number:05}.png")
    model = work / "model.npz"
    [trained] = classify("--train", work / "train", "--model", model)
    print(f"{trained['features']}, cross-validated {trained['accuracy']}, {model.stat().st_size / 1e6:.0f} MB")
    records = classify(work / "test", "--model", model)
    right = np.array([record["label"] == Path(record["input"]).parent.name for record in records])
    confidence = np.array([record["confidence"] for record in records])
    gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), right - confidence)
    print(f"accuracy {right.mean():.4f}, calibration error {abs(gaps).sum() / len(right):.4f}")


def regions() -> None:
    """Tight groups of 20 unit vectors, as the poses of icons make."""
    rng = np.random.default_rng(0)
    for count in 1_000, 10_000, 100_000:
        centers = rng.normal(size=(count // 20, SIZE)) / SIZE**0.5
        points = (np.repeat(centers, 20, axis=0) + rng.normal(size=(count, SIZE)) * 0.02 / SIZE**0.5).astype(np.float32)
        start = time.process_time()
        found = find_regions(points, SCALE)
        print(f"{count} points: {len(found.reaches)} of {len(centers)} regions, {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    if sys.argv[1:] == ["regions"]:
        regions()
    elif len(sys.argv) == 4:
        with tempfile.TemporaryDirectory() as work:
            measure({"fashion": fashion, "mpeg7": mpeg7}[sys.argv[1]](Path(sys.argv[2]), int(sys.argv[3])), Path(work))
    else:
        sys.exit(__doc__)
