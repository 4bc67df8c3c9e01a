# cython kernel
"""A look across a few edges, to tell a picture fresh from a renderer from one that was resized, compressed or scanned.

A renderer blends at most two pixels across an edge and leaves the rest alone. All damage spreads further.
"""

import math
from typing import NamedTuple

import numpy as np
from cython import address, cast, cfunc, declare, inline, nogil
from cython.cimports.lshsk.core.trace.canvas import Canvas
from cython.cimports.lshsk.core.trace.colors import Color, gap_between, inner, mix_of, subtract
from cython.cimports.lshsk.core.trace.probe import Bends, Votes, VotesPtr
from cython.cimports.lshsk.core.types import Doubles, Flag, Index, Single, Void

# In levels: the least step of an edge, and the range of a speck's height.
MIN_STEP = declare(Index, 12)
MIN_SPECK = declare(Index, 3)
MAX_SPECK = declare(Single, 64)
# A speck of dither stands out alike on all sides, to this factor. One on a ridge of fine detail does not.
MAX_LOPSIDEDNESS = declare(Single, 1.3)
# Beside an edge, a change of more than this share of its contrast is another edge.
MAX_RIPPLE = declare(Single, 0.25)
# In pixels: a smaller bend of an edge, from row to row, is lost in the rounding of its levels.
MIN_BEND = declare(Single, 0.06)
# In levels: how far a blend lies from the straight way between its paints in the wrong light, if that is to show.
# In its own light it must be so many times nearer.
MIN_STRAY = declare(Single, 3)
STRAY_FACTOR = declare(Single, 4)
WEB_STEP = declare(Index, 51)
GAMMA = declare(Single, 2.2)
LINEAR = declare(Doubles, np.arange(256.0) ** GAMMA)
BLEND_GAMMA = 1.9
"""Linear light mostly comes of shrinking a picture whose own edges were blended as stored.

That gives 1 + 1.2 (1 - 1/n) for n times smaller: 1.6 for a half, 1.9 for a quarter, and GAMMA in the limit.
"""
MAX_SOFT_SHARE, MIN_VOTES = 0.12, 2
"""Fine detail in a clean picture passes for ripples too, but seldom."""
MAX_CLEAN_BLUR = 0.85
"""In pixels. Black on white hides its ripples by clipping, but not its blur."""
SHARP_SHARE, MAX_SHARP_BLUR = 0.54, 0.8
"""Narrow bands side by side climb as a blurred edge does, but one pixel still has this share of the climb of three."""
SURE_VOTES = 48
MIN_LINEAR_SHARE, PRIOR_BENDS = 0.42, 12
"""Of the votes on whether edges are straighter in linear light, after so many abstentions."""
MIN_WEB_VOTES, MIN_BLEND_SHARE = 12, 0.15
"""Of the edges. Fewer blends are the odd pixels of a picture that has no anti-aliasing."""
MIN_FADE_SHARE = 0.2
"""Of the edges. A shadow shows on about half."""
LINES, MORE_LINES = 16, 96
"""Rows that are looked along, and as many columns; more if the votes are too few, or for linear light."""


class Damage(NamedTuple):
    is_soft: bool = False
    """Blurred, rippled or grainy."""
    blur: float = 0.0
    """As a Gaussian's sigma in pixels, anti-aliasing included."""
    grain: float = 0.0
    """The height, in levels, of the specks that grain or dither has left."""
    gamma: float = 1.0
    """Above 1 if the edges were blended in linear light."""
    has_fades: bool = False
    """Many edges are flat on one side and fade away on the other, as they do over a shadow."""


