"""What the other features leave out on purpose: the ink's colors, and its size and place in the frame."""

import numpy as np
from PIL import Image

from lshsk.classification.features.dictionary import Matrix
from lshsk.classification.specimen import Specimen

COLOR_LEVELS = np.linspace(0, 255, 4, dtype=np.float32)
LAYOUT_SIDE = 8


def color_shares(specimen: Specimen) -> Matrix:
    """Square roots of a soft histogram over the RGB cube."""
    step = max(specimen.pixels.shape) // 64 + 1
    pixels = specimen.pixels[::step, ::step].reshape(-1, specimen.pixels.shape[2])
    weights = specimen.ink.amounts[::step, ::step].ravel() ** 2 + 1e-9
    colors = pixels[:, [0, 1, 2] if pixels.shape[1] >= 3 else [0, 0, 0]]
    red, green, blue = np.maximum(0, 1 - abs(colors.T[..., None] - COLOR_LEVELS) / COLOR_LEVELS[1])
    shares = np.einsum("p,pr,pg,pb->rgb", weights / weights.sum(), red, green, blue)
    return np.asarray(np.sqrt(shares.ravel()), np.float32)


def layout(specimen: Specimen) -> Matrix:
    """Square roots of the shares of ink and of background in the cells of a grid."""
    cells = Image.fromarray(specimen.ink.amounts).resize((LAYOUT_SIDE, LAYOUT_SIDE), Image.Resampling.BILINEAR)
    ink = np.asarray(cells).ravel().clip(0, 1)
    return np.asarray(np.sqrt(np.concatenate([ink, 1 - ink])) / LAYOUT_SIDE)
