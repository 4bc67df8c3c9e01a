"""The tree on label volumes: bytes beside crackle and compresso, wrong voxels when enlarged, and how its cost grows.

pip install crackle-codec compresso nilearn
python benchmarks/volumes.py
"""

import lzma
import os
import time
import tracemalloc
from collections.abc import Callable, Iterator

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import compresso
import crackle
import numpy as np
from nilearn import datasets
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import lshsk

Solid = Callable[..., np.ndarray]
TURN = Rotation.from_rotvec([0.3, 0.5, 0.7]).as_matrix().astype(np.float32)


def lumpy(frequency: float) -> Solid:
    """A ball whose surface is raised by 24 random waves."""
    rng = np.random.default_rng(0)
    waves = np.column_stack([rng.normal(0, frequency, (24, 3)), rng.uniform(0, 7, 24)]).tolist()
    return lambda x, y, z: (
        x * x + y * y + z * z < 0.12 + sum(np.cos(a * x + b * y + c * z + d) for a, b, c, d in waves) / 100
    )


SOLIDS: dict[str, Solid] = {
    "box": lambda x, y, z: (abs(x) < 0.3) & (abs(y) < 0.25) & (abs(z) < 0.2),
    "torus": lambda x, y, z: (np.hypot(x, y) - 0.3) ** 2 + z * z < 0.012,
    "lumpy ball": lumpy(6),
    "wrinkled ball": lumpy(13),
}


def drawn(solid: Solid, side: int) -> np.ndarray:
    middles = (np.arange(side, dtype=np.float32) + 0.5) / side - 0.5
    return np.array([solid(*(a * z + b * middles[:, None] + c * middles for a, b, c in TURN)) for z in middles])


def volumes() -> Iterator[tuple[str, np.ndarray]]:
    yield from ((name, drawn(solid, 256)) for name, solid in SOLIDS.items())
    seeds = KDTree(np.random.default_rng(0).uniform(0, 128, (60, 3)))
    yield "60 Voronoi cells", seeds.query(np.moveaxis(np.indices((128,) * 3), 0, -1))[1]
    gray, white = (load(1).get_fdata() for load in (datasets.load_mni152_gm_template, datasets.load_mni152_wm_template))
    tissues = np.argmax([1 - gray - white, gray, white], axis=0)
    yield "MNI152 tissues", tissues
    yield "one hemisphere", tissues[: len(tissues) // 2]


def compare_bytes() -> None:
    print("volume", "tree", "crackle + xz", "compresso + xz", sep="\t")
    for name, volume in volumes():
        labels = volume.astype(np.uint8)
        sketch = lshsk.tree_sketch(labels)
        assert np.array_equal(lshsk.render_array(sketch), labels)
        crackled = min(len(lzma.compress(crackle.compress(labels.T, markov_model_order=order))) for order in (0, 5))
        print(name, len(lshsk.dumps(sketch)), crackled, len(lzma.compress(compresso.compress(labels.T))), sep="\t")


def compare_enlarged() -> None:
    print("wrong voxels, 64 to 256", "tree", "blur and zoom", sep="\t")
    for name, solid in SOLIDS.items():
        coarse, fine = drawn(solid, 64), drawn(solid, 256)
        blurred = (ndimage.gaussian_filter(coarse.astype(np.float32), sigma) for sigma in (0.6, 0.9))
        zoomed = (ndimage.zoom(one, 4, order=1, mode="nearest", grid_mode=True) > 0.5 for one in blurred)
        ours = lshsk.render_array(lshsk.tree_sketch(coarse), scale=4)
        print(name, (ours != fine).sum(), min((peer != fine).sum() for peer in zoomed), sep="\t")


def measure_growth() -> None:
    print("wrinkled ball", "CPU seconds", "MB beside the input", sep="\t")
    for side in 128, 256, 512:
        volume, start = drawn(SOLIDS["wrinkled ball"], side), time.process_time()
        lshsk.tree_sketch(volume)
        seconds = time.process_time() - start
        tracemalloc.start()
        lshsk.tree_sketch(volume)
        print(side, f"{seconds:.1f}", tracemalloc.get_traced_memory()[1] // 10**6, sep="\t")
        tracemalloc.stop()


if __name__ == "__main__":
    compare_bytes()
    compare_enlarged()
    measure_growth()