def probe(canvas: Canvas) -> Damage:
    votes = count_votes(canvas, LINES)
    if votes.soft and votes.soft + votes.crisp < SURE_VOTES:
        votes = count_votes(canvas, MORE_LINES)
    # A Gaussian edge climbs 1 / (sigma sqrt(2 pi)) of its contrast in a pixel.
    blur = (votes.climbs + MAX_SPECK) / (votes.rises + MAX_SPECK) / math.sqrt(math.tau)
    if votes.rises > SHARP_SHARE * votes.slopes:
        blur = min(blur, MAX_SHARP_BLUR)
    is_soft = votes.soft > MIN_VOTES + (blur < MAX_CLEAN_BLUR) * MAX_SOFT_SHARE * (votes.soft + votes.crisp)
    # A drawing in the web palette's colors is dithered along its edges alone.
    is_soft |= votes.webs == votes.blends > max(MIN_WEB_VOTES, MIN_BLEND_SHARE * votes.edges)
    is_linear = False
    if not is_soft and votes.linear > 1:
        more = count_votes(canvas, MORE_LINES)
        is_linear = more.linear > MIN_LINEAR_SHARE * (more.bends + PRIOR_BENDS)
    has_fades = votes.fades > MIN_VOTES + MIN_FADE_SHARE * (votes.soft + votes.crisp) and votes.fades > votes.specks
    grain = votes.speck_heights / (votes.specks + MIN_VOTES + votes.edges / 8)
    return Damage(is_soft, blur, grain, BLEND_GAMMA if is_linear else 1.0, has_fades)


