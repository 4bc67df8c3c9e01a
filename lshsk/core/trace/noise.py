# cython kernel
"""How noisy an image is, and a smoothed copy in which to look for its regions."""

from typing import NamedTuple

import numpy as np
from cython import address, cast, cfunc, inline, nogil
from cython.cimports.lshsk.core.trace.noise import Tally, TallyPtr
from cython.cimports.lshsk.core.types import (
    Byte,
    Bytes3D,
    ConstBytePtr,
    ConstBytes3D,
    Flag,
    Index,
    Real,
    Shorts2D,
    Void,
)
from numpy.typing import NDArray

RESAMPLING_LEVEL = 4.0
CHROMA_LEVEL = 8.0


class Noise(NamedTuple):
    level: float = 0.0
    """A typical wiggle, in levels; 0 for a clean image."""
    grainy: bool = False
    """The noise is everywhere, as in a scan, and not just beside the edges, as in a JPEG."""


def survey(pixels: ConstBytes3D) -> Noise:
    """Noise shows as zigzags: three small steps of alternating sign, which neither an edge nor a thin line makes."""
    height, width, channels = pixels.shape[0], pixels.shape[1], pixels.shape[2]
    stride: Index = max(2, height // 512)
    tally = Tally(0, 0, 0, 0, 0)
    with nogil:
        for y in range((height + stride - 1) // stride):
            tally_row(address(pixels[y * stride, 0, 0]), width, channels, address(tally))
    level = (tally.energy / max(tally.zigzags, 1)) ** 0.5
    if tally.zigzags >= 10 and tally.zigzags * stride > 0.15 * height * width:
        return Noise(level, True)
    # Fine clean detail zigzags too, but by a lot, and beside edges that are crisp.
    is_detail = level > 10 and tally.crisp_starts > 0.25 * tally.starts
    if is_detail or tally.zigzags < max(10, (0.1 if level > 20 else 0.012) * tally.steps):
        return Noise(RESAMPLING_LEVEL if is_resampled(pixels, max(stride, height // 48)) else 0.0)
    # Lossy color also ripples slowly, in the chroma, which makes no zigzags.
    return Noise(max(level, min(2 * level, CHROMA_LEVEL)) if channels >= 3 else level)


@cfunc
@nogil
def is_crisp(at: ConstBytePtr, channels: Index) -> Flag:
    """Whether a large step is followed within a few pixels by four that are all the same."""
    if max(abs(step_at(at, 0, channels)), abs(step_at(at, 1, channels))) <= 32:
        return False
    flat: Index = 0
    offset: Index = 1
    while offset < 8 and flat < 3:
        flat = flat + 1 if step_at(at, offset, channels) == 0 else 0
        offset += 1
    return flat == 3


@cfunc
@nogil
def tally_row(row: ConstBytePtr, width: Index, channels: Index, tally: TallyPtr) -> Void:
    """On the green or gray of the opaque pixels."""
    changed: Index = 0
    for x in range(2, width - 1):
        at = row + x * channels + (1 if channels >= 3 else 0)
        if at[0] == (at - channels)[0] or (channels % 2 == 0 and row[x * channels + channels - 1] < 255):
            continue
        before, step, after = step_at(at, -1, channels), step_at(at, 0, channels), step_at(at, 1, channels)
        tally.steps += 1
        # On the border of its blocks, even a JPEG has crisp edges.
        if x - changed > 8 and x + 8 < width and (x + 1) % 8 > 1:
            tally.starts += 1
            tally.crisp_starts += is_crisp(at, channels)
        if before * step < 0 and step * after < 0 and max(abs(before), abs(step), abs(after)) <= 64:
            tally.zigzags += 1
            tally.energy += step * step
        changed = x


@cfunc
@nogil
def is_resampled(pixels: ConstBytes3D, stride: Index) -> Flag:
    """Whether most upright edges still ripple or ramp two pixels out, as blurred and resized ones do."""
    channels = pixels.shape[2]
    channel: Index = 1 if channels == 3 else channels - 1
    edges: Index = 0
    soft: Index = 0
    y: Index = 1
    while y < pixels.shape[0] - 1:
        for x in range(5, pixels.shape[1] - 4):
            at = address(pixels[y, x, channel])
            step = step_at(at, 0, channels)
            if abs(step) < 12 or abs(step) < max(abs(step_at(at, -1, channels)), abs(step_at(at, 1, channels))):
                continue
            if abs(1.0 * pixels[y + 1, x, channel] - pixels[y - 1, x, channel]) > 0.7 * abs(step):
                continue
            before = abs(step_at(at, -2, channels) - step_at(at, -4, channels))
            after = abs(step_at(at, 2, channels) - step_at(at, 4, channels))
            edges += 1
            ramps: Flag = min(step_at(at, -1, channels) / step, step_at(at, 1, channels) / step) > 0.2
            soft += ramps or 2 <= max(before, after) < 0.25 * abs(step)
        y += stride
    return edges >= 12 and soft > 0.55 * edges


@cfunc
@inline
@nogil
def step_at(sample: ConstBytePtr, offset: Index, channels: Index) -> Real:
    return sample[offset * channels] - sample[(offset - 1) * channels]


def smooth(pixels: Bytes3D) -> None:
    """Blur in place with the 3x3 binomial kernel, mirrored at the frame."""
    height, channels = pixels.shape[0], pixels.shape[2]
    length = pixels.shape[1] * channels
    sums: Shorts2D = np.empty((3, length), np.uint16)
    with nogil:
        for y in range(height + 1):
            if y < height:
                row, across = address(pixels[y, 0, 0]), address(sums[y % 3, 0])
                for i in range(channels):
                    inward: Index = channels if length > channels else 0
                    across[i] = 2 * (row[i] + row[i + inward])
                    across[length - 1 - i] = 2 * (row[length - 1 - i] + row[length - 1 - i - inward])
                for i in range(channels, length - channels):
                    across[i] = row[i - channels] + 2 * row[i] + row[i + channels]
            if y > 0:
                row = address(pixels[y - 1, 0, 0])
                above, middle = (
                    address(sums[(y - 2 if y > 1 else min(1, height - 1)) % 3, 0]),
                    address(sums[(y - 1) % 3, 0]),
                )
                below = address(sums[(y if y < height else max(y - 2, 0)) % 3, 0])
                for i in range(length):
                    row[i] = (above[i] + 2 * middle[i] + below[i] + 8) >> 4


def to_luma_chroma(pixels: ConstBytes3D) -> NDArray[np.uint8]:
    """RGB as luma and two damped chromas: lossy formats keep edges in the luma and smear the rest."""
    result = np.empty((pixels.shape[0], pixels.shape[1], 3), np.uint8)
    out: Bytes3D = result
    with nogil:
        for y in range(pixels.shape[0]):
            for x in range(pixels.shape[1]):
                red: Index = pixels[y, x, 0]
                blue: Index = pixels[y, x, 2]
                luma: Index = 77 * red + 150 * pixels[y, x, 1] + 29 * blue
                out[y, x, 0] = cast(Byte, (luma + 128) >> 8)
                out[y, x, 1] = cast(Byte, (256 * blue - luma + 65792) >> 9)
                out[y, x, 2] = cast(Byte, (256 * red - luma + 65792) >> 9)
    return result


def from_luma_chroma(colors: NDArray[np.float32]) -> NDArray[np.float32]:
    luma = colors[:, 0]
    blue, red = luma + 2 * (colors[:, 1] - 128), luma + 2 * (colors[:, 2] - 128)
    return np.stack([red, (256 * luma - 77 * red - 29 * blue) / 150, blue], axis=1)
