"""Section 8's experiment: a network with one hidden layer, on the simple sketches of a tenth of Fashion-MNIST."""

import gzip
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lshsk
from claims import Result

SHARE = 10
HIDDEN = 128


def tenth(folder: Path, part: str) -> tuple[np.ndarray, np.ndarray]:
    pixels, labels = (
        np.frombuffer(gzip.decompress((folder / f"{part}-{kind}-ubyte.gz").read_bytes()), np.uint8)
        for kind in ("images-idx3", "labels-idx1")
    )
    return pixels[16:].reshape(-1, 28, 28)[::SHARE], labels[8:][::SHARE]


def accuracies(folder: Path, seed: int) -> Result:
    """On the training and the test images. The control gives the same network the pixels."""
    splits, scores = [tenth(folder, part) for part in ("train", "t10k")], []
    for describe in (lambda image: lshsk.simple_sketch(image).vector.ravel()), np.ravel:
        train, test = ((np.array(list(map(describe, images)), np.float32), labels) for images, labels in splits)
        network = make_pipeline(StandardScaler(), MLPClassifier([HIDDEN], max_iter=500, random_state=seed)).fit(*train)
        scores.append(np.array([network.score(*train), network.score(*test)]))
    return Result(*scores)