@cfunc
def count_votes(canvas: Canvas, lines: Index) -> Votes:
    votes = Votes(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
    rows, columns = min(lines, canvas.height), min(lines, canvas.width)
    with nogil:
        for i in range(rows):
            probe_line(canvas, 0, (2 * i + 1) * canvas.height // (2 * rows), 1, 0, address(votes))
        for i in range(columns):
            probe_line(canvas, (2 * i + 1) * canvas.width // (2 * columns), 0, 0, 1, address(votes))
    return votes


@cfunc
@nogil
def probe_line(canvas: Canvas, x: Index, y: Index, dx: Index, dy: Index, votes: VotesPtr) -> Void:
    start, stride = canvas.data + (y * canvas.width + x) * canvas.channels, (dx + dy * canvas.width) * canvas.channels
    last = canvas.channels - 1
    length = canvas.width if dx else canvas.height
    for i in range(2, length - 1):
        here, before = start + i * stride, start + (i - 1) * stride
        if here[0] == before[0] and here[last // 2] == before[last // 2] and here[last] == before[last]:
            continue
        step: Index = max(abs(here[0] - before[0]), abs(here[last // 2] - before[last // 2]))
        step = max(step, abs(here[last] - before[last]))
        if step >= MIN_SPECK:
            is_speck = probe_speck(canvas, x + i * dx, y + i * dy, votes)
            if step >= MIN_STEP and not is_speck:
                probe_edge(canvas, x + i * dx, y + i * dy, dx, dy, votes)


@cfunc
@nogil
def probe_speck(canvas: Canvas, x: Index, y: Index, votes: VotesPtr) -> Flag:
    """Whether the pixel stands out a little from all its four neighbors, in one direction."""
    color = canvas.color_at(x, y)
    first = subtract(color, canvas.color_at(x - 1, y))
    low = high = gap_between(color, canvas.color_at(x - 1, y))
    for i in range(3):
        neighbor = canvas.color_at(x + (i == 0), y + (i == 1) - (i == 2))
        if inner(first, subtract(color, neighbor)) <= 0:
            return False
        low, high = min(low, gap_between(color, neighbor)), max(high, gap_between(color, neighbor))
    if low < MIN_SPECK or high > MAX_SPECK:
        return False
    votes.specks += 1
    votes.speck_heights += low
    votes.soft += low > MIN_SPECK and high < MAX_LOPSIDEDNESS * low
    return True


@cfunc
@nogil
def probe_edge(canvas: Canvas, x: Index, y: Index, dx: Index, dy: Index, votes: VotesPtr) -> Void:
    """The edge may lie just before pixel (x, y). Only its steepest step counts, and only if it faces this way."""
    before, here = canvas.color_at(x - dx, y - dy), canvas.color_at(x, y)
    near, far = canvas.color_at(x - 2 * dx, y - 2 * dy), canvas.color_at(x + dx, y + dy)
    step = gap_between(before, here)
    if step < MIN_STEP or step < gap_between(near, before) or step <= gap_between(here, far):
        return
    along = gap_between(canvas.color_at(x - dy, y - dx), canvas.color_at(x + dy, y + dx))
    along += gap_between(canvas.color_at(x - dx - dy, y - dy - dx), canvas.color_at(x - dx + dy, y - dy + dx))
    if along > gap_between(near, here) + gap_between(before, far):
        return
    contrast = gap_between(near, far)
    whole = gap_between(canvas.color_at(x - 5 * dx, y - 5 * dy), canvas.color_at(x + 4 * dx, y + 4 * dy))
    whole = max(whole, contrast, step)
    if whole > MAX_SPECK:
        votes.edges += 1
        # Lossy formats smear the chroma alone, so the blur is judged by the lightness.
        behind_all, ahead_all = canvas.color_at(x - 5 * dx, y - 5 * dy), canvas.color_at(x + 4 * dx, y + 4 * dy)
        rise = abs(lightness(canvas, here) - lightness(canvas, before))
        climb = max(abs(lightness(canvas, far) - lightness(canvas, near)), rise)
        votes.slopes += climb
        climb = max(abs(lightness(canvas, ahead_all) - lightness(canvas, behind_all)), climb)
        votes.rises += rise
        votes.climbs += climb
    votes.fades += fades(canvas, x - 2 * dx, y - 2 * dy, -dx, -dy) != fades(canvas, x + dx, y + dy, dx, dy)
    behind, ahead = ripple(canvas, x - 2 * dx, y - 2 * dy, -dx, -dy), ripple(canvas, x + dx, y + dy, dx, dy)
    if min(behind, ahead) == 0:
        # Clipping flattens a ripple on white, but leaves that on the other side.
        is_lopsided: Flag = max(behind, ahead) < MAX_RIPPLE * whole / 2 and (
            zigzags(canvas, x - 2 * dx, y - 2 * dy, -dx, -dy) or zigzags(canvas, x + dx, y + dy, dx, dy)
        )
        votes.crisp += not is_lopsided
        votes.soft += is_lopsided / 2.0
    elif min(behind, ahead) < MAX_RIPPLE * whole:
        votes.soft += 1
    if canvas.channels % 2 == 0 or contrast <= MAX_SPECK:
        return
    middle = before if gap_between(near, before) > gap_between(here, far) else here
    if MIN_STEP < gap_between(near, middle) < contrast - MIN_STEP:
        votes.blends += along > 0
        votes.webs += along > 0 and is_web_color(middle)
        hue = vote_by_hue(near, middle, far) if canvas.channels == 3 else 0
        votes.linear += hue
        votes.bends += hue != 0
    if max(behind, ahead) == 0 and along > 0 and has_two_paints(canvas, x, y, dx, dy):
        bends = bends_at(canvas, x, y, dx, dy, near, far)
        encoded, linear = bends.encoded * bends.encoded, bends.linear * bends.linear
        votes.linear += (encoded - linear) / (encoded + linear + MIN_BEND * MIN_BEND)
        votes.bends += abs(encoded - linear) / (encoded + linear + MIN_BEND * MIN_BEND)


@cfunc
@inline
@nogil
def is_web_color(color: Color) -> Flag:
    red, green, blue = cast(Index, color.level[0]), cast(Index, color.level[1]), cast(Index, color.level[2])
    return not (red % WEB_STEP or green % WEB_STEP or blue % WEB_STEP)


@cfunc
@nogil
def vote_by_hue(near: Color, middle: Color, far: Color) -> Index:
    """1 if the middle color is a blend of the others in linear light alone, and -1 if only as they are stored.

    That shows on the thinnest line too.
    """
    encoded, linear = mix_of(middle, near, far), mix_of(in_light(middle), in_light(near), in_light(far))
    miss: Single = linear.miss * encoded.contrast / linear.contrast
    return (encoded.miss > max(MIN_STRAY, STRAY_FACTOR * miss)) - (miss > max(MIN_STRAY, STRAY_FACTOR * encoded.miss))


@cfunc
@inline
@nogil
def in_light(color: Color) -> Color:
    for i in range(3):
        color.level[i] = LINEAR[cast(Index, color.level[i])]
    return color


@cfunc
@inline
@nogil
def lightness(canvas: Canvas, color: Color) -> Single:
    """Plus any alpha, so that ink on a clear ground shows."""
    if canvas.channels < 3:
        return color.level[0] + color.level[1]
    return (3 * color.level[0] + 6 * color.level[1] + color.level[2]) / 10 + color.level[3]


@cfunc
@nogil
def ripple(canvas: Canvas, x: Index, y: Index, dx: Index, dy: Index) -> Single:
    """How much the three pixels from here on change; 0 if they are flat, or start an even gradient."""
    first, second = canvas.color_at(x, y), canvas.color_at(x + dx, y + dy)
    third, fourth = canvas.color_at(x + 2 * dx, y + 2 * dy), canvas.color_at(x + 3 * dx, y + 3 * dy)
    one, two, three = subtract(second, first), subtract(third, second), subtract(fourth, third)
    is_even: Flag = max(gap_between(one, two), gap_between(two, three)) < 2 and gap_between(first, fourth) > 1
    if is_even and not zigzags(canvas, x, y, dx, dy):
        return 0
    change = max(gap_between(first, second), gap_between(first, third))
    if change:
        # The fringe of another edge is no ripple, and then more of that edge lies close by.
        for i in range(15):
            along, across = 2 + i // 5, i % 5 - 2
            change = max(
                change, gap_between(first, canvas.color_at(x + along * dx + across * dy, y + along * dy + across * dx))
            )
    return change


@cfunc
@nogil
def fades(canvas: Canvas, x: Index, y: Index, dx: Index, dy: Index) -> Flag:
    """Whether the pixels from here on get clearer, or else lighter, in small steps: two, and none back in a third."""
    before = canvas.color_at(x, y)
    for step in range(1, 4):
        color = canvas.color_at(x + step * dx, y + step * dy)
        change = subtract(color, before) if canvas.channels % 2 else subtract(before, color)
        for channel in range(0 if canvas.channels % 2 else canvas.channels - 1, canvas.channels):
            if not (1 if step < 3 else 0) <= change.level[channel] < MAX_SPECK:
                return False
        before = color
    return True


@cfunc
@nogil
def zigzags(canvas: Canvas, x: Index, y: Index, dx: Index, dy: Index) -> Flag:
    """Whether the four pixels from here on go both up and down."""
    second, third = canvas.color_at(x + dx, y + dy), canvas.color_at(x + 2 * dx, y + 2 * dy)
    one, two = subtract(second, canvas.color_at(x, y)), subtract(third, second)
    three = subtract(canvas.color_at(x + 3 * dx, y + 3 * dy), third)
    return min(inner(one, two), inner(one, three), inner(two, three)) < 0


@cfunc
@nogil
def has_two_paints(canvas: Canvas, x: Index, y: Index, dx: Index, dy: Index) -> Flag:
    """Whether the first and last rows that `bends_at` reads start and end in the colors on either side of the edge."""
    near, far = canvas.color_at(x - 2 * dx, y - 2 * dy), canvas.color_at(x + dx, y + dy)
    for i in range(4):
        row, column = i // 2 * 3 - 1, i % 2 * 5 - 3
        color = canvas.color_at(x + column * dx + row * dy, y + column * dy + row * dx)
        if gap_between(color, far if i % 2 else near) > MIN_STEP:
            return False
    return True


@cfunc
@nogil
def bends_at(canvas: Canvas, x: Index, y: Index, dx: Index, dy: Index, near: Color, far: Color) -> Bends:
    """The third difference of the edge's place from row to row, 0 on any arc, by how an opaque picture was blended."""
    channel: Index = 0
    for i in range(1, canvas.channels):
        if abs(far.level[i] - near.level[i]) >= abs(far.level[channel] - near.level[channel]):
            channel = i
    total = Bends(0, 0)
    for row in range(-1, 3):
        weight: Index = -1 if row == -1 else 3 if row == 0 else -3 if row == 1 else 1
        for column in range(-3, 3):
            at_x = min(max(x + column * dx + row * dy, 0), canvas.width - 1)
            at_y = min(max(y + column * dy + row * dx, 0), canvas.height - 1)
            level = canvas.data[(at_y * canvas.width + at_x) * canvas.channels + channel]
            total.encoded += weight * level
            total.linear += weight * LINEAR[level]
    low, high = cast(Index, near.level[channel]), cast(Index, far.level[channel])
    return Bends(total.encoded / (high - low), total.linear / (LINEAR[high] - LINEAR[low]))
