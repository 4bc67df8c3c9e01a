# cython kernel
"""Seams: where two stacked shapes share an edge, a renderer lets a third color show along it.

A pixel of which the top paint covers a share s is s top + s (1 - s) beneath + (1 - s)² other.
"""

from cython import address, cfunc, declare, inline, nogil
from cython.cimports.lshsk.core.trace.canvas import Canvas
from cython.cimports.lshsk.core.trace.chains import ChainPtr, CrackPtr, pixel_beside
from cython.cimports.lshsk.core.trace.colors import Color, add, inner, mix_of, scale, squared_gap, subtract
from cython.cimports.lshsk.core.trace.seams import SAMPLES, Blends, Seam, SeamPtr
from cython.cimports.lshsk.core.types import Index, Single

# In levels: a pixel this far from the blends of an edge's paints has a third color.
MIN_MISS = declare(Single, 2.5)
# A seam must leave less than this share of the squared misses.
MAX_LEFT_OVER = declare(Single, 0.1)
# How many paints are tried as the color beneath.
MAX_BENEATH = declare(Index, 16)


@cfunc
@nogil
def find_seam(canvas: Canvas, chain: ChainPtr, cracks: CrackPtr) -> Seam:
    """The one that best explains a sample of the chain's pixels."""
    left, right, nothing = canvas.paint[chain.left], canvas.paint[chain.right], Color([0, 0, 0, 0])
    best = Seam(right, left, nothing, False)
    if chain.cracks < SAMPLES or canvas.shaded[chain.left] or canvas.shaded[chain.right]:
        return best
    odd = declare(Blends)
    odd.count = 0
    least: Single = 0
    for i in range(2 * SAMPLES):
        pixel = pixel_beside(cracks[(i // 2 * 2 + 1) * chain.cracks // (2 * SAMPLES)], i % 2 * 2 - 1)
        color = canvas.color_at(pixel.x, pixel.y)
        miss = mix_of(color, left, right).miss
        # A thin line's pixel has a third paint too: the one on its other side.
        if miss > MIN_MISS and canvas.paint_at(pixel.x + pixel.dx, pixel.y + pixel.dy) == canvas.paint_at(
            pixel.x, pixel.y
        ):
            odd.color[odd.count], odd.count, least = color, odd.count + 1, least + MAX_LEFT_OVER * miss * miss
    if 3 * odd.count < SAMPLES:
        return best
    # Only a picture with alpha can have nothing beneath.
    for paint in range(canvas.channels % 2 - 1, min(canvas.paint_count, MAX_BENEATH)):
        beneath = canvas.paint[paint] if paint >= 0 else nothing
        for turn in range(2):
            seam = Seam(right, left, beneath, True) if turn else Seam(left, right, beneath, True)
            total: Single = 0
            for i in range(odd.count):
                total += mix_of(without_seam(address(seam), odd.color[i]), left, right).miss ** 2
                if total >= least:
                    break
            if total < least:
                best, least = seam, total
    return best


@cfunc
@inline
@nogil
def without_seam(seam: SeamPtr, color: Color) -> Color:
    """The pixel as it would be with the other paint beneath."""
    offset, way, aside = subtract(color, seam.other), subtract(seam.top, seam.other), subtract(seam.beneath, seam.other)
    across, span = inner(way, aside), squared_gap(seam.beneath, seam.other)
    share = (inner(offset, way) * span - inner(offset, aside) * across) / (inner(way, way) * span - across**2 + 1)
    share = min(max(share, 0), 1)
    return add(color, scale(aside, share * (share - 1)))
