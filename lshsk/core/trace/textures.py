"""Photographs and halftones, which no flat paints explain: where they lie on a page, and the page without them."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lshsk.core.picture import Box, bands

BLOCK = 16
MODE_SHARE, MODE_SPREAD = 1 / 4, 2
"""A block of flat art has this share of its pixels within so many levels, once halved."""
PAPER_SPREAD = 0.16
"""Or, as in small print, within this share of its range at the lightest end."""
MAX_BEND = 5
"""Or it is smooth, as a gradient is: this is its second difference in levels, at a quarter of the size."""
MAX_FLIPS = 0.45
"""A halftone has more changes between black and white than this for each pixel, across and down together."""
MIN_WILD = 7
"""Of the nine blocks around a block of texture."""
PAGE_SHARE = 0.7
"""A line of the page is this much one level; or nearly one level, if a step leads to it."""
PAGE_SPREAD, MIN_STEP, STEP_SHARE = 8, 12, 0.35
STEP_WIDTH = 3
LINES_AT_ONCE = 32


def find_textures(pixels: NDArray[np.uint8], is_bilevel: bool = False) -> list[Box]:
    """Boxes that do not overlap."""
    if min(pixels.shape[:2]) < 3 * BLOCK:
        return []
    gray = _gray(pixels)
    judge = _is_halftone if is_bilevel else _is_wild
    wild = np.concatenate([judge(gray[rows]) for rows in bands(len(gray) // BLOCK * BLOCK, gray.shape[1], BLOCK)])
    across = wild[:, :-2].astype(np.uint8) + wild[:, 1:-1] + wild[:, 2:]
    seeds = np.pad(across[:-2] + across[1:-1] + across[2:] >= MIN_WILD, 1) & wild
    boxes: list[list[int]] = []
    for row, column in np.argwhere(seeds).tolist():
        if seeds[row, column]:
            box = _grow(gray, [column * BLOCK, row * BLOCK, (column + 1) * BLOCK, (row + 1) * BLOCK])
            while others := [other for other in boxes if _overlap(box, other)]:
                boxes = [other for other in boxes if other not in others]
                corners = np.array([box, *others])
                box = [*corners[:, :2].min(axis=0).tolist(), *corners[:, 2:].max(axis=0).tolist()]
            boxes.append(box)
            seeds[box[1] // BLOCK : -(-box[3] // BLOCK), box[0] // BLOCK : -(-box[2] // BLOCK)] = False
    return [Box(left, top, right - left, bottom - top) for left, top, right, bottom in boxes]


def _gray(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    if pixels.shape[2] == 1:
        return pixels[..., 0]
    return np.asarray(Image.fromarray(pixels).convert("L"))


def _blocks(image: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    """(rows, columns, side, side)."""
    rows, columns = image.shape[0] // side, image.shape[1] // side
    return image[: rows * side, : columns * side].reshape(rows, side, columns, side).swapaxes(1, 2)


def _is_wild(gray: NDArray[np.uint8]) -> NDArray[np.bool_]:
    half = Image.fromarray(gray[:, : gray.shape[1] // BLOCK * BLOCK]).reduce(2)
    blocks = _blocks(np.asarray(half), BLOCK // 2)
    levels = np.sort(blocks.reshape(*blocks.shape[:2], -1).astype(np.int32))  # The fastest to sort.
    count = int(MODE_SHARE * levels.shape[2]) - 1
    spreads = levels[..., count:] - levels[..., :-count]
    has_ground = (spreads.min(axis=2) <= MODE_SPREAD) | (
        spreads[..., -1] < PAPER_SPREAD * (levels[..., -1] - levels[..., 0])
    )
    coarse = _blocks(np.asarray(half.reduce(2)), BLOCK // 4).astype(np.int16)
    bends = np.maximum(abs(np.diff(coarse, 2, axis=2))[..., 1:-1], abs(np.diff(coarse, 2, axis=3))[..., 1:-1, :])
    is_wild: NDArray[np.bool_] = ~has_ground & ((bends <= MAX_BEND).sum(axis=(2, 3)) < 2)
    return is_wild


def _is_halftone(gray: NDArray[np.uint8]) -> NDArray[np.bool_]:
    flips = np.zeros(gray.shape, np.uint8)
    flips[1:] += gray[1:] != gray[:-1]
    flips[:, 1:] += gray[:, 1:] != gray[:, :-1]
    sums = flips.reshape(-1, BLOCK, gray.shape[1]).sum(axis=1, dtype=np.uint8)[:, : gray.shape[1] // BLOCK * BLOCK]
    is_dense: NDArray[np.bool_] = sums.reshape(len(sums), -1, BLOCK).sum(axis=2) > MAX_FLIPS * BLOCK**2
    return is_dense


def _overlap(one: list[int], other: list[int]) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def _grow(gray: NDArray[np.uint8], box: list[int]) -> list[int]:
    """Move the left, top, right and bottom out, a little at a time, until each has the page or the frame beyond it."""
    while True:
        left, top, right, bottom = box
        rows, columns = gray[top:bottom].T, gray[:, left:right]
        grown = [
            left - _lines_before_page(rows[left + STEP_WIDTH - 1 :: -1]),
            top - _lines_before_page(columns[top + STEP_WIDTH - 1 :: -1]),
            right + _lines_before_page(rows[right - STEP_WIDTH :]),
            bottom + _lines_before_page(columns[bottom - STEP_WIDTH :]),
        ]
        if grown == box:
            return box
        box = grown


def _lines_before_page(lines: NDArray[np.uint8]) -> int:
    """`lines` run outward, and the first STEP_WIDTH of them are still inside."""
    levels = lines[: STEP_WIDTH + LINES_AT_ONCE].astype(np.int16)
    outer, middle = levels[STEP_WIDTH:], levels.shape[1] // 2
    offsets = abs(outer - np.sort(outer)[:, middle, None])
    is_stepped = (abs(outer - levels[:-STEP_WIDTH]) > MIN_STEP).mean(axis=1) > STEP_SHARE
    is_page = (offsets <= PAGE_SPREAD * is_stepped[:, None]).mean(axis=1) > PAGE_SHARE
    # Within a short line, a photograph is often flat by chance; but each pass checks a longer one.
    return int(is_page.argmax()) if is_page.any() else len(outer)


def blank(pixels: NDArray[np.uint8], boxes: list[Box], is_bilevel: bool = False) -> NDArray[np.uint8]:
    """A copy with each box in one color, but for the flat shapes that lie on a photograph."""
    result = pixels.copy()
    for box in boxes:
        window = box.slices()
        colors = pixels[window][:: 1 + int(box.height) // BLOCK, :: 1 + int(box.width) // BLOCK]
        colors = colors.reshape(-1, pixels.shape[2])
        if is_bilevel:
            result[window] = colors[colors.sum(axis=1).argmax()]
        else:
            from lshsk.core.trace.overlays import keep_overlays

            result[window] = colors.mean(axis=0)
            keep_overlays(pixels[window], result[window])
    return result
